package templating

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// A template in a mapping's key is text for as long as it is a key. Once dict2items or the like has
// made it a value, it is evaluated when a variable that holds it is read. Config.Latent marks such text.

// Latent returns the template that v stands for, or nil.
func (e *Engine) Latent(v any) *value.Template {
	text, isText := v.(string)
	if !isText || e.config.Latent.Empty() || !value.HasTemplateSyntax(text) {
		return nil
	}
	template, _ := e.config.Latent.Of(text)
	return template
}

// awaken evaluates a latent template that an expression has put in a container, from 2.19.
func (e *Engine) awaken(text any, variables jinja.Variables) (any, error) {
	if template := e.Latent(text); template != nil {
		return e.Resolve(template, variables.(Env))
	}
	return text, nil
}

// HoldsLatent reports whether there is a latent template among the values in v.
func (e *Engine) HoldsLatent(v any) bool {
	return !e.config.Latent.Empty() && value.Holds(v, func(v any) bool { return e.Latent(v) != nil })
}

// Carried makes latent the text in v that has taken in a key's template, as a join of keys has. That is
// so up to 2.18. v must come from the user's own content alone.
func (e *Engine) Carried(v any) any {
	if e.level.NativeTemplates || e.config.Latent.Empty() {
		return v
	}
	carried, _, _ := jinja.Rewrite(v, func(leaf any) (any, jinja.Edit, error) {
		if text, isText := leaf.(string); isText && e.Latent(leaf) == nil && e.holdsOnlyKeyTags(text) {
			return e.config.Latent.Add(text, e.carriedTemplate(text)), jinja.Replace, nil
		}
		return nil, jinja.Keep, nil
	})
	return carried
}

// carriedTemplate gives equal texts one template, so that they share a mark.
func (e *Engine) carriedTemplate(text string) *value.Template {
	template, _ := e.carried.LoadOrStore(text, &value.Template{Source: text})
	return template.(*value.Template)
}

// holdsOnlyKeyTags reports whether text has print tags, each of which was written in a key, and no other syntax.
func (e *Engine) holdsOnlyKeyTags(text string) bool {
	if strings.Contains(text, "{%") || strings.Contains(text, "{#") {
		return false
	}
	parts := strings.Split(text, "{{")
	return len(parts) > 1 && !slices.ContainsFunc(parts[1:], func(part string) bool {
		expression, _, closed := strings.Cut(part, "}}")
		return !closed || !e.config.Latent.Mention("{{"+expression+"}}")
	})
}

// Terms evaluates the latent templates among a lookup's terms: at any depth up to 2.18, and later only whole terms.
func (e *Engine) Terms(terms []any, env Env) ([]any, error) {
	if e.config.Latent.Empty() {
		return terms, nil
	}
	terms = slices.Clone(terms)
	for i, term := range terms {
		if e.Latent(term) != nil || !e.level.NativeTemplates && e.HoldsLatent(term) {
			var err error
			if terms[i], err = e.Value(term, env); err != nil {
				return nil, err
			}
		}
	}
	return terms, nil
}

// Inert returns v with its latent templates as ordinary text.
func (e *Engine) Inert(v any) any {
	if !e.HoldsLatent(v) {
		return v
	}
	return value.MapLeaves(v, func(leaf any) any {
		if template := e.Latent(leaf); template != nil {
			return template.Source
		}
		return leaf
	})
}
