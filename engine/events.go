package engine

import (
	"encoding/json"
	"time"

	"github.com/gplay-project/gplay/internal/run/event"
)

// Event is a PlayStart, TaskStart, ItemResult, Retry, TaskResult, Warning, Recap or Report.
// Later releases may add kinds, so a type switch should pass over those that it does not know.
type Event interface{ isEvent() }

// PlayStart comes before a play, and again before each further batch of one that has serial.
type PlayStart struct {
	Name  string
	Hosts []string // empty if none matched
	File  string
	Line  int
}

// Task describes a task or a handler.
type Task struct {
	// ID counts the TaskStart events of a run from 1, and ties results to theirs. It is zero in a listing.
	ID      int
	Name    string // with the role's name before it
	Action  string // the module, as it is written
	Tags    []string
	Handler bool
	File    string
	Line    int
}

// TaskStart comes before a task's results.
type TaskStart struct {
	Task  Task
	Hosts []string
}

// The values of TaskResult.Status and Result.Status. A task that changed something is StatusOK.
const (
	StatusOK          = string(event.OK)
	StatusSkipped     = string(event.Skipped)
	StatusFailed      = string(event.Failed)
	StatusUnreachable = string(event.Unreachable)
)

// TaskResult is how a task ended on a host. That of a loop follows those of its items.
type TaskResult struct {
	Task     Task
	Host     string
	Delegate string // the host of delegate_to, if any
	Status   string
	Changed  bool
	Ignored  bool            // by ignore_errors or ignore_unreachable
	Data     json.RawMessage // what the task would register; nil under no_log
	Diffs    []Diff          // in diff mode
}

// Diff is one change that a task made, or would make in check mode.
type Diff struct {
	// Before and After are a file's content, or a state such as its mode in JSON. Both are empty if the
	// module gives only text, or the file is binary or large.
	Before, After             string
	BeforeHeader, AfterHeader string // usually a path; may be empty
	Text                      string // as --diff prints it
}

// ItemResult is how one item of a loop ended on a host.
type ItemResult struct {
	TaskResult
	Label string
}

// Retry is an attempt that did not meet its task's until.
type Retry struct {
	TaskResult
	Left int // how many more there may be
}

// Warning is something that the user should know, although the run goes on.
type Warning struct {
	Message, Hint string
	File          string // empty if it has no place
	Line          int
}

// Recap ends each playbook. Its counts include those of the playbooks before it.
type Recap struct {
	Hosts   map[string]Counts
	Elapsed time.Duration
}

// Report is the failure report. It is the last event of a run that lost a host or was stopped.
type Report struct {
	// Failures holds, for each lost host, the failure that began it and then those of its rescue and always.
	Failures   []Failure
	Stopped    string   // why the run ended early, if it did
	Unfinished []string // the sound hosts that were left undone
}

// Failure explains one failed task on one host.
type Failure struct {
	Host, Task  string
	File        string
	Line        int
	Unreachable bool
	Cause       string   // in plain words
	Command     string   // what ran, if it was a command
	Output      []string // the last lines of its error output
	Item        string   // the label of the first item that failed
	Attempts    int
	Notes       []string // warnings that bear on it
}

func (PlayStart) isEvent()  {}
func (TaskStart) isEvent()  {}
func (TaskResult) isEvent() {}
func (Warning) isEvent()    {}
func (Recap) isEvent()      {}
func (Report) isEvent()     {}

// Result is how one task ended on one host, for OnResult.
type Result struct {
	Task, Host string
	File       string // where the task is written
	Line       int
	Status     string // "ok", "skipped", "failed" or "unreachable"
	Changed    bool
	Data       json.RawMessage // what the task would register; nil under no_log. Secrets in it are not masked
}
