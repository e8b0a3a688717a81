package explain

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

func (e *explainer) isSecret(b vars.Binding) bool {
	return b.Taint&vars.Secret != 0 || b.At != nil && e.Files.IsVaulted(b.At.File)
}

func (e *explainer) definition(name string, b vars.Binding) Definition {
	d := Definition{At: placeOf(b), Source: b.Level()}
	if strings.HasPrefix(name, "ansible_facts.") && !b.IsCached() {
		d.Source = vars.SourceFacts.String()
	}
	if setter, isSet := e.walker.Setters[b.At]; isSet {
		title, _ := value.Text(setter.Task.RawName())
		if b.Raw, d.Note = setter.Written, "by the task '"+setter.Task.Title(title)+"'"; setter.Chooser != nil {
			d.Note += ", if it loads this file"
		} else if setter.Reach == preview.Maybe {
			d.Note += ", if it runs"
		}
	}
	_, isBool := b.Raw.(bool)
	switch {
	case b.Source == vars.SourceMagic, b.Raw == nil && b.Taint&vars.Untrusted != 0:
	case e.isSecret(b), slices.ContainsFunc(strings.Split(name, "."), secret.IsName) && !isBool && !onlyNames(b.Raw):
		d.Written = secret.Mask
	default:
		d.Written = e.show(b.Raw)
	}
	return d
}

// onlyNames reports whether raw is a template that names a variable and can hold no secret itself.
func onlyNames(raw any) bool {
	template, isTemplate := raw.(*value.Template)
	references := templating.References(raw)
	return isTemplate && len(references) == 1 && strings.Trim(template.Source, "{} ") == references[0].Name
}

// show gives a value as JSON, without what is vaulted or is under a key that is named like a secret.
func (e *explainer) show(v any) string {
	return value.JSON(e.masked(v), value.JSONStyle{})
}

func (e *explainer) masked(v any) any {
	switch v := v.(type) {
	case *value.Vaulted:
		return secret.Mask
	case *value.Template:
		return e.Files.Secrets.Hide(v.Source)
	case string:
		return e.Files.Secrets.Hide(v)
	case value.Tuple:
		return e.masked(value.NewList(v...))
	case *value.List:
		return value.NewList(value.Map(v.Items, e.masked)...)
	case *value.Dict:
		masked := value.NewDict(v.Len())
		for _, entry := range v.Entries() {
			_, isBool := entry.Value.(bool)
			if masked.Set(entry.Key, e.masked(entry.Value)); secret.IsName(value.Str(entry.Key)) && !isBool {
				masked.Set(entry.Key, secret.Mask)
			}
		}
		return masked
	}
	return v
}
