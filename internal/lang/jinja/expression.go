package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

type expr interface {
	eval(s *state) (any, error)
}

// A site is an expression as it was written.
type site struct {
	text string
	line int
}

// result describes v if it is an undefined value that the expression at the site has just made.
func (at site) result(s *state, v any, err error) (any, error) {
	switch u := asUndefined(v); {
	case u == nil:
	case u.Fatal && u.Vaulted == nil && !s.PropagateUndefined && !IsUnforeseen(u):
		return nil, u
	case u.Path == "" && u.Cause == nil:
		described := *u
		described.Path, described.At = at.text, s.template.syntax.position(at.line)
		return &described, err
	}
	return v, err
}

// entry is base[key], written at the site.
func (at site) entry(s *state, base, key any) (any, error) {
	if u := asUndefined(base); u != nil && u.nothing {
		return u, nil
	}
	v, err := GetItem(base, key)
	isNew := s.Absent != nil && asUndefined(v) != nil && asUndefined(v).Path == ""
	if v, err = at.result(s, v, err); err == nil && isNew && s.Absent(asUndefined(v)) {
		absent := *asUndefined(v)
		absent.blank, absent.nothing = true, true
		return &absent, nil
	}
	return v, err
}

type constant struct{ value any }

func (e *constant) eval(*state) (any, error) { return e.value, nil }

type embedded struct{ template *value.Template }

func (e *embedded) eval(s *state) (any, error) {
	if s.Embedded == nil {
		return e.template.Source, nil
	}
	v, err := s.Embedded(e.template, s.Variables)
	return s.own(v), err
}

type variable struct {
	name string
	line int
}

func (e *variable) eval(s *state) (any, error) {
	v, err := s.lookup(e.name)
	if s.Draft != nil {
		s.noteRead(e.name, v)
	}
	if _, missing := v.(absent); missing {
		return &Undefined{Key: e.name, Path: e.name, At: s.template.syntax.position(e.line)}, nil
	}
	if u, isUndefined := errors.AsType[*Undefined](err); isUndefined && u.Mistyped && s.PropagateUndefined {
		return &Undefined{Cause: err, Fatal: true}, nil
	} else if err != nil {
		return s.deferring(nil, err, e.line)
	}
	if s.copies != nil {
		return s.copyOf(e.name, v), nil
	}
	return v, nil
}

type attr struct {
	site
	base expr
	name string
	key  any // name again, to spare an allocation
}

func (e *attr) eval(s *state) (any, error) {
	base, err := e.base.eval(s)
	if err != nil {
		return nil, err
	}
	return e.of(s, base)
}

func (e *attr) of(s *state, base any) (any, error) {
	if v, ok := attribute(base, e.name); ok {
		if e.hidden(s) {
			return e.result(s, Missing(base, e.key), nil)
		}
		return v, nil
	}
	return e.entry(s, base, e.key)
}

func (e *attr) hidden(s *state) bool {
	return s.HidePrivate && strings.HasPrefix(e.name, "__") && !isBitwise(e.name)
}

type item struct {
	site
	base, key expr
}

func (e *item) eval(s *state) (any, error) {
	base, key, err := s.evalPair(e.base, e.key)
	if err != nil {
		return nil, err
	}
	if u := asUndefined(base); u != nil && !u.blank {
		return s.graver(u, asUndefined(key)), nil
	}
	if u := asUndefined(key); u != nil && !u.blank && !s.PropagateUndefined && !IsMapping(base) && !IsUndefined(base) {
		return u, nil // only a mapping looks at such a key
	}
	if s.StrictItems && IsContainer(key) && FindUndefined(key) != nil {
		return nil, FindUndefined(key)
	}
	return e.entry(s, base, key)
}

func (s *state) evalPair(left, right expr) (a, b any, err error) {
	if a, err = left.eval(s); err != nil {
		return nil, nil, s.beside(err, right)
	}
	b, err = right.eval(s)
	return a, b, s.besideValues(err, a)
}

