package cli

import (
	"os"
	"runtime/pprof"
)

// ballast makes the collector wait until the heap is worth collecting. It is never written to,
// so it takes no real memory. Most runs are short, and would otherwise collect many times while loading.
var ballast []byte

func tuneCollector() {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = make([]byte, 32<<20)
	}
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
