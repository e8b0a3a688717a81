package console

import (
	"fmt"
	"slices"
	"sync"
)

// Transfers keeps a line under the output for each download that is under way. It is safe for concurrent use.
type Transfers struct {
	console *Console
	stop    chan struct{}

	mu      sync.Mutex
	running []*transfer
}

type transfer struct {
	name       string
	done, size int64
}

// Transfers returns a display that must be closed. It draws only if it is wanted and standard output is a terminal.
func (c *Console) Transfers(isWanted bool) *Transfers {
	t := &Transfers{console: c, stop: make(chan struct{})}
	if c.screen != nil && isWanted {
		go c.redraw(&t.mu, t.stop, t.lines)
	}
	return t
}

// Start adds a line, which progress fills in and done removes. A size that is not known is negative.
func (t *Transfers) Start(name string) (progress func(done, size int64), done func()) {
	one := &transfer{name: name}
	t.locked(func() { t.running = append(t.running, one) })
	progress = func(done, size int64) { t.locked(func() { one.done, one.size = done, size }) }
	return progress, func() {
		t.locked(func() { t.running = slices.DeleteFunc(t.running, func(other *transfer) bool { return other == one }) })
	}
}

func (t *Transfers) locked(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// Close takes the lines off the screen.
func (t *Transfers) Close() {
	close(t.stop)
	t.locked(func() {
		t.running = nil
		t.console.setStatus(nil)
	})
}

func (t *Transfers) lines(columns, rows int) (lines []Span) {
	shown := t.running[:min(len(t.running), max(rows/2-1, 0))]
	width := 0
	for _, one := range shown {
		width = min(max(width, textWidth(one.name)), columns/2)
	}
	for _, one := range shown {
		line := fmt.Sprintf("  %-*s", width, fit(one.name, width))
		if one.done > 0 {
			line += transferBar(one.done, one.size, columns-textWidth(line))
		}
		lines = append(lines, Span{Cyan, fit(line, columns)})
	}
	if more := len(t.running) - len(shown); more > 0 && len(shown) > 0 {
		lines = append(lines, Span{Cyan, fit(fmt.Sprintf("  and %d more", more), columns)})
	}
	return lines
}
