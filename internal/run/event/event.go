// Package event describes what happens in a run. The scheduler emits events, and only views print.
package event

import (
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/journal"
)

// Event is a pointer to one of this package's event types. An observer must not change it.
type Event interface{ isEvent() }

// Observer receives a run's events, one at a time.
type Observer interface{ Observe(Event) }

// ObserverFunc adapts a function.
type ObserverFunc func(Event)

// Observe calls f.
func (f ObserverFunc) Observe(e Event) { f(e) }

// Status is how a task or an item ended on a host.
type Status string

// The statuses. A result that changed something is OK with Changed set.
const (
	OK          Status = "ok"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
)

// PlaybookStart comes before a playbook's first play.
type PlaybookStart struct{ Playbook *expand.Playbook }

// PlayStart comes before each batch of a play.
type PlayStart struct {
	Play  *expand.Play
	Name  string
	Terms []string // of its pattern, evaluated
	Hosts []string // empty if none matched
	// Earlier and Total count the play's hosts in the batches before this one, and in all.
	Earlier, Total int
	Check          bool
}

// NoHostsLeft says that failures have ended the play.
type NoHostsLeft struct{}

// TaskStart comes before a task's results. The same pointer stands in each of them.
type TaskStart struct {
	Task  *expand.Task
	Name  string // evaluated, with the role's name before it
	Hosts []string
	Check bool
	// Lockstep says that all of Hosts end the task before any begins the next. Under the free strategies they do not.
	Lockstep bool
	// Entry is the task in the run's journal, if it keeps one.
	Entry *journal.Task
}

// NoMessage is the msg of a failure that has none of its own, from 2.19.
const NoMessage = "Task failed: Action failed: Unknown error."

// Result is the end of a task, or of one item of its loop, on one host.
type Result struct {
	Task           *TaskStart
	Module         routing.Module // the task's, or what its templated action came to
	Host, Delegate string
	Address        string // the delegate's ansible_host, if it has one
	Status         Status
	Changed        bool
	// Data is the result as a task would register it. Under NoLog it must not be shown.
	Data  *value.Dict
	NoLog bool
	// DiffAside is the diff that Data would hold in diff mode, for a task that edits files and does not rule that out.
	DiffAside any
	// Secret says that the task was made from a secret, so Data and Label may hold one in any encoding.
	Secret bool

	IsItem   bool // one item of a loop
	Label    any  // of that item
	Looped   bool // the end of a loop, whose items came before
	Ignored  bool // by ignore_errors or ignore_unreachable
	Shown    bool // the result is the task's purpose, as with debug
	Diff     bool // diff mode is on
	Replayed bool // a resume has taken it from the journal
	Raised   bool // the task failed on the controller, outside its action
}

// Retry says that a task's until was not met, and that it will run again.
type Retry struct {
	Result
	Left int
}

// AsyncPoll reports on a background job that a task is waiting for.
type AsyncPoll struct {
	Result
	Job      string
	Finished bool
}

// Included says that a dynamic include has brought in a file or a role.
type Included struct {
	Task    *TaskStart
	Target  string
	Hosts   []string
	HasItem bool
	Label   any
}

// Notified says that a handler has become due on a host.
type Notified struct {
	Handler    *expand.Task
	Name, Host string
}

// Prompt is a question of vars_prompt, before it is asked. What it does not have is nil.
type Prompt struct {
	Name, Text                       string
	Private, Confirm, Unsafe         bool
	Default, Encrypt, Salt, SaltSize any
}

// Notice is text that an action has for the user, such as pause's.
type Notice struct{ Text string }

// Counts is a host's line in the recap.
type Counts struct{ OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int }

// Recap ends a playbook.
type Recap struct {
	Hosts   map[string]Counts
	Custom  *value.Dict // what set_stats recorded, by host; "_run" holds the whole run's
	Check   bool
	Elapsed time.Duration
	// Queued is the time so far of the tasks at which more than ManyHosts took their turns for a fork.
	Queued time.Duration
}

// ManyHosts is how many it takes for the default count of forks to be worth a word.
const ManyHosts = 50

func (*PlaybookStart) isEvent() {}
func (*PlayStart) isEvent()     {}
func (*NoHostsLeft) isEvent()   {}
func (*TaskStart) isEvent()     {}
func (*Result) isEvent()        {}
func (*Retry) isEvent()         {}
func (*AsyncPoll) isEvent()     {}
func (*Included) isEvent()      {}
func (*Notified) isEvent()      {}
func (*Prompt) isEvent()        {}
func (*Notice) isEvent()        {}
func (*Recap) isEvent()         {}