func (s *state) evalAll(exprs []expr) (_ []any, err error) {
	values := make([]any, len(exprs))
	for i, e := range exprs {
		if values[i], err = e.eval(s); err != nil {
			return nil, s.beside(s.besideValues(err, values[:i]...), exprs[i+1:]...)
		}
	}
	return values, nil
}

// A slice has a sequence, a start, a stop and a step.
type slice struct{ operands []expr }

func (e *slice) eval(s *state) (any, error) {
	v, err := s.evalAll(e.operands)
	if err != nil {
		return nil, err
	}
	part, err := sliceOf(v[0], v[1], v[2], v[3])
	if !s.isUnknown(err) {
		err = AsMistyped(err)
	}
	return s.derived("[:]", v[0], part), s.besideValues(err, v...)
}

// isConstant reports whether Jinja works e out as it compiles.
func isConstant(e expr) bool {
	var parts []expr
	switch e := e.(type) {
	case *constant:
	case *sequence:
		parts = e.items
	case *dictionary:
		parts = e.pairs
	case *slice:
		parts = e.operands
	case *unary:
		parts = []expr{e.operand}
	default:
		return false
	}
	return !slices.ContainsFunc(parts, func(part expr) bool { return !isConstant(part) })
}

type sequence struct {
	items  []expr
	tuple  bool
	shared *value.List // the value, if it is a constant list
}

func (e *sequence) eval(s *state) (any, error) {
	if e.shared != nil && !s.mutable {
		return e.shared, nil
	}
	items, err := s.evalAll(e.items)
	if err == nil {
		err = s.awaken(items)
	}
	if e.tuple {
		return value.Tuple(items), err
	}
	return value.NewList(items...), err
}

// awaken applies Dialect.Awaken to the items of a new container.
func (s *state) awaken(items []any) (err error) {
	for i := 0; i < len(items) && err == nil && s.Awaken != nil; i++ {
		if value.Is[string](items[i]) {
			items[i], err = s.Awaken(items[i], s.Variables)
		}
	}
	return err
}

// A dictionary has alternating keys and values.
type dictionary struct{ pairs []expr }

func (e *dictionary) eval(s *state) (any, error) {
	pairs, err := s.evalAll(e.pairs)
	if err != nil {
		return nil, err
	}
	d := value.NewDict(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		if err := cmp.Or(checkHashable(pair[0]), s.awaken(pair[1:])); err != nil {
			return nil, err
		}
		d.Set(pair[0], pair[1])
	}
	return d, nil
}

type unary struct {
	op      string
	operand expr
}

func (e *unary) eval(s *state) (any, error) {
	v, err := e.operand.eval(s)
	if err != nil {
		return nil, err
	}
	switch e.op {
	case "not":
		truth, err := Truth(v)
		return !truth, err
	case "-":
		return negate(v)
	}
	if _, isNumber := value.Float(v); !isNumber {
		return nil, typeError("bad operand type for unary +: '%s'", v)
	}
	return Arithmetic("+", 0, v)
}

type binary struct {
	op          string
	left, right expr
}

func (e *binary) eval(s *state) (any, error) {
	a, b, err := s.evalPair(e.left, e.right)
	if err != nil {
		return nil, err
	}
	var v any
	if e.op == "~" {
		v, err = joinTexts([]any{a, b}, "")
	} else {
		v, err = Arithmetic(e.op, a, b)
	}
	if err != nil && s.PropagateUndefined && e.op == "+" && value.Is[*value.List](a) && !value.Is[*sequence](e.left) && !s.isUnknown(err) {
		err = AsMistyped(err)
	}
	if text, isText := v.(string); isText {
		s.noteMade(e.op, text)
	} else if sum, isList := v.(*value.List); isList && s.Awaken != nil && e.op == "+" && (isStored(e.left) || isStored(e.right)) {
		err = s.awaken(sum.Items)
	}
	if s.copies != nil && (s.FreshOperands || isFolded(e)) {
		v = ownCopy(v)
	}
	return s.derived(e.op, b, s.derived(e.op, a, v)), s.besideValues(err, a, b)
}

