package expand

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Identity names a task in a way that outlasts a reload, an edit elsewhere in its file and, if the task has a
// name, an edit of its arguments. Tasks may share one, and are then told apart by their order.
func (t *Task) Identity() string {
	var identity strings.Builder
	add := func(part string) {
		identity.WriteString(part)
		identity.WriteByte(0)
	}
	add(t.Play.Keywords.Text("name"))
	for step := t.Trail; step != nil; step = step.Outer {
		add(step.What)
	}
	if t.Handler {
		add("handler")
	}
	if name, _ := value.Text(t.RawName()); name != "" {
		add(name)
	} else if add(t.Action); !t.Implicit {
		add(value.Repr(value.AsWritten(t.Args.Clone())))
	}
	return identity.String()
}
