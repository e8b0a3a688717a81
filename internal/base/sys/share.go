package sys

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
)

// A host has other work to do, and more cores than this only queue for the file system's locks.
const mostSharingCores = 4

// Share cuts items into runs of at least least, and works on them side by side. It waits for all of them, and
// returns the error of the first that failed. A panic is raised again in the caller.
func Share[T any](items []T, least int, work func(run []T) error) error {
	cores := min(runtime.GOMAXPROCS(0), mostSharingCores, len(items)/least)
	if cores < 2 {
		return work(items)
	}
	runs := slices.Collect(slices.Chunk(items, (len(items)+cores-1)/cores))
	failures, panics := make([]error, len(runs)), make([]any, len(runs))
	var working sync.WaitGroup
	for i, run := range runs {
		working.Go(func() {
			defer func() { panics[i] = recover() }()
			failures[i] = work(run)
		})
	}
	working.Wait()
	if fault := cmp.Or(panics...); fault != nil {
		panic(fault)
	}
	return cmp.Or(failures...)
}
