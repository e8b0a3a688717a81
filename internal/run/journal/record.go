package journal

import (
	"bytes"
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// The types in this file are the stored format. A field or a kind may be added, and none may change its meaning.

type kind uint8

const (
	kindSession    kind = iota + 1 // a run or a resume begins: Command
	kindVisit                      // a host has come to a job that has no other record in this session
	kindInput                      // Item, Name, and Value or Error
	kindSent                       // Item, Attempt, Call
	kindAnswered                   // Item, Attempt, Answer
	kindItemFailed                 // Item, which is empty for a job with no loop
	kindJobFailed                  // and the run has gone on from there
	kindCut                        // Ordinal and Reason: where a lost host must carry on. Zero takes that back
	kindForgetItem                 // Item
	kindForgetJob
	kindFacts     // Value: what the fact cache held when the run first read it
	kindMachine   // Name: what tells the host from one that replaces it
	kindFinished  // Hosts, and in Ordinal how many playbooks had been started
	kindNotifies  // the job has changed something that its handlers must answer
	kindServed    // and they have
	kindCarried   // the job stands, although its host starts from the top
	kindOvertaken // Hosts: another run of the playbooks has since succeeded on them
	kindAhead     // Ahead: the job of each call that has gone before its turn and may change the host. None says that the rest never started
)

type record struct {
	Kind kind
	Time int64 // in nanoseconds since 1970

	Host    string
	Job     jobKey
	Ordinal int // of the job among the host's in this session, from 1
	Item    string
	Attempt int

	Name, Error string
	Value       []byte
	Reason      Reason
	Hosts       []string
	Ahead       []jobKey

	Command *Command
	Call    *Call
	Answer  *Answer
}

// jobKey names one of a host's jobs: a task, and how often the host had come to it before.
type jobKey struct {
	Task uint64
	Turn uint32
}

// Command is how a run was started.
type Command struct {
	Flags, Playbooks []string
	Environ          []string // the variables that are settings
	// Piped holds the variables that -e took from a pipe, by the index of that -e.
	Piped map[int][]byte
}

func (c *Command) isLike(other *Command) bool {
	return slices.Equal(c.Flags, other.Flags) && slices.Equal(c.Environ, other.Environ) && maps.EqualFunc(c.Piped, other.Piped, bytes.Equal)
}

// Call is one attempt at a module, as it is known before it is sent.
type Call struct {
	Digest   string // of all that the task asks for, but for the content of files
	On       string // the host that it runs on
	ReadOnly bool
}

// Answer is how an attempt ended.
type Answer struct {
	Result       []byte
	LinesLeftOut bool // Result lacks the items of stdout_lines, which its stdout gives
	// Failure is an error on the controller that Result reports, and Fatal one that ends the task.
	Failure, Fatal string
	Unknown        bool // the call may have run wholly, in part or not at all

	Final, Shown, Secret bool
	// Module and Args are the last native call, for the result's invocation.
	Module string
	Args   []byte

	Files   string   // a digest of those that went with the first call
	Sources []string // the files and folders on the controller that they came from
	Local   bool     // the attempt may have changed the controller's files

	large *value.Dict // what Result is to hold; see SetResult
}

// Reason says why a host carries on where it does.
type Reason uint8

// The reasons.
const (
	Failed    Reason = iota + 1 // at this task
	Undone                      // by a rescue or an always, so the block starts again
	Stopped                     // before this task, through no fault of its own
	Edited                      // so that this task makes another call than it did
	Asked                       // with --start-at-task
	Replaced                    // by another machine, which starts from the top
	Breaks                      // this task had succeeded, and now fails
	AfterLast                   // this is the last task that the host came to
	NotBegun                    // so it starts from the top
	Missing                     // from the inventory, so it is left as it is
)
