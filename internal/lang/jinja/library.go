package jinja

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// FilterFunc computes `in | name(arguments)`. It must not change in or its arguments.
type FilterFunc func(c *Call, in any) (any, error)

// TestFunc computes `in is name(arguments)`.
type TestFunc func(c *Call, in any) (bool, error)

// Trait tells the evaluator how to call a filter, test or function.
//
// With no trait, the function is never given an *Undefined as its input or as an argument. It
// need not look for one inside a container either: if it fails or returns anything but a
// container, the evaluator searches what it was given and reports the undefined value instead.
type Trait uint32

const (
	// Selective marks a function that uses only part of a container, as length and first do,
	// so an undefined value elsewhere in the container is no error.
	Selective Trait = 1 << iota
	// AcceptsUndefined marks a function whose input and arguments may be *Undefined.
	// It implies Selective.
	AcceptsUndefined
	// InspectsType marks a function that only asks for its input's type. It is given an
	// *Undefined unless the dialect propagates those. It implies Selective.
	InspectsType
	// TakesRange marks a function whose input may be a Range, which could be too long to list.
	TakesRange
	// TakesVaulted marks a function that needs no more than the ciphertext of a vaulted value. Its
	// input may be or hold a *value.Vaulted that could not be decrypted.
	TakesVaulted
	// AcceptsFailure marks a function that is also given an input whose evaluation failed, where that is a value.
	AcceptsFailure
	// LazyArguments marks a function that may have no use for an argument. Unless the dialect propagates
	// undefined values, such an argument may be one: see Call.Bind.
	LazyArguments
	// Compares marks a function that takes its operands as == and in do. Unless the dialect propagates
	// undefined values, an operand may be one, and fails only if it is compared. It implies Selective.
	Compares
	// HandsOn marks a filter that gives text back as it came, so that the text keeps its maker.
	HandsOn
	// ChecksInput marks a function that asks for its input's type before it reads it. Unless the
	// dialect propagates undefined values, such an input is Mistyped.
	ChecksInput
	// ChecksArguments is ChecksInput for the arguments. With both, so is any undefined value inside the input.
	ChecksArguments
	// ChecksChoices marks a function that refuses a bad argument before it touches its input, which may be an *Undefined.
	ChecksChoices
	// checksBounds is ChecksArguments for all but the first, which say where in a text to look.
	checksBounds
	// Rewraps marks a function that takes any failure inside it for its own. Where undefined values
	// propagate, one that it comes upon is therefore nothing that default can replace.
	Rewraps
	isTest
	// forEachItem marks a filter that only hands its arguments on for each item, so needs none for an empty list.
	forEachItem

	// storesArguments marks a function that only passes its arguments on, as dict does.
	storesArguments = InspectsType
)

type plugin struct {
	run    FilterFunc
	traits Trait
}

// usesAll reports whether an undefined value anywhere in the function's input is an error.
func (p plugin) usesAll() bool {
	return p.traits&(Selective|AcceptsUndefined|InspectsType|Compares) == 0
}

func joinTraits(traits []Trait) (all Trait) {
	for _, trait := range traits {
		all |= trait
	}
	return all
}

// PluginKind tells filters from tests.
type PluginKind uint8

// The kinds of plugin.
const (
	Filter PluginKind = iota
	Test
)

func (k PluginKind) String() string { return [...]string{"filter", "test"}[k] }

// Library holds the filters, tests and globals that templates can use.
// Fill it before the first render; it is then safe for concurrent use.
type Library struct {
	plugins  [2]map[string]plugin
	globals  map[string]any
	prefixes []string
	// Fallback, if set, supplies filters and tests that were not added. It returns nil for a name
	// that it does not know, and must be safe for concurrent use.
	Fallback func(kind PluginKind, name string) FilterFunc
	// Override is like Fallback, but is asked first, at every use.
	Override func(kind PluginKind, name string) FilterFunc
	// Advice, if set, says how to get a filter or test that is missing, or returns "".
	Advice func(kind PluginKind, name string) string
}

