package callback

import (
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// The depths of a run. An event has the fields of each that it is in.
const (
	inPlaybook = iota
	inPlay
	inTask
	depths
)

// awxStream writes job events as ansible-runner reads them. An event's text stands between two
// markers on the terminal. The first names a file that holds the event's fields.
type awxStream struct {
	console   *console.Console
	folder    string      // of those files; without it the marker holds the fields
	job       *value.Dict // the numbers by which AWX knows the job
	omitsData func(kind string) bool
	maxResult int

	mu      sync.Mutex // warnings come from any goroutine
	context [depths]*value.Dict
	open    bool
	used    map[string]bool // the ids that were not made for one event
}

func newAWXStream(c *console.Console, env sys.Environ) *awxStream {
	const usualMaxResult = 700_000
	s := &awxStream{console: c, job: value.NewDict(1), maxResult: usualMaxResult, used: map[string]bool{}}
	if artifacts := env.Get("AWX_ISOLATED_DATA_DIR"); artifacts != "" {
		s.folder = filepath.Join(artifacts, "job_events")
		_ = os.Mkdir(s.folder, 0o700) // the runner has usually made it
	}
	for _, name := range []string{"job_id", "ad_hoc_command_id", "project_update_id"} {
		if number, err := strconv.Atoi(env.Get(strings.ToUpper(name))); err == nil {
			s.job.Set(name, number)
		}
	}
	if limit, err := strconv.Atoi(env.Get("MAX_EVENT_RES")); err == nil {
		s.maxResult = limit
	}
	all, butFailures := strings.EqualFold(env.Get("RUNNER_OMIT_EVENTS"), "true"), strings.EqualFold(env.Get("RUNNER_ONLY_FAILED_EVENTS"), "true")
	s.omitsData = func(kind string) bool { return all || butFailures && !strings.HasSuffix(kind, "_failed") }
	c.AroundProblem = s.problem
	return s
}

// enter sets the fields of a depth, and drops those of the deeper ones.
func (s *awxStream) enter(depth int, fields *value.Dict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.context[depth:])
	s.context[depth] = fields
}

// emit writes an event whose text is what show prints.
func (s *awxStream) emit(kind string, fields *value.Dict, show func()) {
	s.begin(kind, fields)
	show()
	s.end()
}

func (s *awxStream) begin(kind string, fields *value.Dict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = true
	s.announce(kind, fields) // which also ends one that was open
}

func (s *awxStream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open {
		s.open = false
		s.mark("{}")
	}
}

// problem makes a warning or an error an event of its own, unless it comes in the middle of another.
func (s *awxStream) problem(kind string, show func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.open {
		s.announce(kind, value.DictOf(kind, true))
		defer s.mark("{}")
	}
	show()
}

func (s *awxStream) announce(kind string, fields *value.Dict) {
	data := value.NewDict(fields.Len())
	for depth, context := range s.context {
		ownTask := fields.Has("task_uuid") || kind == "playbook_on_no_hosts_remaining"
		if depth < inTask || !ownTask {
			data.Update(context)
		}
	}
	data.Update(fields)
	id := data.Text("uuid")
	repeats := s.used[id]
	if id == "" {
		id = newUUID()
		data.Set("uuid", id)
	} else {
		s.used[id] = true
	}
	event := value.DictOf("event", kind, "pid", os.Getpid(), "uuid", id, "created", awxTime(time.Now()))
	event.Update(s.job)
	parents := slices.DeleteFunc([]string{data.Text("task_uuid"), data.Text("play_uuid"), data.Text("playbook_uuid")},
		func(parent string) bool { return parent == id })
	if parent := cmp.Or(parents...); parent != "" {
		event.Set("parent_uuid", parent)
	}
	if s.omitsData(kind) {
		data = value.NewDict(0)
	}
	event.Set("event_data", data)
	text := value.JSON(event, value.JSONStyle{ASCII: true})
	if len(text) > s.maxResult && data.Has("res") && len(value.Repr(data.Get("res"))) > s.maxResult {
		data.Set("res", value.NewDict(0))
		text = value.JSON(event, value.JSONStyle{ASCII: true})
	}
	// A handler that runs again has its old id, and the runner may not have read that file yet.
	if s.folder != "" && !repeats && os.WriteFile(filepath.Join(s.folder, id+"-partial.json"), []byte(text), 0o600) == nil {
		text = `{"uuid": "` + id + `"}`
	}
	s.mark(text)
}

// mark writes JSON in a form that leaves nothing on a screen: each piece moves the cursor back over itself.
func (s *awxStream) mark(json string) {
	const pieceSize, eraseLine = 78, "\x1b[K"
	var marker strings.Builder
	marker.WriteString(eraseLine)
	for piece := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(json)), pieceSize) {
		marker.Write(piece)
		marker.WriteString("\x1b[" + strconv.Itoa(len(piece)) + "D")
	}
	s.console.Control(marker.String() + eraseLine)
}

func awxTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000") }
