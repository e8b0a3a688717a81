package callback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Limits that keep the usual report on one screen.
const (
	maxCauseLines  = 6
	maxValueLength = 60
	maxGroupsShown = 5
	maxFieldLength = 600 // up to this much, shared by its lines, is shown whole
	maxGapsShown   = 3
)

const labelWidth = 10

// lossGroup is the hosts that were lost at the same tasks for the same reason.
type lossGroup struct {
	event.Loss // the first host's
	hosts      []string
}

func groupLosses(losses []event.Loss) []*lossGroup {
	var groups []*lossGroup
	byCause := map[string]*lossGroup{}
	for _, loss := range losses {
		// A host's name may be in a cause because it is that host's, or as a word that all of them have.
		exact, nameless := signature(loss, ""), signature(loss, loss.Host)
		group := cmp.Or(byCause[exact], byCause[nameless])
		if group == nil {
			group = &lossGroup{Loss: loss}
			groups = append(groups, group)
		}
		byCause[exact], byCause[nameless], group.hosts = group, group, append(group.hosts, loss.Host)
	}
	return groups
}

var figures = lazy.Regexp(`\d+`)

// signature is what hosts that were lost for the same reason have in common. It leaves out name,
// and the addresses and times that differ from host to host without making the cause another.
func signature(loss event.Loss, name string) string {
	var text strings.Builder
	for _, f := range loss.Failures {
		words := f.Cause
		if len(f.Output) > 0 {
			words += f.Output[len(f.Output)-1]
		}
		text.WriteString(f.At.String() + figures().ReplaceAllString(strings.ReplaceAll(words, name, ""), "") + " " + statusOf(f.Cause))
	}
	return text.String()
}

// statusOf returns the exit or HTTP status in a cause, which is the one figure that does tell causes apart.
func statusOf(cause string) string {
	_, after, _ := strings.Cut(cause, " status ")
	return after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
}

// printReport writes the failure report to standard error.
func printReport(c *console.Console, report *event.Report, rerun Rerun) {
	title := fmt.Sprintf("FAILURE REPORT: %d of %s lost", len(report.Losses), console.Plural(report.Total, "host"))
	if len(report.Losses) == 0 {
		title = "FAILURE REPORT: the run did not finish"
	}
	c.Errorln(console.Bold, title+" "+strings.Repeat("*", max(c.Columns-len(title), 3)))
	again := slices.Clone(report.Unfinished)
	for i, group := range groupLosses(report.Losses) {
		again = append(again, group.hosts...)
		if first := group.Failures[0]; i >= maxGroupsShown {
			cause, _, _ := strings.Cut(first.Cause, "\n")
			c.Errorln(console.Red, fmt.Sprintf("%s: %s (%s): %s", console.NameHosts(group.hosts), first.Task, console.Place(first.At), console.ClipWords(cause, console.MaxLineLength)))
			continue
		}
		for j, failure := range group.Failures {
			printFailure(c, failure, console.NameHosts(group.hosts), j > 0)
		}
		if len(group.hosts) > 1 {
			field(c, "", "(the details are "+group.Host+"'s)")
		}
	}
	if report.Stopped != "" && (len(report.Unfinished) > 0 || len(report.Losses) == 0) {
		c.Errorln(console.Yellow, "\nStopped early: "+report.Stopped+".")
	}
	for _, line := range unfinishedLines(report) {
		c.Errorln(console.Yellow, line)
	}
	for i, handler := range report.Pending {
		gap := ""
		if i == 0 {
			gap = "\n"
		}
		c.Errorln(console.Yellow, gap+pendingText(c, handler))
	}
	if report.Journal != "" {
		c.Errorln(console.Plain, "\nTo carry on from where each host stopped:\n  "+rerun.Resume(report.Journal))
	}
	if slices.Sort(again); len(again) > 0 && len(report.Pending) > 0 {
		c.Errorln(console.Plain, "\nTo run these hosts again, which forgets the pending handlers:\n  "+rerun.Limited(again))
	} else if len(again) > 0 {
		c.Errorln(console.Plain, "\nTo run these hosts again:\n  "+rerun.Limited(again))
	}
}

func pendingText(c *console.Console, handler event.PendingHandler) string {
	return "The handler '" + c.Hide(handler.Name) + "' is still pending on " + console.NameHosts(handler.Hosts) + "."
}

// unfinishedLines names the hosts that were left undone. One whose value another host has failed for is not blameless.
func unfinishedLines(report *event.Report) (lines []string) {
	lacks := map[string]bool{}
	for _, loss := range report.Losses {
		for _, gap := range loss.Failures[0].Gaps {
			lacks[gap.Host] = true
		}
	}
	byLack := map[bool][]string{}
	for _, host := range report.Unfinished {
		byLack[lacks[host]] = append(byLack[lacks[host]], host)
	}
	if len(byLack[true]) > 0 {
		lines = append(lines, "Not finished, and lacking the value: "+console.NameHosts(byLack[true]))
	}
	if len(byLack[false]) > 0 {
		lines = append(lines, "Not finished, through no fault of their own: "+console.NameHosts(byLack[false]))
	}
	return lines
}

