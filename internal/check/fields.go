package check

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/executor"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/preview"
	"github.com/gplay-project/gplay/internal/templating"
	"github.com/gplay-project/gplay/internal/value"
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
		if own := read.in.task; read.in.ownResult && own.Keywords.Text("register") == name && name == read.Name {
			tasks = []*plan.Task{own}
		}
		var known, ofItems []string
		for _, t := range tasks {
			fields := executor.ResultFields(t.Module)
			if value.HasTemplateSyntax(t.Action) || t.LoopKey == "" && ofItem && fields != nil {
				fields = nil // the items are the module's own results
			}
			if t.LoopKey != "" && fields != nil {
				fields = append(fields, preview.LoopVariable(t), "ansible_loop_var", "ansible_loop", "ansible_index_var",
					t.Keywords.Dict("loop_control").Text("index_var"))
			}
			// Within its own loop, a task sees the result of one item.
			if t.LoopKey != "" && !ofItem && (read.in.task == nil || read.in.task.At != t.At) && read.in.variable == "" {
				fields, ofItems = executor.LoopFields(), append(ofItems, fields...)
			} else if t.LoopKey != "" && !ofItem && fields != nil {
				fields = append(fields, "results")
			}
			if fields == nil {
				known = nil
				break
			}
			known = append(known, fields...)
		}
		if known != nil && !slices.Contains(known, read.Path[0]) {
			c.unknownField(read, tasks[0], known, ofItems)
		}
	}
}

// resultBehind returns the variable that a read is of, seeing through a loop over a result's items.
func (c *checker) resultBehind(read fieldRead) (name string, ofItem bool) {
	t := read.in.task
	if t == nil || t.LoopKey != "loop" && t.LoopKey != "with_items" || read.Name != preview.LoopVariable(t) {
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

func (c *checker) unknownField(read fieldRead, source *plan.Task, known, ofItems []string) {
	field := read.Path[0]
	problem := diag.Errorf(read.At, "%s has no field '%s': %s (%s) never returns it", read.Name, field, source.Module.Name, source.At)
	if problem.Hint = diag.DidYouMean(field, known); slices.Contains(ofItems, field) {
		problem.Msg = read.Name + " has no field '" + field + "': its task (" + source.At.String() + ") loops"
		problem.Hint = "Each item's fields are under " + read.Name + ".results."
	} else if problem.Hint == "" {
		problem.Hint = "See 'gplay doc " + source.Module.Name + "'."
	}
	severity := Error
	if read.Guarded || c.names.optional[read.Name] && read.Conditional || c.incomplete && diag.Nearest(field, known) == "" {
		severity = Warning
	}
	c.add(UnknownField, severity, problem)
}
