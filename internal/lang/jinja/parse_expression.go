package jinja

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// parseTuple parses one expression, or several that commas make a tuple.
func (p *parser) parseTuple(inlineIf, parenthesized bool) expr {
	var items []expr
	for {
		if t := p.peek(); t.kind == tokenEOF || t.kind == tokenPrintEnd || t.kind == tokenBlockEnd || t.is(")") {
			if items == nil && !parenthesized {
				p.unexpected("an expression")
			}
			break
		}
		parse := p.parseOr
		if inlineIf {
			parse = p.parseExpression
		}
		item := parse()
		if items == nil && !p.at(",") {
			return item
		}
		if items = append(items, item); !p.accept(",") {
			break
		}
	}
	return &sequence{items: items, tuple: true}
}

func (p *parser) parseExpression() expr {
	depth, firstUse, firstRead := p.depth, len(p.t.uses), len(p.t.references)
	p.descend()
	e := p.parseOr()
	for p.accept("if") {
		p.descend()
		choice := &inlineIf{then: e, test: p.parseOr()}
		if p.accept("else") {
			choice.otherwise = p.parseExpression()
		}
		for i := firstUse; i < len(p.t.uses); i++ {
			p.t.uses[i].Conditional = true
		}
		p.markConditional(firstRead)
		e = choice
	}
	p.depth = depth
	return e
}

// parseChain parses operands that the operators join from left to right.
func (p *parser) parseChain(operand func(*parser) expr, operators ...string) expr {
	e := operand(p)
	for length := 0; slices.ContainsFunc(operators, p.at); length++ {
		if length > maxChain {
			panic(p.errorAt(int(p.peek().start), "more than %d operators in a row", maxChain))
		}
		switch op := p.take().text; op {
		case "and", "or":
			firstRead := len(p.t.references)
			e = &logical{left: e, right: operand(p), decisive: op == "or"}
			p.markConditional(firstRead)
		default:
			b := &binary{op: op, left: p.asOperand(e), right: p.asOperand(operand(p))}
			if e = b; op == "-" && isSetView(b.left) {
				e = &viewOperation{op, b.left, b.right, b}
			} else if op == "~" {
				b.left, b.right = asPrinted(b.left), asPrinted(b.right)
			} else {
				b.left, b.right = asView(b.left), asView(b.right)
			}
		}
	}
	return e
}

// asOperand turns an embedded template back into text where the syntax allows none in an operand.
func (p *parser) asOperand(e expr) expr {
	if inner, ok := e.(*embedded); ok && !p.EmbedInOperands {
		return &constant{inner.template.Source}
	}
	return e
}

func (p *parser) parseOr() expr      { return p.parseChain((*parser).parseAnd, "or") }
func (p *parser) parseAnd() expr     { return p.parseChain((*parser).parseNot, "and") }
func (p *parser) parseSum() expr     { return p.parseChain((*parser).parseConcat, "+", "-") }
func (p *parser) parseConcat() expr  { return p.parseChain((*parser).parseProduct, "~") }
func (p *parser) parseProduct() expr { return p.parseChain((*parser).parsePower, "*", "/", "//", "%") }
func (p *parser) parsePower() expr   { return p.parseChain((*parser).parseFiltered, "**") }

func (p *parser) parseNot() expr {
	if !p.accept("not") {
		return p.parseComparison()
	}
	p.descend()
	e := &unary{op: "not", operand: p.parseNot()}
	p.depth--
	return e
}

func (p *parser) parseComparison() expr {
	first := p.parseSum()
	var links []link
	for {
		symbol := p.peek().text
		if !p.at(symbol) {
			break
		}
		if p.atPair("not", "in") {
			symbol = "not in"
			p.next++
		}
		holds := comparison(symbol)
		if holds == nil {
			break
		}
		p.next++
		links = append(links, link{symbol, holds, p.parseSum()})
	}
	if links == nil {
		return first
	}
	chain := &comparisons{first, links}
	only := links[0]
	if len(links) > 1 {
		return chain
	}
	if strings.HasSuffix(only.symbol, "in") {
		chain.first = asView(first)
		return chain
	}
	if isSetView(first) && isSetView(only.right) {
		return &viewOperation{only.symbol, first, only.right, chain}
	}
	chain.first, links[0].right = asView(first), asView(only.right)
	return chain
}

func (p *parser) parseFiltered() expr {
	first, depth := p.peek(), p.depth
	e := p.parseUnary()
	for ; ; p.descend() {
		switch {
		case p.accept("|"):
			e = p.parseFilter(e, first)
		case p.accept("is"):
			e = p.parseTest(e, first)
		case p.at("("):
			e = p.parseCall(e, first)
		default:
			p.depth = depth
			return e
		}
	}
}

