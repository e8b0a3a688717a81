//go:build amd64 || arm64

package daemons

import (
	"encoding/binary"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A wait is a system call that a thread is blocked in.
type wait struct {
	thread int
	args   [6]uint64
}

// waits tells, by the number of a call, whether it will go on for long if no client comes.
var waits = map[uint64]func(wait) bool{
	unix.SYS_ACCEPT: endless, unix.SYS_ACCEPT4: endless, unix.SYS_RT_SIGSUSPEND: endless,
	unix.SYS_WAIT4: endless, unix.SYS_WAITID: endless, // the children are judged too

	unix.SYS_NANOSLEEP:       func(w wait) bool { return w.hasLongTime(0) },
	unix.SYS_CLOCK_NANOSLEEP: func(w wait) bool { return w.args[1]&unix.TIMER_ABSTIME == 0 && w.hasLongTime(2) },
	unix.SYS_PPOLL:           func(w wait) bool { return w.hasLongTime(2) && onlyListens(w.thread) },
	unix.SYS_PSELECT6:        func(w wait) bool { return w.hasLongTime(4) && onlyListens(w.thread) },
	unix.SYS_EPOLL_PWAIT:     func(w wait) bool { return w.hasManyMilliseconds(3) && onlyListens(w.thread) },
}

func endless(wait) bool { return true }

func waitsLong(thread int) bool {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(thread) + "/syscall")
	var words []uint64 // the call's number, its arguments, the stack pointer and the program counter
	for word := range strings.FieldsSeq(string(text)) {
		number, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			return false
		}
		words = append(words, number)
	}
	const stackPointer = 7
	if len(words) <= stackPointer || words[stackPointer] <= math.MaxUint32 { // a 32-bit program's calls have other numbers
		return false
	}
	isLong, known := waits[words[0]]
	if !known {
		isLong, known = olderWaits[words[0]]
	}
	return known && isLong(wait{thread, [6]uint64(words[1:stackPointer])})
}

// hasLongTime judges an argument that is nil, for no limit, or points to a time that begins with its seconds.
func (w wait) hasLongTime(arg int) bool {
	if w.args[arg] == 0 {
		return true
	}
	var seconds [8]byte
	local := unix.Iovec{Base: &seconds[0], Len: uint64(len(seconds))}
	remote := unix.RemoteIovec{Base: uintptr(w.args[arg]), Len: len(seconds)}
	_, err := unix.ProcessVMReadv(w.thread, []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
	return err == nil && binary.NativeEndian.Uint64(seconds[:]) >= uint64(longWait/time.Second)
}

// hasManyMilliseconds judges an argument that is negative for no limit.
func (w wait) hasManyMilliseconds(arg int) bool {
	limit := int32(w.args[arg])
	return limit < 0 || int64(limit) >= longWait.Milliseconds()
}
