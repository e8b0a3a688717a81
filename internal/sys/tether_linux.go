package sys

import "golang.org/x/sys/unix"

// Tether has the kernel kill a process group if this process dies, even by SIGKILL, before it calls
// release. Where that cannot be arranged, the group just runs on.
//
// Each end of a pipe is set to signal the group when the other closes, which the kernel does as we
// die. PR_SET_PDEATHSIG would reach only the leader, and leave a shell's children running.
func Tether(group int) (release func()) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return func() {}
	}
	set := func(command, argument int) {
		for _, end := range ends {
			_, _ = unix.FcntlInt(uintptr(end), command, argument)
		}
	}
	set(unix.F_SETSIG, int(unix.SIGKILL))
	set(unix.F_SETOWN, -group)
	set(unix.F_SETFL, unix.O_ASYNC)
	return func() {
		set(unix.F_SETOWN, 0)
		_ = unix.Close(ends[0])
		_ = unix.Close(ends[1])
	}
}
