// Package jmespath evaluates JMESPath queries on values.
//
// The Go libraries work on maps and floats, which would lose the order of keys and the
// difference between 1 and 1.0.
package jmespath

import (
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

const maxDepth = 200

// Search applies a query to data. A part of data that is an error is the query's, if the query reads it.
func Search(query string, data any) (any, error) {
	tokens, err := tokenize(query)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	compiled := p.expression(0)
	if p.expect(end); p.err != nil {
		return nil, p.err
	}
	result := compiled(data)
	return result, p.err
}

// A step is a compiled expression. It reports a failure to the parser that made it.
type step func(current any) any

// A parser compiles tokens by precedence climbing. After an error it is at the end of them.
type parser struct {
	tokens []token
	depth  int
	err    error
}

var bindingPower = map[string]int{
	"|": 1, "||": 2, "&&": 3,
	"==": 5, "!=": 5, "<": 5, "<=": 5, ">": 5, ">=": 5,
	"[]": 9, "*": 20, "[?": 21, ".": 40, "!": 45, "[": 55,
}

func (p *parser) fail(format string, args ...any) any {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return nil
}

// read fails if v is an error.
func (p *parser) read(v any) any {
	if err, isError := v.(error); isError {
		return p.fail("%w", err)
	}
	return v
}

// readAll fails if there is an error anywhere in v.
func (p *parser) readAll(v any) any {
	if failures := value.Leaves[error](v); failures != nil {
		return p.read(failures[0])
	}
	return v
}

func (p *parser) unexpected(t token) step {
	p.fail("invalid JMESPath query: unexpected %s at column %d", t.kind, t.offset+1)
	return identity
}

func (p *parser) at(kinds ...string) bool { return slices.Contains(kinds, p.tokens[0].kind) }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != end {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(kind string) bool { return p.at(kind) && p.next().kind == kind }

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.unexpected(p.tokens[0])
	}
}

func (p *parser) expression(power int) step {
	if p.depth++; p.depth > maxDepth {
		p.fail("the JMESPath query is nested too deeply")
	}
	defer func() { p.depth-- }()
	left := p.prefix(p.next())
	for power < bindingPower[p.tokens[0].kind] {
		left = p.infix(p.next(), left)
	}
	return left
}

func (p *parser) prefix(t token) step {
	switch t.kind {
	case literal:
		return func(any) any { return t.value }
	case name, quotedName:
		if t.kind == name && p.accept("(") {
			return p.call(value.Str(t.value))
		}
		return pipe(field(value.Str(t.value)), p.read)
	case "@":
		return identity
	case "*":
		return project(dictValues, p.projected(bindingPower["*"]))
	case "(":
		defer p.expect(")")
		return p.expression(0)
	case "!":
		operand := p.expression(bindingPower["!"])
		return func(current any) any { return !truthy(operand(current)) }
	case "{":
		return p.multiselectDict()
	case "[":
		if !p.at(number, ":") && !(p.at("*") && p.tokens[1].kind == "]") {
			return p.multiselectList()
		}
		return p.infix(t, identity)
	case "[]", "[?":
		return p.infix(t, identity)
	}
	return p.unexpected(t)
}

func (p *parser) infix(t token, left step) step {
	power := bindingPower[t.kind]
	switch t.kind {
	case ".":
		if p.accept("*") {
			return project(pipe(left, dictValues), p.projected(power))
		}
		return pipe(left, p.afterDot(power))
	case "|":
		return pipe(left, p.expression(power))
	case "||", "&&":
		right := p.expression(power)
		return func(current any) any {
			if v := left(current); truthy(v) == (t.kind == "||") {
				return v
			}
			return right(current)
		}
	case "[]":
		return project(pipe(left, flatten), p.projected(power))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return project(pipe(left, keep(pipe(p.read, condition))), p.projected(power))
	case "[":
		return p.subscript(left, false)
	case "*", "!":
		return p.unexpected(t)
	}
	right := p.expression(power)
	return func(current any) any { return p.compare(t.kind, p.readAll(left(current)), p.readAll(right(current))) }
}

// projected reads what a projection applies to each item.
func (p *parser) projected(power int) step {
	switch {
	case p.at("[", "[?"):
		return pipe(p.read, p.expression(power))
	case p.accept("."):
		return pipe(p.read, p.afterDot(power))
	}
	return p.read
}

func (p *parser) afterDot(power int) step {
	switch {
	case p.at(name, quotedName, "*"):
		return p.expression(power)
	case p.accept("["):
		return p.multiselectList()
	case p.accept("{"):
		return p.multiselectDict()
	}
	return p.unexpected(p.tokens[0])
}

// subscript reads what follows a bracket. As in Python's library, a slice that comes straight after
// an index starts no projection.
func (p *parser) subscript(left step, afterIndex bool) step {
	if p.accept("*") {
		p.expect("]")
		return project(left, p.projected(bindingPower["*"]))
	}
	var bounds [3]any
	colons := 0
	for ; ; colons++ {
		if p.at(number) {
			bounds[colons] = p.next().value
		}
		if colons == 2 || !p.accept(":") {
			break
		}
	}
	p.expect("]")
	switch position, isIndex := bounds[0].(int); {
	case isIndex && colons == 0:
		left = pipe(pipe(left, index(position)), p.read)
	case colons == 0 || bounds[2] == 0:
		p.fail("invalid JMESPath query: brackets need an index, or a slice whose step is not 0")
	case afterIndex:
		left = pipe(left, slice(bounds))
	default:
		return project(pipe(left, slice(bounds)), p.projected(bindingPower["*"]))
	}
	if p.accept("[") {
		return p.subscript(left, true)
	}
	return left
}

// expressions reads a list of them, and returns a function that evaluates each.
func (p *parser) expressions(closing string) func(current any) []any {
	var steps []step
	for more := !p.at(closing); more; more = p.accept(",") {
		if closing == ")" && p.accept("&") { // Only a function can take an expression as a value.
			reference := p.expression(0)
			steps = append(steps, func(any) any { return reference })
		} else {
			steps = append(steps, p.expression(0))
		}
	}
	p.expect(closing)
	return func(current any) []any {
		return value.Map(steps, func(s step) any { return s(current) })
	}
}

func (p *parser) multiselectList() step {
	items := p.expressions("]")
	return func(current any) any {
		if current == nil {
			return nil
		}
		return value.NewList(items(current)...)
	}
}

func (p *parser) multiselectDict() step {
	var keys []any
	var steps []step
	for more := true; more; more = p.accept(",") {
		if !p.at(name, quotedName) {
			return p.unexpected(p.tokens[0])
		}
		keys = append(keys, p.next().value)
		p.expect(":")
		steps = append(steps, p.expression(0))
	}
	p.expect("}")
	return func(current any) any {
		if current == nil {
			return nil
		}
		selected := value.NewDict(len(keys))
		for i, key := range keys {
			selected.Set(key, steps[i](current))
		}
		return selected
	}
}