// NewLibrary returns a library of Jinja's own filters, tests and globals.
func NewLibrary() *Library {
	l := &Library{
		plugins: [2]map[string]plugin{make(map[string]plugin, 200), make(map[string]plugin, 100)},
		globals: map[string]any{},
	}
	addBuiltins(l)
	return l
}

// AddFilter adds a filter, or replaces the one of that name.
func (l *Library) AddFilter(name string, f FilterFunc, traits ...Trait) {
	l.plugins[Filter][name] = plugin{f, joinTraits(traits)}
}

// AddTest adds a test, or replaces the one of that name.
func (l *Library) AddTest(name string, f TestFunc, traits ...Trait) {
	l.AddLooseTest(name, func(c *Call, in any) (any, error) { return f(c, in) }, traits...)
}

// AddLooseTest adds a test whose answer need not be a boolean.
func (l *Library) AddLooseTest(name string, f FilterFunc, traits ...Trait) {
	l.plugins[Test][name] = plugin{f, joinTraits(traits) | isTest}
}

// AddFunction adds a global function.
func (l *Library) AddFunction(name string, f func(c *Call) (any, error), traits ...Trait) {
	l.globals[name] = NewFunction(name, f, traits...)
}

// Alias gives further names to a filter or test that has been added.
func (l *Library) Alias(kind PluginKind, name string, aliases ...string) {
	for _, alias := range aliases {
		l.plugins[kind][alias] = l.plugins[kind][name]
	}
}

// AddPrefix lets every filter and test also be written after prefix, which ends with a dot.
func (l *Library) AddPrefix(prefix string) { l.prefixes = append(l.prefixes, prefix) }

// Func returns a filter or test, or nil. It lets an override build on what it replaces.
func (l *Library) Func(kind PluginKind, name string) FilterFunc { return l.find(kind, name).run }

// Names returns the names of the filters or tests, sorted.
func (l *Library) Names(kind PluginKind) []string { return slices.Sorted(maps.Keys(l.plugins[kind])) }

func (l *Library) find(kind PluginKind, name string) plugin {
	if l.Override != nil {
		if run := l.Override(kind, name); run != nil {
			return plugin{run: run}
		}
	}
	if p, ok := l.plugins[kind][name]; ok {
		return p
	}
	for _, prefix := range l.prefixes {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			if p, ok := l.plugins[kind][short]; ok {
				return p
			}
		}
	}
	if l.Fallback != nil {
		return plugin{run: l.Fallback(kind, name)}
	}
	return plugin{}
}

// suggest returns a hint for a name that l lacks, or "".
func (l *Library) suggest(kind PluginKind, name string) string {
	if kind == Filter && l.find(Test, name).run != nil {
		return "It is a test: write 'is " + name + "'."
	}
	names := l.Names(kind)
	if i := slices.IndexFunc(names, func(full string) bool { return strings.HasSuffix(full, "."+name) }); i >= 0 {
		return "Did you mean '" + names[i] + "'?"
	}
	hint := diag.DidYouMean(name, names)
	if l.Advice != nil {
		hint = strings.TrimSpace(hint + " " + l.Advice(kind, name))
	}
	return hint
}

// HasGlobal reports whether templates can use name without a variable.
func (l *Library) HasGlobal(name string) bool { return l.globals[name] != nil }

// Clone returns a library that can be added to without changing l.
func (l *Library) Clone() *Library {
	clone := *l
	clone.plugins = [2]map[string]plugin{maps.Clone(l.plugins[Filter]), maps.Clone(l.plugins[Test])}
	clone.globals, clone.prefixes = maps.Clone(l.globals), slices.Clone(l.prefixes)
	return &clone
}

func (l *Library) unknown(kind PluginKind, name string) *diag.Error {
	return &diag.Error{Code: diag.UnknownPlugin, Subject: name, Msg: fmt.Sprintf("No %s named '%s'", kind, name), Hint: l.suggest(kind, name)}
}
