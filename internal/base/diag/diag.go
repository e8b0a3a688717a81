// Package diag holds source positions and the errors and warnings that point at them.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// Pos is a place in a file. Line and Column count from 1; zero means not known.
// File may also name a source that is no file, such as "--extra-vars".
type Pos struct {
	File         string
	Line, Column int
}

// Known reports whether the position names a source.
func (p Pos) Known() bool { return p.File != "" }

// Compare orders places by file and line.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line)
}

// String gives "file:line", the form that editors and terminals link.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Kind classifies a fatal error. It decides the exit status.
type Kind int

// The kinds of error, with Ansible's exit status for each.
const (
	General Kind = iota // exit 1: a missing role or file, a bad vault password
	Syntax              // exit 4: content that cannot be parsed
	Usage               // exit 2: a command line that cannot be parsed
	Options             // exit 5: options that contradict each other
)

// Code says what an error is about, for code that must tell errors apart. None looks at their wording.
type Code int

// The codes. Most errors need none.
const (
	UnknownKeyword Code = iota + 1
	UnknownModule
	UnknownOption
	UnknownPlugin // a filter or a test, whose name is the error's Subject
	MissingRole
	MissingFile
)

// CodeOf returns the outermost code in an error's chain, or zero.
func CodeOf(err error) Code {
	for located, found := errors.AsType[*Error](err); found; located, found = errors.AsType[*Error](located.Err) {
		if located.Code != 0 {
			return located.Code
		}
	}
	return 0
}

// Error is a problem in the user's content. It also serves as a warning.
type Error struct {
	Kind    Kind
	Code    Code
	Subject string // what the Code is about, if that needs saying
	At      Pos
	Msg     string // what is wrong; names keys and never prints values, which may be secret
	Hint    string // what to try, as a sentence; may be empty
	Err     error  // the cause; may be nil
}

// Errorf returns a General error at a position. It wraps a %w argument.
func Errorf(at Pos, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{At: at, Msg: err.Error(), Err: errors.Unwrap(err)}
}

// Syntaxf returns a Syntax error at a position.
func Syntaxf(at Pos, format string, args ...any) *Error {
	e := Errorf(at, format, args...)
	e.Kind = Syntax
	return e
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// WithCode sets the code and returns e.
func (e *Error) WithCode(code Code) *Error {
	e.Code = code
	return e
}

func (e *Error) Error() string {
	text := e.Msg
	if e.At.Known() {
		text = e.At.String() + ": " + text
	}
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// Locate gives err a position unless it already has one. It keeps nil.
func Locate(err error, at Pos) error {
	if err == nil {
		return nil
	}
	located, isLocated := errors.AsType[*Error](err)
	if !isLocated {
		return &Error{At: at, Msg: err.Error(), Err: err}
	}
	if located.At.Known() {
		return err
	}
	placed := *located
	placed.At = at
	return &placed
}

// Of returns the outermost Error in err's chain, or one with err's text and no position.
func Of(err error) *Error {
	if problem, ok := errors.AsType[*Error](err); ok {
		return problem
	}
	return &Error{Msg: err.Error()}
}

// Message returns an error's text without its position.
func Message(err error) string {
	located, ok := err.(*Error) //nolint:errorlint // only the outermost error starts with a position
	if !ok {
		return err.Error()
	}
	return (&Error{Msg: located.Msg, Hint: located.Hint}).Error()
}

var exitStatus = map[Kind]int{General: 1, Usage: 2, Syntax: 4, Options: 5}

// ExitStatus returns Ansible's exit status for a run that err kept from being carried out.
func ExitStatus(err error) int { return exitStatus[Of(err).Kind] }