// isStored reports whether e is a variable or a part of one.
func isStored(e expr) bool {
	origin := (&Call{input: e}).Origin()
	return !origin.Computed
}

func joinTexts(items []any, separator string) (_ string, err error) {
	texts, size := make([]string, 0, 8), 0
	for _, item := range items {
		text, err := Text(item)
		if err != nil {
			return "", err
		}
		if size += len(text) + len(separator); size > maxTextSize {
			return "", errTooLong
		}
		texts = append(texts, text)
	}
	if len(texts) == 1 && value.HasTemplateSyntax(texts[0]) {
		return strings.Clone(texts[0]), nil // new text, as from several items, which no mark on the item follows
	}
	return strings.Join(texts, separator), nil
}

// comparisons is a chain such as `a < b <= c`.
type comparisons struct {
	first expr
	links []link
}

type link struct {
	symbol string
	holds  func(a, b any) (bool, error)
	right  expr
}

func (e *comparisons) eval(s *state) (any, error) {
	a, err := e.first.eval(s)
	if err != nil {
		return nil, s.beside(err, e.links[0].right)
	}
	for _, link := range e.links {
		b, err := link.right.eval(s)
		if err != nil {
			return nil, s.besideValues(err, a)
		}
		if s.foresees {
			if u := unforeseenOperand(link.symbol, a, b); u != nil {
				return nil, u
			}
		}
		if holds, err := link.holds(a, b); err != nil {
			if value.Is[string](b) && strings.HasSuffix(link.symbol, "in") && s.PropagateUndefined && !s.isUnknown(err) {
				err = AsMistyped(err)
			}
			return nil, s.besideValues(err, a, b)
		} else if !holds {
			return false, nil
		}
		a = b
	}
	return true, nil
}

// logical is `and` or `or`.
type logical struct {
	left, right expr
	decisive    bool // the truth of an operand that settles the result
}

func (s *state) test(e expr) (v any, truth bool, err error) {
	if v, err = e.eval(s); err == nil {
		truth, err = Truth(v)
	}
	return v, truth, err
}

func (e *logical) eval(s *state) (any, error) {
	v, truth, err := s.test(e.left)
	switch {
	case err == nil && truth == e.decisive:
		return v, nil
	case err == nil:
		return e.right.eval(s)
	case s.foresees && Awaits(err) != "":
		return e.settle(s, err)
	case !s.isUnknown(err):
		return nil, err
	}
	switch v, truth, other := s.test(e.right); {
	case other == nil && truth == e.decisive:
		return v, nil
	case other != nil && !s.isUnknown(other):
		return nil, other
	}
	return nil, err
}

type inlineIf struct{ test, then, otherwise expr }

var noElse = &Undefined{blank: true, Path: "if", Reason: "the inline if-expression evaluated to false and no else section was defined."}

func (e *inlineIf) eval(s *state) (any, error) {
	switch _, truth, err := s.test(e.test); {
	case err != nil:
		return nil, err
	case truth:
		return e.then.eval(s)
	case e.otherwise != nil:
		return e.otherwise.eval(s)
	}
	return noElse, nil
}

type arguments struct {
	positional     []expr
	shared         []any // the values of positional, if all are constant
	names          []string
	keywords       []expr
	star, starStar expr
}

