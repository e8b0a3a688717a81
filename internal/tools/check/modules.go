package check

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// checkModule reports a module that gplay does not have natively.
func (c *checker) checkModule(v *preview.Visit) {
	t, module := v.Task, v.Task.Module
	var lack *routing.Lack
	if module.Kind == routing.Unavailable || v.Reach != preview.Never {
		lack = c.Bridge.Lack(module)
	}
	switch {
	case lack == nil && module.Kind == routing.Foreign && v.Reach != preview.Never && c.first("module "+module.FullName):
		c.add(NeedsPython, Note, diag.Errorf(t.ActionAt, "the module %s is not native", module.FullName).
			WithHint("It runs through the Python bridge, and needs its interpreter on the host. This is its first use."))
	case lack == nil:
	case strings.HasPrefix(t.Action, "ansible.builtin.") && c.misspelt(t):
	case v.Reach == preview.Never:
		c.unavailable(lack, t.ActionAt, Note)
	default:
		c.unavailable(lack, t.ActionAt, severityAt(v, v.Reach))
	}
}

// unavailable reports the first use of a module or a plugin at each severity. One remedy serves all of its uses.
func (c *checker) unavailable(lack *routing.Lack, at diag.Pos, severity Severity) {
	hint := "A task that reaches it fails. This is its first such use."
	if severity = c.noteLack(lack, at, severity); severity == Note {
		hint = "No host of this inventory reaches the task."
	}
	if c.first("unavailable " + lack.Subject + " " + severity.String()) {
		c.add(Unavailable, severity, diag.Errorf(at, "%s is unavailable: %w", lack.Subject, lack).WithHint(hint))
	}
}

// misspelt reports a name in ansible.builtin that is no module even without that prefix.
func (c *checker) misspelt(t *expand.Task) bool {
	_, err := c.Router.Resolve(playbook.ShortName(t.Action), nil, t.ActionAt)
	if err != nil {
		c.loadProblem(err)
	}
	return err != nil
}

// checkArguments reports what the module would refuse, whatever its templates come to.
func (c *checker) checkArguments(t *expand.Task) {
	if name, isPlain := t.Args.Get(spec.RawParams).(string); t.Is(spec.Steers) && isPlain && !slices.Contains(spec.MetaActions(), name) {
		c.add(InvalidArguments, c.ceilingOfArguments(t), diag.Errorf(t.ActionAt, "meta has no action '%s'", name).WithHint(diag.DidYouMean(name, spec.MetaActions())))
	}
	if t.Module.Kind != routing.Native && t.Module.Kind != routing.Action || value.HasTemplateSyntax(t.Action) {
		return
	}
	if t.HasStrayText() {
		c.loadProblem(expand.StrayText(t.Task))
		return
	}
	c.validate(t, nil, c.ceilingOfArguments(t))
}

// checkEvaluatedArguments is checkArguments once some of the templates have known values.
func (t trial) checkEvaluatedArguments(evaluated *value.Dict) {
	kind := t.task.Module.Kind
	if (kind == routing.Native || kind == routing.Action) && !value.HasTemplateSyntax(t.task.Action) && !t.task.HasStrayText() && !t.visit.Unjudged {
		t.validate(t.task, evaluated, min(t.atMost(t.visit.Unskipped).severity(), t.ceilingOfArguments(t.task)))
	}
}

func (c *checker) validate(t *expand.Task, evaluated *value.Dict, severity Severity) {
	described, args, open := t.Module.Spec, value.NewDict(t.Args.Len()), len(t.ArgsTemplates)+len(t.ModuleDefaults) > 0
	for name, raw := range t.Args.All() {
		switch {
		case value.HasTemplateSyntax(name), t.Is(spec.AddsHost) && name == spec.RawParams:
			open = true
		case !described.Accepts(name):
			c.unknownOption(t, name)
			open = true // it may be a required option, misspelt
		case evaluated.Get(name) == value.Omit:
		case evaluated.Get(name) != nil:
			args.Set(name, evaluated.Get(name))
		case raw == nil || expand.HasTemplate(raw):
			args.Set(name, spec.Unknown)
		default:
			args.Set(name, raw)
		}
	}
	switch refusal := described.Validate(args, c.Level); {
	case refusal == nil, refusal.Reason == spec.MissingOption && open:
	case refusal.Reason == spec.UnknownOption && evaluated.Has(refusal.Option):
		c.add(UnknownOption, severity, diag.Errorf(argumentPos(t, refusal.Option), "%s has no option '%s'", t.Module.Name, refusal.Option))
	case refusal.Reason == spec.UnknownOption:
		c.unknownOption(t, refusal.Option)
	default:
		c.add(InvalidArguments, severity, diag.Errorf(argumentPos(t, refusal.Option), "%s: %s", t.Module.Name, refusal.Msg).
			WithHint("See 'gplay doc "+t.Module.Name+"'."))
	}
}

func (c *checker) unknownOption(t *expand.Task, name string) {
	// An argument that comes out as omit never reaches the module.
	if slices.ContainsFunc(templating.References(t.Args.Get(name)), func(r templating.Reference) bool { return r.Name == "omit" }) {
		return
	}
	problem := diag.Errorf(argumentPos(t, name), "%s has no option '%s'", t.Module.Name, name).WithHint(diag.DidYouMean(name, t.Module.Spec.OptionNames()))
	if slices.Contains(playbook.TaskKeywords(), name) && problem.Hint == "" {
		problem.Hint = "It is a keyword of the task: indent it as far as '" + t.Action + "'."
	} else if problem.Hint == "" {
		problem.Hint = "See 'gplay doc " + t.Module.Name + "'."
	}
	c.add(UnknownOption, c.ceilingOfArguments(t), problem)
}

// ceilingOfArguments rates arguments that a module refuses, which failed_when may forgive.
func (c *checker) ceilingOfArguments(t *expand.Task) Severity {
	if t.Keywords.Has("failed_when") && (t.Module.Kind == routing.Native || t.Is(spec.Forgivable|spec.ReportsRefusals)) {
		return Warning
	}
	return c.ceiling
}

func argumentPos(t *expand.Task, name string) diag.Pos {
	if at := t.Args.Pos(name); at.Known() {
		return at
	}
	return t.ActionAt
}

// checkTeardown reports the dependencies of a teardown entry point that can run.
func (c *checker) checkTeardown(v *preview.Visit) {
	for use := v.Task.Role; use != nil && v.Spared; use = use.Parent {
		c.spared[use] = true
	}
	teardown := v.Task.Teardown
	if teardown == nil || v.Reach == preview.Never {
		return
	}
	hint := "Ansible runs them first. gplay skips them, unless --strict or --role-deps=always is given."
	if c.installsDeps {
		hint = "They run first. With --role-deps=scoped, gplay skips them."
	}
	for _, dependency := range teardown.LeftOut {
		if !c.spared[dependency] { // its own conditions rule it out
			continue
		}
		c.add(TeardownInstalls, Warning, diag.Errorf(teardown.At, "'%s' of the role %s drags in the install tasks of its dependency %s",
			teardown.EntryPoint, teardown.Role, dependency.FullName()).WithHint(hint))
	}
}
