package callback

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/page"
)

// Limits that keep the page of a large run quick to open.
const (
	maxDiffBytes    = 64 << 10
	maxAllDiffBytes = 8 << 20
	maxItemsListed  = 50
)

var runShades = []page.Shade{
	{Tone: page.OK, Label: "ok"}, {Tone: page.Changed, Label: "changed"}, {Tone: page.Ignored, Label: "failed, but ignored"}, {Tone: page.Failed, Label: "failed"},
}

func shadeOf(r *event.Result) int32 {
	switch failed := r.Status == event.Failed || r.Status == event.Unreachable; {
	case failed && r.Ignored:
		return 2
	case failed:
		return 3
	case r.Changed:
		return 1
	}
	return 0
}

// runPage gathers the page of --report, and writes it at the end, when all the secrets are known.
type runPage struct {
	console  *console.Console
	settings *config.Settings
	file     *os.File
	timeline *page.Timeline
	isResume bool

	playbooks []string
	recaps    []*event.Recap
	report    *event.Report
	fault     error

	items     map[string]*change // by host: the loop that it is in
	changes   []*page.Entry
	alike     map[change]*page.Entry
	diffBytes int
}

// change is what a task has done to a host.
type change struct {
	title      string
	at         diag.Pos
	text, diff string
	items      int
}

func newRunPage(path string, c *console.Console) (*runPage, error) {
	file, err := page.Create(path)
	if err != nil {
		return nil, err
	}
	return &runPage{console: c, file: file, timeline: page.NewTimeline(), items: map[string]*change{}, alike: map[change]*page.Entry{}}, nil
}

// WriteFaultPage writes the page of a run that an error has kept from starting.
func WriteFaultPage(path string, c *console.Console, playbooks []string, fault error) error {
	p, err := newRunPage(path, c)
	if err != nil {
		return err
	}
	p.playbooks, p.fault = playbooks, fault
	return p.Close()
}

// WritePage adds the page of --report.
func (v *View) WritePage(path string, s *config.Settings, isResume bool) (err error) {
	if v.page, err = newRunPage(path, v.console); err != nil {
		return err
	}
	v.page.settings, v.page.isResume = s, isResume
	v.Watch.Starts, v.Watch.Diffs, v.callbacks = true, true, append(v.callbacks, v.page)
	return nil
}

// Aborted says that an error has ended the run. It must come before Close.
func (v *View) Aborted(err error) {
	if v.page != nil {
		v.page.fault = err
	}
}

func (p *runPage) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		p.playbooks = append(p.playbooks, e.Playbook.Path)
	case *event.HostStart:
		p.timeline.Start(e.Host)
	case *event.Result:
		if p.noteChange(e); !e.IsItem {
			p.timeline.End(e, shadeOf(e))
		}
	case *event.Recap:
		p.recaps = append(p.recaps, e)
	case *event.Report:
		p.report = e
	}
}

func (p *runPage) noteChange(r *event.Result) {
	c := p.items[r.Host]
	if r.Changed && r.Status == event.OK && !r.Looped {
		if c == nil {
			c = &change{title: r.Task.Name, at: r.Task.Task.At}
			p.items[r.Host] = c
		}
		if c.items++; c.items <= maxItemsListed {
			c.text += p.summary(r)
			c.diff += p.diffOf(r)
		}
	}
	if r.IsItem || c == nil {
		return
	}
	delete(p.items, r.Host)
	if c.items > maxItemsListed {
		c.text += fmt.Sprintf("and %d more items\n", c.items-maxItemsListed)
	}
	if p.alike[*c] == nil && p.diffBytes+len(c.diff) > maxAllDiffBytes {
		c.diff = "The diff is left out, as the page holds too many."
	}
	if p.alike[*c] == nil {
		p.diffBytes += len(c.diff)
		p.alike[*c] = &page.Entry{Title: c.title, Place: console.Place(c.at), Tone: page.Changed, Text: c.text, Diff: c.diff}
		p.changes = append(p.changes, p.alike[*c])
	}
	p.alike[*c].Hosts = append(p.alike[*c].Hosts, r.Host)
}

// summary is a line that says what was changed, where the task's name and its diff may not.
func (p *runPage) summary(r *event.Result) string {
	var what string
	switch command := r.Data.Get("cmd"); {
	case r.NoLog || r.Secret:
		return ""
	case r.Module.Is(spec.RunsCommand) && command != nil:
		what = "$ " + strings.Join(value.Strings(command), " ")
	case r.IsItem:
		what = value.Str(event.Mask(p.console.Hide).Data(r.Label))
	default:
		what = cmp.Or(r.Data.Text("dest"), r.Data.Text("path"), r.Data.Text("name"))
	}
	if r.Delegate != "" {
		what += "  (on " + r.Delegate + ")"
	}
	if what = strings.TrimSpace(what); what == "" {
		return ""
	}
	return console.Clip(p.console.Hide(what), console.MaxLineLength) + "\n"
}

