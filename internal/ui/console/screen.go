package console

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"
)

// The status is drawn below the output and the cursor goes back to its first line. Erasing from the
// cursor down then removes it, even if the terminal has been resized since.
const eraseDown = "\r\033[J"

func (c *Console) screenSize() (columns, rows int) {
	columns, rows, err := term.GetSize(int(c.screen.Fd()))
	if err != nil || columns == 0 {
		return MinColumns + 1, 24
	}
	return columns, rows
}

// setStatus replaces the lines under the output. Each must fit the screen's width.
func (c *Console) setStatus(lines []Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Equal(lines, c.status) {
		return
	}
	c.eraseStatus()
	c.status = lines
	c.flushSoon()
}

// redraw keeps the status up to date until stop is closed. lines is called with mu held.
func (c *Console) redraw(mu *sync.Mutex, stop <-chan struct{}, lines func(columns, rows int) []Span) {
	ticker := time.NewTicker(statusInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			mu.Lock()
			columns, rows := c.screenSize()
			c.setStatus(lines(columns-1, rows))
			mu.Unlock()
		case <-stop:
			return
		}
	}
}

// Suspend keeps the live status off the screen until resume is called, while the user is asked something.
func (c *Console) Suspend() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.suspended = true
	c.eraseStatus()
	c.flush()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.suspended = false
	}
}

func (c *Console) eraseStatus() {
	if c.statusDrawn {
		c.statusDrawn = false
		_, _ = c.out.WriteString(eraseDown)
	}
}

func (c *Console) drawStatus() {
	if c.statusDrawn || c.suspended || len(c.status) == 0 {
		return
	}
	for _, line := range c.status {
		_, _ = c.out.WriteString("\n" + line.render(c.outColor))
	}
	fmt.Fprintf(c.out, "\033[%dA\r", len(c.status))
	c.statusDrawn = true
}
