package callback

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// abridged leaves out what the status word says, and what only -vvv shows.
func abridged(r *event.Result, verbosity int) *value.Dict {
	data := r.Whole().Drop("failed", "skipped", "warnings", "deprecations", "exception")
	if r.Status == event.Failed && !r.NoLog && !data.Has("msg") && r.Task.Task.Play.Level().FailuresHaveMsg {
		data.Set("msg", failureMessage(r))
	}
	if verbosity < 3 {
		data.Drop("invocation", "diff")
	}
	return data
}

// visible is abridged, with debug's result cut down to what it was asked to show.
func visible(r *event.Result, verbosity int) *value.Dict {
	data := abridged(r, verbosity)
	if r.NoLog || !r.Module.Is(spec.Prints) {
		return data
	}
	if r.Task.Task.Play.Level().KeysShownAsText {
		data = withKeysAsText(data)
	}
	switch {
	case data.Has("msg"):
		return value.DictOf("msg", data.Get("msg"))
	case r.Task.Task.Play.Level().DebugHidesLoopVar:
		return data.Drop("changed", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop")
	}
	return data.Drop("changed", "skip_reason")
}

// withKeysAsText returns data with the text None for each key that is None, and the ISO form for a time.
func withKeysAsText(data *value.Dict) *value.Dict {
	named, _, err := jinja.Rewrite(data, func(v any) (any, jinja.Edit, error) {
		d, _ := v.(*value.Dict)
		if !slices.ContainsFunc(d.Entries(), func(e value.Entry) bool { return e.Key == nil || value.Is[value.Time](e.Key) }) {
			return nil, jinja.Keep, nil
		}
		renamed := value.NewDict(d.Len())
		for _, e := range d.Entries() {
			if moment, isTime := e.Key.(value.Time); isTime {
				e.Key = moment.ISO("T")
			} else if e.Key == nil {
				e.Key = "None"
			}
			renamed.Put(e)
		}
		return renamed, jinja.Descend, nil
	})
	if err != nil {
		return data
	}
	return named.(*value.Dict)
}

// isShown reports whether a result is printed in full at any verbosity.
func isShown(r *event.Result) bool { return r.Shown && !r.NoLog }

// A resultFormat gives the text that follows "=> ". roomy asks for JSON on several lines.
type resultFormat func(data *value.Dict, roomy bool) string

// configuredFormat follows callback_result_format and the settings that go with it.
func configuredFormat(s *config.Settings) resultFormat {
	pretty, prettySet := value.Bool(s.FormatPretty)
	margin := strings.Repeat(" ", max(s.ResultIndent, 0))
	if s.ResultFormat != "yaml" {
		return func(data *value.Dict, roomy bool) string {
			return value.JSON(data, value.JSONStyle{Multiline: pretty || roomy && !prettySet, Indent: margin, SortKeys: true})
		}
	}
	lossy := pretty || !prettySet
	return func(data *value.Dict, _ bool) string {
		if lossy {
			omitLines(data)
		}
		text := yaml.Dump(data, yaml.Style{Indent: s.ResultIndent, SortKeys: true, Literal: true, Lossy: lossy})
		return "\n" + console.Indent(margin, strings.TrimSuffix(text, "\n"))
	}
}

func omitLines(data *value.Dict) {
	for _, stream := range []string{"stdout", "stderr"} {
		if data.Has(stream) && data.Has(stream+"_lines") {
			data.Set(stream+"_lines", "<omitted>")
		}
	}
}

// communityYAML is the format of community.general.yaml.
func communityYAML(data *value.Dict, _ bool) string {
	text := ""
	if data.Has("changed") {
		text = "changed=" + strings.ToLower(data.Text("changed")) + " "
	}
	if omitLines(data.Drop("changed")); data.Len() > 0 {
		text += "\n  " + strings.ReplaceAll(yaml.Dump(data, yaml.Style{Width: 1000, SortKeys: true, Literal: true, Lossy: true}), "\n", "\n  ")
	}
	return strings.TrimRight(text, " \n")
}

// debugFormat is that of ansible.posix.debug: a result's texts follow it unquoted.
func debugFormat(data *value.Dict, _ bool) string {
	var texts strings.Builder
	for _, key := range []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"} {
		if data.Flag(key) {
			texts.WriteString("\n\n" + strings.ToUpper(key) + ":\n\n" + data.Text(key) + "\n")
		}
		data.Delete(key)
	}
	return strings.TrimSuffix(dumpJSON(data.Drop("stdout_lines", "stderr_lines"), true)+texts.String(), "\n")
}

func dumpJSON(data *value.Dict, indented bool) string {
	return value.JSON(data, value.JSONStyle{Multiline: indented, Indent: "    ", SortKeys: true})
}

// flushLeftJSON has a line for each value, indented only if the result is the task's purpose.
func flushLeftJSON(r *event.Result, verbosity int) string {
	if isShown(r) || verbosity > 2 {
		return dumpJSON(abridged(r, verbosity), true)
	}
	return value.JSON(abridged(r, verbosity), value.JSONStyle{Multiline: true, SortKeys: true})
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

// printDiffs prints a changed result's diffs.
func printDiffs(c *console.Console, r *event.Result, s *config.Settings) {
	for _, diff := range r.Diffs(r.Data) {
		for line := range strings.Lines(strings.ToValidUTF8(event.DiffText(diff, s), "?")) {
			color := map[byte]console.Color{'+': console.Green, '-': console.Red, '@': console.Cyan}[line[0]]
			c.Println(color, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
}