func (p *runPage) diffOf(r *event.Result) (text string) {
	shown := *r
	if !r.Diff {
		shown.Diff, shown.Data = true, value.DictOf("diff", r.DiffAside)
	}
	for _, diff := range shown.Diffs(shown.Data) {
		if r.Secret {
			return "The diff is left out, as the task uses a secret.\n"
		} else if secret.HoldsKey(diff.Text("before")) || secret.HoldsKey(diff.Text("after")) {
			return "The diff is left out, as the file holds a private key.\n"
		}
		// Before the lines are taken apart, and marked, a secret of several lines can still be recognised.
		diff = value.MapTexts(diff, p.console.Hide)
		if before, after := diff.Dict("before"), diff.Dict("after"); before != nil && after != nil {
			text += attributeChanges(before, after)
		} else {
			text += event.DiffText(diff, p.settings)
		}
	}
	if len(text) > maxDiffBytes {
		text = text[:strings.LastIndexByte(text[:maxDiffBytes], '\n')+1] + "The rest of this diff is left out.\n"
	}
	return text
}

// attributeChanges leaves out the frame, and the attributes that stay as they were.
func attributeChanges(before, after *value.Dict) (text string) {
	for name, now := range after.All() {
		if was := before.Get(name); was == nil {
			text += fmt.Sprintf("+%s: %s\n", name, value.Str(now))
		} else if !value.Equal(was, now) {
			text += fmt.Sprintf("-%s: %s\n+%[1]s: %[3]s\n", name, value.Str(was), value.Str(now))
		}
	}
	return text
}

func (p *runPage) Close() error {
	hide := func(text string) string { return secret.MaskDiff(p.console.Hide(strings.ToValidUTF8(text, "?")), "") }
	shown := &page.Page{Shades: runShades}
	p.timeline.Fill(shown, p.console.Hide)
	shown.Subject = p.console.Hide(strings.Join(p.playbooks, " ")) + ", run on " + p.timeline.Began().Format("2006-01-02 at 15:04 MST")
	for _, entry := range p.changes {
		entry.Title, entry.Text, entry.Diff = p.console.Hide(entry.Title), hide(entry.Text), hide(entry.Diff)
		shown.Changes = append(shown.Changes, *entry)
	}
	if p.isResume {
		shown.Notes = append(shown.Notes, "This was a resume. The counts are the whole run's, and the timeline and the changes only what the resume did.")
	}
	p.addFailures(shown)
	p.addOutcome(shown)
	return shown.Save(p.file)
}

// addFailures words each as the failure report does.
func (p *runPage) addFailures(shown *page.Page) {
	if p.fault != nil {
		shown.Failures = append(shown.Failures, page.Entry{Title: "The run was ended by an error", Tone: page.Failed, Text: p.console.Hide(p.fault.Error())})
	}
	if p.report == nil {
		return
	}
	for _, group := range groupLosses(p.report.Losses) {
		var text strings.Builder
		plain := console.New(&text, &text, config.Defaults())
		plain.Hide = p.console.Hide
		for i, failure := range group.Failures {
			printFailure(plain, failure, "", i > 0)
		}
		plain.Flush()
		_, details, _ := strings.Cut(strings.TrimLeft(text.String(), "\n"), "\n")
		first := group.Failures[0]
		entry := page.Entry{Title: p.console.Hide(first.Task), Label: "failed", Tone: page.Failed, Hosts: group.hosts, Text: p.console.Hide(details)}
		if first.Unreachable {
			entry.Label = "unreachable"
		}
		shown.Failures = append(shown.Failures, entry)
	}
	if p.report.Stopped != "" {
		shown.Notes = append(shown.Notes, "Stopped early: "+p.console.Hide(p.report.Stopped)+".")
	}
	shown.Notes = append(shown.Notes, unfinishedLines(p.report)...)
	for _, handler := range p.report.Pending {
		shown.Notes = append(shown.Notes, pendingText(p.console, handler))
	}
}

func (p *runPage) addOutcome(shown *page.Page) {
	var sum event.Counts
	var hosts, changed int
	isCheck := slices.ContainsFunc(p.recaps, func(recap *event.Recap) bool { return recap.Check })
	if len(p.recaps) > 0 { // each holds those before it
		for _, counts := range p.recaps[len(p.recaps)-1].Hosts {
			sum.OK, sum.Changed, sum.Skipped = sum.OK+counts.OK, sum.Changed+counts.Changed, sum.Skipped+counts.Skipped
			hosts, changed = hosts+1, changed+min(counts.Changed, 1)
		}
		shown.Figures = []string{console.Plural(hosts, "host"), fmt.Sprint(sum.OK, " ok"), fmt.Sprint(sum.Changed, " changed"), fmt.Sprint(sum.Skipped, " skipped")}
	}
	shown.Figures = append(shown.Figures, shown.Elapsed.Round(10*time.Millisecond).String())
	verb := "changed"
	if isCheck {
		verb, shown.Figures = "would change", append(shown.Figures, "check mode")
	}
	switch shown.Tone = page.Failed; {
	case p.report != nil && len(p.report.Losses) > 0:
		shown.Outcome = fmt.Sprintf("Failed on %d of %s", len(p.report.Losses), console.Plural(p.report.Total, "host"))
	case p.report != nil || p.fault != nil:
		shown.Outcome = "The run did not finish"
	case changed > 0:
		shown.Tone, shown.Outcome = page.OK, fmt.Sprintf("Succeeded, and %s %d of %s", verb, changed, console.Plural(hosts, "host"))
	default:
		shown.Tone, shown.Outcome = page.OK, "Succeeded, and "+verb+" nothing"
	}
}
