package transport

import (
	"cmp"
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// link is the byte stream under an SSH connection: TCP, a bastion's channel or a ProxyCommand.
type link struct {
	io.Reader
	io.Writer
	close       func()
	lastHeard   atomic.Pointer[time.Time]
	proxyErrors Tail
}

func openLink(ctx context.Context, c *config, via *sshConn) (*link, error) {
	l := &link{}
	if command := c.unlessNone("proxycommand"); command != "" {
		cmd := helperCommand(c.expand(command, shlex.Quote), c.env)
		cmd.Stderr = &l.proxyErrors
		proxy, err := startPiped(cmd)
		if err != nil {
			return nil, err
		}
		l.Reader, l.Writer, l.close = proxy.Stdout, proxy.Stdin, proxy.Close
		return l, nil
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		return sys.Dial(ctx, network, address, 0)
	}
	if via != nil {
		dial = via.client.DialContext
	}
	network := cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[strings.ToLower(c.text("addressfamily"))], "tcp")
	conn, err := dial(ctx, network, net.JoinHostPort(c.hostName(), c.port()))
	if err != nil {
		return nil, err
	}
	l.Reader, l.Writer, l.close = promptReader(conn), conn, func() { conn.Close() }
	return l, nil
}

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if n > 0 {
		l.lastHeard.Store(new(time.Now()))
	}
	return n, err
}

func (l *link) silence() time.Duration { return time.Since(*l.lastHeard.Load()) }

func (l *link) Close() error {
	l.close()
	return nil
}

// Package ssh asks for a net.Conn, but makes no use of these.

func (l *link) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (l *link) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (l *link) SetDeadline(time.Time) error      { return nil }
func (l *link) SetReadDeadline(time.Time) error  { return nil }
func (l *link) SetWriteDeadline(time.Time) error { return nil }

const tailSize = 2048

// Tail keeps the end of what is written to it, for an error message. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-tailSize):]
	return len(p), nil
}

// String returns the text on one line.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(string(t.text)), " ")
}
