package plan

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
)

// machine is an overlay, with what the plan has to say of it. The texts name tasks, as a turn's title does.
type machine struct {
	mu sync.Mutex
	*overlay.Machine

	files  map[string]*history
	hidden map[string]string // why content is not shown, by path or, where a task gave no whole one, by name
	random map[string]string // the paths that the run would name otherwise

	// These tell whether something that goes past the overlay would miss a change.
	latest, fog  string            // the last task to change anything, and to do so unseen
	whole, below map[string]string // by path: anything at or below it may be changed, or something is
	words        map[string]string // the names of changed files, packages, services and accounts, and of programs
}

// history is what the tasks do to one path.
type history struct {
	turn          int
	before, after overlay.Node
	names         [4]string // as in overlay.Touch
	hosts         []string
	by            []Step
	unsure        string // the unknown on which its removal depends
	mayKeep       string // and on which it depends whether the folder keeps what is in it now
	emptied       bool   // it is a folder that has been removed
	carriedOff    bool   // it has gone with one
	later         string
}

func newMachine() *machine {
	return &machine{
		Machine: overlay.NewMachine(), files: map[string]*history{}, hidden: map[string]string{}, random: map[string]string{},
		whole: map[string]string{}, below: map[string]string{}, words: map[string]string{},
	}
}

// upwards yields a path and the folders above it.
func upwards(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name = path.Clean(name); yield(name) && path.Dir(name) != name; {
			name = path.Dir(name)
		}
	}
}

// record keeps what a module would have done.
func (m *machine) record(t *turn, report overlay.Report) {
	for _, touch := range report.Touches {
		m.noteChange(touch.Path, t.title, !touch.Before.IsDir() || !touch.After.IsDir())
		if t.pass.Module.Is(spec.NoCheckMode) { // it picks a name by chance
			m.random[touch.Path] = "the name that " + t.title + " picks"
		}
		m.follow(t, touch)
	}
	for _, effect := range report.Effects {
		m.latest, m.fog, m.words[effect.Name] = t.title, t.title, t.title
	}
}

func (m *machine) follow(t *turn, touch overlay.Touch) {
	h := m.files[touch.Path]
	if h == nil {
		h = &history{turn: t.order, before: touch.Before, names: touch.Names}
		if strings.HasSuffix(touch.Path, "~") && touch.Before.IsFile() && touch.Before.Origin != touch.Path {
			h.before = overlay.Node{} // a backup that an earlier task would have made, and of which the overlay said nothing
		}
		m.files[touch.Path] = h
	}
	if h.before.SHA1 == "" && h.before.Origin != "" && h.before.Origin == touch.Before.Origin {
		h.before.SHA1 = touch.Before.SHA1 // it is read only once its content changes
	}
	if !slices.Contains(h.hosts, t.runsOn()) {
		h.hosts = append(h.hosts, t.runsOn())
	}
	if !slices.Contains(h.by, t.step()) {
		h.by = append(h.by, t.step())
	}
	if touch.Before.IsDir() && !touch.After.IsDir() {
		h.emptied, h.mayKeep = true, t.pass.Forecast.Condition
		for name, inner := range m.files {
			if name != touch.Path && sys.Within(touch.Path, name) {
				inner.remove(t.pass.Forecast.Condition)
				inner.carriedOff = true
			}
		}
	}
	if h.later, h.carriedOff = "", false; touch.After.Exists() {
		h.after, h.names[2], h.names[3] = touch.After, touch.Names[2], touch.Names[3]
	} else {
		h.remove(t.pass.Forecast.Condition)
	}
}

// remove takes the file away, if a condition holds.
func (h *history) remove(condition string) {
	if h.unsure = condition; condition != "" && !h.before.Exists() {
		h.after.Vague, h.after.Cause = overlay.Everything, condition
	} else {
		h.after = overlay.Node{}
	}
}

func (m *machine) noteChange(name, task string, whole bool) {
	m.latest, m.words[path.Base(name)] = task, task
	for folder := range upwards(name) {
		m.below[folder] = task
	}
	if whole {
		m.whole[path.Clean(name)] = task
	}
}

// add leaves what a task may have done that was not carried out.
func (m *machine) add(u overlay.Unknown, programs ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Add(u); u.Anything {
		m.latest, m.fog = u.Task, u.Task
	}
	for _, program := range programs {
		m.words[program] = u.Task
	}
	for _, blurred := range u.Paths {
		if m.below[blurred] != "" {
			for name, h := range m.files {
				if sys.Within(blurred, name) && (!h.after.IsDir() || h.before.Exists()) {
					h.later = cmp.Or(h.later, u.Task)
				}
			}
		}
		m.noteChange(blurred, u.Task, true)
	}
}

// mayUndo is for a task whose path is not known at all. It may set the attributes of a whole tree.
func (m *machine) mayUndo(task string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, h := range m.files {
		if overlay.Differences(h.before, h.after)&^overlay.Attributes == 0 {
			h.later = cmp.Or(h.later, task)
		}
	}
}

// blurKernel is for a task that changes only the kernel's state.
func (m *machine) blurKernel(task string, paths []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.Add(overlay.Unknown{Task: task, Paths: paths})
	for _, name := range paths {
		m.whole[name] = task
	}
}

// changerOf names a task that may have changed a path, which may be a pattern or be relative to any folder.
func (m *machine) changerOf(name string) string {
	if !path.IsAbs(name) {
		return m.words[path.Base(name)]
	}
	name = knownPart(name)
	task := m.below[name]
	for folder := range upwards(name) {
		task = cmp.Or(task, m.whole[folder])
	}
	return task
}

// changerOfMatch names a task that may have changed a file whose name fits a relative pattern.
func (m *machine) changerOfMatch(pattern string) (task string) {
	if path.IsAbs(pattern) || !strings.ContainsAny(path.Base(pattern), "*?[") {
		return ""
	}
	for name, h := range m.files {
		tail := strings.Split(name, "/")
		tail = tail[max(len(tail)-1-strings.Count(path.Clean(pattern), "/"), 0):]
		if fits, _ := path.Match(path.Clean(pattern), path.Join(tail...)); fits && h.before.Exists() != h.after.Exists() {
			task = max(task, m.below[name]) // any that is the same each time
		}
	}
	return task
}

// concerns names a task that may have changed something which a text names.
func (m *machine) concerns(text string) (task string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, word := range wordsOf(text) {
		task = cmp.Or(task, m.changerOf(word), m.words[path.Base(word)], m.words[strings.TrimSuffix(word, ".service")])
	}
	return task
}
