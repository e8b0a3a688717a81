package event

import "github.com/gplay-project/gplay/internal/base/value"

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
