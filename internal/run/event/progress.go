package event

import "time"

// Watch says which of the events in this file a run emits. Those that nobody asks for cost nothing.
type Watch struct {
	Starts    bool // HostStart
	Output    bool // Output
	Transfers bool // Transfer
	Calls     bool // Call
	// Invocations asks that results hold invocation at any verbosity.
	Invocations bool
	// ItemsOnly says that nothing reads the items again in the result of a whole loop.
	ItemsOnly bool
	// NoSkippedItems says that nothing heeds the Result of an item that was skipped, so there need be none.
	NoSkippedItems bool
	// Diffs asks for each Result's DiffAside.
	Diffs bool
}

// HostStart says that a host has got its turn at a task. A Result that is no item ends it.
type HostStart struct {
	Task *TaskStart
	Host string
	// Implicit says that the host is the localhost that no inventory names.
	Implicit bool
}

// Output is a line that a running command has printed. There is none under no_log, and it keeps
// only the task's own words if the task was made from a secret.
type Output struct {
	HostStart
	Stderr bool
	Line   string
}

// Transfer reports on a large file that is on its way to or from a host.
type Transfer struct {
	HostStart
	Done, Size int64 // in bytes; Size is zero if it is not known
}

// Call is a request that a host has answered.
type Call struct {
	HostStart
	Module  string
	Started time.Time
	// Elapsed is the whole wait, with connecting. OnHost is the part that the module ran for.
	Elapsed, OnHost time.Duration
}

// Detail is a line about the scheduler's own steps. It is emitted from -vv on.
type Detail struct{ Text string }

func (*HostStart) isEvent() {}
func (*Detail) isEvent()    {}
