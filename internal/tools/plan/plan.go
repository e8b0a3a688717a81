// Package plan says what a run would do, and changes nothing.
//
// The real scheduler and executor go through the playbooks, and follow what is unknown. All that they send to a host
// passes a gate, which runs it in check mode over the machine's overlay. The outcome is a Plan, which is plain data
// and holds no secret.
package plan

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Plan is what a run would do. Hosts with the same entry share it. Each list is in the order of the run.
type Plan struct {
	Hosts    []string  // that take part
	Failures []Failure // those that are certain, and cost a host
	Files    []File
	Changes  []Change // to anything but files
	Tasks    []Task   // those that will or may report a change
	Risks    []Risk
	Gaps     []Gap
	Ran      []Ran
	// Stopped says why the run would end early. Interrupted says that the plan itself was cut short.
	Stopped     string
	Interrupted bool
}

// Verdict says how sure a change is.
type Verdict string

// The verdicts. What will not change is left out of a plan.
const (
	Will Verdict = "will"
	May  Verdict = "may"
)

// Certainty is a verdict, with the unknown on which a change, or a part of it, depends.
type Certainty struct {
	Verdict   Verdict
	DependsOn string
}

// Step names a task, a handler or a play.
type Step struct {
	Name    string
	At      diag.Pos
	Handler bool
}

// Failure is a task that is sure to fail if the run gets there, or a host that cannot be reached.
type Failure struct {
	Hosts []string
	event.Failure
}

// Action is what happens to a file.
type Action string

// The actions.
const (
	Create  Action = "create"
	Modify  Action = "modify"
	Remove  Action = "remove"
	Replace Action = "replace" // by something of another kind, or a folder by an empty one
)

// File is the difference between a file, folder or link as it is and as the last task leaves it.
type File struct {
	Hosts []string
	Certainty
	Path          string
	Action        Action
	Before, After FileState
	// Diff is in the unified format, without the names. Its context is that on the first of Hosts.
	Diff string
	// Withheld says why there is no Diff although the content changes.
	Withheld string
	By       []Step
	// Later names a later task that may change it again, in a way that is not known.
	Later string
}

// FileState is the attributes of a file. All are empty for one that is not there, and each if it is not known.
type FileState struct {
	Kind               string // file, directory, link or special
	Mode, Owner, Group string
	Target             string
}

// Change is one to a package, a service, a user, a group or a setting.
type Change struct {
	Hosts []string
	Certainty
	Kind         overlay.Kind
	Name, Action string
	Detail       string // such as a package's version
	By           Step
}

// Task is one that will or may report a change.
type Task struct {
	Hosts []string
	Certainty
	Step
	Module   string
	Delegate string
	Commands []string // the lines that it runs
	Subjects []string // or else the paths or names that it is given
	// Shown says that its work is among the plan's Files or Changes, is undone by a later task, or is OnlyInventory.
	Shown bool
	// OnlyInventory says that it changes no host, but only the run's own groups.
	OnlyInventory bool
}

// Risk is a task that fails, unless an unknown turns out otherwise than it is now.
type Risk struct {
	Hosts []string
	Step
	DependsOn, Message string
}

// Gap is an include or a play that the plan cannot follow, and of whose tasks it says nothing.
type Gap struct {
	Hosts []string // none for a play
	Step
	DependsOn string
}

// Ran is a task with check_mode: false, or a lookup that runs a program, which the plan has really run.
type Ran struct {
	Hosts []string
	Step
	Commands []string
}

// Drifts reports whether the run is sure to change something.
func (p *Plan) Drifts() bool {
	return slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.Verdict == Will && !t.OnlyInventory }) ||
		slices.ContainsFunc(p.Files, func(f File) bool { return f.Verdict == Will }) ||
		slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Verdict == Will })
}
