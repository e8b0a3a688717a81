package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// given lists the variables that a run provides in some places, and a preview does not.
var given = strings.Fields(`ansible_managed environment inventory_dir inventory_file role_name role_path role_uuid template_destpath
	template_fullpath template_host template_mtime template_path template_run_date template_uid`)

// names is what all of the content, reachable or not, does with variables.
type names struct {
	defined    map[string]diag.Pos
	registered map[string][]*expand.Task
	plain      map[string]bool // defined by something other than register
	read       map[string]bool
	needed     map[string]bool // by a task that is sure to run, and to fail its host without it
	optional   map[string]bool // tested or given a default somewhere, so meant to be left out
	expected   map[string]bool // declared as its arguments by a role that is checked alone
	fields     []fieldRead
	broken     []brokenVariable
	suspects   map[suspectKey]suspect
}

// brokenVariable is a fault in a variable's value, which does no harm unless something reads it.
type brokenVariable struct {
	name    string
	code    Code
	problem *diag.Error
}

type suspectKey struct {
	name string
	at   diag.Pos
}

// evidence says why a read of an unbound variable is thought to happen.
type evidence uint8

const (
	inBranch evidence = iota // it is in a branch that depends on the run, or something that was not read may define it
	inReach                  // it happens if the task runs, or happened with made-up facts
	proved                   // an evaluation that is the same in a run failed on it
	fatal                    // and the task is sure to run, and to fail its host
)

type suspect struct {
	evidence evidence
	open     bool // something before it may define any name
	isAlone  bool // it is in a role that is checked without its play
	host     string
}

func newNames() names {
	return names{
		defined: map[string]diag.Pos{}, registered: map[string][]*expand.Task{}, plain: map[string]bool{},
		read: map[string]bool{}, needed: map[string]bool{}, optional: map[string]bool{}, expected: map[string]bool{}, suspects: map[suspectKey]suspect{},
	}
}

func (n *names) add(name string, at diag.Pos) {
	if n.plain[name] = true; !n.defined[name].Known() {
		n.defined[name] = at
	}
}

func (n *names) define(variables *value.Dict) {
	for name := range variables.All() {
		n.add(name, variables.Pos(name))
	}
}

func (n *names) defineBy(t *expand.Task) {
	if name := t.ResultName(); name != "" {
		n.registered[name], n.defined[name] = append(n.registered[name], t), t.At
	}
	others := t.Module.Spec.FactNames(t.Args)
	switch {
	case t.Is(spec.SetsVariables | spec.AddsHost | spec.PassesAll):
		others = t.Args.Names()
	case t.Is(spec.LoadsVariables):
		others = []string{t.Args.Text("name")}
	}
	if t.LoopKey != "" {
		others = append(slices.Clip(others), t.LoopVariable(), t.Keywords.Dict("loop_control").Text("index_var"))
	}
	others = append(slices.Clip(others), t.Projections.Names()...)
	if t.Play.Level().RegisterProjections {
		others = append(others, playbook.TaskObject)
	}
	for _, name := range others {
		n.add(name, t.At)
	}
	n.define(t.Args.Dict("apply").Dict("vars"))
}

func (c *checker) note(references []templating.Reference, in reading) {
	n := &c.names
	if in.ceiling = c.ceiling; c.visiting != nil && c.visiting.Reach == preview.Never {
		in.ceiling = Warning
	}
	for _, r := range references {
		n.read[r.Name] = true
		if len(r.Path) > 0 {
			n.fields = append(n.fields, fieldRead{r, in})
		}
		if r.Guarded {
			n.optional[r.Name] = true
		}
	}
}

func (t trial) suspect(name string, at diag.Pos, e evidence) {
	key := suspectKey{name, diag.Pos{File: at.File, Line: at.Line}}
	if t.walker.Blind || t.visit.Unjudged {
		e = inBranch
	}
	if known, met := t.names.suspects[key]; !met || known.evidence < e {
		t.names.suspects[key] = suspect{e, t.walker.Open || t.isRoleAlone, t.isRoleAlone, t.Host.Name}
	}
}

