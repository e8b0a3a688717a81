package playbook

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// TaskObject is the variable through which register and a task's conditionals read its result.
const TaskObject = "_task"

// readRegister checks register, which is a name, or a mapping from names to expressions.
func (t *Task) readRegister() error {
	written := t.Keywords.Dict("register")
	for _, name := range t.RegisteredNames() {
		if !IsIdentifier(name) || written != nil && name == TaskObject {
			return diag.Syntaxf(t.Keywords.Pos("register"), "Invalid variable name in 'register' specified: '%s'", name)
		}
	}
	if written == nil {
		return nil
	}
	t.Projections = value.NewDict(written.Len())
	for name, raw := range written.All() {
		expression, isText := value.Text(raw)
		if !isText || strings.HasPrefix(strings.TrimSpace(expression), "{{") {
			return diag.Syntaxf(written.Pos(name), "'%s' in register must be an expression", name).
				WithHint("Write it as a conditional is, with no {{ }}: _task.result.stdout.")
		}
		source := "{{ " + expression + " }}"
		if strings.Contains(expression, `\`) { // an expression reads escapes as a statement does, and {{ }} does not
			source = "{% set _projected = " + expression + " %}{{ _projected }}"
		}
		t.Projections.Set(name, &value.Template{Source: source, At: written.Pos(name)})
	}
	return nil
}

// ResultName returns the variable that gets the whole result, if register is just a name.
func (t *Task) ResultName() string {
	if t.Projections != nil {
		return ""
	}
	return t.Keywords.Text("register")
}

// RegisteredNames lists the variables that register sets, in either of its forms.
func (t *Task) RegisteredNames() []string {
	if written := t.Keywords.Dict("register"); written != nil {
		return written.Names()
	}
	if name := t.Keywords.Text("register"); name != "" {
		return []string{name}
	}
	return nil
}
