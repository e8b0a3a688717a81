// Package daemons tells from /proc what a task has left running on this machine.
package daemons

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Up to this many new process ids are probed one by one, which is quicker than listing /proc.
const maxProbes = 64

var loadAverage = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/loadavg") })

// A Mark parts the processes that there were at some moment from later ones. It is zero where that cannot be told.
type Mark struct {
	pid int
	at  time.Time
}

// Now returns the present Mark.
func Now() Mark { return Mark{lastPID(), time.Now()} }

// lastPID returns the id that the kernel gave out last, or zero.
func lastPID() int {
	file, err := loadAverage()
	if err != nil {
		return 0
	}
	var text [128]byte
	n, _ := file.ReadAt(text[:], 0)
	line := bytes.TrimSpace(text[:n])
	pid, _ := strconv.Atoi(string(line[bytes.LastIndexByte(line, ' ')+1:]))
	return pid
}

// Started reports whether a process that is newer than the mark runs on its own, such as a service or a job in the background.
func (m Mark) Started() bool {
	if m.pid == 0 {
		return false
	}
	before, last := m.pid, lastPID()
	if last == before {
		return false
	}
	if last > before && last-before <= maxProbes {
		for pid := before + 1; pid <= last; pid++ {
			if isDaemon(strconv.Itoa(pid)) {
				return true
			}
		}
		return false
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		isNew := pid > before && pid <= last || last < before && (pid > before || pid <= last) // ids wrap around
		if err == nil && isNew && isDaemon(entry.Name()) {
			return true
		}
	}
	return false
}

// isDaemon reports whether a process has been handed to init or a service manager. The programs of
// tasks that are still running have other parents.
func isDaemon(pid string) bool {
	fields := statOf(pid)
	if fields == nil || fields[stateField] == "Z" || fields[exitSignalField] == "-1" {
		return false
	}
	parent := fields[parentField]
	if parent == "1" {
		return true
	}
	name, _ := os.ReadFile("/proc/" + parent + "/comm")
	switch string(bytes.TrimSpace(name)) {
	case "systemd", "supervisord", "runsv", "s6-supervise", "tini", "docker-init", "dumb-init":
		return true
	}
	return false
}

// The fields of /proc/PID/stat, counted from the one after the name.
const (
	stateField          = 0
	parentField         = 1
	flagsField          = 6
	blockedSignalsField = 29
	caughtSignalsField  = 31
	exitSignalField     = 35 // -1 marks a thread
)

// statOf returns those fields, or nil if there is no such process or thread.
func statOf(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= exitSignalField {
		return nil
	}
	return fields
}
