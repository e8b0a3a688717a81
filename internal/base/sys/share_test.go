package sys

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShareDoesEachItemOnceAndReportsTheFirstFailure(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for size := 1; size < 20; size++ {
		items, done := make([]int, size), make([]int, size)
		for i := range items {
			items[i] = i
		}
		err := Share(items, 2, func(run []int) error {
			for _, item := range run {
				done[item]++
			}
			return fmt.Errorf("from %d", run[0])
		})
		assert.EqualError(t, err, "from 0")
		assert.Equal(t, slices.Repeat([]int{1}, size), done)
	}
	assert.PanicsWithValue(t, "fault", func() { _ = Share(make([]int, 8), 2, func([]int) error { panic("fault") }) })
}
