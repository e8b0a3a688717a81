package jinja

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// parseBody parses up to one of the tags in ends, and returns that tag's name.
// With no ends, it parses the rest of the template.
func (p *parser) parseBody(ends ...string) (body []statement, end string) {
	for {
		t, calls := p.take(), p.calls
		var action executor
		switch t.kind {
		case tokenText:
			action = &text{t.text}
		case tokenPrintStart:
			action = &printStatement{[]expr{asOutput(p.parseTuple(true, false))}}
			p.expectKind(tokenPrintEnd, "'"+p.VariableEnd+"'")
		case tokenBlockStart:
			tag := p.expectKind(tokenName, "the name of a tag")
			if slices.Contains(ends, tag.text) {
				return body, tag.text
			}
			p.descend()
			action = p.parseStatement(tag, ends)
			p.depth--
			p.expectKind(tokenBlockEnd, "'"+p.BlockEnd+"'")
		default:
			return body, ""
		}
		body = append(body, statement{action, int(t.line), p.calls > calls})
	}
}

// parseBlock parses the end of the tag that opens a block, and then the block.
func (p *parser) parseBlock(ends ...string) ([]statement, string) {
	p.accept(":")
	opening := p.expectKind(tokenBlockEnd, "'"+p.BlockEnd+"'")
	body, end := p.parseBody(ends...)
	if end == "" {
		panic(p.errorAt(int(opening.start), "Unexpected end of template: no '%s' closes the block", ends[len(ends)-1]))
	}
	return body, end
}

// parseScope is parseBlock for a block that has its own scope, in which names are bound.
func (p *parser) parseScope(names []string, ends ...string) (body []statement, end string) {
	body, end, _ = p.parseReadingScope(names, ends...)
	return body, end
}

// parseReadingScope is parseScope that also gives the block's free variables: see Dialect.EagerVariables.
func (p *parser) parseReadingScope(names []string, ends ...string) (body []statement, end string, reads []string) {
	reads = p.scoped(names, func() { body, end = p.parseBlock(ends...) })
	return body, end, reads
}

func (p *parser) parseStatement(tag token, ends []string) executor {
	switch name := tag.text; {
	case name == "if":
		return p.parseIf()
	case name == "for":
		return p.parseFor()
	case name == "set":
		return p.parseSet()
	case name == "with":
		return p.parseWith()
	case name == "filter":
		return &printStatement{[]expr{p.parseCapture("endfilter", true)}}
	case name == "macro":
		m := &macroStatement{name: p.expectName()}
		p.bound = append(p.bound, m.name)
		p.parseSignature(m)
		p.parseMacroBody(m, "endmacro")
		return m
	case name == "call":
		return p.parseCallBlock()
	case name == "block":
		return p.parseNamedBlock()
	case name == "extends" || name == "include" || name == "import" || name == "from":
		return p.parseLoad(name)
	case name == "print":
		items := []expr{p.parseExpression()}
		for p.accept(",") {
			items = append(items, p.parseExpression())
		}
		return &printStatement{items}
	case name == "autoescape":
		// Output is never escaped: a finalizer has already made text of it, as in Ansible.
		p.parseExpression()
		body, _ := p.parseScope(nil, "endautoescape")
		return &with{body: body}
	case name == "do" && p.Do:
		return &do{p.parseTuple(true, false)}
	case (name == "break" || name == "continue") && p.LoopControls:
		if !p.inLoop {
			panic(p.errorAt(int(tag.start), "'%s' outside a loop", name))
		}
		return &jump{map[string]error{"break": errBreak, "continue": errContinue}[name]}
	}
	panic(p.errorAt(int(tag.start), "Encountered unknown tag '%s'", tag.text).WithHint(tagHint(tag.text, ends)))
}

func tagHint(name string, ends []string) string {
	switch {
	case name == "do":
		return "It needs the extension jinja2.ext.do."
	case name == "break" || name == "continue":
		return "It needs the extension jinja2.ext.loopcontrols."
	case strings.HasPrefix(name, "end") && len(ends) > 0:
		return "The innermost block ends with '" + ends[len(ends)-1] + "'."
	}
	return diag.DidYouMean(name, append(strings.Fields("if for set with filter macro call block extends include import from raw"), ends...))
}

func (p *parser) parseIf() executor {
	defer p.markConditional(len(p.t.references))
	outer := p.conditional
	p.conditional = true
	s := &ifStatement{}
	end := "elif"
	for end == "elif" {
		b := branch{line: int(p.peek().line), test: p.parseTuple(false, false)}
		b.body, end = p.parseBlock("elif", "else", "endif")
		s.branches = append(s.branches, b)
	}
	if end == "else" {
		s.otherwise, _ = p.parseBlock("endif")
	}
	p.conditional = outer
	return s
}

func (p *parser) parseFor() executor {
	s := &forStatement{target: p.parseTarget(false)}
	p.expect("in")
	s.source = p.parseTuple(false, false)
	names := s.target.names()
	if p.accept("if") {
		p.scoped(names, func() { s.filter = p.parseExpression() })
	}
	s.recursive = p.accept("recursive")
	outer, end := p.inLoop, ""
	p.inLoop = true
	s.body, end, s.reads = p.parseReadingScope(append(names, "loop"), "else", "endfor")
	p.inLoop = outer
	if end == "else" {
		s.otherwise, _ = p.parseScope(nil, "endfor")
	}
	return s
}

