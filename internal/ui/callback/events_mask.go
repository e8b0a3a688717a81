package callback

import (
	"math"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
)

// resultFields are the entries of a result that say how the task went, and that no template makes.
var resultFields = strings.Fields("rc status status_code attempts retries started finished start end delta ansible_loop_var ansible_index_var")

// maskedResult leaves a result's own keys and numbers, such as rc and status, as they are.
func (l *eventLog) maskedResult(r *event.Result) *value.Dict {
	if r.Secret && !r.NoLog {
		return l.outline(r.Data, r.Looped, secret.WordsOf(r.Task.Task.Args))
	}
	data := whole(r)
	for _, e := range data.Entries() {
		if _, isNumber := e.Value.(int); !isNumber || e.Key == "msg" || secret.IsName(value.Str(e.Key)) {
			data.Set(e.Key, l.maskedEntry(e))
		}
	}
	return data
}

// outline keeps only the shape and the task's own words of a result that was made from a secret, which a
// filter or a program may have put into a form that nothing would recognise.
func (l *eventLog) outline(result *value.Dict, looped bool, written secret.Words) *value.Dict {
	data := value.NewDict(result.Len())
	for name, v := range result.All() {
		items, _ := value.Items(v)
		text, isText := v.(string)
		switch {
		case looped && name == "results":
			outlines := value.NewList()
			for _, item := range items {
				each, _ := item.(*value.Dict)
				outlines.Items = append(outlines.Items, l.outline(each, false, written))
			}
			data.Set(name, outlines)
		case slices.Contains(resultFields, name):
			data.Set(name, l.masked(v, false))
		case isText:
			data.Set(l.maskedKey(name), l.hide(written.HideOthers(text)))
		default:
			data.Set(l.maskedKey(name), blanked(v))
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
func (l *eventLog) masked(v any, isData bool) any {
	if items, isList := value.Items(v); isList {
		list := value.NewList()
		for _, item := range items {
			list.Items = append(list.Items, l.masked(item, isData))
		}
		return list
	}
	switch v := v.(type) {
	case *value.Dict:
		d := value.NewDict(v.Len())
		for _, e := range v.Entries() {
			if isData {
				d.Set(l.maskedKey(e.Key), l.maskedEntry(e))
			} else {
				d.Set(e.Key, l.masked(e.Value, false))
			}
		}
		return d
	case string:
		return l.hide(v)
	case value.Bytes:
		return l.hide(string(v))
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) { // JSON has no such numbers
			return value.Str(v)
		}
	case int:
		if isData {
			return l.maskedKey(v)
		}
	}
	return v
}

func (l *eventLog) maskedEntry(e value.Entry) any {
	_, isDict := e.Value.(*value.Dict) // whose own keys say what is secret in it
	if !isDict && secret.IsNamed(l.hide(value.Str(e.Key)), e.Value) {
		return blanked(e.Value)
	}
	return l.masked(e.Value, true)
}

// maskedKey hides a key or a number that is a secret or holds a long one. Programs rely on these,
// and a short secret can be part of one by chance.
func (l *eventLog) maskedKey(key any) any {
	const longestByChance = 7
	text := value.Str(key)
	hidden := l.hide(text)
	if hidden == secret.Mask || len(text)-len(strings.ReplaceAll(hidden, secret.Mask, "")) > longestByChance {
		return hidden
	}
	return key
}
