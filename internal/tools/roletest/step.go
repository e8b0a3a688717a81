package roletest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/eval/rules"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// step is a task, or one item of its loop, for one host.
type step struct {
	Host  string
	*deed // which the hosts share on which it went alike
}

// deed is all of a step that a test can ask about, but its host.
type deed struct {
	gist
	Args      *value.Dict
	Label     any // of the item
	Notify    []string
	Err       error
	Undecided *rules.Unknown
	sent      sent
}

// gist is the part of a deed that == can compare.
type gist struct {
	Task     *event.TaskStart
	Module   routing.Module
	Delegate string
	Status   event.Status
	runs     int // how often its module was called; zero if it was skipped or failed before that

	Changed, IsItem, NoLog bool
	fromSecret, secretItem bool
	wasFalse               bool // a condition was, and skipped it

	falseCondition, message, skipReason, stderr string // from the result
}

func deedOf(p *executor.Pass) deed {
	d := deed{Args: p.Args, Label: p.Label, Notify: p.Notify, Err: p.Err, Undecided: p.Undecided}
	d.gist = gist{
		Task: p.Task, Module: p.Module, Delegate: p.Delegate, Status: p.Status, Changed: p.Changed, IsItem: p.IsItem, NoLog: p.NoLog,
		fromSecret: p.Taint&vars.Secret != 0, secretItem: p.Loop.Taint&vars.Secret != 0,
		wasFalse: p.Data.Has("false_condition"), falseCondition: p.Data.Text("false_condition"), skipReason: p.Data.Text("skipped_reason"),
		message: p.Data.Text("msg"), stderr: p.Data.Text("stderr"),
	}
	return d
}

// isAlike may say no for deeds that have something rare.
func (d *deed) isAlike(other *deed) bool {
	isPlain := func(d *deed) bool {
		return d.Err == nil && d.Undecided == nil && d.sent.files == nil && d.sent.lack == nil
	}
	return d.gist == other.gist && isPlain(d) && isPlain(other) &&
		d.sent.become == other.sent.become && d.sent.blank == other.sent.blank && d.sent.misspelt == other.sent.misspelt &&
		slices.Equal(d.sent.env, other.sent.env) && slices.Equal(d.Notify, other.Notify) &&
		value.Alike(d.Args, other.Args, nil) && value.Alike(d.Label, other.Label, nil)
}

// sent is what a pass sent to its host, beyond its arguments.
type sent struct {
	attempts int
	become   string // the user
	env      []string
	files    []wire.File
	blank    bool  // it is a command whose output no mock gave
	misspelt bool  // it has an option that its module lacks
	lack     *lack // what it failed for want of
}

func (s step) runsOn() string { return cmp.Or(s.Delegate, s.Host) }

// names lists what the task may be called: as written or evaluated, with or without its role.
func (s step) names() []string {
	task := s.Task.Task
	written, _ := value.Text(task.RawName())
	names := []string{s.Task.Name, written}
	if task.Role != nil {
		prefix := task.Role.FullName() + " : "
		names = append(names, prefix+written, strings.TrimPrefix(s.Task.Name, prefix))
	}
	return names
}

func (s step) isNamed(name string) bool { return slices.Contains(s.names(), name) }

// moduleKey is the same for all names of one module.
func moduleKey(module routing.Module) string {
	if module.Spec != nil && module.Is(spec.GathersFacts) {
		return "ansible.builtin.setup"
	}
	return module.FullName
}

// optionNames maps every name of a module's options to the main one. It is nil if any name may be valid.
func optionNames(module routing.Module) map[string]string {
	if module.Spec == nil || module.Kind == routing.Flow || module.Is(spec.Forwards) {
		return nil
	}
	return knownOptionNames.Get(module.Spec, func() map[string]string {
		names := map[string]string{}
		for _, option := range module.Spec.Options() {
			for _, name := range option.Names() {
				names[name] = option.Name
			}
		}
		if names[spec.RawParams] != "" {
			names["cmd"] = "cmd"
		}
		return names
	})
}

var knownOptionNames lazy.Memo[*spec.Spec, map[string]string]

// argumentOf returns an argument by any of its names. cmd is a command line, however it was written.
func argumentOf(module routing.Module, args *value.Dict, name string) (v any, given bool) {
	if name == "cmd" && args.Has("argv") {
		return shlex.Join(value.Strings(args.Get("argv"))), true
	} else if name == "cmd" && args.Has(spec.RawParams) {
		return strings.TrimSpace(args.Text(spec.RawParams)), true
	}
	main := optionNames(module)
	for written, v := range args.All() {
		if written == name || main[name] != "" && main[written] == main[name] {
			return v, true
		}
	}
	return nil, false
}

// differs says how a step falls outside a selection, its hosts aside. It returns "" if it does not.
func (sel *selection) differs(s step) string {
	if sel.RunsOn != "" && sel.RunsOn != s.runsOn() {
		return fmt.Sprintf("expected it to run on %s, but it ran on %s", sel.RunsOn, s.runsOn())
	}
	for _, a := range sel.Args {
		v, given := argumentOf(s.Module, s.Args, a.name)
		same := sameArgument
		if strings.HasSuffix(a.name, "mode") {
			same = sameMode
		}
		if !given {
			return "it has no argument '" + a.name + "'"
		} else if unmet := a.unmet(v, same); unmet != "" && s.isSecret() {
			return fmt.Sprintf("expected %s %s, but it does not (its value is secret)", a.name, unmet)
		} else if unmet != "" {
			return fmt.Sprintf("expected %s %s, but it is %s", a.name, unmet, value.Repr(v))
		}
	}
	return ""
}

func (s step) isSecret() bool { return s.NoLog || s.fromSecret }

func (s step) status() string {
	if s.Status == event.OK && s.Changed {
		return "changed"
	}
	return string(s.Status)
}

// where names the host, with the delegate and the item.
func (s step) where() string {
	text := s.Host
	if s.runsOn() != s.Host {
		text += " -> " + s.Delegate
	}
	if s.IsItem && !s.NoLog && !s.secretItem {
		text += " (item=" + value.Str(s.Label) + ")"
	}
	return text
}

// detail gives the arguments of a step that ran, or the reason why it did not.
func (s step) detail() string {
	switch {
	case s.wasFalse:
		return "this was false: " + s.falseCondition
	case s.isSecret():
		return "(secret)"
	case s.runs == 0:
		return s.message + s.skipReason
	}
	var words []string
	if s.Status == event.Failed || s.Status == event.Unreachable {
		words = append(words, value.Repr(s.message), "with")
	}
	for name, v := range s.Args.All() {
		words = append(words, strings.Replace(name, spec.RawParams, "cmd", 1)+"="+value.Repr(inert(v)))
	}
	if s.runs > 1 {
		words = append(words, fmt.Sprintf("(%d attempts)", s.runs))
	}
	return strings.Join(words, " ")
}