func (p *parser) parseUnary() expr {
	first, depth := p.peek(), p.depth
	var e expr
	if p.accept("-") || p.accept("+") {
		p.descend()
		e = &unary{op: first.text, operand: p.parseUnary()}
		p.depth = depth
	} else {
		e = p.parsePrimary()
	}
	return p.parsePostfix(e, first)
}

func (p *parser) parsePrimary() expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		return p.parseName()
	case t.kind == tokenString:
		return p.parseString()
	case t.kind == tokenNumber:
		return p.parseNumber()
	case p.accept("("):
		e := p.parseTuple(true, true)
		p.expect(")")
		return e
	case p.accept("["):
		list := &sequence{}
		p.parseItems("]", func() { list.items = append(list.items, p.parseExpression()) })
		if items, ok := constants(list.items); ok {
			list.shared = value.NewList(items...)
		}
		return list
	case p.accept("{"):
		d := &dictionary{}
		p.parseItems("}", func() {
			key := p.parseExpression()
			if !p.accept(":") {
				p.missingColon(t)
			}
			d.pairs = append(d.pairs, asRange(key), p.parseExpression())
		})
		return d
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) missingColon(brace token) {
	if strings.HasSuffix(p.source[:brace.start], "{") {
		panic(p.errorAt(int(brace.start), "expected ':', got '%s'", p.peek().text).
			WithHint("Inside an expression, write a variable without braces."))
	}
	p.unexpected("':'")
}

// parseItems parses up to and including closer. Commas separate the items, and one may follow them.
func (p *parser) parseItems(closer string, item func()) {
	for !p.accept(closer) {
		if item(); !p.at(closer) && !p.accept(",") {
			p.unexpected("',' or '" + closer + "'")
		}
	}
}

// constants returns the values of exprs if all are constant.
func constants(exprs []expr) ([]any, bool) {
	values := make([]any, len(exprs))
	for i, e := range exprs {
		c, ok := e.(*constant)
		if !ok {
			return nil, false
		}
		values[i] = c.value
	}
	return values, true
}

func (p *parser) parseName() expr {
	t := p.take()
	switch t.text {
	case "true", "True":
		return &constant{true}
	case "false", "False":
		return &constant{false}
	case "none", "None":
		return &constant{nil}
	}
	n := &variable{name: t.text, line: int(t.line)}
	p.noteRead(n)
	return n
}

func (p *parser) parseNumber() *constant {
	t := p.take()
	n := parseNumber(t.text)
	if n == nil {
		panic(p.errorAt(int(t.start), "'%s' is not a number", t.text).WithHint("Quote it, or write an octal number as 0o644."))
	}
	return &constant{n}
}

func (p *parser) parseString() expr {
	first := p.take()
	text := first.text
	for p.peek().kind == tokenString {
		text += p.take().text
	}
	if p.embedding && value.HasTemplateSyntax(text) {
		syntax := Syntax{File: p.File, LineOffset: p.LineOffset + int(first.line) - 1, Escapes: p.Escapes, TrimBlocks: true}
		// A literal that is no template, such as '{{', is just text.
		if inner, err := Compile(text, syntax); err == nil {
			p.t.references, p.chain = append(p.t.references, inner.references...), nil
			return &embedded{&value.Template{Source: text, At: p.position(int(first.line))}}
		}
	}
	return &constant{text}
}

func (p *parser) parsePostfix(e expr, first token) expr {
	isRead, root := e == p.chain, len(p.t.references)-1
	for depth := p.depth; ; p.descend() {
		switch base := e; {
		case p.accept("."):
			if p.peek().kind == tokenNumber {
				e = p.newItem(base, p.parseNumber(), first)
				break
			}
			name := p.expectKind(tokenName, "a name or number").text
			base = asView(base)
			e = &attr{base: base, name: name, key: name, site: p.siteFrom(first)}
			p.t.mutates = p.t.mutates || isMutator(name)
			p.noteStep(e, base, name)
		case p.accept("["):
			e = p.parseSubscript(base, first)
		case p.at("("):
			e, isRead = p.parseCall(base, first), false
		default:
			if p.depth = depth; isRead {
				p.read, p.readRoot = e, root
			}
			return e
		}
	}
}

func (p *parser) newItem(base, key expr, first token) expr {
	e := &item{base: asView(base), key: key, site: p.siteFrom(first)}
	if c, ok := key.(*constant); ok {
		p.noteStep(e, base, c.value)
	}
	return e
}

func (p *parser) parseSubscript(base expr, first token) expr {
	none := &constant{nil}
	bounds := []expr{base, none, none, none}
	if viewKind(base) != "range" {
		bounds[0] = asView(base)
	}
	if !p.at(":") {
		key := p.parseExpression()
		if p.accept(",") {
			keys := &sequence{items: []expr{key}, tuple: true}
			p.parseItems("]", func() { keys.items = append(keys.items, p.parseExpression()) })
			return p.newItem(base, keys, first)
		}
		if p.accept("]") {
			return p.newItem(base, key, first)
		}
		bounds[1] = key
	}
	for i := 2; i < len(bounds) && p.accept(":"); i++ {
		if !p.at(":") && !p.at("]") {
			bounds[i] = p.parseExpression()
		}
	}
	p.expect("]")
	return &slice{bounds}
}

