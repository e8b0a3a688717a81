package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/tools/plan"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Unless it is to be whole, a plan shows this many lines of each of these.
const (
	linesOfNewFile = 12
	linesOfTask    = 4
)

var (
	actionSigns = map[plan.Action]console.Span{
		plan.Create: {Color: console.Green, Text: "+"}, plan.Modify: {Color: console.Yellow, Text: "~"},
		plan.Remove: {Color: console.Red, Text: "-"}, plan.Replace: {Color: console.Red, Text: "!"},
	}
	diffColors = map[byte]console.Color{'+': console.Green, '-': console.Red, '@': console.Cyan}
	// changeKinds is in the order of printing.
	changeKinds = []overlay.Kind{overlay.Services, overlay.Packages, overlay.Users, overlay.Groups, overlay.Settings}
)

type planView struct {
	*console.Console
	plan    *plan.Plan
	whole   bool
	clipped bool
	heading console.Span // is printed before the next line
}

// Plan prints a plan as text: first what is sure, with what is most likely to hurt at the top. Unless whole is set,
// new files and long lists of commands are cut short.
func Plan(c *console.Console, p *plan.Plan, whole bool) {
	v := &planView{Console: c, plan: p, whole: whole}
	v.summary()
	v.failures()
	for _, verdict := range []plan.Verdict{plan.Will, plan.May} {
		v.changes(verdict)
		v.files(verdict)
		v.tasks(verdict)
	}
	v.section(console.Yellow, "May fail")
	for _, risk := range p.Risks {
		v.step(risk.Step, risk.Hosts, "")
		v.lines("      ", strings.Split(console.ShortenPaths(risk.Message), "\n")[:1])
		v.dependsOn(risk.DependsOn)
	}
	v.section(console.Yellow, "Not followed, so the run may do more")
	for _, gap := range p.Gaps {
		v.step(gap.Step, gap.Hosts, "")
		v.dependsOn(gap.DependsOn)
	}
	v.section(console.Bold, "Really run for this plan, as in check mode")
	for _, ran := range p.Ran {
		v.step(ran.Step, ran.Hosts, "")
		v.lines("      $ ", ran.Commands)
	}
	if v.clipped {
		c.Println(console.Gray, "\nUse -v to see what is cut short.")
	}
}

func (v *planView) section(color console.Color, heading string) {
	v.heading = console.Span{Color: color, Text: "\n" + heading}
}

// line prints spans as one line. What a host holds stays text.
func (v *planView) line(spans ...console.Span) {
	if v.heading.Text != "" {
		v.Print(v.heading)
		v.heading.Text = ""
	}
	for i := range spans {
		spans[i].Text = strings.ReplaceAll(console.Inert(spans[i].Text), "\n", `\n`)
	}
	v.Print(spans...)
}

func plain(text string) console.Span { return console.Span{Text: text} }
func gray(text string) console.Span  { return console.Span{Color: console.Gray, Text: text} }

func (v *planView) clip(text string) string {
	if short := console.Clip(text, console.MaxLineLength); !v.whole && short != text {
		v.clipped = true
		return short
	}
	return text
}

// first returns as many lines as are to be shown, and a note on the rest.
func (v *planView) first(most int, lines []string) (shown []string, rest string) {
	if v.whole || len(lines) <= most+1 {
		return lines, ""
	}
	v.clipped = true
	return lines[:most], "… " + fmt.Sprint(len(lines)-most) + " more lines"
}

// lines prints texts, each after a prefix and with its further lines indented as far.
func (v *planView) lines(prefix string, texts []string) {
	var all []string
	for _, text := range texts {
		start := prefix
		for line := range strings.Lines(text) {
			all, start = append(all, start+strings.TrimRight(line, "\n")), strings.Repeat(" ", len(prefix))
		}
	}
	shown, rest := v.first(linesOfTask, all)
	for _, line := range shown {
		v.line(plain(v.clip(line)))
	}
	if rest != "" {
		v.line(gray("      " + rest))
	}
}

