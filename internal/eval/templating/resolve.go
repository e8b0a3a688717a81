package templating

import (
	"errors"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Resolve gives a variable's value: it evaluates each template in raw and decrypts each vaulted
// value. If raw has neither, the result is raw itself.
//
// What is undefined is no error yet. Up to 2.18 it makes the whole value a *jinja.Undefined;
// from 2.19 only its own entry becomes one, and so does an entry that fails in any other way.
func (e *Engine) Resolve(raw any, env Env) (any, error) {
	switch raw := raw.(type) {
	case *value.Template:
		return e.resolveTemplate(raw, env)
	case *value.Vaulted:
		return e.resolveVaulted(raw), nil
	case *value.List, value.Tuple, *value.Dict:
		return e.resolveContainer(raw, env)
	case string:
		if template := e.Latent(raw); template != nil {
			return e.resolveTemplate(template, env)
		}
	}
	return raw, nil
}

func (e *Engine) resolveTemplate(t *value.Template, env Env) (any, error) {
	v, err := e.render(t, env, nil)
	if err == nil {
		return v, nil
	}
	if what := jinja.Awaits(err); what != "" {
		return jinja.Unforeseen(what), nil
	}
	if u, ok := errors.AsType[*jinja.Undefined](err); ok && e.leavesUndefined(u) {
		return e.deferred(placed(u, t.At), t), nil
	}
	return nil, e.explain(err, t.At, env)
}

// leavesUndefined reports whether a variable whose definition fails for u is undefined, and not a failure.
func (e *Engine) leavesUndefined(u *jinja.Undefined) bool {
	isMistyped := u.Mistyped || u.Quoted && !e.level.DeferredUndefined
	return !u.Fatal && !u.Blank() && (!isMistyped || e.level.Unpinned)
}

// deferred returns the value of raw when u is missing from it. Up to 2.18, a copy of all of a
// host's variables shows such a one as it was written.
func (e *Engine) deferred(u *jinja.Undefined, raw any) *jinja.Undefined {
	if e.level.DeferredUndefined {
		return u
	}
	whole := *u
	whole.Standin = func() any { return value.AsWritten(raw) }
	return &whole
}

func (e *Engine) resolveContainer(raw any, env Env) (any, error) {
	v, _, err := jinja.RewriteUnsettled(raw, func(leaf any) (any, jinja.Edit, error) {
		isVaulted := value.Is[*value.Vaulted](leaf)
		if !value.Is[*value.Template](leaf) && !isVaulted && e.Latent(leaf) == nil {
			return nil, jinja.Keep, nil
		}
		v, err := e.Resolve(leaf, env)
		if err != nil && e.level.DeferredUndefined && !errors.Is(err, errRecursion) {
			return &jinja.Undefined{Cause: err, Fatal: true}, jinja.Replace, nil
		}
		if u, ok := v.(*jinja.Undefined); ok && !e.level.DeferredUndefined && !isVaulted && !jinja.IsUnforeseen(u) {
			err = u
		}
		return v, jinja.Replace, err
	})
	if u, ok := errors.AsType[*jinja.Undefined](err); ok && !u.Mistyped && (!u.Quoted || e.level.DeferredUndefined) {
		return e.deferred(u, raw), nil
	}
	return v, err
}

// Value evaluates a task's arguments or one of its keywords to plain data. Anything undefined is
// an error, and omitted entries are dropped. If the whole is omitted, the result is value.Omit.
func (e *Engine) Value(raw any, env Env) (any, error) {
	v, err := e.Resolve(raw, env)
	if err != nil {
		return nil, err
	}
	var at diag.Pos
	if t, ok := raw.(*value.Template); ok {
		at = t.At
	}
	v, err = e.finalize(v, at, env)
	return v, e.explain(err, at, env)
}

// Finalize does Value's clean-up for a value that Env.Get returned.
func (e *Engine) Finalize(v any) (any, error) {
	v, err := e.finalize(v, diag.Pos{}, nil)
	return v, e.explain(err, diag.Pos{}, nil)
}

func (e *Engine) finalize(v any, at diag.Pos, env Env) (any, error) {
	if _, isText := v.(string); isText {
		return v, nil
	}
	v, _, err := jinja.RewriteUnsettled(v, e.finalizer(at, env))
	return v, err
}

func (e *Engine) finalizer(at diag.Pos, env Env) func(v any) (any, jinja.Edit, error) {
	return func(v any) (any, jinja.Edit, error) {
		switch v := v.(type) {
		case string:
			if v == value.Omit && e.level.OmitListItems {
				return nil, jinja.Drop, nil
			}
		case *value.Dict:
			for _, entry := range v.Entries() {
				if key, isObject := entry.Key.(value.Object); isObject && e.level.NativeTemplates {
					if _, err := e.storable(key, at, env); err != nil {
						return nil, jinja.Keep, err
					}
				}
			}
			if kept := withoutOmitted(v); kept != v {
				return kept, jinja.Descend, nil
			}
		case value.Tuple:
			if e.level.NativeTemplates {
				return value.NewList(v...), jinja.Descend, nil
			}
		case value.Mapping:
			d, err := jinja.AsDict(v)
			return withoutOmitted(d), jinja.Descend, err
		case value.Object:
			if u := jinja.FindUndefined(v); u != nil {
				return nil, jinja.Keep, u
			}
			convert := func(v any, _ diag.Pos, _ Env) (any, error) { return jinja.Text(v) }
			if e.level.NativeTemplates {
				convert = e.storable
			}
			plain, err := convert(v, at, env)
			return plain, jinja.Replace, err
		}
		return nil, jinja.Keep, nil
	}
}

// withoutOmitted returns d itself if no entry is omitted.
func withoutOmitted(d *value.Dict) *value.Dict {
	kept := d
	for _, entry := range d.Unsettled() {
		if text, _ := entry.Value.(string); text == value.Omit {
			if kept == d {
				kept = d.Clone()
			}
			kept.Delete(entry.Key)
		}
	}
	return kept
}

// Expression evaluates an expression that has no delimiters, such as debug's var, as Value would.
func (e *Engine) Expression(source string, at diag.Pos, env Env) (any, error) {
	if !e.level.NativeTemplates {
		return e.Value(&value.Template{Source: "{{" + source + " }}", At: at}, env)
	}
	c := e.compile(expressionForm, source)
	if c.err != nil {
		return nil, locate(c.err, at)
	}
	v, err := c.Evaluate(e.runtime(c.Template, env, nil))
	if err == nil {
		v, err = e.finalize(v, at, env)
	}
	return v, e.explain(err, at, env)
}

// Lazy returns raw with each entry resolved only when it is read, so that entries can refer to
// each other.
func (e *Engine) Lazy(raw *value.Dict, env Env) value.Mapping { return &lazyDict{e, raw, env} }

type lazyDict struct {
	engine *Engine
	raw    *value.Dict
	env    Env
}

func (d *lazyDict) TypeName() string { return "dict" }
func (d *lazyDict) Keys() []string   { return d.raw.Names() }

func (d *lazyDict) Repr() string {
	plain, err := jinja.Plain(d)
	if err != nil {
		return value.Repr(d.raw)
	}
	return value.Repr(plain)
}

func (d *lazyDict) Lookup(key string) (any, bool, error) {
	entry := d.raw.Entry(key)
	if entry == nil {
		return nil, false, nil
	}
	if inner, ok := entry.Value.(*value.Dict); ok {
		return d.engine.Lazy(inner, d.env), true, nil
	}
	guard := &d.engine.lazies
	defer guard.add(entry, -1)
	if guard.add(entry, 1) > maxLazyDepth {
		return nil, true, diag.Errorf(d.raw.Pos(key), "%w: the entry '%s' refers to itself", errRecursion, key)
	}
	v, err := d.engine.Resolve(entry.Value, d.env)
	return v, true, err
}

// An entry that is being resolved this many times at once refers to itself. The count spans all
// goroutines, so it is far above any number of forks.
const maxLazyDepth = 5000

var errRecursion = errors.New("Recursive loop detected in template")

// A recursionGuard counts the evaluations of each entry that are under way.
type recursionGuard struct {
	mu     sync.Mutex
	active map[*value.Entry]int
}

func (g *recursionGuard) add(entry *value.Entry, change int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active == nil {
		g.active = map[*value.Entry]int{}
	}
	count := g.active[entry] + change
	if g.active[entry] = count; count == 0 {
		delete(g.active, entry)
	}
	return count
}
