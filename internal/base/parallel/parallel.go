// Package parallel does the same work for several items at a time.
package parallel

import "sync"

// Map returns what work gives for each item, in the items' order. It works on at most limit of them at once.
func Map[Item, Result any](limit int, items []Item, work func(Item) Result) []Result {
	results, slots := make([]Result, len(items)), make(chan struct{}, limit)
	var running sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			results[i] = work(item)
			<-slots
		})
	}
	running.Wait()
	return results
}
