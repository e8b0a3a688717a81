package templating

import (
	"github.com/gplay-project/gplay/internal/jinja"
	"github.com/gplay-project/gplay/internal/value"
)

// A template in a mapping's key is text for as long as it is a key. Once dict2items or the like has
// made it a value, it is evaluated where any other value would be. Config.Latent marks such text.

// Latent returns the template that v stands for, or nil.
func (e *Engine) Latent(v any) *value.Template {
	text, isText := v.(string)
	if !isText || e.config.Latent.Empty() || !value.HasTemplateSyntax(text) {
		return nil
	}
	template, _ := e.config.Latent.Of(text)
	return template
}

// Inert returns v with its latent templates as ordinary text.
func (e *Engine) Inert(v any) any {
	if e.config.Latent.Empty() {
		return v
	}
	return value.MapLeaves(v, func(leaf any) any {
		if template := e.Latent(leaf); template != nil {
			return template.Source
		}
		return leaf
	})
}

// liftKeys evaluates the keys of in that a filter or a method has made into values of its result,
// which happens at once from 2.19.
func (e *Engine) liftKeys(in, result any, variables jinja.Variables) (any, error) {
	mapping, isMapping := in.(*value.Dict)
	if !isMapping || e.config.Latent.Empty() || !isContainer(result) {
		return result, nil
	}
	for _, entry := range mapping.Entries() {
		if e.Latent(entry.Key) != nil {
			return e.resolveContainer(result, variables.(Env))
		}
	}
	return result, nil
}
