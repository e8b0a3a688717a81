// Package debugger carries out the commands of the task debugger. Ansible's are Python statements; here the
// documented ones are recognised, and their expressions are Jinja's, which reads the same for data.
package debugger

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Choice is what the run does after a command.
type Choice int

// The choices.
const (
	Stay Choice = iota
	Continue
	Redo
	Quit
)

const help = `p EXPRESSION            print task, task.args, task_vars, host, result._result or a part of one
task.args[KEY] = VALUE  set an argument; del task.args[KEY] removes one
task_vars[KEY] = VALUE  set a variable for this task on this host
u, update_task          go back to the arguments as the playbook has them
r, redo                 run the task again
c, continue             go on with the result as it is
q, quit                 end the run`

var (
	assignment = lazy.Regexp(`^(task\.args|task_vars)\[([^\]]+)\]\s*=([^=].*)$`)
	deletion   = lazy.Regexp(`^del\s+task\.args\[([^\]]+)\]$`)
)

// Session is the debugging of one task on one host.
type Session struct {
	// Args and Variables are what the task is to run with. Neither is evaluated yet.
	Args, Variables *value.Dict

	start *event.TaskStart
	host  string
	scope *vars.Scope
}

// New starts a session with the task as it was written.
func New(start *event.TaskStart, host string, scope *vars.Scope) *Session {
	return &Session{Args: start.Task.Args.Clone(), Variables: value.NewDict(0), start: start, host: host, scope: scope}
}

func (s *Session) title() string { return "TASK: " + s.start.Name }

// Prompt asks for a command.
func (s *Session) Prompt() string { return "[" + s.host + "] " + s.title() + " (debug)> " }

// Do carries out a command, and returns what it prints.
func (s *Session) Do(line string, result *event.Result) (reply string, choice Choice) {
	var err error
	switch command, rest, _ := strings.Cut(line, " "); command {
	case "":
	case "c", "continue":
		choice = Continue
	case "r", "redo":
		choice = Redo
	case "q", "quit":
		choice = Quit
	case "h", "help", "?":
		reply = help
	case "u", "update_task":
		s.Args = s.start.Task.Args.Clone()
	case "p", "pprint", "print":
		reply, err = s.print(strings.TrimSpace(rest), result)
	default:
		err = s.edit(line, result)
	}
	if err != nil {
		reply = "***" + diag.Message(err)
	}
	return reply, choice
}

func (s *Session) print(expression string, result *event.Result) (string, error) {
	switch expression {
	case "task":
		return s.title(), nil
	case "host":
		return s.host, nil
	}
	text, err := s.evaluate("("+expression+") | pprint | string", result)
	return value.Str(text), err
}

func (s *Session) edit(line string, result *event.Result) error {
	if match := deletion().FindStringSubmatch(line); match != nil {
		key, err := s.evaluate(match[1], result)
		if err == nil {
			s.Args.Delete(value.Str(key))
		}
		return err
	}
	match := assignment().FindStringSubmatch(line)
	if match == nil {
		return errors.New("gplay's debugger has no such command, and runs no Python. Type help")
	}
	key, err := s.evaluate(match[2], result)
	if err != nil {
		return err
	}
	v, err := s.evaluate(match[3], result)
	if err != nil {
		return err
	}
	// What the user types may be a template. What is taken from a result or a variable stays text.
	if len(templating.References(statement(match[3]))) == 0 {
		v = value.TrustAll(v, s.start.Task.At)
	}
	if match[1] == "task_vars" {
		s.Variables.Set(value.Str(key), v)
	} else {
		s.Args.Set(value.Str(key), v)
	}
	return nil
}

// statement wraps an expression so that its value keeps its type at every level.
func statement(expression string) *value.Template {
	return &value.Template{Source: "{% set _value = " + expression + " %}{{ [_value] }}"}
}

func (s *Session) evaluate(expression string, result *event.Result) (any, error) {
	task := s.start.Task
	names := value.DictOf(
		"task", value.DictOf("name", s.start.Name, "action", task.Action, "args", value.AsWritten(s.Args), "tags", task.Tags),
		"task_vars", taskVars{s.scope.Overlay(s.Variables, 0)},
		"host", value.DictOf("name", s.host),
		"result", value.DictOf("_result", value.AsWritten(result.Data), "result", value.AsWritten(result.Data)),
	)
	wrapped, err := s.scope.Engine().Value(statement(expression), s.scope.With(names))
	if items, isList := value.Items(wrapped); err == nil && isList {
		return items[0], nil
	}
	return wrapped, err
}

// taskVars is the variables as they were written.
type taskVars struct{ scope *vars.Scope }

func (taskVars) TypeName() string { return "dict" }

func (t taskVars) Repr() string {
	plain, _ := jinja.Plain(t)
	return value.Repr(plain)
}

func (t taskVars) Keys() (names []string) {
	// These two would evaluate everything.
	return value.Filter(t.scope.Names(), func(name string) bool { return name != "vars" && name != "hostvars" })
}

func (t taskVars) Lookup(name string) (v any, found bool, err error) {
	if binding, found := t.scope.Binding(name); !found || binding.Source != vars.SourceMagic {
		return value.AsWritten(binding.Raw), found, nil
	}
	return t.scope.Get(name)
}
