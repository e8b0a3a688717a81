package web

import (
	"context"
	"net"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// Dialer returns the DialContext of a transport, which goes to a Unix socket if one is named.
func Dialer(socket string, timeout time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if socket != "" {
			network, address = "unix", socket
		}
		conn, err := sys.Dial(ctx, network, address, timeout)
		if err != nil || timeout <= 0 {
			return conn, err
		}
		return impatientConn{conn, timeout}, nil
	}
}

// impatientConn limits each silence and not the whole transfer, which may be long.
type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Read(buffer)
}

func (c impatientConn) Write(data []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(data)
}
