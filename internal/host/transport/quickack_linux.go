package transport

import (
	"io"
	"net"

	"golang.org/x/sys/unix"
)

// promptReader acknowledges what it reads at once. Without a terminal sshd leaves Nagle's algorithm
// on, so the second of two small packets waits for our acknowledgement, which Linux delays by 40 ms.
func promptReader(conn net.Conn) io.Reader {
	tcp, isTCP := conn.(*net.TCPConn)
	if !isTCP {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	return readerFunc(func(p []byte) (int, error) {
		// The option does not last, and a failure costs only time.
		defer raw.Control(acknowledge) //nolint:errcheck // see above
		return conn.Read(p)
	})
}

func acknowledge(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }

type readerFunc func(p []byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }
