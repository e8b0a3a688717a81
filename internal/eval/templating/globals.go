package templating

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

var lookupFunctions = []string{"lookup", "query", "q"}

// untypedOptions lists the options of lookups that Ansible uses unchecked, so that no message shows their value.
var untypedOptions = []string{"encoding", "section"}

func (e *Engine) addGlobals(library *jinja.Library) {
	for _, name := range lookupFunctions {
		// An option may be undefined on purpose: default=undef().
		library.AddFunction(name, e.lookup, jinja.AcceptsUndefined)
	}
	library.AddFunction("now", now)
	library.AddFilter("type_debug", e.typeDebug, jinja.AcceptsUndefined, jinja.AcceptsFailure)
	if e.level.NativeTemplates {
		// Python's pretty-printer does not know the containers of these levels, and prints their repr.
		pretty := library.Func(jinja.Filter, "pprint")
		library.AddFilter("pprint", func(c *jinja.Call, in any) (any, error) {
			if value.Is[string](in) {
				return pretty(c, in)
			}
			plain, err := jinja.Plain(in)
			return value.Repr(plain), errors.Join(err, c.Bind())
		})
	}
	library.AddFunction("undef", func(c *jinja.Call) (any, error) {
		hint := "Mandatory variable has not been overridden"
		err := c.Bind("hint??", &hint)
		c.Unused("hint", true)
		given := c.Kwargs.Get("hint")
		if len(c.Args) > 0 {
			given = c.Args[0]
		}
		if e.level.NativeTemplates && given != nil && !value.Is[string](given) {
			return nil, jinja.Mismatch(fmt.Errorf("the hint of undef() must be text, not %s", value.TypeName(given)))
		}
		return &jinja.Undefined{Reason: hint}, err
	}, jinja.AcceptsUndefined)
}

func now(c *jinja.Call) (any, error) {
	utc, format := false, ""
	if err := c.Bind("utc?", &utc, "fmt?", &format); err != nil {
		return nil, err
	}
	if err := c.Unforeseen("the time of the run"); err != nil {
		return nil, err
	}
	c.Env().(Env).MarkImpure()
	t := value.Time{Time: input.Now(c.Env())}
	if utc {
		t.Time = t.UTC()
	}
	if format != "" {
		return jinja.Strftime(t, format), nil
	}
	return t, nil
}

func (e *Engine) lookup(c *jinja.Call) (any, error) {
	// Without the keywords, since a plugin may have an option called name.
	positional := jinja.Call{Name: c.Name, Args: c.Args}
	var name string
	var terms []any
	if err := positional.Bind("name", &name, "*", &terms); err != nil {
		return nil, err
	}
	if err := e.checkTerms(c, name, terms); err != nil {
		return nil, err
	}
	missing, isFinal := e.undefinedOption(c, name)
	if isFinal {
		return nil, missing
	}
	terms, err := withRangesListed(terms)
	if err != nil {
		return nil, err
	}
	if !e.level.NativeTemplates { // the terms are templated once more, which makes lists of tuples
		terms = value.Map(terms, value.WithoutTuples)
	}
	options := c.Kwargs.Clone()
	for _, name := range []string{"default", "files", "paths"} {
		if r, isRange := options.Get(name).(jinja.Range); isRange {
			listed, err := jinja.Plain(r)
			if err != nil {
				return nil, err
			}
			options.Set(name, listed)
		}
	}
	wantList, onError, trusted := c.Name != "lookup" || options.Flag("wantlist"), options.Text("errors"), options.Flag("allow_unsafe")
	options.Drop("wantlist", "errors", "allow_unsafe")
	if e.config.Lookup == nil {
		return nil, fmt.Errorf("lookup plugin (%s) not found", name)
	}
	env := c.Env().(Env)
	if env, traces := env.(TracingEnv); traces {
		env.MarkLookedUp()
	}
	if terms, err = e.Terms(terms, env); err != nil {
		return nil, err
	}
	var results []any
	if missing == nil {
		results, err = e.config.Lookup(env, name, terms, options)
	} else if !forgives(onError, name, errors.New(missing.Error()), env) {
		return nil, jinja.AsMistyped(missing)
	} else if !wantList {
		return nil, nil
	}
	if odd, isMapping := errors.AsType[*MappingResult](err); isMapping && e.config.Level.LookupMappings {
		if wantList {
			return c.Own(odd.Mapping), nil
		}
		return strings.Join(odd.Mapping.Names(), ","), nil
	}
	if bad, isBadOption := errors.AsType[*OptionError](err); isBadOption && e.level.DeferredUndefined && !slices.Contains(untypedOptions, bad.Option) {
		err = jinja.Quoting(options.Get(bad.Option), err)
	}
	if u, isUndefined := c.Kwargs.Get("errors").(*jinja.Undefined); isUndefined && err != nil && !u.Blank() {
		return nil, u
	}
	if err != nil {
		if e.isUnforgivable(err) || !forgives(onError, name, err, env) {
			return nil, err
		}
		if results = nil; !wantList {
			return nil, nil
		}
	}
	if u, ok := options.Get("default").(*jinja.Undefined); ok && !e.level.DeferredUndefined && slices.Contains(results, any(u)) {
		return nil, u
	}
	if u, isUndefined := c.Kwargs.Get("wantlist").(*jinja.Undefined); isUndefined && !u.Blank() && c.Name == "lookup" && (len(results) > 0 || err != nil) {
		return nil, u
	}
	if trusted && slices.ContainsFunc(results, func(v any) bool { text, _ := v.(string); return value.HasTemplateSyntax(text) }) {
		return nil, errors.New("allow_unsafe is not supported: text from a lookup is never evaluated as a template")
	}
	var result any = value.NewList(results...)
	if !wantList {
		result = e.joinResults(results)
	}
	if e.level.NativeTemplates && !c.MayChange() && !strings.HasSuffix(name, "vars") {
		return result, nil // what a lookup repeats of its terms stays one object, which to_yaml shows
	}
	return c.Own(result), nil
}

