package event

import (
	"math"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
)

// resultFields are the entries of a result that say how the task went, and that no template makes.
var resultFields = strings.Fields("rc status status_code attempts retries started finished start end delta ansible_loop_var ansible_index_var")

// Mask hides secrets in the parts of an event, by a function that hides them in text.
type Mask func(string) string

// Value masks a value whose keys and numbers are gplay's own.
func (hide Mask) Value(v any) any { return hide.masked(v, false) }

// Data masks a value that any template may have made.
func (hide Mask) Data(v any) any { return hide.masked(v, true) }

// Label masks the label of an item.
func (hide Mask) Label(r *Result) string {
	if r.Secret && !r.NoLog {
		return secret.Mask
	}
	return hide(r.ItemLabel())
}

// Result masks a result's data. It leaves a result's own keys and numbers, such as rc and status, as they are.
func (hide Mask) Result(r *Result) *value.Dict {
	if r.Secret && !r.NoLog {
		return hide.outline(r.Data, r.Looped, secret.WordsOf(r.Task.Task.Args))
	}
	data := r.Whole()
	for _, e := range data.Entries() {
		if _, isNumber := e.Value.(int); !isNumber || e.Key == "msg" || secret.IsName(value.Str(e.Key)) {
			data.Set(e.Key, hide.maskedEntry(e))
		}
	}
	return data
}

// outline keeps only the shape and the task's own words of a result that was made from a secret, which a
// filter or a program may have put into a form that nothing would recognise.
func (hide Mask) outline(result *value.Dict, looped bool, written secret.Words) *value.Dict {
	data := value.NewDict(result.Len())
	for name, v := range result.All() {
		items, _ := value.Items(v)
		text, isText := v.(string)
		switch {
		case looped && name == "results":
			outlines := value.NewList()
			for _, item := range items {
				each, _ := item.(*value.Dict)
				outlines.Items = append(outlines.Items, hide.outline(each, false, written))
			}
			data.Set(name, outlines)
		case slices.Contains(resultFields, name):
			data.Set(name, hide.masked(v, false))
		case isText:
			data.Set(hide.maskedKey(name), hide(written.HideOthers(text)))
		default:
			data.Set(hide.maskedKey(name), blanked(v))
		}
	}
	return data
}

// blanked masks all of a value, and keeps its kind for the programs that read it.
func blanked(v any) any {
	if _, isBool := v.(bool); isBool || !value.Truthy(v) {
		return v
	}
	if _, isList := value.Items(v); isList {
		return value.NewList(secret.Mask)
	}
	if _, isDict := v.(*value.Dict); isDict {
		return value.DictOf(secret.Mask, secret.Mask)
	}
	return secret.Mask
}

// masked hides the secrets in a value. In a task's data, which any template may have made, keys
// and numbers can be secrets too.
func (hide Mask) masked(v any, isData bool) any {
	if items, isList := value.Items(v); isList {
		return value.NewList(value.Map(items, func(item any) any { return hide.masked(item, isData) })...)
	}
	switch v := v.(type) {
	case *value.Dict:
		d := value.NewDict(v.Len())
		for _, e := range v.Entries() {
			if isData {
				d.Set(hide.maskedKey(e.Key), hide.maskedEntry(e))
			} else {
				d.Set(e.Key, hide.masked(e.Value, false))
			}
		}
		return d
	case string:
		return hide(v)
	case value.Bytes:
		return hide(string(v))
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) { // JSON has no such numbers
			return value.Str(v)
		}
	case int:
		if isData {
			return hide.maskedKey(v)
		}
	}
	return v
}

func (hide Mask) maskedEntry(e value.Entry) any {
	_, isDict := e.Value.(*value.Dict) // whose own keys say what is secret in it
	if !isDict && secret.IsNamed(hide(value.Str(e.Key)), e.Value) {
		return blanked(e.Value)
	}
	return hide.masked(e.Value, true)
}

// maskedKey hides a key or a number that is a secret or holds a long one. Programs rely on these,
// and a short secret can be part of one by chance.
func (hide Mask) maskedKey(key any) any {
	const longestByChance = 7
	text := value.Str(key)
	hidden := hide(text)
	if hidden == secret.Mask || len(text)-len(strings.ReplaceAll(hidden, secret.Mask, "")) > longestByChance {
		return hidden
	}
	return key
}

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// Whole returns a copy of all that no_log lets anyone see of a result.
func (r *Result) Whole() *value.Dict {
	if !r.NoLog {
		return r.Data.Clone()
	}
	hidden := value.DictOf("censored", censored)
	for _, key := range []string{"attempts", "changed", "retries"} {
		if r.Data.Has(key) {
			hidden.Set(key, r.Data.Get(key))
		}
	}
	return hidden
}

// ItemLabel is an item's label, as far as no_log lets anyone see it.
func (r *Result) ItemLabel() string {
	switch {
	case !r.NoLog:
		return value.Str(r.Label)
	case r.Task.Task.Play.Level().CensoredLabelSaysSo:
		return "(censored due to no_log)"
	}
	return "None"
}
