// Package jinja compiles and evaluates Jinja templates over the values of package value.
//
// A Template is compiled once, never changes, and may be rendered by many goroutines at a time.
// It does not depend on a Library: filters, tests and globals are found by name as it runs.
//
// A render never changes the values that it is given. If a template can call a method that
// changes its receiver, such as append, the render works on its own copy of each variable.
package jinja

import (
	"cmp"
	"strings"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Escapes says what a backslash means in the string literals of print tags and bare expressions.
// In statements it always has Python's meaning.
type Escapes uint8

// The meanings of a backslash.
const (
	PythonEscapes Escapes = iota
	RawEscapes            // it stands for itself, but stops a quote from ending the string
	NoEscapes             // it is an ordinary character
)

// Syntax holds the options that decide how a source is read. The zero value is Jinja's default.
type Syntax struct {
	// File names the source in positions, and LineOffset is the number of lines that come before
	// it there. With no File, errors have no position and the caller adds one.
	File       string
	LineOffset int

	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatementPrefix        string
	LineCommentPrefix          string
	Newline                    string // what a line break in the source is written as

	TrimBlocks, LstripBlocks, KeepTrailingNewline bool
	Escapes                                       Escapes

	Do, LoopControls bool // Jinja's extensions of those names
	// Embedding names functions in whose positional arguments a string literal may itself be a
	// template, as it may in their EmbeddingKeywords. Dialect.Embedded evaluates those.
	Embedding, EmbeddingKeywords []string
	EmbedAnywhere                bool // any string literal may be a template
	EmbedInOperands              bool // so may one that an operator such as ~ joins to something else
}

func (s *Syntax) position(line int) diag.Pos {
	if s.File == "" {
		return diag.Pos{}
	}
	return diag.Pos{File: s.File, Line: line + s.LineOffset}
}

// Reference is a variable that a template reads and does not set itself.
type Reference struct {
	Name string
	Path []string // the constant attributes and keys read from it: stdout for r.stdout
	At   diag.Pos
	// Guarded says that the value goes straight to default, defined or undefined.
	Guarded bool
	// Passed says that the value is only handed on, to a macro or a name, so it may yet be tested.
	Passed bool
	// Called says that the value is called, so it is probably a global function.
	Called bool
	// Conditional says that a render may not need the value: it is in a branch, a loop, a macro
	// or the arguments of a filter.
	Conditional bool
}

// Use is a place where a template names a filter or test.
type Use struct {
	Kind PluginKind
	Name string
	At   diag.Pos
	// Conditional says that the use is inside an if, where Jinja lets an unknown name pass
	// until it is reached.
	Conditional bool

	offset int
}

// Template is a compiled template or expression.
type Template struct {
	syntax Syntax
	source string
	body   []statement
	expr   expr // set for a bare expression
	blocks []*blockStatement

	references []Reference
	uses       []Use
	topNames   []string // the variables that are read outside loops and macros
	mutates    bool
	loads      bool

	checked atomic.Pointer[Dialect] // the last dialect that was found to have all of uses
}

// Compile parses a template. Its error is a *diag.Error.
func Compile(source string, syntax Syntax) (*Template, error) {
	if !syntax.KeepTrailingNewline {
		source = strings.TrimSuffix(normalizeNewlines(source), "\n")
	}
	return compile(source, syntax, (*lexer).lexTemplate, func(p *parser) { p.t.body, _ = p.parseBody() })
}

// CompileExpression parses an expression that has no delimiters around it.
func CompileExpression(source string, syntax Syntax) (*Template, error) {
	return compileExpression(source, syntax, true)
}

// CompileCondition parses what may follow `{% if`, which excludes a bare inline if.
func CompileCondition(source string, syntax Syntax) (*Template, error) {
	return compileExpression(source, syntax, false)
}

func compileExpression(source string, syntax Syntax, inlineIf bool) (*Template, error) {
	return compile(source, syntax, func(l *lexer) { l.lexTag(tokenEOF, "") }, func(p *parser) {
		p.conditional = !inlineIf
		p.t.expr = p.parseTuple(inlineIf, false)
		p.expectKind(tokenEOF, "end of expression")
	})
}

func normalizeNewlines(source string) string {
	return strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
}

func compile(source string, syntax Syntax, lex func(*lexer), parse func(*parser)) (_ *Template, err error) {
	if len(source) > maxTextSize {
		return nil, diag.Syntaxf(syntax.position(1), "%w", errTooLong)
	}
	syntax.BlockStart, syntax.BlockEnd = cmp.Or(syntax.BlockStart, "{%"), cmp.Or(syntax.BlockEnd, "%}")
	syntax.VariableStart, syntax.VariableEnd = cmp.Or(syntax.VariableStart, "{{"), cmp.Or(syntax.VariableEnd, "}}")
	syntax.CommentStart, syntax.CommentEnd = cmp.Or(syntax.CommentStart, "{#"), cmp.Or(syntax.CommentEnd, "#}")
	t := &Template{syntax: syntax, source: normalizeNewlines(source)}
	p := parser{t: t, embedding: syntax.EmbedAnywhere, lexer: lexer{Syntax: &t.syntax, source: t.source, line: 1}}
	p.tokens = make([]token, 0, min(8+len(source)/4, 256))
	defer recoverSyntaxError(&err)
	lex(&p.lexer)
	p.add(tokenEOF, "", len(t.source), len(t.source))
	parse(&p)
	p.finish()
	return t, nil
}

func recoverSyntaxError(err *error) {
	switch problem := recover().(type) {
	case nil:
	case *diag.Error:
		*err = problem
	default:
		panic(problem)
	}
}

// References lists each read of a free variable, in order. The caller must not change the slice.
func (t *Template) References() []Reference { return t.references }

// Loads reports whether the template includes, imports or extends another.
func (t *Template) Loads() bool { return t.loads }

// Uses lists each use of a filter or test, in order. The caller must not change the slice.
func (t *Template) Uses() []Use { return t.uses }

// Check returns an error for each use of a filter or test that library lacks.
func (t *Template) Check(library *Library) []*diag.Error {
	var problems []*diag.Error
	for _, use := range t.uses {
		if library.find(use.Kind, use.Name).run == nil {
			problems = append(problems, t.unknownUse(library, use))
		}
	}
	return problems
}

func (t *Template) unknownUse(library *Library, use Use) *diag.Error {
	l := lexer{Syntax: &t.syntax, source: t.source}
	unknown := library.unknown(use.Kind, use.Name)
	located := l.errorAt(use.offset, "%s", unknown.Msg)
	unknown.Kind, unknown.At, unknown.Msg = located.Kind, located.At, located.Msg
	return unknown
}

// checkUses fails for an unknown filter or test that the dialect refuses before it is reached.
func (t *Template) checkUses(d *Dialect) error {
	if len(t.uses) == 0 || t.checked.Load() == d {
		return nil
	}
	for _, use := range t.uses {
		if (d.EagerNames || !use.Conditional) && d.Library.find(use.Kind, use.Name).run == nil {
			return t.unknownUse(d.Library, use)
		}
	}
	t.checked.Store(d)
	return nil
}
