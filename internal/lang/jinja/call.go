package jinja

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Call is one call of a filter, test, function or method. It is valid until that returns.
type Call struct {
	Name   string      // as the template spells it
	Args   []any       // positional arguments, without the input; read-only
	Kwargs *value.Dict // keyword arguments; read-only, and nil if there are none

	state   *state
	escaped bool // the input comes straight from a filter that marks it as safe HTML
	input   expr // nil unless the template applies the filter or test itself

	line   int
	lazy   bool    // an argument may be undefined
	doubts []doubt // about the arguments that may go unused
	unread []any   // the containers among the arguments whose items do not matter

	onLiteral    bool // it is a method of a list or a dictionary as written, whose values Ansible does not watch
	quotesChoice bool // a Choice was given a container
}

// A doubt is an argument that is wrong, or that may hold an undefined value.
type doubt struct {
	parameter string
	argument  any
	err       error // nil if it was assigned
}

// Origin says how a template came by the input of a filter.
type Origin struct {
	Root   string // the variable or function with which the expression starts, if it does with one
	Filter string // the filter that came last, if one did
	// Computed says that the input is no part of a variable's value, as r.stdout and names | first are.
	Computed bool
	// Fallback describes what the first default in the expression gives if Root is undefined.
	Fallback *Origin
}

// Origin describes the input as it is written. It is zero if another filter, such as map, made the call.
func (c *Call) Origin() (o Origin) {
	if last, ok := c.input.(*application); ok {
		o.Filter = last.name
	}
	for e := c.input; e != nil; {
		switch step := e.(type) {
		case *variable:
			o.Root, e = step.name, nil
		case *attr:
			e = step.base
		case *item:
			e = step.base
		case *call:
			o.Computed, e = true, step.callee
		case *application:
			isDefault := step.name == "default" || step.name == "d"
			if isDefault {
				fallback := Origin{Computed: true}
				if len(step.positional) > 0 {
					fallback = (&Call{input: step.positional[0]}).Origin()
				}
				fallback.Computed = fallback.Computed || o.Computed
				o.Fallback = &fallback
			}
			picks := isDefault || step.name == "first" || step.name == "last" || strings.HasSuffix(step.name, "json_query")
			o.Computed, e = o.Computed || !picks, step.input
		default:
			o.Computed, e = true, nil
		}
	}
	return o
}

// IsEscaped reports whether the input comes straight from a filter that marks it as safe HTML.
func (c *Call) IsEscaped() bool { return c.escaped }

// Env returns the Variables that the render was started with.
func (c *Call) Env() any { return c.state.Variables }

// String is a parameter that takes nothing but a string.
type String string

// OptionalString is a parameter that takes a string, or None for its default.
type OptionalString String

// Choice is a String that must be one of a few. Python's error for anything else shows it: see Quoting.
type Choice String

// A limit is a parameter that takes an integer of any size: see limitOf.
type limit int

// Bind assigns the arguments to parameters, given as pairs of a name and a pointer. A name that
// ends with "?" is optional, and its variable keeps its value if the argument is absent:
//
//	pattern, count := "", -1
//	err := c.Bind("pattern", &pattern, "count?", &count)
//
// A *any takes the argument as it is, a *string its text, a *bool its truth, and a *int or
// *float64 a number. None leaves an optional *string, *int or *float64 alone. The pair
// "*", *[]any takes the remaining positional arguments, and makes later parameters keyword-only;
// "**", **value.Dict, which comes last, takes the remaining keywords.
//
// Python finds fault with an argument only when it is used. A name that ends with "??" is optional,
// and a bad value for it leaves the variable alone. The call then fails as it returns, unless the
// function has said by then that it had no use for the argument: see Unused. A name that ends
// with "!" is such a one that is required.
func (c *Call) Bind(params ...any) error {
	args, keywordsUsed := c.Args, 0
	for i := 0; i+1 < len(params); i += 2 {
		spec, _ := params[i].(string)
		switch target := params[i+1].(type) {
		case *[]any:
			*target, args = args, nil
			continue
		case **value.Dict:
			*target, keywordsUsed = c.otherKeywords(params), c.Kwargs.Len()
			continue
		}
		name := parameterName(spec)
		optional := strings.HasSuffix(spec, "?")
		mayGoUnused := strings.HasSuffix(spec, "??") || strings.HasSuffix(spec, "!")
		var arg any
		switch keyword := c.Kwargs.Entry(name); {
		case len(args) > 0 && keyword != nil:
			return fmt.Errorf("%s() got multiple values for argument '%s'", c.Name, strings.Clone(name))
		case len(args) > 0:
			arg, args = args[0], args[1:]
		case keyword != nil:
			arg = keyword.Value
			keywordsUsed++
		case optional:
			continue
		default:
			return fmt.Errorf("%s() missing required argument '%s'", c.Name, strings.Clone(name))
		}
		if IsContainer(arg) {
			c.noteContainer(params[i+1], arg)
		}
		err := assignArgument(params[i+1], arg, optional)
		if u := asUndefined(arg); u != nil && c.lazy && !u.blank {
			err = u
		}
		if err != nil {
			err = fmt.Errorf("%s() argument '%s': %w", c.Name, strings.Clone(name), err)
		}
		if !mayGoUnused && err != nil {
			return err
		} else if mayGoUnused && (err != nil || IsContainer(arg)) {
			c.doubts = append(c.doubts, doubt{strings.Clone(name), arg, err})
		}
	}
	if len(args) > 0 {
		return fmt.Errorf("%s() takes at most %d positional arguments (%d given)", c.Name, len(c.Args)-len(args), len(c.Args))
	}
	if keywordsUsed < c.Kwargs.Len() {
		return fmt.Errorf("%s() got an unexpected keyword argument '%s'", c.Name, c.otherKeywords(params).Names()[0])
	}
	return nil
}

