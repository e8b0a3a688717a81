package jinja

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// The methods keys, values and items give lists here, and so may range. In Python these are no lists:
// they cannot be added or indexed, print otherwise, and some are sets. So what is written straight
// around such a call is looked at as it is parsed.

// viewKind returns Python's name for the type of e, if it is such a call.
func viewKind(e expr) string {
	c, isCall := e.(*call)
	if !isCall {
		return ""
	}
	switch callee := c.callee.(type) {
	case *attr:
		if callee.name == "keys" || callee.name == "values" || callee.name == "items" {
			return "dict_" + callee.name
		}
	case *variable:
		if callee.name == "range" {
			return callee.name
		}
	}
	return ""
}

func isSetView(e expr) bool { return viewKind(e) == "dict_keys" || viewKind(e) == "dict_items" }

// View returns Python's name for the input's type, if it is a list that stands for a view or a range.
func (c *Call) View() string {
	if !c.state.SetViews {
		return ""
	}
	return viewKind(c.input)
}

// IsDictView reports whether the input is a list that stands for the keys, values or items of a mapping.
func (c *Call) IsDictView() bool { return strings.HasPrefix(c.View(), "dict_") }

// A view stands for a list while an operator or a filter that can tell the difference looks at it.
type view struct {
	kind  string
	items *value.List
}

func (v view) TypeName() string { return v.kind }

func (v view) Repr() string {
	switch items := value.Repr(v.items); {
	case v.kind != "set":
		return v.kind + "(" + items + ")"
	case len(v.items.Items) > 0:
		return "{" + items[1:len(items)-1] + "}"
	}
	return "set()"
}

// A printedSet is a difference of views in a print tag. Beside other output it has the text of a set.
type printedSet struct{ *viewOperation }

func asOutput(e expr) expr {
	if operation, isOperation := e.(*viewOperation); isOperation && operation.op == "-" {
		return printedSet{operation}
	}
	return e
}

func (e printedSet) eval(s *state) (any, error) {
	v, err := e.viewOperation.eval(s)
	if list, isList := v.(*value.List); isList && s.SetViews {
		return view{"set", list}, err
	}
	return v, err
}

// An exactView is a call whose value is a view or a Range, never a list.
type exactView struct{ *call }

func asView(e expr) expr {
	if viewKind(e) == "" {
		return e
	}
	return exactView{e.(*call)}
}

// keepViews is asView for the arguments of a call that prints them.
func (a *arguments) keepViews() {
	a.positional, a.keywords = value.Map(a.positional, asView), value.Map(a.keywords, asView)
}

// asRange is asView for a place that needs a hash, which a range has and a list has not.
func asRange(e expr) expr {
	if viewKind(e) == "range" {
		return asView(e)
	}
	return e
}

func (e exactView) eval(s *state) (any, error) {
	if !s.SetViews {
		return e.call.eval(s)
	}
	kind := viewKind(e.call)
	s.keepsRange = kind == "range"
	v, err := e.call.eval(s)
	s.keepsRange = false
	if list, isList := v.(*value.List); isList && kind != "range" {
		return view{kind, list}, err
	}
	return v, err
}

// A printedView is the text of a view or a Range.
type printedView struct{ exactView }

func asPrinted(e expr) expr {
	if exact, isView := asView(e).(exactView); isView {
		return printedView{exact}
	}
	return e
}

func (e printedView) eval(s *state) (any, error) {
	v, err := e.exactView.eval(s)
	if err == nil && (value.Is[view](v) || value.Is[Range](v)) {
		return Text(v)
	}
	return v, err
}

// printsInput reports whether a filter starts by making text of its input.
func printsInput(kind PluginKind, name string) bool {
	const names = " b64decode b64encode capitalize center checksum e escape forceescape format hash lower md5 quote" +
		" regex_escape regex_findall regex_replace regex_search replace safe sha1 string striptags title to_uuid trim upper urlize wordcount "
	return kind == Filter && strings.Contains(names, " "+name+" ") || kind == Test && strings.Contains(" lower match regex search upper ", " "+name+" ")
}

// A viewOperation is a difference or a comparison of views.
type viewOperation struct {
	op          string
	left, right expr
	onLists     expr // the same, for a dialect without SetViews
}

func (e *viewOperation) eval(s *state) (any, error) {
	if !s.SetViews {
		return e.onLists.eval(s)
	}
	a, b, err := s.evalPair(e.left, e.right)
	if err != nil {
		return nil, err
	}
	if u := FindUndefined(b); u != nil { // every item is hashed
		return nil, u
	}
	if e.op == "-" && viewKind(e.left) == "dict_items" {
		left, _ := Iterate(a)
		right, _ := Iterate(b)
		if err := checkHashable(value.Tuple(slices.Concat(left, right))); err != nil {
			return nil, err
		}
	}
	onlyLeft, err := itemsNotIn(a, b)
	if err != nil || e.op == "-" {
		return value.NewList(onlyLeft...), err
	}
	onlyRight, err := itemsNotIn(b, a)
	subset, superset := len(onlyLeft) == 0, len(onlyRight) == 0
	switch e.op {
	case "==", "!=":
		return (subset && superset) == (e.op == "=="), err
	case "<", "<=":
		return subset && (e.op == "<=" || !superset), err
	}
	return superset && (e.op == ">=" || !subset), err
}

func itemsNotIn(v, other any) (rest []any, err error) {
	items, err := Iterate(v)
	if err != nil {
		return nil, err
	}
	unwanted, err := Iterate(other)
	for n := 0; n < len(items) && err == nil; n++ {
		var i int
		if i, err = indexOf(unwanted, items[n]); i < 0 {
			rest = append(rest, items[n])
		}
	}
	return rest, err
}
