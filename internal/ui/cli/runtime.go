package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"sync"
)

// The heap may grow by three times what is live before it is collected, within these bounds, and always by
// a third more than is live. Go's own rule would collect many times while a playbook loads.
const leastHeadroom, mostHeadroom = 32 << 20, 160 << 20

var tuneCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		setHeadroom(0)
	}
})

// setHeadroom arranges to be called again after the next collection.
func setHeadroom(live uint64) {
	const smallestHeap = 4 << 20 // which Go scales by the percentage too
	headroom := max(live*4/3, min(max(3*live, leastHeadroom), mostHeadroom))
	debug.SetGCPercent(int(100 * headroom / max(live, smallestHeap)))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		setHeadroom(sample[0].Value.Uint64())
	}, struct{}{})
}

// profileCPU writes a profile for `go tool pprof` to the file that GPLAY_PPROF names, if it is set.
func profileCPU() (stop func()) {
	path := os.Getenv("GPLAY_PPROF")
	if path == "" {
		return func() {}
	}
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		os.Stderr.WriteString("[WARNING]: GPLAY_PPROF: " + err.Error() + "\n")
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}
}
