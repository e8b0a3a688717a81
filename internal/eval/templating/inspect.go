package templating

import (
	"errors"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Reference is a read of a free variable: its Name, the Path of constant keys read from it, and
// its position At.
type Reference = jinja.Reference

// inspector parses for the functions that need no level. It accepts what any level does.
var inspector = sync.OnceValue(func() *Engine {
	return New(Config{Level: compat.Default(), Extensions: []string{"jinja2.ext.do", "jinja2.ext.loopcontrols"}})
})

// A visitor is given each source in a raw value.
type visitor func(c *compiled, at diag.Pos)

func (e *Engine) visitTemplates(raw any, visit visitor) {
	_, _, _ = jinja.Rewrite(raw, func(leaf any) (any, jinja.Edit, error) {
		if t, ok := leaf.(*value.Template); ok {
			visit(e.compile(templateForm, t.Source), t.At)
		}
		return nil, jinja.Keep, nil
	})
}

func (e *Engine) visitConditions(raw any, at diag.Pos, visit visitor) {
	switch raw := raw.(type) {
	case string:
		if raw != "" {
			visit(e.compile(conditionForm, raw), at)
		}
	case *value.Template:
		if e.level.BooleanConditionals && !isEnclosed(raw.Source) {
			if c := e.compile(embeddingForm, raw.Source); c.err == nil || !e.level.Unpinned {
				visit(c, raw.At)
				return
			}
		}
		e.visitTemplates(raw, visit)
	case *value.List:
		for i, item := range raw.Items {
			if raw.Pos(i).Known() {
				at = raw.Pos(i)
			}
			e.visitConditions(item, at, visit)
		}
	}
}

func (e *Engine) collectReferences(into *[]Reference) visitor {
	return func(c *compiled, at diag.Pos) {
		if c.err != nil {
			return
		}
		for _, r := range c.References() {
			if r.Called && e.inline.Library.HasGlobal(r.Name) {
				continue
			}
			if !r.At.Known() {
				r.At = at
			}
			*into = append(*into, r)
		}
	}
}

// References lists the variables that the templates in raw read, at any depth.
// A template that cannot be parsed has none.
func References(raw any) (references []Reference) {
	e := inspector()
	e.visitTemplates(raw, e.collectReferences(&references))
	return references
}

// ConditionReferences is References for a conditional or a list of them. A plain string has no
// position unless it is in a list that was loaded from a file.
func ConditionReferences(raw any) (references []Reference) {
	e := inspector()
	e.visitConditions(raw, diag.Pos{}, e.collectReferences(&references))
	return references
}

// FileReferences is References for a template file, without the files that it includes.
func (e *Engine) FileReferences(path string, options *value.Dict) (references []Reference) {
	e.visitFile(path, options, e.collectReferences(&references))
	return references
}

func (e *Engine) visitFile(path string, options *value.Dict, visit visitor) {
	syntax, c := e.fileSyntax(), &compiled{}
	if c.err = applyOptions(&syntax, options); c.err == nil {
		var file *templateFile
		if file, c.err = e.loadFile(path, syntax, false); c.err == nil {
			c.Template = file.Template
		}
	}
	visit(c, diag.Pos{File: path})
}

func (e *Engine) collectProblems(into *[]*diag.Error) visitor {
	return func(c *compiled, at diag.Pos) {
		add := func(err error) {
			located, _ := errors.AsType[*diag.Error](diag.Locate(err, at))
			*into = append(*into, located)
		}
		if c.err != nil {
			add(c.err)
			return
		}
		for _, problem := range c.Check(e.inline.Library) {
			add(problem)
		}
	}
}

// Check returns the syntax errors and the unknown filters and tests of the templates in raw.
// It evaluates nothing.
func (e *Engine) Check(raw any) (problems []*diag.Error) {
	e.visitTemplates(raw, e.collectProblems(&problems))
	return problems
}

// CheckCondition is Check for a conditional or a list of them.
func (e *Engine) CheckCondition(raw any, at diag.Pos) (problems []*diag.Error) {
	e.visitConditions(raw, at, e.collectProblems(&problems))
	return problems
}

// CheckFile is Check for a template file, with the options of RenderFile.
func (e *Engine) CheckFile(path string, options *value.Dict) (problems []*diag.Error) {
	e.visitFile(path, options, e.collectProblems(&problems))
	return problems
}

// Use is a place where a template names a filter or test.
type Use = jinja.Use

func collectUses(into *[]Use) visitor {
	return func(c *compiled, at diag.Pos) {
		if c.err != nil {
			return
		}
		for _, use := range c.Uses() {
			if !use.At.Known() {
				use.At = at
			}
			*into = append(*into, use)
		}
	}
}

// Uses lists the filters and tests of the templates in raw.
func (e *Engine) Uses(raw any) (uses []Use) {
	e.visitTemplates(raw, collectUses(&uses))
	return uses
}

// ConditionUses is Uses for a conditional or a list of them.
func (e *Engine) ConditionUses(raw any, at diag.Pos) (uses []Use) {
	e.visitConditions(raw, at, collectUses(&uses))
	return uses
}

// FileUses is Uses for a template file.
func (e *Engine) FileUses(path string, options *value.Dict) (uses []Use) {
	e.visitFile(path, options, collectUses(&uses))
	return uses
}