func (p *parser) parseCall(callee expr, first token) *call {
	p.calls++
	embedding, ofMacro := false, false
	switch callee := callee.(type) {
	case *variable:
		embedding = slices.Contains(p.Embedding, callee.name)
		ofMacro = !embedding
		if r := p.referenceOf(callee); r != nil {
			r.Called = true
		}
	case *attr:
		module, isName := callee.base.(*variable)
		ofMacro = isName && slices.Contains(p.bound, module.name)
	default:
		p.t.mutates = true // there is no telling which method this is
	}
	c := &call{callee: callee, arguments: p.parseArguments(embedding, ofMacro), site: p.siteFrom(first)}
	if method, _ := callee.(*attr); method != nil && (method.name == "get" || method.name == "pop") && len(c.positional) > 0 {
		c.positional[0] = asView(c.positional[0])
	} else if method != nil && method.name == "format" {
		c.keepViews()
	}
	return c
}

// parseArguments takes those of a function that embeds templates, or of what may be a macro.
func (p *parser) parseArguments(embedding, ofMacro bool) (a arguments) {
	outer, parse := p.embedding, p.parseExpression
	if ofMacro {
		parse = func() expr { return p.passed(p.parseExpression()) }
	}
	p.expect("(")
	p.parseItems(")", func() {
		p.embedding = outer
		switch t := p.peek(); {
		case a.star == nil && p.accept("*"):
			a.star = p.parseExpression()
		case a.starStar == nil && p.accept("**"):
			a.starStar = p.parseExpression()
		case t.kind == tokenName && p.tokens[p.next+1].is("="):
			p.next += 2
			p.embedding = outer || embedding && slices.Contains(p.EmbeddingKeywords, t.text)
			keyword := parse()
			if embedding {
				keyword = asRange(keyword)
			}
			a.names, a.keywords = append(a.names, t.text), append(a.keywords, keyword)
		case a.names != nil || a.star != nil || a.starStar != nil:
			panic(p.errorAt(int(t.start), "a positional argument follows a keyword or starred one"))
		default:
			p.embedding = outer || embedding
			a.positional = append(a.positional, parse())
		}
	})
	p.embedding = outer
	a.shared, _ = constants(a.positional)
	return a
}

// parsePluginName parses the name of a filter or test, which may have dots.
func (p *parser) parsePluginName(kind PluginKind, input expr) *application {
	t := p.peek()
	name := p.expectKind(tokenName, "the name of a "+kind.String()).text
	for p.accept(".") {
		name += "." + p.expectName()
	}
	if input == p.read && input != nil {
		p.t.references[p.readRoot].Guarded = name == "default" || name == "d" || name == "defined" || name == "undefined"
	}
	p.t.uses = append(p.t.uses, Use{kind, name, p.position(int(t.line)), p.conditional, int(t.start)})
	a := &application{kind: kind, name: name, input: input, showsSharing: showsSharing(name, input)}
	if printsInput(kind, name) {
		a.input = asPrinted(input)
	}
	if inner, ok := input.(*application); ok {
		a.escaped = slices.Contains([]string{"e", "escape", "forceescape", "safe", "tojson"}, inner.name)
	}
	if p.at("(") {
		defer p.markConditional(len(p.t.references))
		a.arguments = p.parseArguments(false, false)
	}
	if name == "format" {
		a.keepViews()
	}
	return a
}

func (p *parser) parseFilter(input expr, first token) *application {
	a := p.parsePluginName(Filter, input)
	p.t.mutates = p.t.mutates || comparesIdentity(a)
	a.site = p.siteFrom(first)
	return a
}

func (p *parser) parseTest(input expr, first token) expr {
	negated := p.accept("not")
	a := p.parsePluginName(Test, input)
	t, hasArguments := p.peek(), p.tokens[p.next-1].is(")")
	startsValue := t.kind == tokenName || t.kind == tokenString || t.kind == tokenNumber || t.is("[") || t.is("{")
	if startsValue && !hasArguments && !t.is("else") && !t.is("or") && !t.is("and") {
		if t.is("is") {
			panic(p.errorAt(int(t.start), "You cannot chain multiple tests with is"))
		}
		a.positional = []expr{p.parsePostfix(p.parsePrimary(), t)}
	}
	p.t.mutates = p.t.mutates || comparesIdentity(a)
	a.site = p.siteFrom(first)
	if negated {
		return &unary{op: "not", operand: a}
	}
	return a
}
