package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

func evaluate(scope *vars.Scope, name string) preview.Outcome {
	return preview.Try(scope, func() (any, error) {
		v, _, err := scope.Var(name)
		return v, err
	})
}

// tracer builds the tree of what one variable is made from.
type tracer struct {
	*explainer
	scope  *vars.Scope
	traced map[string]*trace
}

// trace is what a variable passes on to those that are built from it.
type trace struct {
	Variable
	awaits []string // what only a run can tell, such as "the fact ansible_os_family"
	secret bool
}

func (e *explainer) describe(scope *vars.Scope) Variable {
	t := &tracer{e, scope, map[string]*trace{}}
	v := t.trace(e.Variable, nil).Variable
	if b, _ := scope.Binding(e.Variable); b.Source == vars.SourceFacts && v.Value == "" {
		v.Unknown = "is a fact, which only a run can tell"
	}
	return v
}

// trace follows a variable, or just the entry of it at a path.
func (t *tracer) trace(name string, path []string) trace {
	b, bound := t.scope.Binding(name)
	raw, path := narrow(b.Raw, path, name == "ansible_facts")
	full := strings.Join(append([]string{name}, path...), ".")
	if known := t.traced[full]; known != nil {
		again := *known
		again.Inputs, again.Repeated = nil, len(known.Inputs) > 0
		return again
	}
	result := &trace{Variable: Variable{Name: full, Unknown: "is undefined"}}
	if t.traced[full] = result; !bound {
		return *result
	}
	if b.Raw = raw; name == "ansible_facts" && len(path) > 0 {
		if cached, isKnown := t.scope.CachedFact(path[0]); isKnown {
			b = cached
			b.Raw, _ = narrow(b.Raw, path[1:], false)
			raw = b.Raw
		}
	}
	result.Definition, result.Unknown = t.definition(full, b), ""
	if setter, isSet := t.walker.Setters[b.At]; isSet {
		(&tracer{t.explainer, cmp.Or(setter.Scope, t.scope), t.traced}).traceInputs(result, setter.Written)
		t.traceInputs(result, setter.Chooser)
	} else {
		t.traceInputs(result, raw)
	}
	result.awaits = append(result.awaits, t.awaited(full, b, len(result.awaits) > 0)...)
	outcome := evaluate(t.scope, name)
	if len(path) > 0 {
		outcome = preview.Case{Scope: t.scope}.Value(b.Raw)
		outcome.Known, outcome.Secret = outcome.Known && b.Taint&vars.Untrusted == 0, outcome.Secret || t.isSecret(b)
	}
	_, isBool := outcome.Value.(bool)
	named := slices.ContainsFunc(append([]string{name}, path...), secret.IsName)
	_, isDict := b.Raw.(*value.Dict) // whose entries are masked one by one
	if isDict && result.secret && outcome.Err == nil {
		outcome.Value, result.secret = t.maskEntries(b.Raw, outcome.Value), false
	}
	result.secret = result.secret || outcome.Secret || named && !isBool
	switch {
	case preview.IsNotRun(outcome.Err):
		result.Unknown = "needs a lookup with side effects or a Python plugin, which was not run"
	case !outcome.Known && len(result.awaits) > 0:
		result.Unknown = "depends on " + listed(result.awaits)
	case result.secret:
		result.Value, result.awaits = secret.Mask, nil
	case outcome.Err != nil:
		result.Unknown = "cannot be evaluated: " + t.Files.Secrets.Hide(diag.Message(outcome.Err))
	case !outcome.Known:
		result.Unknown = "depends on a lookup, the clock or chance, and is now " + t.show(outcome.Value)
	default:
		result.Value, result.awaits = t.show(outcome.Value), nil
	}
	passed := *result
	passed.secret = passed.secret || holdsSecret(result.Value+result.Unknown)
	t.traced[full] = &passed
	return passed
}

func holdsSecret(shown string) bool { return strings.Contains(shown, secret.Mask) }