func (c *Call) noteContainer(target, arg any) {
	switch target.(type) {
	case *bool:
		c.Unread(arg)
	case *Choice:
		c.quotesChoice = true
	}
}

// Unread says that the items of an argument do not matter, so that they may be undefined.
func (c *Call) Unread(arg any) {
	if IsContainer(arg) {
		c.unread = append(c.unread, arg)
	}
}

func parameterName(spec string) string { return strings.TrimRight(spec, "?!") }

// Unused forgives a bad value for a parameter that was bound with "??" or "!", and any undefined
// value inside it, if the condition holds.
func (c *Call) Unused(parameter string, condition bool) {
	if !condition || c.doubts == nil {
		return
	}
	if i := slices.IndexFunc(c.doubts, func(d doubt) bool { return d.parameter == parameter }); i >= 0 {
		c.unread = append(c.unread, c.doubts[i].argument)
		c.doubts = slices.Delete(c.doubts, i, i+1)
	}
}

// fault returns what is wrong with the first bad argument that was used.
func (c *Call) fault() error {
	for _, d := range c.doubts {
		if d.err != nil {
			return d.err
		}
	}
	return nil
}

func (c *Call) otherKeywords(params []any) *value.Dict {
	others := value.NewDict(0)
keywords:
	for _, e := range c.Kwargs.Entries() {
		for i := 0; i < len(params); i += 2 {
			if spec, _ := params[i].(string); parameterName(spec) == value.Str(e.Key) {
				continue keywords
			}
		}
		others.Put(e)
	}
	return others
}

// assignArgument leaves the target alone if it fails.
func assignArgument(target, arg any, optional bool) error {
	switch target := target.(type) {
	case *any:
		*target = arg
		return nil
	case *bool:
		return assign(target, arg, Truth)
	case *String:
		return assign(target, arg, exactString)
	case *Choice:
		return Quoting(arg, assign((*String)(target), arg, exactString))
	}
	if arg == nil && optional {
		return nil
	}
	switch target := target.(type) {
	case *string:
		return assign(target, arg, Text)
	case *OptionalString:
		return assign((*String)(target), arg, exactString)
	case *int:
		return assign(target, arg, Index)
	case *limit:
		return assign((*int)(target), arg, limitOf)
	case *float64:
		return assign(target, arg, realNumber)
	}
	panic("jinja: Bind cannot assign to a pointer of this type")
}

func assign[T any](target *T, arg any, convert func(any) (T, error)) error {
	v, err := convert(arg)
	if err == nil {
		*target = v
	}
	return err
}

func exactString(v any) (String, error) {
	if text, isText := v.(string); isText {
		return String(text), nil
	}
	return "", typeError("must be str, not %s", v)
}

func realNumber(v any) (float64, error) {
	if x, isNumber := value.Float(v); isNumber {
		return x, nil
	}
	return 0, typeError("must be real number, not %s", v)
}

// Index returns v as an int if Python would take it for one.
func Index(v any) (int, error) {
	if n, ok := smallInt(v); ok {
		return n, nil
	}
	if _, ok := v.(*big.Int); ok {
		return 0, fmt.Errorf("cannot fit 'int' into an index-sized integer")
	}
	return 0, typeError("'%s' object cannot be interpreted as an integer", v)
}

// limitOf is Index for a number that Python only compares with lengths, so that it may be of any size.
func limitOf(v any) (int, error) {
	if n, isBig := v.(*big.Int); isBig {
		return n.Sign() * math.MaxInt32, nil
	}
	return Index(v)
}

// Apply runs another filter or test by name, as map and select do.
func (c *Call) Apply(kind PluginKind, name string, in any, args []any, kwargs *value.Dict) (any, error) {
	return c.state.apply(kind, in, Call{Name: name, Args: args, Kwargs: kwargs})
}

// Own returns v, or a copy of it if this render may change values in place.
// A function passes what it reads from shared state through Own.
func (c *Call) Own(v any) any { return c.state.own(v) }

// MayChange reports whether this render may change values in place.
func (c *Call) MayChange() bool { return c.state.mutable }

// Function is a value that a template can call.
type Function struct {
	name string
	plugin
}

// NewFunction returns a callable value.
func NewFunction(name string, f func(c *Call) (any, error), traits ...Trait) *Function {
	return &Function{name, plugin{func(c *Call, _ any) (any, error) { return f(c) }, joinTraits(traits)}}
}

// TypeName implements value.Object.
func (f *Function) TypeName() string { return "builtin_function_or_method" }

// Repr implements value.Object.
func (f *Function) Repr() string { return "<built-in function " + f.name + ">" }