// suspectFailed notes a variable that an evaluation has failed on.
func (t trial) suspectFailed(name string, at diag.Pos, isCertain bool) {
	switch {
	case !isCertain:
		t.suspect(name, at, inBranch)
	case t.severity() == Error:
		t.suspect(name, at, fatal)
	default:
		t.suspect(name, at, proved)
	}
}

// suspectUnbound reads the unbound variables off the text, as an evaluation takes one branch and stops at a fault.
func (t trial) suspectUnbound(references []templating.Reference) {
	type binding struct {
		name string
		evidence
	}
	followed := map[binding]bool{}
	var follow func(references []templating.Reference, most evidence)
	follow = func(references []templating.Reference, most evidence) {
		for _, r := range references {
			e := most
			if r.Conditional || r.Guarded || r.Passed {
				e = inBranch
			}
			switch b, bound := t.Scope.Binding(r.Name); {
			case r.Name == "groups" && b.Taint != 0 && len(r.Path) > 0 && !r.Guarded:
				t.suspectGroup(r.Path[0], r.At)
			case !bound && !r.Guarded && !r.Passed:
				t.suspect(r.Name, r.At, e)
			case bound && b.Taint == 0 && b.Source != vars.SourceMagic && !followed[binding{r.Name, e}]:
				if e == inReach && t.severity() == Error {
					t.names.needed[r.Name] = true
				}
				if _, isTemplate := b.Raw.(*value.Template); !isTemplate {
					e = inBranch // only some of its entries may be read
				}
				followed[binding{r.Name, e}] = true
				follow(t.referencesOf(b), e)
			}
		}
	}
	follow(references, inReach)
}

// referencesOf returns what a variable's value reads.
func (c *checker) referencesOf(b vars.Binding) []templating.Reference {
	references, known := c.references[b.At]
	if !known || b.At == nil {
		references = templating.References(b.Raw)
		c.references[b.At] = references
	}
	return references
}

// judgeVariables reports the suspects, once all that the content defines is known.
func (c *checker) judgeVariables() {
	n := &c.names
	for _, b := range n.broken {
		if n.needed[b.name] || n.read[b.name] && c.trustsReading() {
			c.add(b.code, Error, b.problem)
		}
	}
	candidates := slices.Sorted(maps.Keys(n.defined))
	named := map[string]bool{}
	for _, key := range slices.SortedFunc(maps.Keys(n.suspects), func(a, b suspectKey) int { return a.at.Compare(b.at) }) {
		name, s := key.name, n.suspects[key]
		if slices.Contains(given, name) || vars.MayBeFact(name) || n.expected[name] || n.optional[name] && s.evidence < fatal {
			continue
		}
		problem, severity := diag.Errorf(key.at, "nothing defines '%s'", name), Warning
		if s.evidence == fatal && !s.open {
			severity = Error
		}
		if at, elsewhere := n.defined[name]; elsewhere {
			if s.evidence < proved || s.open {
				continue
			}
			problem.Msg = "'" + name + "' is not defined here for the host " + s.host
			problem.Hint = "Its definition (" + at.String() + ") is out of scope, comes later or is skipped."
		} else if problem.Hint = diag.DidYouMean(name, candidates); s.evidence == inBranch && !isTypo(name, candidates) ||
			c.mayBeLost(`\b`+regexp.QuoteMeta(name)+`(:\s|=)|(register|loop_var): *`+regexp.QuoteMeta(name)+`\b`) {
			continue
		}
		if !s.isAlone || !named[name] { // it is likely to be one of the role's inputs
			c.add(UndefinedVariable, severity, problem)
		}
		named[name] = true
	}
}

var digits = lazy.Regexp(`\d+`)

// isTypo reports whether a name is nearly that of a variable, and not just another of its family,
// as port6 is of port4.
func isTypo(name string, candidates []string) bool {
	near := diag.Nearest(name, candidates)
	return near != "" && diag.Distance(name, near) == 1 && digits().ReplaceAllString(name, "") != digits().ReplaceAllString(near, "")
}