// maskEntries masks the entries of a dictionary that are built from secrets.
func (t *tracer) maskEntries(raw, evaluated any) any {
	written, isDict := raw.(*value.Dict)
	result, _ := evaluated.(*value.Dict)
	if !isDict || result == nil {
		if slices.ContainsFunc(templating.References(raw), func(r templating.Reference) bool { return t.trace(r.Name, r.Path).secret }) {
			return secret.Mask
		}
		return evaluated
	}
	result = result.Clone()
	for _, e := range result.Entries() {
		entry, _ := written.Lookup(e.Key)
		result.Set(e.Key, t.maskEntries(entry, e.Value))
	}
	return result
}

// narrow follows a path as far as it leads through dictionaries as they are written.
func narrow(raw any, path []string, open bool) (any, []string) {
	for i, key := range path {
		d, _ := raw.(*value.Dict)
		if open {
			return nil, path
		} else if !d.Has(key) {
			return raw, path[:i]
		}
		raw = d.Get(key)
	}
	return raw, path
}

// ownHostvars matches the long way to name a variable of the host itself.
var ownHostvars = lazy.Regexp(`hostvars\[inventory_hostname\](?:\.(\w+)\b([^(])|\[['"](\w+)['"]\])`)

func (t *tracer) traceInputs(result *trace, raw any) {
	if template, isTemplate := raw.(*value.Template); isTemplate {
		raw = value.Trusted(ownHostvars().ReplaceAllString(template.Source, "$1$2$3"), template.At)
	}
	for _, r := range templating.References(raw) {
		if r.Name == "omit" {
			continue
		}
		input := trace{Variable: Variable{Name: r.Name, Definition: Definition{Source: vars.SourceMagic.String()}}}
		if r.Name == "hostvars" || r.Name == "vars" {
			input.awaits = []string{"facts or results that it reads through " + r.Name}
			input.secret = slices.ContainsFunc(r.Path, secret.IsName) || mentionsSecret(raw)
		} else {
			input = t.trace(r.Name, r.Path)
		}
		if !slices.ContainsFunc(result.Inputs, func(v Variable) bool { return v.Name == input.Name }) {
			result.Inputs = append(result.Inputs, input.Variable)
			result.awaits, result.secret = append(result.awaits, input.awaits...), result.secret || input.secret
		}
	}
}

// mentionsSecret reports whether any word of a template is named like a secret.
func mentionsSecret(raw any) bool {
	words := strings.FieldsFunc(value.Str(raw), func(r rune) bool { return strings.ContainsRune(" \n'\".,[](){}|", r) })
	return slices.ContainsFunc(words, secret.IsName)
}

// awaited names what a binding itself waits for.
func (t *tracer) awaited(name string, b vars.Binding, hasWaitingInputs bool) []string {
	setter, isSet := t.walker.Setters[b.At]
	switch {
	case b.Taint&vars.Untrusted == 0:
		return nil
	case b.Source == vars.SourceFacts || strings.HasPrefix(name, "ansible_facts"):
		return []string{"the fact " + name}
	case b.Source == vars.SourceRegistered:
		return []string{"the result " + name}
	case isSet && setter.Chooser != nil && hasWaitingInputs:
		return nil
	case isSet && setter.Reach != preview.Sure:
		return []string{"whether the task that sets " + name + " runs"}
	case b.Source == vars.SourceInventory && t.walker.MayBeLoaded[name]:
		return []string{"which of the play's vars_files is loaded"}
	case b.Source == vars.SourceInventory:
		return []string{"the groups that the host joins during the run"}
	case hasWaitingInputs:
		return nil
	}
	return []string{"the value that " + b.Level() + " gives " + name}
}

func listed(things []string) string {
	const most = 4
	distinct := value.Distinct(slices.Clone(things))
	if len(distinct) > most {
		distinct = append(distinct[:most], "more")
	}
	last := len(distinct) - 1
	if last == 0 {
		return distinct[0]
	}
	return strings.Join(distinct[:last], ", ") + " and " + distinct[last]
}
