package failure

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// A skip is a task that would have defined variables or brought other tasks, and that a host has passed by.
type skip struct {
	task      *expand.Task
	condition any // the one that was false; nil for a loop with no items
}

// NoteSkipped is told of each task that a host skips.
func (e *Explainer) NoteSkipped(o *executor.Outcome) {
	if t := o.Task.Task; t.Is(spec.SetsVariables | spec.LoadsVariables | spec.Includes) {
		skipped := skip{task: t}
		if len(o.Passes) > 0 {
			skipped.condition = o.Passes[0].Data.Get("false_condition")
		}
		e.skips[o.Host] = append(e.skips[o.Host], skipped)
	}
}

func (s skip) reason(host string) string {
	if s.condition == nil {
		return "was skipped on " + host
	}
	return "was skipped on " + host + ", as this was false: " + strings.Join(strings.Fields(value.Str(s.condition)), " ")
}

// inTasks looks through a playbook or a file of tasks as it is written, since the run may never have loaded it.
func (f *finder) inTasks(list *value.List) {
	for i, item := range list.Items {
		entry, _ := item.(*value.Dict)
		for key, raw := range entry.All() {
			inner, isList := raw.(*value.List)
			variables, _ := raw.(*value.Dict)
			switch {
			case isList && slices.Contains(listsOfTasks, key):
				f.inTasks(inner)
			case key == "vars" && variables.Has(f.name) && entry.Has("hosts"):
				f.add(&f.far, variables.Pos(f.name), "it holds only in that play")
			case key == "vars" && variables.Has(f.name):
				f.add(&f.far, variables.Pos(f.name), "it holds only within that task, block or role")
			case key == "register" && raw == f.name, f.sets(key, raw):
				f.inSetter(list.Pos(i))
			}
		}
	}
}

var listsOfTasks = strings.Fields("pre_tasks tasks post_tasks handlers roles block rescue always")

// sets reports whether an entry of a task is an action that sets the variable.
func (f *finder) sets(action string, arguments any) bool {
	named, _ := arguments.(*value.Dict)
	if pairs, _ := value.Text(arguments); !named.Has(f.name) && !strings.Contains(" "+pairs, " "+f.name+"=") {
		return false
	}
	module, err := f.Router.Resolve(action, nil, diag.Pos{})
	return err == nil && module.Is(spec.SetsVariables)
}

// inSetter says why the task at a place has not set the variable.
func (f *finder) inSetter(at diag.Pos) {
	_, wasRead := slices.BinarySearch(f.loaded, at.File)
	switch why := f.whyNotRun(func(t *expand.Task) bool { return t.At.Compare(at) == 0 }); {
	case at.Compare(f.task.At) == 0:
	case why != nil:
		f.add(&f.near, at, "the task "+why.text)
	case at.File == f.task.At.File && at.Line > f.task.At.Line:
		f.add(&f.near, at, "the task comes later")
	case f.whyNotIncluded(at.File) != "":
		f.add(&f.near, at, f.whyNotIncluded(at.File))
	case wasRead:
		f.add(&f.near, at, "the task has not run on "+f.host)
	default:
		f.add(&f.far, at, "the task has not run, as nothing so far has included its file")
	}
}

// whyNotIncluded explains the task that names a file, or its role, and has not loaded it for the host. It may be "".
func (f *finder) whyNotIncluded(path string) string {
	why := f.whyNotRun(func(t *expand.Task) bool {
		if t.Is(spec.OfRole) {
			name := expand.RoleName(t.Args)
			return name != "" && strings.Contains(path, "/"+filepath.Base(name)+"/")
		}
		written, _ := value.Text(t.FileArg())
		isNeighbour := t.Role == nil || strings.HasPrefix(path, t.Role.Path+"/")
		return t.Is(spec.LoadsVariables|spec.Includes) && isNeighbour && filepath.Base(written) == filepath.Base(path)
	})
	if why == nil {
		return ""
	}
	return "the " + why.task.Module.Name + " (" + why.task.At.String() + ") " + why.text
}

// idleness is why a task has not run.
type idleness struct {
	task *expand.Task
	text string
}

// whyNotRun explains the first task that is wanted and that the host has not run. It is nil if none is known.
func (f *finder) whyNotRun(isWanted func(*expand.Task) bool) (why *idleness) {
	for _, skipped := range f.skips[f.host] {
		if isWanted(skipped.task) {
			return &idleness{skipped.task, skipped.reason(f.host)}
		}
	}
	isPast := false // the failure
	for _, play := range f.plays {
		play.Walk(func(t *expand.Task) {
			switch {
			case why != nil || !isWanted(t) || f.leadsToFailure(t):
			case t.Deselected:
				why = &idleness{t, "was left out by --tags or --skip-tags"}
			case t.Handler:
				why = &idleness{t, "is a handler, and has not run on " + f.host}
			case isPast:
				why = &idleness{t, "comes later"}
			case !f.isInPlay(play):
				why = &idleness{t, "is in a play that does not have " + f.host}
			}
			isPast = isPast || play == f.task.Play && f.leadsToFailure(t)
		})
		isPast = isPast || play == f.task.Play
	}
	return why
}

// leadsToFailure reports whether a task of the plan is the one that failed, or includes it.
func (f *finder) leadsToFailure(t *expand.Task) bool {
	for step := f.task.Trail; step != nil; step = step.Outer {
		if step.At == t.At {
			return true
		}
	}
	return t.At == f.task.At
}

func (f *finder) isInPlay(play *expand.Play) bool {
	hosts, _, err := f.PlayHosts(play)
	return err != nil || slices.Contains(inventory.Names(hosts), f.host)
}