// parseTarget parses what is assigned to: a name, a tuple of targets, or a namespace's attribute.
func (p *parser) parseTarget(attributes bool) target {
	var parts []target
	for {
		var t target
		if p.accept("(") {
			p.descend()
			t = p.parseTarget(attributes)
			p.depth--
			p.expect(")")
		} else if t.name = p.expectName(); attributes && p.accept(".") {
			t.attribute = p.expectName()
		}
		if parts == nil && !p.at(",") {
			return t
		}
		if parts = append(parts, t); !p.accept(",") || p.at(")") || p.at("=") || p.at("in") {
			return target{parts: parts}
		}
	}
}

func (p *parser) parseSet() executor {
	s := &assignment{target: p.parseTarget(true)}
	if p.accept("=") {
		s.value = p.passed(p.parseTuple(true, false))
	} else {
		s.value = p.parseCapture("endset", false)
	}
	p.bound = append(p.bound, s.target.names()...)
	return s
}

// parseCapture parses filters and then the block whose output they are applied to.
func (p *parser) parseCapture(end string, startsWithFilter bool) expr {
	block, first, depth := &capture{}, p.peek(), p.depth
	var e expr = block
	for ; startsWithFilter || p.accept("|"); startsWithFilter = false {
		p.descend()
		e = p.parseFilter(e, first)
	}
	p.depth = depth
	outer := p.inLoop
	p.inLoop = false
	block.body, _, block.reads = p.parseReadingScope(nil, end)
	p.inLoop = outer
	return e
}

func (p *parser) parseWith() executor {
	s := &with{}
	var names []string
	for p.peek().kind != tokenBlockEnd {
		if s.bindings != nil {
			p.expect(",")
		}
		t := p.parseTarget(false)
		p.expect("=")
		s.bindings = append(s.bindings, assignment{t, p.passed(p.parseExpression())})
		names = append(names, t.names()...)
	}
	s.body, _ = p.parseScope(names, "endwith")
	return s
}

func (p *parser) parseSignature(m *macroStatement) {
	p.expect("(")
	p.parseItems(")", func() {
		name := p.expectName()
		var fallback expr
		if p.accept("=") {
			p.scoped(m.params, func() { fallback = p.parseExpression() })
		} else if len(m.defaults) > 0 && m.defaults[len(m.defaults)-1] != nil {
			panic(p.errorAt(int(p.peek().start), "non-default argument follows default argument"))
		}
		m.params, m.defaults = append(m.params, name), append(m.defaults, fallback)
	})
}

func (p *parser) parseMacroBody(m *macroStatement, end string) {
	outer, inLoop := p.macro, p.inLoop
	p.macro, p.inLoop = m, false
	m.body, _, m.reads = p.parseReadingScope(append([]string{"varargs", "kwargs", "caller"}, m.params...), end)
	p.macro, p.inLoop = outer, inLoop
	if outer != nil {
		outer.caller = outer.caller || m.caller
	}
}

func (p *parser) parseCallBlock() executor {
	m := &macroStatement{name: "caller"}
	if p.at("(") {
		p.parseSignature(m)
	}
	first := p.peek()
	c, ok := p.parseExpression().(*call)
	if !ok {
		panic(p.errorAt(int(first.start), "expected a call"))
	}
	p.parseMacroBody(m, "endcall")
	c.names, c.keywords = append(c.names, "caller"), append(c.keywords, m)
	return &printStatement{[]expr{c}}
}

func (p *parser) parseNamedBlock() executor {
	first := p.peek()
	b := &blockStatement{name: p.expectName(), scoped: p.accept("scoped"), required: p.accept("required"), template: p.t}
	if slices.ContainsFunc(p.t.blocks, func(other *blockStatement) bool { return other.name == b.name }) {
		panic(p.errorAt(int(first.start), "block '%s' defined twice", b.name))
	}
	p.t.blocks = append(p.t.blocks, b)
	outer := p.inLoop
	p.inLoop = false
	b.body, _ = p.parseScope([]string{"super"}, "endblock")
	p.inLoop = outer
	p.accept(b.name)
	return b
}

// parseLoad parses the statements that name another template.
func (p *parser) parseLoad(tag string) executor {
	p.t.loads = true
	p.t.mutates = true // the other template may
	source := p.parseExpression()
	switch tag {
	case "extends":
		return &extends{source}
	case "include":
		s := &include{source: source, optional: p.accept("ignore")}
		if s.optional {
			p.expect("missing")
		}
		s.context = p.parseContext(true)
		return s
	}
	s := &importStatement{source: source}
	if tag == "import" {
		p.expect("as")
		s.names, s.aliases = []string{""}, []string{p.expectName()}
	} else {
		for p.expect("import"); !p.atContext(); {
			name := p.expectName()
			alias := name
			if p.accept("as") {
				alias = p.expectName()
			}
			if s.names, s.aliases = append(s.names, name), append(s.aliases, alias); !p.accept(",") {
				break
			}
		}
	}
	s.context = p.parseContext(false)
	p.bound = append(p.bound, s.aliases...)
	return s
}

func (p *parser) atContext() bool {
	return p.atPair("with", "context") || p.atPair("without", "context")
}

func (p *parser) parseContext(usual bool) bool {
	if !p.atContext() {
		return usual
	}
	shared := p.at("with")
	p.next += 2
	return shared
}
