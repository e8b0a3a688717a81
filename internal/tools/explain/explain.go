// Package explain says what a variable is on a host, and why.
package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// Question says what to explain.
type Question struct {
	Variable, Host string
	Playbook       string // may be empty, which leaves the inventory and the extra vars
	Task           string // if set, only the tasks whose titles contain it count
}

// Explanation is the answer to a Question. Nothing in it is secret.
type Explanation struct {
	Question
	// Meanings holds what the variable is in turn as the playbook goes on. It is empty if it is never defined.
	Meanings []*Meaning
	// Unused holds the definitions that are in no Meaning, each with a Note that says why.
	Unused []Definition
	Hint   string // for a variable that is never defined
}

// Meaning is a variable's winning definition and value, for some of a playbook's tasks.
type Meaning struct {
	Variable
	Overridden []Definition // from the highest precedence down
	Rivals     []Definition // what stands if the task that sets it does not
	Merged     bool         // dictionaries among them are merged in, for hash_behaviour=merge
	Tasks      int          // how many tasks that the host may reach see it
	First      string       // the first of those tasks, or the play
	FirstAt    diag.Pos
}

// Variable is a variable with what it is built from.
type Variable struct {
	Name string
	Definition
	Value string // as JSON; empty if it is not known
	// Unknown says why there is no value, such as "depends on the fact ansible_os_family".
	Unknown  string
	Inputs   []Variable
	Repeated bool // its inputs are listed further up
}

// Definition is one place that defines a variable.
type Definition struct {
	At      diag.Pos // not Known for a fact or a magic variable
	Source  string   // its level of precedence; empty for a variable that is undefined
	Written string   // as JSON, with its templates
	Note    string
}

type explainer struct {
	*session.Session
	*Explanation
	host   *inventory.Host
	walker *preview.Walker

	meanings map[meaningKey]*Meaning
	reached  bool
	shown    map[diag.Pos]bool
	roles    []string // the folders of the roles that the playbook uses
	baseDirs []string
	names    map[string]bool // for a suggestion
}

type meaningKey struct {
	at            diag.Pos
	source, value string
}

// Explain answers a question. p cannot be used for a run afterwards.
func Explain(p *session.Session, q Question) (*Explanation, error) {
	e := &explainer{
		Session: p, Explanation: &Explanation{Question: q}, host: p.Inventory.Host(q.Host), walker: preview.New(p),
		meanings: map[meaningKey]*Meaning{}, shown: map[diag.Pos]bool{}, baseDirs: []string{p.BaseDir}, names: map[string]bool{},
	}
	if e.host == nil {
		hint := diag.DidYouMean(q.Host, inventory.Names(p.Inventory.Hosts()))
		if members := value.Strings(p.Inventory.Groups().Get(q.Host)); len(members) > 0 {
			hint = "That is a group. Name one of its hosts, such as '" + members[0] + "'."
		}
		return nil, diag.Errorf(diag.Pos{}, "the inventory has no host '%s'", q.Host).WithHint(hint)
	}
	gather := e.fromInventory
	if q.Playbook != "" {
		gather = e.fromPlaybook
	}
	if err := gather(); err != nil {
		return nil, err
	}
	e.findUnused()
	if len(e.Meanings) == 0 {
		if e.Hint = diag.DidYouMean(q.Variable, slices.Collect(maps.Keys(e.names))); e.Hint == "" && q.Playbook == "" {
			e.Hint = "Name a playbook to include the variables of its plays and roles."
		}
	}
	return e.Explanation, nil
}

func (e *explainer) fromInventory() error {
	scope, err := e.Vars.Scope(e.host, &vars.Place{Play: vars.NewPlay(e.BaseDir, nil)})
	if err == nil {
		e.sample(scope, "", diag.Pos{})
		e.noteNames(scope)
	}
	return err
}

func (e *explainer) fromPlaybook() (err error) {
	w := e.walker
	w.Focus, w.Visit, w.EndPlay = e.host, e.visit, e.endPlay
	w.Problem = func(problem error) { err = cmp.Or(err, problem) }
	switch w.Playbook(e.Playbook); {
	case err != nil || e.reached:
		return err
	case e.Task != "":
		return diag.Errorf(diag.Pos{}, "%s reaches no task whose name contains '%s'", e.Host, e.Task).WithHint("--list-tasks shows the names.")
	}
	return diag.Errorf(diag.Pos{}, "no play of %s has the host %s", e.Playbook, e.Host).WithHint("Leave the playbook out to see what the inventory says.")
}

func (e *explainer) visit(v *preview.Visit) {
	t := v.Task
	if t.Role != nil && !slices.Contains(e.roles, t.Role.Path) {
		e.roles = append(e.roles, t.Role.Path)
	}
	name, _ := value.Text(t.RawName())
	i := slices.IndexFunc(v.Cases, func(c preview.Case) bool { return c.Host == e.host && c.Reach != preview.Never })
	if title := t.Title(name); i >= 0 && strings.Contains(title, e.Task) {
		if m := e.sample(v.Cases[i].Scope, "the task '"+title+"'", t.At); m != nil {
			m.Tasks++
		}
	}
}

func (e *explainer) endPlay(play *expand.Play, cases []preview.Case) {
	e.baseDirs = append(e.baseDirs, play.Place().Play.BaseDir)
	for _, c := range cases {
		if c.Host != e.host || c.Reach == preview.Never {
			continue
		}
		if e.Task == "" {
			e.sample(c.Scope, "the end of the play '"+value.Str(play.Name())+"'", play.At)
		}
		e.noteNames(c.Scope)
	}
}

func (e *explainer) noteNames(scope *vars.Scope) {
	if len(e.Meanings) == 0 {
		for _, name := range scope.Names() {
			e.names[name] = true
		}
	}
}

// sample returns the variable's meaning in a scope, or nil if it is undefined there.
func (e *explainer) sample(scope *vars.Scope, where string, at diag.Pos) *Meaning {
	e.reached = true
	bindings := scope.Bindings(e.Variable)
	if len(bindings) == 0 {
		return nil
	}
	key := meaningKey{at: placeOf(bindings[0]), source: bindings[0].Level()}
	if outcome := evaluate(scope, e.Variable); outcome.Settled() {
		key.value = value.Repr(outcome.Value)
	} else if outcome.Known {
		key.value = outcome.Err.Error()
	}
	m := e.meanings[key]
	if m == nil {
		m = &Meaning{Variable: e.describe(scope), First: where, FirstAt: at}
		_, isDict := bindings[0].Raw.(*value.Dict)
		e.meanings[key], e.Meanings, m.Merged = m, append(e.Meanings, m), isDict && e.Files.Merge
	}
	e.shown[key.at] = true
	for _, b := range e.walker.Setters[bindings[0].At].Rivals {
		if !slices.ContainsFunc(m.Rivals, func(d Definition) bool { return d.At == *b.At }) && *b.At != key.at {
			m.Rivals, e.shown[*b.At] = append(m.Rivals, e.definition(e.Variable, b)), true
		}
	}
	for i, b := range bindings[1:] {
		if isListed := func(d Definition) bool { return d.At == placeOf(b) }; b.At != nil && !slices.ContainsFunc(m.Overridden, isListed) {
			m.Overridden = slices.Insert(m.Overridden, min(i, len(m.Overridden)), e.definition(e.Variable, b))
			e.shown[*b.At] = true
		}
	}
	return m
}

func placeOf(b vars.Binding) diag.Pos {
	if b.At == nil {
		return diag.Pos{}
	}
	return *b.At
}