func (v *planView) on(hosts []string) console.Span {
	switch {
	case len(hosts) == 0:
		return plain("")
	case len(hosts) > 1 && len(hosts) == len(v.plan.Hosts) && slices.Equal(hosts, v.plan.Hosts):
		return console.Span{Color: console.Cyan, Text: fmt.Sprintf("  on all %d hosts", len(hosts))}
	case v.whole:
		return console.Span{Color: console.Cyan, Text: "  on " + strings.Join(hosts, ", ")}
	}
	return console.Span{Color: console.Cyan, Text: "  on " + console.NameHosts(hosts)}
}

func nameOf(step plan.Step) string {
	if step.Handler {
		return step.Name + " (handler)"
	}
	return step.Name
}

func (v *planView) step(step plan.Step, hosts []string, delegate string) {
	place := ""
	if delegate != "" {
		place = " -> " + delegate
	}
	if step.At.Known() {
		place += "  " + console.Place(step.At)
	}
	v.line(plain("  "+nameOf(step)), v.on(hosts), gray(place))
}

func (v *planView) dependsOn(unknown string) {
	if unknown != "" {
		v.line(gray("      depends on " + v.clip(unknown)))
	}
}

// tally counts the different things among a plan's entries that have a verdict.
func tally(p *plan.Plan, verdict plan.Verdict) string {
	things := map[string]map[any]bool{}
	add := func(c plan.Certainty, noun string, thing any) {
		if things[noun] == nil {
			things[noun] = map[any]bool{}
		}
		if c.Verdict == verdict {
			things[noun][thing] = true
		}
	}
	for _, c := range p.Changes {
		add(c.Certainty, string(c.Kind), c.Name)
	}
	for _, f := range p.Files {
		add(f.Certainty, "file", f.Path)
	}
	for _, t := range p.Tasks {
		if t.Commands != nil {
			add(t.Certainty, "command", t.Step)
		} else if !t.Shown {
			add(t.Certainty, "other task", t.Step)
		}
	}
	var counts []string
	for _, noun := range append(slices.Clone(changeKinds), "file", "command", "other task") {
		if n := len(things[string(noun)]); n > 0 {
			counts = append(counts, console.Plural(n, string(noun)))
		}
	}
	return strings.Join(counts, ", ")
}

func (v *planView) summary() {
	v.line(console.Span{Color: console.Bold, Text: "Plan for " + console.Plural(len(v.plan.Hosts), "host")})
	v.line(plain("  Will change: " + cmp.Or(tally(v.plan, plan.Will), "nothing")))
	if may := tally(v.plan, plan.May); may != "" {
		v.line(plain("  May change:  " + may))
	}
	if v.plan.Interrupted {
		v.line(console.Span{Color: console.Red, Text: "  The plan was interrupted, and is not complete."})
	} else if v.plan.Stopped != "" {
		v.line(console.Span{Color: console.Red, Text: "  The run will stop early: " + v.plan.Stopped + "."})
	}
}

func (v *planView) failures() {
	v.section(console.Red, "Will fail")
	for _, f := range v.plan.Failures {
		v.step(plan.Step{Name: f.Task, At: f.At, Handler: f.Handler}, f.Hosts, f.Delegate)
		v.lines("      ", []string{failureCause(f)})
	}
}

func failureCause(f plan.Failure) string {
	cause := console.ShortenPaths(f.Cause)
	if f.Unreachable {
		return "unreachable: " + cause
	} else if f.Item != "" {
		return "for the item " + f.Item + ": " + cause
	}
	return cause
}

func (v *planView) verdictSection(things string, verdict plan.Verdict, verb string) {
	v.section(console.Bold, things+" that "+string(verdict)+" "+verb)
}

