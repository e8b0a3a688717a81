package agent

import (
	"bytes"
	"os"
	"strconv"
	"sync"
)

// Up to this many new process ids are probed one by one, which is quicker than listing /proc.
const maxProbes = 64

var loadAverage = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/loadavg") })

// lastPID returns the id that the kernel gave out last, or zero where that cannot be told.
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

// daemonStartedSince reports whether a process that is newer than the one with id before runs on
// its own, such as a service or a job in the background.
func daemonStartedSince(before int) bool {
	last := lastPID()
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
	const exitSignalField = 35 // counted from the state; -1 marks a thread
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= exitSignalField || string(fields[0]) == "Z" || string(fields[exitSignalField]) == "-1" {
		return false
	}
	parent := string(fields[1])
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
