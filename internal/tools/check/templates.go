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

// reading says where a template stands.
type reading struct {
	task      *expand.Task // nil outside a task
	ownResult bool         // the task's register means its result for one item
	ceiling   Severity     // the most that reading a missing field can be
	variable  string       // the variable that the template defines, if any
}

// readTask checks every template of a task, and notes the names that it defines and reads.
func (c *checker) readTask(t *expand.Task) {
	c.names.defineBy(t)
	in := reading{task: t}
	for key, raw := range t.Keywords.All() {
		isReadApart := slices.Contains([]string{t.Action, "action", "local_action", "args", "when", "vars", "environment", "loop_control"}, key)
		if !isReadApart && !slices.Contains(expand.VerdictKeywords, key) {
			c.readValue(raw, in)
		}
	}
	c.readValue(t.Projections, reading{task: t, ownResult: true})
	c.readValue(t.Keywords.Dict("loop_control").Get("label"), in)
	c.readConditions(t.Verdicts(), reading{task: t, ownResult: true})
	c.readConditions(t.Assertions(), in)
	for name, raw := range t.Args.All() {
		if !t.Module.Spec.HoldsConditions(name) && !(t.Module.Kind == routing.Flow && name == "apply") {
			c.readValue(raw, in)
		}
	}
	if subject, isPlain := t.Args.Get("var").(string); isPlain && t.Is(spec.Prints) {
		references := templating.ConditionReferences(subject)
		for i := range references {
			references[i].At, references[i].Guarded = argumentPos(t, "var"), true // debug only says that it is missing
		}
		c.note(references, in)
	}
	for _, template := range t.ArgsTemplates {
		c.readValue(template, in)
	}
	if name, isLookup := strings.CutPrefix(t.LoopKey, "with_"); isLookup {
		c.checkLookup(name, t.Keywords.Pos(t.LoopKey))
	}
}

// readInherited checks what a task may have from its blocks, imports, roles and play.
func (c *checker) readInherited(t *expand.Task) {
	for _, condition := range t.When {
		if c.firstRead(condition.At) {
			c.readConditions([]playbook.Item{condition}, reading{task: t})
		}
	}
	for _, item := range slices.Concat(t.Environment, t.ModuleDefaults) {
		if c.first(item.At) {
			c.readValue(item.Value, reading{})
		}
	}
	for _, k := range []expand.Keyword{expand.DelegateTo, expand.Become, expand.BecomeUser, expand.IgnoreErrors, expand.NoLog, expand.Notify} {
		if e := t.Keyword(k); e != nil && c.first(e.At) {
			c.readValue(expand.Innermost(e.Value), reading{})
		}
	}
}

func (c *checker) readPlay(play *expand.Play) {
	for key, raw := range play.Keywords.All() {
		if !slices.Contains([]string{"pre_tasks", "tasks", "post_tasks", "handlers", "roles", "vars"}, key) {
			c.readValue(raw, reading{})
		}
	}
	for _, item := range playbook.ItemsOf(play.Keywords, "vars_prompt") {
		if prompt, isMapping := item.Value.(*value.Dict); isMapping {
			c.names.add(prompt.Text("name"), item.At)
		}
	}
}

func (c *checker) readVariables(variables *value.Dict) {
	if variables.Len() == 0 || !c.first(variables) {
		return
	}
	c.names.define(variables)
	for name, raw := range variables.All() {
		c.readValue(raw, reading{variable: name})
	}
}

func (c *checker) readValue(raw any, in reading) {
	if !expand.HasTemplate(raw) {
		return
	}
	c.inspect(c.Engine.TemplatesIn(raw), in)
	c.note(c.Engine.References(raw), in)
	for _, template := range value.Leaves[*value.Template](raw) {
		c.checkLookupCalls(template.Source, template.At)
	}
}

func (c *checker) readConditions(conditions []playbook.Item, in reading) {
	for _, condition := range conditions {
		c.inspect(c.Engine.ConditionsIn(condition.Value, condition.At), in)
		c.note(conditionReferences(condition), in)
		c.checkLookupCalls(value.Str(condition.Value), condition.At)
	}
}

func conditionReferences(condition playbook.Item) []templating.Reference {
	references := templating.ConditionReferences(condition.Value)
	for i := range references {
		if !references[i].At.Known() {
			references[i].At = condition.At
		}
	}
	return references
}

// readTemplateFile checks a file once, and returns the variables that it reads.
func (c *checker) readTemplateFile(path string, options *value.Dict) []templating.Reference {
	file := c.Engine.TemplateFile(path, options)
	references := file.References()
	if c.firstRead("template " + path + value.Repr(options)) {
		c.inspect(file, reading{})
		c.note(references, reading{})
	}
	return references
}

// trustsReading reports whether a broken template is an error as it stands. Where there are hosts, only an
// evaluation that a run is sure to make shows that.
func (c *checker) trustsReading() bool {
	return len(c.Inventory.Hosts()) == 0 && (c.visiting == nil || c.visiting.Reach != preview.Never)
}

// inspect reports what is wrong with sources, and notes the plugins that they use.
func (c *checker) inspect(sources templating.Sources, in reading) {
	for _, problem := range sources.Problems() {
		code, severity := TemplateSyntax, Error
		if problem.Code == diag.UnknownPlugin {
			code, severity = UnknownFilter, severityOfPlugin(problem.Subject)
		} else if in.variable == "" && !c.trustsReading() {
			severity = Warning
		}
		if in.variable != "" && severity == Error {
			severity = Warning
			c.names.broken = append(c.names.broken, brokenVariable{in.variable, code, problem})
		}
		c.add(code, min(severity, c.ceiling), problem)
	}
	c.notePython(sources.Uses())
}
