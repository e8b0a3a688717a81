package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/tools/plan"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/page"
)

// The shades of a plan's timeline, by their index.
const (
	shadeUnchanged = iota
	shadeMay
	shadeWill
	shadeFails
)

// PlanPage gathers the page of a plan. Its timeline is that of making the plan.
type PlanPage struct {
	mu       sync.Mutex
	timeline *page.Timeline
}

// NewPlanPage returns an observer that needs the start of each host.
func NewPlanPage() *PlanPage { return &PlanPage{timeline: page.NewTimeline()} }

// Observe implements event.Observer.
func (v *PlanPage) Observe(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch e := e.(type) {
	case *event.HostStart:
		v.timeline.Start(e.Host)
	case *event.Result:
		if !e.IsItem {
			v.timeline.End(e, shadeUnchanged)
		}
	}
}

// Page lays a plan out.
func (v *PlanPage) Page(c *console.Console, playbooks []string, p *plan.Plan) *page.Page {
	shown := &page.Page{
		Subject: c.Hide(strings.Join(playbooks, " ")) + ", planned on " + v.timeline.Began().Format("2006-01-02 at 15:04 MST"),
		Figures: []string{console.Plural(len(p.Hosts), "host")},
		Shades: []page.Shade{
			{Tone: page.OK, Label: "no change"}, {Tone: page.May, Label: "may change"}, {Tone: page.Will, Label: "will change"}, {Tone: page.Failed, Label: "will fail"},
		},
	}
	v.timeline.Fill(shown, c.Hide)
	shadeSpans(shown, p)
	addPlanOutcome(shown, p)
	for _, f := range p.Failures {
		entry := stepEntry(plan.Step{Name: f.Task, At: f.At, Handler: f.Handler}, f.Hosts, "will fail", page.Failed)
		entry.Text = failureCause(f)
		shown.Failures = append(shown.Failures, entry)
	}
	for _, verdict := range []plan.Verdict{plan.Will, plan.May} {
		shown.Changes = append(shown.Changes, changeEntries(p, verdict)...)
	}
	add := func(step plan.Step, hosts []string, label string, tone page.Tone, lines ...string) {
		entry := stepEntry(step, hosts, label, tone)
		entry.Text = joinLines(lines...)
		shown.Changes = append(shown.Changes, entry)
	}
	for _, risk := range p.Risks {
		add(risk.Step, risk.Hosts, "may fail", page.Ignored, console.ShortenPaths(risk.Message), dependence(risk.DependsOn))
	}
	for _, gap := range p.Gaps {
		add(gap.Step, gap.Hosts, "not followed, so the run may do more", page.Ignored, dependence(gap.DependsOn))
	}
	for _, ran := range p.Ran {
		add(ran.Step, ran.Hosts, "really run for this plan", page.OK, prefixed("$ ", ran.Commands))
	}
	return shown
}

func addPlanOutcome(shown *page.Page, p *plan.Plan) {
	will, may := tally(p, plan.Will), tally(p, plan.May)
	shown.Figures = append(shown.Figures, "will change: "+cmp.Or(will, "nothing"), "may change: "+cmp.Or(may, "nothing"))
	if p.Stopped != "" && !p.Interrupted {
		shown.Notes = append(shown.Notes, "The run will stop early: "+p.Stopped+".")
	}
	switch {
	case p.Interrupted:
		shown.Tone, shown.Outcome = page.Failed, "The plan was interrupted, and is not complete"
	case len(p.Failures) > 0 || p.Stopped != "":
		shown.Tone, shown.Outcome = page.Failed, "The run will fail"
	case will != "":
		shown.Tone, shown.Outcome = page.Will, "The run will change "+will
	case may != "":
		shown.Tone, shown.Outcome = page.May, "The run may change "+may
	default:
		shown.Tone, shown.Outcome = page.OK, "The run will change nothing"
	}
}

// shadeSpans gives each span its task's verdict, which is known only at the end.
func shadeSpans(shown *page.Page, p *plan.Plan) {
	type turn struct {
		task page.Task
		host string
	}
	shades := map[turn]int32{}
	shade := func(step plan.Step, hosts []string, shade int32) {
		for _, host := range hosts {
			at := turn{page.Task{Name: step.Name, Place: console.Place(step.At)}, host}
			shades[at] = max(shades[at], shade)
		}
	}
	for _, t := range p.Tasks {
		shade(t.Step, t.Hosts, map[plan.Verdict]int32{plan.May: shadeMay, plan.Will: shadeWill}[t.Verdict])
	}
	for _, f := range p.Failures {
		shade(plan.Step{Name: f.Task, At: f.At}, f.Hosts, shadeFails)
	}
	for host, spans := range shown.Spans {
		for i, span := range spans {
			spans[i].Shade = shades[turn{shown.Tasks[span.Task], host}]
		}
	}
}

func stepEntry(step plan.Step, hosts []string, label string, tone page.Tone) page.Entry {
	entry := page.Entry{Title: nameOf(step), Label: label, Tone: tone, Hosts: hosts}
	if step.At.Known() {
		entry.Place = console.Place(step.At)
	}
	return entry
}

func changeEntries(p *plan.Plan, verdict plan.Verdict) (entries []page.Entry) {
	tone := map[plan.Verdict]page.Tone{plan.May: page.May, plan.Will: page.Will}[verdict]
	for _, c := range p.Changes {
		if c.Verdict == verdict {
			entry := stepEntry(c.By, c.Hosts, fmt.Sprint(verdict, " ", c.Action), tone)
			entry.Title, entry.Text = string(c.Kind)+" "+c.Name, joinLines(c.Detail, "by "+nameOf(c.By), dependence(c.DependsOn))
			entries = append(entries, entry)
		}
	}
	for _, f := range p.Files {
		if f.Verdict == verdict {
			entries = append(entries, page.Entry{Title: f.Path, Label: fmt.Sprint(verdict, " ", f.Action), Tone: tone, Hosts: f.Hosts, Text: fileNotes(f), Diff: f.Diff})
		}
	}
	for _, t := range p.Tasks {
		if t.Verdict != verdict || t.Shown {
			continue
		}
		entry := stepEntry(t.Step, t.Hosts, string(verdict)+" change something", tone)
		if t.Commands != nil {
			entry.Label = string(verdict) + " run"
		}
		entry.Text = joinLines(prefixed("$ ", t.Commands), prefixed(t.Module+" ", t.Subjects), prefixed("on ", strings.Fields(t.Delegate)), dependence(t.DependsOn))
		entries = append(entries, entry)
	}
	return entries
}

func fileNotes(f plan.File) string {
	notes := []string{strings.Trim(attributes(f), " ()"), "by " + writersOf(f), dependence(f.DependsOn)}
	if f.Withheld != "" {
		notes = append(notes, "content not shown: "+f.Withheld)
	}
	if f.Later != "" {
		notes = append(notes, f.Later+" may change it again")
	}
	return joinLines(notes...)
}

func dependence(unknown string) string {
	if unknown == "" {
		return ""
	}
	return "depends on " + unknown
}

func prefixed(prefix string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return prefix + strings.Join(lines, "\n"+prefix)
}

// joinLines leaves out those that are empty.
func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
