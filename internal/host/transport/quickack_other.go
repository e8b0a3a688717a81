//go:build !linux

package transport

import (
	"io"
	"net"
)

// promptReader has no way here to hasten acknowledgements.
func promptReader(conn net.Conn) io.Reader { return conn }
