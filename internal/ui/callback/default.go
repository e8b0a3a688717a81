package callback

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const noHostsMatched = "skipping: no hosts matched"

// defaultCallback prints what Ansible's default callback prints.
type defaultCallback struct {
	console  *console.Console
	settings *config.Settings
	format   resultFormat

	origins  origins
	bannered *expand.Task // the task whose banner was printed last
}

func (d *defaultCallback) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		if d.settings.Verbosity > 1 {
			d.console.Banner("PLAYBOOK: " + filepath.Base(e.Playbook.Path))
			d.console.Println(console.Blue, fmt.Sprintf("%d plays in %s", len(e.Playbook.Plays), e.Playbook.Path))
		}
	case *event.PlayStart:
		d.console.Banner("PLAY [" + e.Name + "]" + d.checkMarker(e.Check))
		if len(e.Hosts) == 0 {
			d.console.Println(console.Cyan, noHostsMatched)
		}
	case *event.NoHostsLeft:
		d.console.Banner("NO MORE HOSTS LEFT")
	case *event.TaskStart:
		if e.Lockstep && d.settings.DisplaySkipped && d.settings.DisplayOK {
			d.bannered = nil
			d.banner(e)
		}
	case *event.HostStart:
		if d.settings.ShowPerHostStart {
			d.console.Println(console.Green, " [started TASK: "+e.Task.Name+" on "+e.Host+"]")
		}
	case *event.Result:
		d.result(e)
	case *event.Retry:
		text := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", hostLabel(&e.Result), e.Task.Name, e.Left)
		if d.settings.Verbosity > 2 {
			text += "Result was: " + d.dump(&e.Result)
		}
		d.console.Println(console.Gray, text)
	case *event.AsyncPoll:
		d.asyncPoll(e)
	case *event.Included:
		text := "included: " + e.Target + " for " + strings.Join(e.Hosts, ", ")
		if e.HasItem && value.Truthy(e.Label) {
			text += " => (item=" + value.Str(e.Label) + ")"
		}
		if d.settings.DisplayIncluded {
			d.console.Println(console.Cyan, text)
		}
	case *event.Recap:
		d.recap(e)
	}
}

