package templating

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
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

// HoldsLatent reports whether there is a latent template among the values in v.
func (e *Engine) HoldsLatent(v any) bool {
	if e.config.Latent.Empty() {
		return false
	}
	if mapping, isMapping := v.(*value.Dict); isMapping {
		return slices.ContainsFunc(mapping.Entries(), func(entry value.Entry) bool { return e.HoldsLatent(entry.Value) })
	}
	items, _ := value.Items(v)
	return e.Latent(v) != nil || slices.ContainsFunc(items, e.HoldsLatent)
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
