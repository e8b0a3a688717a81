package callback

import (
	"cmp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// terseCallback is Ansible's minimal callback, or its oneline: results with no banners and no recap.
type terseCallback struct {
	console  *console.Console
	settings *config.Settings
	oneLine  bool
	origins  origins
}

func (t *terseCallback) Observe(e event.Event) {
	r, isResult := e.(*event.Result)
	if !isResult {
		return
	}
	if r.Status == event.OK && !t.oneLine && !r.Looped {
		printDiffs(t.console, r, t.settings)
	}
	if r.IsItem {
		return
	}
	word, color := "SUCCESS", console.Green
	switch {
	case r.Status == event.Skipped:
		t.console.Println(console.Cyan, r.Host+" | SKIPPED")
		return
	case r.Status == event.Unreachable && t.oneLine:
		t.console.Println(console.BrightRed, r.Host+" | UNREACHABLE!: "+r.Whole().Text("msg"))
		return
	case r.Status == event.Unreachable:
		word, color = "UNREACHABLE!", console.BrightRed
	case r.Status == event.Failed:
		word, color = "FAILED!", console.Red
	case r.Changed:
		word, color = "CHANGED", console.Yellow
	}
	if t.oneLine {
		t.console.Println(color, r.Host+" | "+t.onOneLine(r, word))
		return
	} else if r.Status != event.OK {
		t.origins.print(t.console.Println, r)
	}
	t.console.Println(color, r.Host+" | "+t.onSeveralLines(r, word))
}

// printsText reports whether a result is a command's, whose output is shown bare.
func printsText(r *event.Result) bool {
	return r.Module.Is(spec.RunsCommand) &&
		r.Status != event.Unreachable && !r.Data.Has("ansible_job_id")
}

func commandHeading(r *event.Result, word string) string {
	return strings.TrimSuffix(word, "!") + " | rc=" + cmp.Or(r.Whole().Text("rc"), "-1")
}

func (t *terseCallback) onSeveralLines(r *event.Result, word string) string {
	data := abridged(r, t.settings.Verbosity)
	if printsText(r) {
		return commandHeading(r, word) + " >>\n" + data.Text("stdout") + data.Text("stderr") + data.Text("msg")
	} else if r.Status == event.OK {
		data = visible(r, t.settings.Verbosity)
	}
	return word + " => " + configuredFormat(t.settings)(data, true)
}

func (t *terseCallback) onOneLine(r *event.Result, word string) string {
	if !printsText(r) || r.Status == event.Failed {
		return word + " => " + strings.ReplaceAll(flushLeftJSON(r, t.settings.Verbosity), "\n", "")
	}
	data := r.Whole()
	text := commandHeading(r, word) + " | (stdout) " + data.Text("stdout")
	if data.Flag("stderr") {
		text += " (stderr) " + data.Text("stderr")
	}
	return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(text)
}
