package executor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Foresight makes a run a plan. The executor follows what is unknown through a task's keywords, and leaves the
// hosts to it. Its methods are called from several goroutines.
type Foresight interface {
	// Attempt is called in place of an action that reaches a host, and fills in the pass's Forecast. attempt runs
	// the action, in check mode unless forReal. It need not be called if the forecast is left Blind.
	Attempt(ctx context.Context, p *Pass, attempt func(ctx context.Context, forReal bool) error) error
	// Passed is called as each pass ends.
	Passed(ctx context.Context, p *Pass)
}

// Forecast says what is unsure about a pass of a plan. Each text names an unknown, or is empty if there is none.
type Forecast struct {
	Condition string // whether the pass runs at all depends on it
	Doubt     string // whether it reports a change
	Fallible  string // whether it fails
	Open      string // the other fields of its result
	Blind     string // what it would do, as it could not be tried
	Sketchy   string // a part of its arguments or its template, for which a placeholder stands

	Sketched []string // the names of those arguments
	Risk     string   // the message of a failure that was met but is not certain

	Candidates []*expand.Inclusion // what an include whose file is not known may load

	Check     bool // the real run would have it in check mode too
	Tolerant  bool // its host would go on after a failure
	Unchecked bool // it asks to be run in spite of check mode
	Astray    bool // it went by something that check mode would see otherwise

	Target func() (remote.Target, error) // the way to its host
	Notes  any                           // the Foresight's own

	supposed string // whether its host gets to the task, or the task to the item, depends on it
	ended    bool
}

// Foreseen returns the pass's Forecast. That of a pass which ended before it began is empty.
func (p *Pass) Foreseen() Forecast { return *cmp.Or(p.Forecast, &Forecast{}) }

// Situation is where a host stands at its next task.
type Situation struct {
	Supposed  string // the unknown on which it depends whether it gets there
	Rescuable bool
}

// Situate tells the executor of that.
func (x *Executor) Situate(host string, s Situation) { x.situations.Store(host, s) }

func (j *job) situation() Situation {
	stored, _ := j.x.situations.Load(j.host.Name)
	s, _ := stored.(Situation)
	return s
}

func (j *job) supposition() string { return cmp.Or(j.situation().Supposed, j.supposed) }

// supposeIn keeps a plan from running the lookups of a task that the run may never get to.
func (j *job) supposeIn(scope *vars.Scope) {
	if j.x.Foresight != nil && j.supposition() != "" {
		scope.Suppose()
	}
}

// foresee is run for a plan. No failure that depends on an unknown is left standing.
func (p *pass) foresee(ctx context.Context) *Pass {
	f := &Forecast{Condition: p.job.supposition(), supposed: p.job.supposition()}
	p.Forecast, f.Target = f, func() (remote.Target, error) {
		_, target, err := p.link.Connection()
		return target, err
	}
	p.job.supposeIn(p.Scope)
	p.run(ctx)
	if p.Inclusion != nil && !p.task.Is(spec.OfRole) && f.Sketchy == "" && !sys.Exists(p.Inclusion.Target) {
		p.defers(p.Scope.AwaitedFile(p.Inclusion.Target, true), condition)
	}
	hasFailed, awaited := p.Status == event.Failed || p.Status == event.Unreachable, jinja.Awaits(p.Err)
	switch isFlow := p.Module.Kind == routing.Flow; {
	case isFlow && f.Sketchy != "" && p.findCandidates():
		f.Condition = cmp.Or(f.Condition, f.Sketchy)
		p.forgive()
	case awaited != "" || isFlow && f.Sketchy != "":
		p.loseSight(cmp.Or(awaited, f.Sketchy))
		p.judge()
		p.forgive()
	case hasFailed && f.Condition != "":
		f.Risk, f.Open, f.Fallible = p.failureText(), f.Condition, f.Condition
		p.forgive()
	}
	p.settle()
	p.x.Foresight.Passed(ctx, &p.Pass)
	return &p.Pass
}

func (p *pass) failureText() string {
	if p.Verdict != "" {
		return "it is failed by its " + p.Verdict
	}
	return cmp.Or(p.Data.Text("msg"), "it gives no message")
}

// forgive takes a pass's failure back.
func (p *pass) forgive() {
	p.Data = value.DictOf("changed", p.Data.Flag("changed"), "failed", false)
	p.Secret = p.isSecret()
	if p.Secret {
		p.Taint |= vars.Secret
	}
	p.Err, p.Raised, p.Verdict, p.isFinal, p.Inclusion = nil, false, "", false, nil
	if p.finish(); p.Module.Kind == routing.Flow {
		p.Status = event.Skipped
	}
}

// loseSight is for a pass of which nothing can be told.
func (p *pass) loseSight(unknown string) {
	f := p.Forecast
	if f.Blind, f.Open, f.Fallible = unknown, unknown, unknown; !p.Module.Is(spec.ReadOnly) && p.Module.Kind != routing.Flow {
		f.Doubt = unknown
	}
	p.Data = nil
	p.forgive()
}

