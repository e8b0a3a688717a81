package callback

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const (
	slowestShown = 10
	tasksRow     = 1 // hosts get the rows after it
)

// trace writes Chrome's trace format, which Perfetto opens, and prints where the time went.
type trace struct {
	console *console.Console
	file    *os.File
	out     *bufio.Writer
	origin  time.Time

	rows    map[string]int
	running map[string]*hostTime
	tasks   map[*event.TaskStart]*taskTime
	order   []*taskTime
}

// hostTime is one host's turn at a task.
type hostTime struct {
	started                 time.Time
	elapsed, waited, onHost time.Duration
}

type taskTime struct {
	start          *event.TaskStart
	started, ended time.Time
	slowestHost    string
	slowest        hostTime
}

// Profile adds the trace of --profile.
func (v *View) Profile(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("cannot write the profile: %w", err)
	}
	t := &trace{
		console: v.console, file: file, out: bufio.NewWriter(file), origin: time.Now(),
		rows: map[string]int{}, running: map[string]*hostTime{}, tasks: map[*event.TaskStart]*taskTime{},
	}
	_, _ = t.out.WriteString(`[{"ph":"M","pid":1,"name":"process_name","args":{"name":"gplay"}}`) // Flush reports errors
	t.nameRow(tasksRow, "all hosts")
	v.Watch.Starts, v.Watch.Calls, v.callbacks = true, true, append(v.callbacks, t)
	return nil
}

func (t *trace) write(pairs ...any) {
	_, _ = t.out.WriteString(",\n" + value.JSON(value.DictOf(append(pairs, "pid", 1)...), value.JSONStyle{ItemSep: ",", KeySep: ":", ASCII: true}))
}

func (t *trace) nameRow(row int, name string) {
	t.write("ph", "M", "tid", row, "name", "thread_name", "args", value.DictOf("name", name))
}

func (t *trace) row(host string) int {
	if t.rows[host] == 0 {
		t.rows[host] = tasksRow + 1 + len(t.rows)
		t.nameRow(t.rows[host], host)
	}
	return t.rows[host]
}

// span rounds both ends the same way, as a viewer nests only spans that lie wholly within each other.
func (t *trace) span(row int, category, name string, started time.Time, elapsed time.Duration, args ...any) {
	from, to := started.Sub(t.origin).Microseconds(), started.Add(elapsed).Sub(t.origin).Microseconds()
	t.write("ph", "X", "tid", row, "cat", category, "name", t.console.Hide(name), "ts", int(from), "dur", int(to-from), "args", value.DictOf(args...))
}

func (t *trace) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.TaskStart:
		t.tasks[e] = &taskTime{start: e, started: time.Now()}
		t.order = append(t.order, t.tasks[e])
	case *event.HostStart:
		t.running[e.Host] = &hostTime{started: time.Now()}
	case *event.Call:
		turn := t.running[e.Host]
		turn.waited, turn.onHost = turn.waited+e.Elapsed, turn.onHost+e.OnHost
		t.span(t.row(e.Host), "network", "call "+e.Module, e.Started, e.Elapsed)
		// The clocks differ, so only the length of the host's part is known. Connecting comes before it.
		t.span(t.row(e.Host), "host", e.Module+" on the host", e.Started.Add(e.Elapsed-e.OnHost), e.OnHost)
	case *event.Result:
		turn, task := t.running[e.Host], t.tasks[e.Task]
		if e.IsItem || turn == nil {
			return
		}
		delete(t.running, e.Host)
		task.ended = time.Now()
		if turn.elapsed = task.ended.Sub(turn.started); turn.elapsed >= task.slowest.elapsed {
			task.slowestHost, task.slowest = e.Host, *turn
		}
		t.span(t.row(e.Host), "task", e.Task.Name, turn.started, turn.elapsed, "status", string(e.Status), "path", e.Task.Task.At.String())
	}
}

func (t *taskTime) elapsed() time.Duration { return t.ended.Sub(t.started) }

func (t *trace) Close() error {
	tasks := slices.DeleteFunc(t.order, func(task *taskTime) bool { return task.ended.IsZero() })
	for _, task := range tasks {
		if task.start.Lockstep { // the others overlap
			t.span(tasksRow, "task", task.start.Name, task.started, task.elapsed(), "path", task.start.Task.At.String())
		}
	}
	_, _ = t.out.WriteString("]\n")
	if err := errors.Join(t.out.Flush(), t.file.Close()); err != nil {
		return fmt.Errorf("cannot write the profile: %w", err)
	}
	t.summarise(tasks)
	return nil
}

func (t *trace) summarise(tasks []*taskTime) {
	slices.SortStableFunc(tasks, func(a, b *taskTime) int { return cmp.Compare(b.elapsed(), a.elapsed()) })
	figures := func(elapsed time.Duration, turn hostTime) string {
		return fmt.Sprintf("%8.3fs %9.3fs %8.3fs %8.3fs  ",
			elapsed.Seconds(), (turn.elapsed - turn.waited).Seconds(), (turn.waited - turn.onHost).Seconds(), turn.onHost.Seconds())
	}
	t.console.Errorln(console.Bold, t.console.Starred("SLOWEST TASKS"))
	t.console.Errorln(console.Plain, fmt.Sprintf("%9s %10s %9s %9s  %s", "elapsed", "controller", "network", "host", "task [its slowest host]"))
	var elapsed time.Duration
	var sum hostTime
	for i, task := range tasks {
		if i < slowestShown {
			t.console.Errorln(console.Plain, figures(task.elapsed(), task.slowest)+t.console.Hide(task.start.Name)+" ["+task.slowestHost+"]")
		}
		elapsed += task.elapsed()
		sum = hostTime{elapsed: sum.elapsed + task.slowest.elapsed, waited: sum.waited + task.slowest.waited, onHost: sum.onHost + task.slowest.onHost}
	}
	t.console.Errorln(console.Bold, figures(elapsed, sum)+"in all, over "+console.Plural(len(tasks), "task"))
	t.console.Errorln(console.Plain, "The trace is in "+t.file.Name()+". Open it at https://ui.perfetto.dev.")
}