// changes prints a line for each task's changes of one sort.
func (v *planView) changes(verdict plan.Verdict) {
	for _, kind := range changeKinds {
		v.verdictSection(strings.ToUpper(string(kind[:1]))+string(kind[1:])+"s", verdict, "change")
		rest := slices.DeleteFunc(slices.Clone(v.plan.Changes), func(c plan.Change) bool { return c.Verdict != verdict || c.Kind != kind })
		for len(rest) > 0 {
			first := rest[0]
			var names []string
			rest = slices.DeleteFunc(rest, func(c plan.Change) bool {
				isAlike := c.By == first.By && c.Action == first.Action && c.Certainty == first.Certainty && slices.Equal(c.Hosts, first.Hosts)
				if isAlike && c.Detail != "" && (kind != overlay.Packages || v.whole || c.Action != "install") {
					names = append(names, c.Name+" ("+c.Detail+")")
				} else if isAlike {
					names = append(names, c.Name)
				}
				return isAlike
			})
			v.line(console.Span{Color: console.Yellow, Text: "  " + first.Action + " "}, plain(strings.Join(names, ", ")), v.on(first.Hosts), gray("  by "+nameOf(first.By)))
			v.dependsOn(first.DependsOn)
		}
	}
}

func (v *planView) files(verdict plan.Verdict) {
	v.verdictSection("Files", verdict, "change")
	files := slices.DeleteFunc(slices.Clone(v.plan.Files), func(f plan.File) bool { return f.Verdict != verdict })
	rank := func(f plan.File) int {
		return slices.Index([]plan.Action{plan.Remove, plan.Replace, plan.Modify, plan.Create}, f.Action)
	}
	slices.SortStableFunc(files, func(a, b plan.File) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Path, b.Path)) })
	for _, f := range files {
		v.line(plain("  "), actionSigns[f.Action], console.Span{Color: console.Bold, Text: " " + f.Path}, plain(attributes(f)), v.on(f.Hosts),
			gray("  by "+v.clip(writersOf(f))))
		v.diff(f)
		if v.dependsOn(f.DependsOn); f.Later != "" {
			v.line(gray("      " + f.Later + " may change it again"))
		}
	}
}

func writersOf(f plan.File) string {
	return strings.Join(slices.Compact(value.Map(f.By, nameOf)), "; ")
}

// attributes says what a new file is, or which attributes of an old one change.
func attributes(f plan.File) string {
	var parts []string
	if f.After.Kind == "directory" || f.Action == plan.Remove && f.Before.Kind == "directory" {
		parts = append(parts, "directory")
	}
	if f.Action == plan.Replace {
		parts = append(parts, "in place of the "+f.Before.Kind+" that is there")
	}
	for _, a := range [][3]string{
		{"link to", f.Before.Target, f.After.Target}, {"mode", f.Before.Mode, f.After.Mode},
		{"owner", f.Before.Owner, f.After.Owner}, {"group", f.Before.Group, f.After.Group},
	} {
		switch name, before, after := a[0], a[1], a[2]; {
		case after == "" || after == before || before == "" && after == "root":
		case before == "":
			parts = append(parts, name+" "+after)
		default:
			parts = append(parts, name+" "+before+" -> "+after)
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func (v *planView) diff(f plan.File) {
	if f.Withheld != "" {
		v.line(gray("      content not shown: " + f.Withheld))
	}
	if f.Diff == "" {
		return
	}
	lines, rest := strings.Split(strings.TrimSuffix(f.Diff, "\n"), "\n"), ""
	if f.Action == plan.Create {
		lines, rest = v.first(linesOfNewFile, slices.DeleteFunc(lines, func(line string) bool { return line[0] != '+' }))
	}
	for _, line := range lines {
		v.line(console.Span{Color: diffColors[(line + " ")[0]], Text: "      " + v.clip(line)})
	}
	if rest != "" {
		v.line(gray("      " + rest))
	}
}

// tasks prints those whose work has not been shown.
func (v *planView) tasks(verdict plan.Verdict) {
	for _, runsCommands := range []bool{true, false} {
		if v.verdictSection("Other tasks", verdict, "change something"); runsCommands {
			v.verdictSection("Commands", verdict, "run")
		}
		for _, t := range v.plan.Tasks {
			if t.Verdict != verdict || t.Shown || runsCommands != (t.Commands != nil) {
				continue
			}
			v.step(t.Step, t.Hosts, t.Delegate)
			v.lines("      $ ", t.Commands)
			v.lines("      "+t.Module+" ", t.Subjects)
			v.dependsOn(t.DependsOn)
		}
	}
}
