package event

import "github.com/gplay-project/gplay/internal/base/diag"

// Report follows the recap of a run that lost a host or was stopped. It holds no secret.
type Report struct {
	Losses []Loss
	Total  int // hosts that took part
	// Stopped says why the run ended early, if it did; Unfinished lists the sound hosts that this left undone.
	Stopped    string
	Unfinished []string
	// Pending lists the handlers that were notified and have not run, in the order in which that was found.
	Pending []PendingHandler
	// Journal is the ID by which the run can be resumed. It is empty if it cannot.
	Journal string
}

// Loss is a host that did not finish.
type Loss struct {
	Host string
	// Failures holds the failure that began it, then those of each rescue and always that failed in turn.
	Failures []*Failure
}

// Failure explains one failed task on one host.
type Failure struct {
	Task        string
	At          diag.Pos
	Handler     bool
	Unreachable bool
	Delegate    string
	NoLog       bool

	Cause    string   // in plain words
	CauseAt  diag.Pos // where the cause is, if not at the task
	Command  string   // what ran, if it was a command
	Output   []string // the last lines of its error output
	Item     string   // the label of the first item that failed
	Items    int      // how many failed
	Attempts int
	Notes    []string // warnings that bear on it

	Why []Reason // outermost first

	// These are for a value that is undefined.

	UsedAt      diag.Pos     // the line of a template file that read the variable at CauseAt
	Gaps        []Gap        // the hosts that lack it, if it was read through hostvars
	Definitions []Definition // of the variable, none of which was in force
}

// Gap is a value that a host lacks.
type Gap struct {
	Host string
	Text string   // such as "has no route.address"
	At   diag.Pos // where the variable that it should be in is set, if that is in a file
}

// Definition is a place that defines a variable, and why that had no effect.
type Definition struct {
	At  diag.Pos
	Why string
}

// Reason is a step or a condition that led to a task.
type Reason struct {
	Text        string
	At          diag.Pos
	IsCondition bool
	Settings    []Setting
}

// Setting is a variable's value, with where it came from.
type Setting struct {
	Name, Value string
	At          diag.Pos
	Source      string
}

func (*Report) isEvent() {}

// PendingHandler is a handler that hosts are still owed.
type PendingHandler struct {
	Name  string
	Hosts []string
}
