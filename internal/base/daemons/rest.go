package daemons

import (
	"context"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	// A small program takes a few milliseconds from its fork to its first long wait.
	patience     = 20 * time.Millisecond
	betweenLooks = 500 * time.Microsecond
	// Half of a long wait outlasts what any later task would wait for a daemon.
	longWait = 10 * time.Second
	// A start that has used up more process ids than this is not looked into.
	maxRestProbes = 4096
)

// AwaitRest waits a moment for every thread that is newer than the mark to be at rest: in a wait that, for some
// seconds, only a new client can end. Any doubt counts as work. So does finding no such thread, as the daemon may have
// died and be due to start again, or be left to a supervisor.
func (m Mark) AwaitRest(ctx context.Context) bool {
	// A wait may have begun at any time since the mark.
	if m.pid == 0 || time.Since(m.at) > longWait/2 {
		return false
	}
	deadline := time.Now().Add(patience)
	for {
		last := lastPID()
		// A look takes time, in which a child may end and wake a parent that has been seen already. So it takes two.
		if threads := m.resting(last); threads > 0 && m.resting(last) == threads && lastPID() == last {
			return true
		}
		if time.Now().After(deadline) || sys.Sleep(ctx, betweenLooks) != nil {
			return false
		}
	}
}

// resting counts the threads from the mark up to the id last. It gives zero unless all are at rest.
func (m Mark) resting(last int) (threads int) {
	if last < m.pid || last-m.pid > maxRestProbes {
		return 0
	}
	for id := m.pid + 1; id <= last; id++ {
		thread := strconv.Itoa(id)
		stat := statOf(thread)
		if stat == nil || isKernels(stat) || sys.Exists("/proc/self/task/"+thread) {
			continue
		}
		if !isAtRest(id, stat) {
			return 0
		}
		threads++
	}
	// Init may have more to start. If it cannot be seen, neither can other accounts' processes.
	if stat := statOf("1"); stat == nil || stat[stateField] != "S" {
		return 0
	}
	return threads
}

func isAtRest(thread int, stat []string) bool {
	return stat[stateField] == "S" && !mayBeAlarmed(strconv.Itoa(thread), stat) && waitsLong(thread)
}

func isKernels(stat []string) bool {
	const kernelThread = 0x200000
	flags, _ := strconv.ParseUint(stat[flagsField], 10, 64)
	return flags&kernelThread != 0
}

// mayBeAlarmed reports whether a timer's signal may end a wait. That of alarm(2) cannot be seen, but its handler can.
func mayBeAlarmed(thread string, stat []string) bool {
	blocked, _ := strconv.ParseUint(stat[blockedSignalsField], 10, 64)
	caught, _ := strconv.ParseUint(stat[caughtSignalsField], 10, 64)
	timers, err := os.ReadFile("/proc/" + thread + "/timers")
	return (blocked|caught)&(1<<(syscall.SIGALRM-1)) != 0 || err != nil || len(timers) > 0
}