// field prints a labelled paragraph, with its lines aligned.
func field(c *console.Console, label string, lines ...string) {
	for _, line := range lines {
		if line = console.ShortenPaths(line); len(line) > maxFieldLength/len(lines) {
			line = console.ClipWords(line, console.MaxLineLength)
		}
		for _, part := range console.Wrap(line, c.LineWidth()-labelWidth) {
			c.PrintError(console.Span{Color: console.Cyan, Text: fmt.Sprintf("%-*s", labelWidth, "  "+label)}, console.Span{Color: console.Plain, Text: part})
			label = ""
		}
	}
}

func printFailure(c *console.Console, f *event.Failure, hosts string, isSequel bool) {
	what, kind := "failed at", "task"
	if f.Unreachable {
		what = "unreachable at"
	}
	if f.Handler {
		kind = "handler"
	}
	if isSequel {
		hosts = "  and then, while recovering,"
	}
	c.PrintError(console.Span{Color: console.BrightRed, Text: "\n" + hosts}, console.Span{Color: console.Plain, Text: " " + what + " the " + kind + " "},
		console.Span{Color: console.Bold, Text: "'" + f.Task + "'"}, console.Span{Color: console.Plain, Text: blame(f.Gaps, hosts)})
	place := console.Place(f.At)
	if f.Delegate != "" {
		place += ", delegated to " + f.Delegate
	}
	if f.Attempts > 1 {
		place += fmt.Sprintf(", tried %d times", f.Attempts)
	}
	field(c, "where", place)
	if f.Items > 1 && f.Item != "" {
		field(c, "item", fmt.Sprintf("%s (and %d more)", console.ClipWords(f.Item, maxValueLength*2), f.Items-1))
	} else if f.Item != "" {
		field(c, "item", console.ClipWords(f.Item, maxValueLength*2))
	}
	cause := strings.Split(f.Cause, "\n")
	if len(cause) > maxCauseLines {
		cause = slices.Concat(cause[:maxCauseLines/2], []string{"…"}, cause[len(cause)-maxCauseLines/2:])
	}
	if f.CauseAt.Known() && console.Place(f.CauseAt) != console.Place(f.At) {
		cause = append(cause, "at "+console.Place(f.CauseAt))
	}
	if f.UsedAt.Known() {
		cause = append(cause, "read at "+console.Place(f.UsedAt))
	}
	if f.NoLog {
		cause = append(cause, "(the details are hidden: the task is no_log, or uses a secret)")
	}
	field(c, "cause", cause...)
	field(c, "missing", gapLines(f.Gaps)...)
	field(c, "defined", value.Map(f.Definitions, func(d event.Definition) string { return console.Place(d.At) + ": " + d.Why })...)
	field(c, "note", f.Notes...)
	if f.Command != "" {
		field(c, "command", strings.Join(strings.Fields(f.Command), " "))
	}
	field(c, "output", f.Output...)
	if !isSequel {
		field(c, "why", whyLines(f.Why)...)
	}
}

// blame completes the heading of a failure that is for want of another host's value.
func blame(gaps []event.Gap, failed string) string {
	hosts := value.Map(gaps, func(gap event.Gap) string { return gap.Host })
	if len(hosts) == 0 || console.NameHosts(hosts) == failed {
		return ""
	}
	return ", for a value that is missing on " + console.NameHosts(hosts)
}

func gapLines(gaps []event.Gap) (lines []string) {
	for _, gap := range gaps[:min(len(gaps), maxGapsShown)] {
		line := gap.Host + " " + gap.Text
		if gap.At.Known() {
			line += "  (" + console.Place(gap.At) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func whyLines(reasons []event.Reason) (lines []string) {
	margin := ""
	for _, reason := range reasons {
		text := console.ClipWords(reason.Text, maxValueLength*2)
		if reason.IsCondition {
			text = margin + "when " + text
		} else {
			margin = "  "
		}
		// A condition stands beside the step or task that it guards, whose place is already given.
		if !reason.IsCondition && reason.At.Known() {
			text += "  (" + console.Place(reason.At) + ")"
		}
		lines = append(lines, text)
		for _, s := range reason.Settings {
			origin := s.Source
			if s.At.Line > 0 && !strings.HasPrefix(s.At.File, "--") {
				origin = console.Place(s.At)
			}
			lines = append(lines, fmt.Sprintf("%s  %s = %s  (%s)", margin, s.Name, console.ClipWords(s.Value, maxValueLength), origin))
		}
	}
	return lines
}