func (a *arguments) evalArguments(s *state) (c Call, err error) {
	if c.Args = a.shared; len(a.positional) > 0 && (a.shared == nil || s.mutable) {
		if c.Args, err = s.evalAll(a.positional); err != nil {
			return c, s.beside(err, a.keywords...)
		}
	}
	if a.names != nil || a.starStar != nil {
		c.Kwargs = value.NewDict(len(a.names))
	}
	for i, name := range a.names {
		v, err := a.keywords[i].eval(s)
		if err != nil {
			return c, s.beside(s.besideValues(err, c.Args...), a.keywords[i+1:]...)
		}
		c.Kwargs.Set(name, v)
	}
	if a.star != nil {
		more, err := evalAs(s, a.star, Iterate)
		if err != nil {
			return c, err
		}
		c.Args = slices.Concat(c.Args, more)
	}
	if a.starStar != nil {
		more, err := evalAs(s, a.starStar, AsDict)
		if err != nil {
			return c, err
		}
		for _, e := range more.Entries() {
			if name, ok := e.Key.(string); !ok || c.Kwargs.Has(name) {
				return c, fmt.Errorf("keyword argument %s is repeated or is no string", value.Repr(e.Key))
			}
			c.Kwargs.Put(e)
		}
	}
	return c, nil
}

func (a *arguments) besideArguments(s *state, err error) error {
	return s.beside(s.beside(err, a.positional...), a.keywords...)
}

func evalAs[T any](s *state, e expr, convert func(any) (T, error)) (result T, err error) {
	v, err := e.eval(s)
	if err != nil {
		return result, err
	}
	return convert(v)
}

// An application is a filter or test with its input.
type application struct {
	site
	arguments
	kind         PluginKind
	name         string
	input        expr
	escaped      bool
	showsSharing bool // see sharing.go

}

func (e *application) eval(s *state) (any, error) {
	if e.showsSharing && s.copies == nil {
		s.copies = map[string]any{}
		defer func() { s.copies = nil }()
	}
	in, err := e.input.eval(s)
	if err != nil && !s.PropagateUndefined && isMismatch(err) && value.Is[*slice](e.input) && isConstant(e.input) {
		in, err = &Undefined{Reason: err.Error(), Mistyped: true}, nil // as for a missing item, unless the filter fails
	}
	if err != nil {
		return nil, e.besideArguments(s, err)
	}
	c, err := e.evalArguments(s)
	if err != nil {
		return nil, s.besideValues(err, in)
	}
	c.Name, c.escaped, c.input, c.line = e.name, e.escaped, e.input, e.line
	v, err := s.apply(e.kind, in, c)
	if err != nil && s.Library.find(e.kind, e.name).run != nil {
		v, err = s.deferring(v, err, e.line)
	}
	if s.copies != nil && !s.FreshOperands && isFolded(e) {
		v = ownCopy(v)
	}
	return e.result(s, v, err)
}

type call struct {
	site
	arguments
	callee expr
}

func (e *call) eval(s *state) (any, error) {
	target, isMethod := e.callee.(*attr)
	first := e.callee
	if isMethod {
		first = target.base
	}
	v, err := first.eval(s)
	if err != nil {
		return nil, e.besideArguments(s, err)
	}
	c, err := e.evalArguments(s)
	if err != nil {
		return nil, s.besideValues(err, v)
	}
	if isMethod {
		if m := findMethod(v, target.name); m.run != nil && !target.hidden(s) {
			c.onLiteral = value.Is[*dictionary](first) || value.Is[*sequence](first)
			v, err = boundMethod{target.name, v, m}.call(s, c)
			return s.deferring(v, err, e.line)
		}
		if v, err = target.of(s, v); err != nil {
			return nil, err
		}
	}
	v, err = s.callValue(v, c)
	v, err = s.deferring(v, err, e.line)
	return e.result(s, v, err)
}

// capture is the output of a block, as a value.
type capture struct {
	body  []statement
	reads []string // its free variables
}

func (e *capture) eval(s *state) (any, error) {
	if err := s.readAhead(e.reads); err != nil {
		return nil, err
	}
	f := s.inner()
	if f.family.silenced() {
		f.family = nil // what is captured is not output
	}
	v, err := s.capture(func() error { return s.runIn(f, e.body) })
	if u, undefined := errors.AsType[*Undefined](err); undefined && s.PropagateUndefined && !u.blank && errors.Is(s.unprintable, u) {
		return u, nil // which was only printed: any other use ends the whole template
	}
	return v, err
}