// settle leaves as changed only a pass that is sure to be, and as known only the variables that are.
func (p *pass) settle() {
	f := p.Forecast
	if f.ended = true; p.Changed {
		f.Doubt = cmp.Or(f.Doubt, f.Condition)
	}
	if f.Doubt != "" {
		p.Changed = false
		p.Data.Set("changed", false)
	}
	if f.Astray = f.Astray || p.isAstray(); f.Astray || p.Changed {
		p.Taint |= vars.Foreseen
	}
	if p.Status == event.OK {
		p.obscureVariables()
	}
}

func (p *pass) isAstray() bool { return p.Scope.TaintSince(vars.Mark{})&vars.Foreseen != 0 }

// foreseeAttempts is attempts for a plan, which tries once and starts no background job.
func (p *pass) foreseeAttempts(ctx context.Context, timeout int, until []playbook.Item, retries int) error {
	f, k := p.Forecast, rules.Keywords{Scope: p.Scope}
	mode, outcome := p.task.Keyword(expand.CheckMode), "the outcome of '"+p.Task.Name+"'"
	f.Check, f.Astray = p.link.check, f.Astray || p.isAstray()
	f.Unchecked = !k.Bool(mode, true) && mode != p.task.Play.Keyword(expand.CheckMode) && p.link.async == 0
	f.Tolerant = p.job.situation().Rescuable || k.Bool(p.task.Keyword(expand.IgnoreErrors), false) || p.task.Keywords.Has("failed_when")
	isDetached := p.link.async > 0 && k.Int(p.task.Keywords.Entry("poll"), p.x.Settings.PollInterval) <= 0
	p.link.async = 0
	err := p.foreseeAttempt(ctx, timeout, outcome)
	hasFailed := err != nil || p.Data.Flag("failed") || p.Data.Flag("unreachable")
	if hasFailed && (retries > 0 && err == nil && !p.isFinal && !p.Data.Flag("unreachable") || isDetached) {
		f.Fallible = cmp.Or(f.Fallible, outcome)
	}
	switch unknown := cmp.Or(f.Blind, jinja.Awaits(err), jinja.Awaits(p.Err)); {
	case unknown != "":
		p.loseSight(unknown)
	case hasFailed && cmp.Or(f.Fallible, f.Sketchy) != "":
		if f.Risk = p.failureText(); err != nil {
			f.Risk = p.describe(err)
		}
		p.loseSight(cmp.Or(f.Fallible, f.Sketchy))
	case err != nil || p.Data.Flag("unreachable") || p.isFinal:
		return err
	}
	if isDetached { // its result only says that the job has started
		f.Open, f.Doubt = outcome, ""
		p.Data.Set("changed", true)
	}
	if retries > 0 && len(until) > 0 {
		if holds, _, _ := p.holdOfResult(until); !holds { // a later attempt may find otherwise
			f.Open, f.Fallible = cmp.Or(f.Open, outcome), cmp.Or(f.Fallible, outcome)
		}
	}
	if retries > 0 {
		p.Data.Set("attempts", 1)
	}
	p.judge()
	return nil
}

func (p *pass) foreseeAttempt(ctx context.Context, timeout int, outcome string) error {
	f := p.Forecast
	switch {
	case p.Module.Is(spec.Prompts):
		p.Data, f.Open = value.DictOf("changed", false, "failed", false), outcome
		return nil
	case p.Module.Is(spec.LoadsVariables):
		return p.foreseeVariables(ctx, timeout)
	case p.Module.Is(spec.ControllerOnly):
		f.Open = f.Sketchy
		return p.attempt(ctx, timeout)
	}
	return p.x.Foresight.Attempt(ctx, &p.Pass, func(ctx context.Context, forReal bool) error {
		p.link.check = !forReal
		return p.attempt(ctx, timeout)
	})
}

// foreseeVariables loads those of a file, unless its name is unknown or an earlier task may write it.
func (p *pass) foreseeVariables(ctx context.Context, timeout int) error {
	f := p.Forecast
	if f.Sketchy == "" {
		err := p.attempt(ctx, timeout)
		if problem, _ := errors.AsType[*diag.Error](p.Err); problem != nil && problem.Code == diag.MissingFile {
			p.defers(p.Scope.AwaitedFile(p.Args.Text("file")+p.Args.Text(spec.RawParams), true), sketchy)
		}
		if p.defers(p.Err, sketchy); f.Sketchy == "" {
			return err
		}
	}
	p.IncludedVars, f.Blind = p.candidateVariables(), f.Sketchy
	return nil
}

// defers reports whether err is for want of an unknown, and if so notes that as the one for an aspect of the forecast.
func (p *pass) defers(err error, aspect func(*Forecast) *string) bool {
	unknown := jinja.Awaits(err)
	if unknown == "" || p.Forecast == nil {
		return false
	}
	noted := aspect(p.Forecast)
	*noted = cmp.Or(*noted, unknown)
	return true
}

