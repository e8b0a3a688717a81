package executor

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

var plainPath = lazy.Regexp(`^\w+(\.\w+|\[\d+\]|\['[\w.:/-]*'\]|\["[\w.:/-]*"\])*$`)

// Expression evaluates debug's var, unless its text is not the user's own: a host could otherwise
// run a lookup, or choose the variable that is shown.
func (l *link) Expression(source string) (any, error) {
	switch {
	case l.pass.Taint&(vars.Untrusted|vars.Unsafe) == 0:
	case !l.x.Level.UntrustedVarFails:
		return "{{" + source + "}}", nil
	case !plainPath().MatchString(source) || !l.isOwnName(source):
		return nil, errors.New("an expression that was built from a host's data or from unsafe text is not evaluated")
	}
	defer l.noteSecretsSince(l.pass.Scope.Mark())
	return l.pass.Scope.Engine().Expression(source, l.task.ActionAt, l.pass.Scope)
}

// isOwnName reports whether a name was only chosen with the help of untrusted data, from among those
// that the task spells out or that the varnames lookup lists.
func (l *link) isOwnName(name string) bool {
	written := l.task.Args.Get("var")
	source := value.Str(written)
	if source == name {
		return !l.x.Files.YAML.Unsafe.Has(written)
	}
	if strings.Contains(source, "'"+name+"'") || strings.Contains(source, `"`+name+`"`) || l.pass.Scope.Engine().VariableNames.Has(name) {
		return true
	}
	return slices.ContainsFunc(templating.References(written), func(r templating.Reference) bool {
		b, _ := l.pass.Scope.Binding(r.Name)
		return b.Raw == name && b.Taint&(vars.Untrusted|vars.Unsafe) == 0 && !l.x.Files.YAML.Unsafe.Has(b.Raw)
	})
}

// Holds evaluates one of assert's conditions.
func (l *link) Holds(condition playbook.Item) (bool, error) {
	holds, unknown, err := l.pass.conditionsIn(l.pass.Scope).AllHold([]playbook.Item{condition})
	if unknown != nil {
		err = unknown.AsError("The assertion")
	}
	if err != nil {
		return false, &fatalError{err}
	}
	return holds, nil
}
