package output

import (
	"strings"

	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/routing"
	"github.com/gplay-project/gplay/internal/value"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// visible returns what a callback may show of a result.
func visible(r *event.Result, verbosity int) *value.Dict {
	if r.NoLog {
		hidden := value.DictOf("censored", censored)
		for _, key := range []string{"attempts", "changed", "retries"} {
			if r.Data.Has(key) {
				hidden.Set(key, r.Data.Get(key))
			}
		}
		return hidden
	}
	data := r.Data.Clone()
	drop := []string{"failed", "skipped", "warnings", "deprecations", "exception"}
	if verbosity < 3 {
		drop = append(drop, "invocation", "diff")
	}
	if module := r.Module; module.Name == "debug" && module.Kind == routing.Action {
		if data.Has("msg") {
			return value.DictOf("msg", data.Get("msg"))
		}
		drop = append(drop, "changed", "skip_reason", "failed_when_result")
	}
	for _, key := range drop {
		data.Delete(key)
	}
	return data
}

func dumpJSON(data *value.Dict, indented bool) string {
	return value.JSON(data, value.JSONStyle{Multiline: indented, Indent: "    ", SortKeys: true})
}

// hostLabel names a result's host, and its delegate if it has one.
func hostLabel(r *event.Result) string {
	if r.Delegate == "" || r.Delegate == r.Host {
		return r.Host
	}
	if r.Address != "" && r.Address != r.Delegate {
		return r.Host + " -> " + r.Delegate + "(" + r.Address + ")"
	}
	return r.Host + " -> " + r.Delegate
}

func itemLabel(r *event.Result) string {
	switch {
	case !r.NoLog:
		return value.Str(r.Label)
	case r.Task.Task.Play.Level().CensoredLabelSaysSo:
		return "(censored due to no_log)"
	}
	return "None"
}

func indent(text, prefix string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }
