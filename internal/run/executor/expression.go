package executor

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

var plainPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\w+(\.\w+|\[\d+\]|\['[\w.:/-]*'\]|\["[\w.:/-]*"\])*$`)
})

// Expression evaluates debug's var, unless its text is not the user's own: a host could otherwise
// run a lookup, or choose the variable that is shown.
func (p *pass) Expression(source string) (any, error) {
	switch {
	case p.Taint&(vars.Untrusted|vars.Unsafe) == 0:
	case !p.Level.UntrustedVarFails:
		return "{{" + source + "}}", nil
	case !plainPath().MatchString(source) || !p.isOwnName(source):
		return nil, errors.New("an expression that was built from a host's data or from unsafe text is not evaluated")
	}
	defer p.noteSecretsSince(p.Scope.Mark())
	return p.Scope.Engine().Expression(source, p.task.ActionAt, p.Scope)
}

// isOwnName reports whether a name was only chosen with the help of untrusted data, from among those
// that the task spells out or that the varnames lookup lists.
func (p *pass) isOwnName(name string) bool {
	written := p.task.Args.Get("var")
	source := value.Str(written)
	if source == name {
		return !p.Files.YAML.Unsafe.Has(written)
	}
	if strings.Contains(source, "'"+name+"'") || strings.Contains(source, `"`+name+`"`) || p.Scope.Engine().VariableNames.Has(name) {
		return true
	}
	return slices.ContainsFunc(templating.References(written), func(r templating.Reference) bool {
		b, _ := p.Scope.Binding(r.Name)
		return b.Raw == name && b.Taint&(vars.Untrusted|vars.Unsafe) == 0 && !p.Files.YAML.Unsafe.Has(b.Raw)
	})
}
