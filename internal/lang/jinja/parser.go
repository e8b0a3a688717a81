package jinja

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A parser builds a Template from tokens, and notes on the way which names it reads and sets.
type parser struct {
	lexer
	t     *Template
	next  int // index in tokens
	depth int

	bound       []string        // the names set in the enclosing scopes
	isTop       map[string]bool // the template's topNames
	scopeReads  []string        // the free variables of the innermost scope
	scopes      int
	macro       *macroStatement // the innermost macro or call block
	inMacro     []int           // indexes of the references made inside macros
	calls       int             // how many have been parsed
	inLoop      bool
	conditional bool
	embedding   bool

	// chain is the last variable parsed, with its constant attributes. Its reference is the last.
	chain expr
	// read is the latest variable with all its keys, computed ones too, and readRoot the index of its reference.
	read     expr
	readRoot int
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) take() token {
	t := p.tokens[p.next]
	if t.kind != tokenEOF {
		p.next++
	}
	return t
}

// is reports whether t is an operator or name with the given text.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == tokenOperator || t.kind == tokenName)
}

func (p *parser) at(text string) bool { return p.peek().is(text) }

func (p *parser) atPair(first, second string) bool {
	return p.at(first) && p.tokens[p.next+1].is(second)
}

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.next++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *parser) expectKind(kind tokenKind, wanted string) token {
	if p.peek().kind != kind {
		p.unexpected(wanted)
	}
	return p.take()
}

func (p *parser) expectName() string { return p.expectKind(tokenName, "a name").text }

func (p *parser) unexpected(wanted string) {
	t := p.peek()
	got, hint := "'"+t.text+"'", ""
	switch {
	case t.kind == tokenEOF:
		got = "the end"
	case t.kind == tokenString:
		got = "a string"
	case t.is("="):
		hint = "To compare, write '=='."
	case strings.HasPrefix(p.source[t.start:], "{{"):
		hint = "Inside an expression, write a variable without braces."
	}
	panic(p.errorAt(int(t.start), "expected %s, got %s", wanted, got).WithHint(hint))
}

// descend counts one level of nesting. The caller restores p.depth.
func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		panic(p.errorAt(int(p.peek().start), "nested more than %d deep", maxNesting))
	}
}

// siteFrom spans from the token first to the last one taken.
func (p *parser) siteFrom(first token) site {
	return site{p.source[first.start:p.tokens[p.next-1].end], int(first.line)}
}

// scoped runs parse in a scope of its own, in which names are bound.
// It returns the free variables that are read there, and not at the top or in a scope further in.
func (p *parser) scoped(names []string, parse func()) (reads []string) {
	size, conditional, outerReads := len(p.bound), p.conditional, p.scopeReads
	p.bound, p.conditional, p.scopeReads = append(p.bound, names...), false, nil
	p.scopes++
	parse()
	p.scopes--
	reads = value.Distinct(p.scopeReads)
	p.bound, p.conditional, p.scopeReads = p.bound[:size], conditional, outerReads
	return reads
}

func (p *parser) noteRead(n *variable) {
	if p.macro != nil {
		p.macro.varargs = p.macro.varargs || n.name == "varargs"
		p.macro.kwargs = p.macro.kwargs || n.name == "kwargs"
		p.macro.caller = p.macro.caller || n.name == "caller"
	}
	if p.chain = nil; n.name == "self" || slices.Contains(p.bound, n.name) {
		return
	}
	if p.macro != nil {
		p.inMacro = append(p.inMacro, len(p.t.references))
	}
	if p.scopes == 0 && !p.isTop[n.name] {
		if p.isTop == nil {
			p.isTop = map[string]bool{}
		}
		p.isTop[n.name] = true
		p.t.topNames = append(p.t.topNames, n.name)
	} else if p.scopes > 0 && !p.isTop[n.name] {
		p.scopeReads = append(p.scopeReads, n.name)
	}
	p.t.references = append(p.t.references, Reference{Name: n.name, At: p.position(n.line), Conditional: p.scopes > 0})
	p.chain = n
}

// markConditional marks the references from an index on.
func (p *parser) markConditional(first int) {
	for i := first; i < len(p.t.references); i++ {
		p.t.references[i].Conditional = true
	}
}

// passed notes that e, which was just parsed, is only handed on.
func (p *parser) passed(e expr) expr {
	if e == p.read && e != nil {
		p.t.references[p.readRoot].Passed = true
	}
	return e
}

// referenceOf returns the reference that e is, if it is the one just parsed.
func (p *parser) referenceOf(e expr) *Reference {
	if e != p.chain {
		return nil
	}
	return &p.t.references[len(p.t.references)-1]
}

// noteStep records that whole reads a constant key of base.
func (p *parser) noteStep(whole, base expr, key any) {
	if name, ok := key.(string); ok && isMutator(name) && p.at("(") {
		p.t.mutates = true
	}
	if r := p.referenceOf(base); r != nil && !p.at("(") {
		r.Path, p.chain = append(r.Path, value.Str(key)), whole
	}
}

// finish drops the references of macros to names that the template sets further down.
func (p *parser) finish() {
	for _, i := range slices.Backward(p.inMacro) {
		if slices.Contains(p.bound, p.t.references[i].Name) {
			p.t.references = slices.Delete(p.t.references, i, i+1)
		}
	}
}