func (d *defaultCallback) checkMarker(check bool) string {
	if check && d.settings.CheckModeMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

// banner prints a task's heading, unless it was the last one printed.
func (d *defaultCallback) banner(start *event.TaskStart) {
	if d.bannered == start.Task {
		return
	}
	d.bannered = start.Task
	kind, name := "TASK", start.Name
	if start.Task.Handler {
		kind = "RUNNING HANDLER"
	}
	if d.settings.DisplayArgs && !mayBeNoLog(start.Task, d.settings) {
		name += " " + argumentsText(start.Task.Args)
	}
	d.console.Banner(kind + " [" + name + "]" + d.checkMarker(start.Check))
	if d.settings.Verbosity > 1 {
		d.console.Println(console.Gray, "task path: "+start.Task.At.String())
	}
}

// mayBeNoLog reports whether a task's arguments must be kept out of its name, which all hosts share.
func mayBeNoLog(task *expand.Task, s *config.Settings) bool {
	if setting := task.Keyword(expand.NoLog); setting != nil {
		return setting.Value != false
	}
	return s.NoLog
}

func (d *defaultCallback) dump(r *event.Result) string {
	data := visible(r, d.settings.Verbosity)
	if r.Looped { // each item has had its own line
		data.Delete("results")
	}
	return d.format(data, isShown(r) || d.settings.Verbosity > 2)
}

// details is what follows a status that is not a failure.
func (d *defaultCallback) details(r *event.Result) string {
	if isShown(r) || d.settings.Verbosity > 0 && !r.Task.Task.Is(spec.GathersFacts) {
		return " => " + d.dump(r)
	}
	return ""
}

func (d *defaultCallback) result(r *event.Result) {
	switch r.Status {
	case event.Skipped:
		if !d.settings.DisplaySkipped {
			return
		}
		d.banner(r.Task)
		text := "skipping: [" + r.Host + "]"
		if r.IsItem {
			text += " => (item=" + r.ItemLabel() + ") "
		}
		d.console.Println(console.Cyan, text+d.details(r))
	case event.OK:
		d.succeeded(r)
	default:
		d.failed(r)
	}
}

func (d *defaultCallback) succeeded(r *event.Result) {
	if r.Task.Task.Is(spec.Includes) {
		if !r.IsItem {
			d.banner(r.Task)
		}
		return
	}
	if !r.Changed && !d.settings.DisplayOK {
		return
	}
	d.banner(r.Task)
	if r.Looped && (!r.NoLog || r.Task.Task.Play.Level().CensoredLabelSaysSo) {
		return
	}
	word, color := "ok", console.Green
	if r.Changed {
		word, color = "changed", console.Yellow
	}
	printDiffs(d.console, r, d.settings)
	text := word + ": [" + hostLabel(r) + "]"
	if r.IsItem {
		text += " => (item=" + r.ItemLabel() + ")"
	}
	d.console.Println(color, text+d.details(r))
}

func (d *defaultCallback) failed(r *event.Result) {
	d.banner(r.Task)
	show := d.console.Println
	if d.settings.DisplayFailedStderr {
		show = d.console.Errorln
	}
	d.origins.print(show, r)
	switch {
	case r.IsItem:
		show(console.Red, "failed: ["+hostLabel(r)+"] (item="+r.ItemLabel()+") => "+d.dump(r))
		return
	case r.Status == event.Unreachable:
		show(console.BrightRed, "fatal: ["+hostLabel(r)+"]: UNREACHABLE! => "+d.dump(r))
	case !r.Looped || r.NoLog && !r.Task.Task.Play.Level().CensoredLabelSaysSo || r.Module.Is(spec.Prints) && !r.NoLog:
		if d.settings.ShowPathOnFailure && d.settings.Verbosity < 2 {
			d.console.Println(console.Gray, "task path: "+r.Task.Task.At.String())
		}
		show(console.Red, "fatal: ["+hostLabel(r)+"]: FAILED! => "+d.dump(r))
	}
	if r.Ignored {
		d.console.Println(console.Cyan, "...ignoring")
	}
}

func (d *defaultCallback) asyncPoll(e *event.AsyncPoll) {
	text := fmt.Sprintf("ASYNC %s on %s: jid=%s", strings.ToUpper(jobState(e)), e.Host, e.Job)
	if !e.Finished {
		text += " started=" + e.Data.Text("started") + " finished=" + e.Data.Text("finished")
	}
	d.console.Println(console.Gray, text)
}

// jobState is the word for a poll in the names of Ansible's callbacks.
func jobState(e *event.AsyncPoll) string {
	switch {
	case !e.Finished:
		return "poll"
	case e.Data.Flag("failed") || e.Data.Flag("rc"):
		return "failed"
	}
	return "ok"
}

func (d *defaultCallback) recap(recap *event.Recap) {
	d.console.Banner("PLAY RECAP")
	for _, host := range slices.Sorted(maps.Keys(recap.Hosts)) {
		n, color := recap.Hosts[host], console.Green
		if n.Failed+n.Unreachable > 0 {
			color = console.Red
		} else if n.Changed > 0 {
			color = console.Yellow
		}
		count := func(name string, n int, color console.Color) console.Span {
			if n == 0 {
				color = console.Plain
			}
			return console.Span{Color: color, Text: fmt.Sprintf("%s=%-4d", name, n)}
		}
		gap := console.Span{Color: console.Plain, Text: " "}
		d.console.Print(console.Span{Color: color, Text: host}, console.Span{Color: console.Plain, Text: strings.Repeat(" ", max(26-len([]rune(host)), 0)) + " : "},
			count("ok", n.OK, console.Green), gap, count("changed", n.Changed, console.Yellow), gap, count("unreachable", n.Unreachable, console.BrightRed), gap,
			count("failed", n.Failed, console.Red), gap, count("skipped", n.Skipped, console.Cyan), gap,
			count("rescued", n.Rescued, console.Green), gap, count("ignored", n.Ignored, console.Purple))
	}
	d.console.Println(console.Plain, "")
	if d.settings.ShowCustomStats && recap.Custom.Len() > 0 {
		d.customStats(recap.Custom)
	}
	if recap.Check && d.settings.CheckModeMarkers {
		d.console.Banner("DRY RUN")
	}
}

func (d *defaultCallback) customStats(custom *value.Dict) {
	oneLine := func(owner string) string {
		return strings.ReplaceAll(value.JSON(custom.Get(owner), value.JSONStyle{Multiline: true, Indent: " ", SortKeys: true}), "\n", "")
	}
	d.console.Banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(custom.Names())) {
		if host != "_run" {
			d.console.Println(console.Plain, "\t"+host+": "+oneLine(host))
		}
	}
	if custom.Has("_run") {
		d.console.Println(console.Plain, "\n\tRUN: "+oneLine("_run"))
	}
	d.console.Println(console.Plain, "")
}
