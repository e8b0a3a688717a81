package console

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
)

func TestStatusFitsTheScreen(t *testing.T) {
	s := &liveStatus{console: &Console{Hide: strings.Clone}, running: map[string]*activity{}}
	task := &event.TaskStart{Name: "下载 the\x1b images", Hosts: []string{"a", "bb", "c", "d"}, Lockstep: true}
	on := func(host string) *event.HostStart { return &event.HostStart{Task: task, Host: host} }
	for _, e := range []event.Event{
		&event.PlayStart{}, task, on("a"), on("bb"), on("c"), &event.Result{Host: "c"},
		&event.Transfer{HostStart: *on("a"), Done: 5 << 20, Size: 10 << 20}, &event.Retry{Result: event.Result{Host: "bb"}, Left: 3},
	} {
		s.Observe(e)
	}
	for _, a := range s.running {
		a.since = s.since
	}
	assert.Empty(t, s.lines(s.since, 80, 24), "a quick task has no status")
	later := s.since.Add(61 * time.Second)
	assert.Equal(t, []Span{
		{Bold, `⠋ 下载 the\u001b images  1:01  1/4 done, 1 waiting`},
		{Cyan, "  a   1:01  [===============               ]  50%  5/10 MiB"},
		{Cyan, "  bb  1:01  retry 1 of 3"},
	}, s.lines(later, 80, 24))
	assert.Equal(t, []Span{
		{Bold, `⠋ 下载 the\u001b images`},
		{Bold, "  1:01  1/4 done, 1 waiting"},
		{Cyan, "  a   1:01  [======       ]  50%"},
		{Cyan, "  bb  1:01  retry 1 of 3"},
	}, s.lines(later, 32, 24))
	for columns := range 60 {
		for _, line := range s.lines(later, columns, 24) {
			assert.LessOrEqual(t, textWidth(line.Text), columns)
		}
	}
	assert.Len(t, s.lines(later, 80, 4), 1)
}

func TestOutputGoesAboveTheStatus(t *testing.T) {
	var screen strings.Builder
	c := New(&screen, &screen, config.Defaults())
	c.flushPending, c.status = true, []Span{{Plain, "busy"}}
	c.Flush()
	c.Errorln(Plain, "line")
	c.setStatus(nil)
	c.mu.Lock()
	defer c.mu.Unlock()
	assert.True(t, strings.HasPrefix(screen.String(), "\nbusy\033[1A\r"+eraseDown+"line\n"), "%q", screen.String())
}

func TestProgressCountsPlaysBatchesAndTasks(t *testing.T) {
	first, second := &expand.Play{}, &expand.Play{}
	first.Sections[0] = []*expand.Task{{}, {Deselected: true}, {}}
	second.Sections[1] = []*expand.Task{{}, {}, {}, {}, {}, {}, {}, {}}
	var p progress
	p.observe(&event.PlaybookStart{Playbook: &expand.Playbook{Plays: []*expand.Play{first, second}}})
	p.observe(&event.PlayStart{Play: first, Hosts: []string{"a", "b"}, Total: 2})
	p.observe(&event.TaskStart{Task: first.Sections[0][2]})
	assert.Equal(t, "10% of the playbook, play 1 of 2", p.text())
	p.observe(&event.PlayStart{Play: second, Hosts: []string{"b"}, Earlier: 1, Total: 2})
	p.observe(&event.TaskStart{Task: second.Sections[1][4]})
	p.observe(&event.TaskStart{Task: &expand.Task{}}) // from an include
	assert.Equal(t, "80% of the playbook, play 2 of 2", p.text())
}
