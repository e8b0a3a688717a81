package templating

import (
	"slices"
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

// Use is a place where a template names a filter or test.
type Use = jinja.Use

// Sources are parsed templates and expressions, to be looked at without evaluating them.
type Sources []source

type source struct {
	*compiled
	at diag.Pos
}

// TemplatesIn parses the templates in raw, at any depth.
func (e *Engine) TemplatesIn(raw any) (sources Sources) {
	_, _, _ = jinja.Rewrite(raw, func(leaf any) (any, jinja.Edit, error) {
		if t, ok := leaf.(*value.Template); ok {
			sources = append(sources, source{e.compile(templateForm, t.Source), t.At})
		}
		return nil, jinja.Keep, nil
	})
	return sources
}

// ParseAhead has another core parse the templates in raw, in order, before they are needed.
func (e *Engine) ParseAhead(raw any) {
	templates := value.Leaves[*value.Template](raw)
	go func() {
		for _, t := range templates {
			e.compile(templateForm, t.Source)
		}
	}()
}

// ConditionsIn parses a conditional or a list of them.
func (e *Engine) ConditionsIn(raw any, at diag.Pos) (sources Sources) {
	switch raw := raw.(type) {
	case string:
		if raw != "" {
			return Sources{{e.compile(conditionForm, raw), at}}
		}
	case *value.Template:
		if e.level.BooleanConditionals && !isEnclosed(raw.Source) {
			if c := e.compile(embeddingForm, raw.Source); c.err == nil || !e.level.Unpinned {
				return Sources{{c, raw.At}}
			}
		}
		return e.TemplatesIn(raw)
	case *value.List:
		for i, item := range raw.Items {
			if raw.Pos(i).Known() {
				at = raw.Pos(i)
			}
			sources = append(sources, e.ConditionsIn(item, at)...)
		}
	}
	return sources
}

// TemplateFile parses a file with the options of RenderFile, but not the files that it includes.
func (e *Engine) TemplateFile(path string, options *value.Dict) Sources {
	syntax, c := e.fileSyntax(), &compiled{engine: e}
	if c.err = applyOptions(&syntax, options); c.err == nil {
		var file *templateFile
		if file, c.err = e.loadFile(path, syntax, false); c.err == nil {
			c.Template = file.Template
		}
	}
	return Sources{{c, diag.Pos{File: path}}}
}

// References lists the variables that the sources read. One that cannot be parsed has none.
func (sources Sources) References() (references []Reference) {
	for _, s := range sources {
		if s.err != nil {
			continue
		}
		for _, r := range s.References() {
			if !r.At.Known() {
				r.At = s.at
			}
			if !r.Called || !s.engine.inline.Library.HasGlobal(r.Name) {
				references = append(references, r)
			}
		}
	}
	return references
}

// Uses lists the filters and tests of the sources.
func (sources Sources) Uses() (uses []Use) {
	for _, s := range sources {
		if s.err != nil {
			continue
		}
		for _, use := range s.Uses() {
			if !use.At.Known() {
				use.At = s.at
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// Problems returns the syntax errors, and the unknown filters and tests.
func (sources Sources) Problems() (problems []*diag.Error) {
	for _, s := range sources {
		if s.err != nil {
			problems = append(problems, diag.Of(diag.Locate(s.err, s.at)))
			continue
		}
		for _, problem := range s.Check(s.engine.inline.Library) {
			problems = append(problems, diag.Of(diag.Locate(problem, s.at)))
		}
	}
	return problems
}

// References lists the variables that the templates in raw read, at any level.
func References(raw any) []Reference { return inspector().TemplatesIn(raw).References() }

// References is the function of that name, which spares a second parse where the engine's own is the same.
func (e *Engine) References(raw any) []Reference {
	if e.level.NativeTemplates == compat.Default().NativeTemplates {
		if own := e.TemplatesIn(raw); !slices.ContainsFunc(own, func(s source) bool { return s.err != nil }) {
			return own.References()
		}
	}
	return References(raw)
}

// ConditionReferences is References for a conditional or a list of them. A plain string has no
// position unless it is in a list that was loaded from a file.
func ConditionReferences(raw any) []Reference {
	return inspector().ConditionsIn(raw, diag.Pos{}).References()
}