func condition(f *Forecast) *string { return &f.Condition }
func doubt(f *Forecast) *string     { return &f.Doubt }
func fallible(f *Forecast) *string  { return &f.Fallible }
func blind(f *Forecast) *string     { return &f.Blind }
func sketchy(f *Forecast) *string   { return &f.Sketchy }

// astray keeps a pass whose environment is unknown from being run for real. Little else depends on that.
func astray(f *Forecast) *string {
	f.Astray = true
	return new(string)
}

// decides notes that a keyword's verdict has settled an aspect of the forecast.
func (p *pass) decides(aspect func(*Forecast) *string) {
	if p.Forecast != nil {
		*aspect(p.Forecast) = ""
	}
}

// sketchArgument implements rules.Call.Sketch.
func (p *pass) sketchArgument(name string, raw any, unknown string) any {
	if p.Module.Is(spec.AddsHost) && p.Module.Spec.Option(name) == nil && !strings.HasPrefix(name, "_") {
		v, _ := p.Scope.ValueAsFarAsKnown(raw)
		return v
	}
	f := p.Forecast
	f.Sketchy, f.Sketched = cmp.Or(f.Sketchy, unknown), append(f.Sketched, name)
	return value.MapLeaves(raw, func(leaf any) any {
		if v, err := p.Scope.Value(leaf); err == nil {
			return v
		}
		template := p.definitionOf(leaf)
		if template == nil {
			return jinja.Placeholder
		}
		options := value.DictOf(templating.SketchOption, true, "escape_backslashes", true)
		if text, err := p.Scope.Engine().RenderText(template.Source, template.At, nil, options, p.Scope); err == nil {
			return text
		}
		return jinja.Placeholder
	})
}

// definitionOf returns a template, or for one that only names a variable the template that defines that.
func (p *pass) definitionOf(raw any) *value.Template {
	template, _ := raw.(*value.Template)
	for depth := 0; template != nil && depth < maxIndirection; depth++ {
		b, _ := p.Scope.Binding(strings.Trim(template.Source, "{}- \n"))
		inner, isTemplate := b.Raw.(*value.Template)
		if !isTemplate {
			break
		}
		template = inner
	}
	return template
}

// findCandidates reports whether enough of the name of an included file is known to list those that it may be.
func (p *pass) findCandidates() bool {
	pattern := strings.ReplaceAll(strings.TrimSpace(p.Args.Text(spec.RawParams)+p.Args.Text("file")), jinja.Placeholder, "*")
	if p.Inclusion == nil || p.task.Is(spec.OfRole) || strings.Trim(strings.TrimSuffix(pattern, filepath.Ext(pattern)), "*") == "" {
		return false
	}
	patterns := []string{p.task.FindTaskFile(pattern), sys.Join(filepath.Dir(p.task.At.File), pattern)}
	if p.task.Role != nil {
		patterns = append(patterns, sys.Join(p.task.Role.Path+"/tasks", pattern))
	}
	seen := map[string]bool{filepath.Clean(p.task.At.File): true}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if candidate := *p.Inclusion; !seen[filepath.Clean(path)] && sys.IsFile(path) {
				seen[filepath.Clean(path)], candidate.Target = true, path
				p.Forecast.Candidates = append(p.Forecast.Candidates, &candidate)
			}
		}
	}
	return len(p.Forecast.Candidates) > 0
}

// sketchFile renders a template that needs something unknown.
func (p *pass) sketchFile(path string, options *value.Dict) (string, error) {
	options = options.Clone()
	options.Set(templating.SketchOption, true)
	text, err := p.Scope.RenderFile(path, options, p.Task)
	if err != nil { // it may have come from what the unknown decides
		return jinja.Placeholder + "\n", nil
	}
	return text, nil
}

// foreseeItems gives a loop whose items are unknown one item that stands for them all.
func (j *job) foreseeItems(scope *vars.Scope, items []any, err error) ([]any, error) {
	if j.x.Foresight == nil || err == nil {
		return items, err
	}
	unknown := cmp.Or(jinja.Awaits(err), j.supposition())
	if unknown == "" && vars.IsUndefined(err) { // which is no failure if the task is skipped
		_, _, whenErr := j.newPass(scope).conditionsIn(scope).FirstFalse(j.task.When)
		unknown = jinja.Awaits(whenErr)
	}
	if unknown == "" {
		return nil, err
	}
	j.supposed = unknown
	return []any{jinja.Unforeseen(unknown)}, nil
}

// obscureLoop makes unknown the position of an item that stands for many.
func (j *job) obscureLoop(variables *value.Dict, item any) {
	if j.supposed == "" || !jinja.IsUnforeseen(item) {
		return
	}
	for _, name := range []string{variables.Text("ansible_index_var"), "ansible_loop"} {
		if variables.Has(name) {
			variables.Set(name, item)
		}
	}
}