// checkTerms fails for an undefined value among a lookup's terms. From 2.19, one that only rearranges them
// looks no deeper than it must.
func (e *Engine) checkTerms(c *jinja.Call, plugin string, terms []any) error {
	u := jinja.FindUndefined(value.Tuple(terms))
	if u == nil || jinja.IsUnforeseen(u) {
		return nil
	} else if !e.level.DeferredUndefined || e.level.Unpinned || slices.ContainsFunc(terms, jinja.IsUndefined) {
		return u
	}
	switch plugin[strings.LastIndexByte(plugin, '.')+1:] {
	case "list", "random_choice":
		return nil
	case "dict":
		return c.CheckEntries(terms...)
	case "cartesian": // which takes the keys of a mapping
		if jinja.FindUndefined(value.Tuple(slices.DeleteFunc(slices.Clone(terms), jinja.IsMapping))) == nil {
			return nil
		}
	case "subelements":
		if len(terms) > 1 && !value.Is[string](terms[1]) {
			return nil // which it refuses first
		}
		if elements, _ := value.Items(terms[0]); len(elements) > 0 && !jinja.IsMapping(elements[0]) && jinja.FindUndefined(elements[0]) == nil {
			return nil // likewise
		}
	case "items", "indexed_items", "together", "nested":
		return c.CheckEntries(value.Filter(terms, value.Is[*value.List])...)
	}
	return u
}

// undefinedOption returns an option of a lookup that is undefined and must not be. Up to 2.18 the plugin
// trips over it, which the option errors can forgive, unless it comes from a variable's definition.
func (e *Engine) undefinedOption(c *jinja.Call, plugin string) (missing *jinja.Undefined, isFinal bool) {
	for option, v := range c.Kwargs.All() {
		u, isUndefined := v.(*jinja.Undefined)
		if !isUndefined || u.Blank() || e.mayBeUndefined(c.Name, plugin, option) {
			continue
		}
		if e.level.DeferredUndefined || u.Fatal || u.Standin != nil {
			return u, true
		}
		missing = u
	}
	return missing, false
}

// mayBeUndefined reports whether a lookup gives a meaning to an option that is undefined, or never looks at it.
func (e *Engine) mayBeUndefined(function, plugin, option string) bool {
	switch plugin = plugin[strings.LastIndexByte(plugin, '.')+1:]; option {
	case "files", "paths":
		return true
	case "default":
		return !e.level.DeferredUndefined || plugin == "env" || e.level.Unpinned && plugin == "vars"
	case "interpolation":
		return !e.level.INIInterpolationOption
	case "trim_blocks":
		return !e.level.TemplateLookupTrims
	case "wantlist":
		return function != "lookup" || !e.level.DeferredUndefined
	case "errors":
		return !e.level.DeferredUndefined
	}
	return false
}

// isUnforgivable reports whether Ansible refuses an option before the lookup starts, and so whatever errors says.
func (e *Engine) isUnforgivable(err error) bool {
	bad, isBadOption := errors.AsType[*OptionError](err)
	return isBadOption && !e.level.LookupOptionsForgiven && bad.Option != "delimiter" && !slices.Contains(untypedOptions, bad.Option)
}

// forgives reports whether the option errors lets a lookup fail, and warns if it asks for that.
func forgives(onError, name string, err error, env Env) bool {
	if jinja.Awaits(err) != "" {
		return false
	}
	if _, undefined := errors.AsType[*jinja.Undefined](err); undefined || onError != "warn" {
		return !undefined && onError == "ignore"
	}
	if task, ok := env.(interface{ IsNoLog() bool }); ok && task.IsNoLog() {
		err = errors.New("the reason is hidden, as the task has no_log")
	}
	env.Warn(diag.Errorf(diag.Pos{}, "The lookup '%s' failed: %w", name, err))
	return true
}

// OptionError is the error of a lookup plugin for an option's value.
type OptionError struct{ Option, Want string }

func (e *OptionError) Error() string {
	return "Invalid type for option " + e.Option + ": it must be " + e.Want
}

// MappingResult is the error of a lookup plugin that returned a mapping in place of a list.
type MappingResult struct {
	Lookup  string
	Mapping *value.Dict
}

func (e *MappingResult) Error() string {
	return "the lookup plugin '" + e.Lookup + "' returned a dictionary, not a list"
}

// joinResults gives lookup's one value for a plugin's list.
func (e *Engine) joinResults(results []any) any {
	if len(results) == 1 {
		return results[0]
	}
	if i := slices.IndexFunc(results, jinja.IsUndefined); i >= 0 {
		return results[i]
	}
	list := value.NewList(results...)
	isNoString := func(v any) bool { return !value.Is[string](v) || !e.level.VaultSurvivesTemplates && e.decrypted.Has(v) }
	if len(results) == 0 || slices.ContainsFunc(results, isNoString) {
		return list
	}
	return strings.Join(value.Strings(list), ",")
}

// withRangesListed returns a copy of terms.
func withRangesListed(terms []any) ([]any, error) {
	terms = slices.Clone(terms)
	for i, term := range terms {
		if _, isRange := term.(jinja.Range); isRange {
			items, err := jinja.Iterate(term)
			if err != nil {
				return nil, err
			}
			terms[i] = value.NewList(items...)
		}
	}
	return terms, nil
}
