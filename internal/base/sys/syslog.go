package sys

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Syslog is a socket of the system's log. journald and every syslog daemon serve /dev/log.
type Syslog struct {
	Path  string
	stuck atomic.Bool // the last line found no room
}

const (
	longestLogLine = 64 << 10
	// A burst of tasks may fill the daemon's queue for a moment. Once a line has waited in vain,
	// no other waits until the daemon reads again.
	logPatience = 20 * time.Millisecond
)

var facilities = map[string]int{
	"LOG_USER": 1, "LOG_MAIL": 2, "LOG_DAEMON": 3, "LOG_AUTH": 4, "LOG_SYSLOG": 5, "LOG_LPR": 6, "LOG_NEWS": 7,
	"LOG_UUCP": 8, "LOG_CRON": 9, "LOG_AUTHPRIV": 10, "LOG_FTP": 11, "LOG_LOCAL0": 16, "LOG_LOCAL1": 17,
	"LOG_LOCAL2": 18, "LOG_LOCAL3": 19, "LOG_LOCAL4": 20, "LOG_LOCAL5": 21, "LOG_LOCAL6": 22, "LOG_LOCAL7": 23,
}

// Exists reports whether a line has anywhere to go.
func (s *Syslog) Exists() bool { return unix.Access(s.Path, unix.F_OK) == nil }

// Info logs a message under a facility such as LOG_USER, which is also what an unknown one means.
// A line that cannot be delivered is dropped, where log/syslog would wait for ever.
func (s *Syslog) Info(facility, identifier, message string) {
	const info = 6
	priority := max(facilities[facility], facilities["LOG_USER"])<<3 | info
	message = strings.ReplaceAll(message[:min(len(message), longestLogLine)], "\x00", `\x00`)
	line := fmt.Appendf(nil, "<%d>%s %s: %s", priority, time.Now().Format(time.Stamp), identifier, message)
	err := s.send(unix.SOCK_DGRAM, line)
	if errors.Is(err, unix.EPROTOTYPE) { // syslog-ng may listen for streams
		err = s.send(unix.SOCK_STREAM, append(line, 0))
	}
	s.stuck.Store(errors.Is(err, unix.EAGAIN))
}

// send connects anew each time, as a playbook may restart or replace the daemon.
func (s *Syslog) send(kind int, line []byte) error {
	syscall.ForkLock.RLock()
	socket, err := unix.Socket(unix.AF_UNIX, kind, 0)
	if err == nil {
		unix.CloseOnExec(socket)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if patience := unix.NsecToTimeval(int64(logPatience)); s.stuck.Load() {
		err = unix.SetNonblock(socket, true)
	} else {
		err = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &patience)
	}
	if err == nil {
		err = unix.Connect(socket, &unix.SockaddrUnix{Name: s.Path})
	}
	if err == nil {
		_, err = unix.Write(socket, line)
	}
	return err
}
