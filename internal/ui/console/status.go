package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/run/event"
)

const (
	statusInterval = 100 * time.Millisecond
	// Quicker tasks get no status: their results are progress enough.
	statusDelay    = 400 * time.Millisecond
	maxStatusHosts = 8
	maxBarWidth    = 30
	minBarWidth    = 5
	minTitleWidth  = 30
)

// liveStatus keeps a few lines under the output that say what the run is waiting for.
type liveStatus struct {
	console *Console
	stop    chan struct{}

	mu       sync.Mutex
	lockstep bool
	task     *event.TaskStart // nil between plays
	since    time.Time
	done     int
	running  map[string]*activity
	progress progress
}

// activity is what a host is doing.
type activity struct {
	event.HostStart
	since          time.Time
	items          int
	retries, left  int
	sent, sendSize int64
}

// LiveStatus returns an observer that draws the status until it is closed, or nil if standard output cannot show one.
func (c *Console) LiveStatus() event.Observer {
	if c.screen == nil {
		return nil
	}
	s := &liveStatus{console: c, stop: make(chan struct{}), running: map[string]*activity{}}
	go c.redraw(&s.mu, s.stop, func(columns, rows int) []Span { return s.lines(time.Now(), columns, rows) })
	return s
}

func (s *liveStatus) Observe(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.observe(e)
	switch e := e.(type) {
	case *event.PlayStart:
		s.task, s.since = nil, time.Now()
		clear(s.running)
	case *event.TaskStart:
		if s.task, s.lockstep = e, e.Lockstep; s.lockstep {
			s.since, s.done = time.Now(), 0
			s.console.setStatus(nil)
		}
	case *event.HostStart:
		s.running[e.Host] = &activity{HostStart: *e, since: time.Now()}
	case *event.Transfer:
		if a := s.running[e.Host]; a != nil {
			a.sent, a.sendSize = e.Done, e.Size
		}
	case *event.Retry:
		if a := s.running[e.Host]; a != nil {
			a.retries, a.left = a.retries+1, e.Left
		}
	case *event.Result:
		if a := s.running[e.Host]; a != nil && e.IsItem {
			*a = activity{HostStart: a.HostStart, since: a.since, items: a.items + 1}
		} else if a != nil {
			delete(s.running, e.Host)
			s.done++
		}
	case *event.Recap, *event.Report:
		clear(s.running)
		s.console.setStatus(nil)
	}
}

func (s *liveStatus) Close() error {
	close(s.stop)
	s.Observe(&event.Recap{})
	return nil
}

// lines draws the status in at most half of the screen, with the hosts that have run longest first.
func (s *liveStatus) lines(now time.Time, columns, rows int) []Span {
	if len(s.running) == 0 || now.Sub(s.since) < statusDelay {
		return nil
	}
	lines := s.heading(now.Sub(s.since), columns)
	if far := s.progress.text(); far != "" && len(lines) < rows/2 {
		lines = append(lines, Span{Gray, fit("  "+far, columns)})
	}
	hosts := slices.SortedFunc(maps.Values(s.running), func(a, b *activity) int { return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.Host, b.Host)) })
	shown := hosts[:min(len(hosts), maxStatusHosts, max(rows/2-len(lines)-1, 0))]
	nameWidth := 0
	for _, a := range shown {
		nameWidth = min(max(nameWidth, textWidth(a.Host)), columns/3)
	}
	for _, a := range shown {
		host := fit(a.Host, nameWidth)
		line := "  " + host + strings.Repeat(" ", nameWidth-textWidth(host)) + "  " + minutes(now.Sub(a.since))
		if line += a.progress(columns - textWidth(line)); !s.lockstep {
			line += "  " + s.console.Hide(a.Task.Name)
		}
		lines = append(lines, Span{Cyan, fit(line, columns)})
	}
	if more := len(hosts) - len(shown); more > 0 && len(shown) > 0 {
		lines = append(lines, Span{Cyan, fit(fmt.Sprintf("  and %d more", more), columns)})
	}
	return lines
}

// heading names the task. Where that would leave too little of its name, the figures get a line of their own.
func (s *liveStatus) heading(elapsed time.Duration, columns int) []Span {
	name, counts := "hosts at their own pace", fmt.Sprintf("%d running", len(s.running))
	if s.lockstep {
		name, counts = s.console.Hide(s.task.Name), fmt.Sprintf("%d/%d done", s.done, len(s.task.Hosts))
		if waiting := len(s.task.Hosts) - s.done - len(s.running); waiting > 0 {
			counts += fmt.Sprintf(", %d waiting", waiting)
		}
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	title, figures := string(frames[int(elapsed/statusInterval)%len(frames)])+" "+name, "  "+minutes(elapsed)+"  "+counts
	if room := columns - textWidth(figures); room >= min(textWidth(title), minTitleWidth) {
		return []Span{{Bold, fit(title, room) + figures}}
	}
	return []Span{{Bold, fit(title, columns)}, {Bold, fit(figures, columns)}}
}

func (a *activity) progress(columns int) (text string) {
	if a.items > 0 {
		text += "  " + Plural(a.items, "item") + " done"
	}
	if a.retries > 0 {
		text += fmt.Sprintf("  retry %d of %d", a.retries, a.retries+a.left-1)
	}
	if a.sent > 0 {
		text += transferBar(a.sent, a.sendSize, columns-len(text))
	}
	return text
}

// transferBar gives up the sizes first as it runs out of columns, and then the bar.
func transferBar(sent, size int64, columns int) string {
	const mebibyte = 1 << 20
	if size < sent { // it is not known
		return fmt.Sprintf("  %d MiB", sent/mebibyte)
	}
	total, percent := fmt.Sprint(size/mebibyte), fmt.Sprintf(" %3d%%", 100*sent/size)
	for _, figures := range []string{fmt.Sprintf("%s %*d/%s MiB", percent, len(total), sent/mebibyte, total), percent} {
		if width := min(columns-len(figures)-len("  []"), maxBarWidth); width >= minBarWidth {
			filled := int(int64(width) * sent / size)
			return "  [" + strings.Repeat("=", filled) + strings.Repeat(" ", width-filled) + "]" + figures
		}
	}
	return percent
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// fit makes text one line of at most so many columns.
func fit(text string, columns int) string {
	text = strings.NewReplacer("\n", " ", "\t", " ").Replace(Inert(text))
	if textWidth(text) <= columns {
		return text
	}
	used := 0
	for i, r := range text {
		if used += textWidth(string(r)); used >= columns && columns > 0 {
			return text[:i] + "…"
		}
	}
	return ""
}
