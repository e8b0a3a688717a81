package parallel

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMapKeepsTheOrderAndTheLimit(t *testing.T) {
	const limit = 3
	var begun, running atomic.Int32
	var first sync.WaitGroup // ends only if that many run at once
	first.Add(limit)
	squares := Map(limit, []int{1, 2, 3, 4, 5, 6, 7}, func(n int) int {
		assert.LessOrEqual(t, int(running.Add(1)), limit)
		defer running.Add(-1)
		if begun.Add(1) <= limit {
			first.Done()
		}
		first.Wait()
		return n * n
	})
	assert.Equal(t, []int{1, 4, 9, 16, 25, 36, 49}, squares)
}
