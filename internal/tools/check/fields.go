package check

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// fieldRead is a read of a constant key, which may be a field of a result.
type fieldRead struct {
	templating.Reference
	in reading
}

// judgeFields reports the fields that none of the tasks which register a name can return.
func (c *checker) judgeFields() {
	for _, read := range c.names.fields {
		name, ofItem := c.resultBehind(read)
		tasks := c.names.registered[name]
		if len(tasks) == 0 || c.names.plain[name] {
			continue
		}
		if own := read.in.task; read.in.ownResult && own.ResultName() == name && name == read.Name {
			tasks = []*expand.Task{own}
		}
		if known, ofItems := read.possibleFields(tasks, ofItem); known != nil && !slices.Contains(known, read.Path[0]) {
			c.unknownField(read, tasks[0], known, ofItems)
		}
	}
}

// possibleFields lists the fields that the read can find in the result of one of tasks, or nil if it
// may find any. ofItems lists those that are a level further down, in the results of a loop.
func (read fieldRead) possibleFields(tasks []*expand.Task, ofItem bool) (known, ofItems []string) {
	for _, t := range tasks {
		fields, loops := fieldsOfOnePass(t), t.LoopKey != ""
		// Within its own loop, a task sees the result of one item.
		mayBeWithin := read.in.variable != "" || read.in.task != nil && read.in.task.At == t.At
		switch {
		case loops && !ofItem && !mayBeWithin:
			known, ofItems = append(known, executor.LoopFields()...), append(ofItems, fields...)
		case fields == nil, ofItem && !loops: // the items are then the module's own results
			return nil, nil
		case loops && !ofItem:
			known = append(append(known, fields...), "results")
		default:
			known = append(known, fields...)
		}
	}
	return known, ofItems
}

// fieldsOfOnePass lists the fields of a task's result, or of one item's if it loops. It is nil if they are not known.
func fieldsOfOnePass(t *expand.Task) []string {
	fields := executor.ResultFields(t.Module)
	if fields == nil || value.HasTemplateSyntax(t.Action) {
		return nil
	} else if t.LoopKey == "" {
		return fields
	}
	return append(slices.Clip(fields), t.LoopVariable(), "ansible_loop_var", "ansible_loop", "ansible_index_var",
		t.Keywords.Dict("loop_control").Text("index_var"))
}

// resultBehind returns the variable that a read is of, seeing through a loop over a result's items.
func (c *checker) resultBehind(read fieldRead) (name string, ofItem bool) {
	t := read.in.task
	if t == nil || t.LoopKey != "loop" && t.LoopKey != "with_items" || read.Name != t.LoopVariable() {
		return read.Name, false
	}
	loop, isTemplate := t.Keywords.Get(t.LoopKey).(*value.Template)
	if !isTemplate || strings.Contains(loop.Source, "|") {
		return "", false
	}
	if references := templating.References(loop); len(references) == 1 && slices.Equal(references[0].Path, []string{"results"}) {
		return references[0].Name, true
	}
	return "", false
}

func (c *checker) unknownField(read fieldRead, source *expand.Task, known, ofItems []string) {
	field := read.Path[0]
	problem := diag.Errorf(read.At, "%s has no field '%s': %s (%s) never returns it", read.Name, field, source.Module.Name, source.At)
	if problem.Hint = diag.DidYouMean(field, known); slices.Contains(ofItems, field) {
		problem.Msg = read.Name + " has no field '" + field + "': its task (" + source.At.String() + ") loops"
		problem.Hint = "Each item's fields are under " + read.Name + ".results."
	} else if problem.Hint == "" {
		problem.Hint = "See 'gplay doc " + source.Module.Name + "'."
	}
	severity := read.in.ceiling
	if read.Guarded || c.names.optional[read.Name] && read.Conditional || c.incomplete && diag.Nearest(field, known) == "" {
		severity = Warning
	}
	c.add(UnknownField, severity, problem)
}
