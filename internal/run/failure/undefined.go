package failure

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// traceUndefined says where a missing value was read, and whose it should have been.
func (e *Explainer) traceUndefined(f *event.Failure, p *executor.Pass, missing *templating.UndefinedError) {
	f.CauseAt, f.UsedAt = lineOf(missing.Path, cmp.Or(missing.At, f.CauseAt)), missing.UsedAt()
	wanted := search{task: p.Task.Task, host: p.Host}
	if missing.IsVariable() {
		wanted.name = missing.Name
	}
	for i, gap := range p.Scope.GapsBehind(missing) {
		if f.Gaps = append(f.Gaps, e.describeGap(gap, f.NoLog)); i > 0 {
			continue
		}
		if wanted.host = gap.Host; gap.Needs == "" && len(gap.Path) == 1 && !f.NoLog {
			wanted.name = gap.Path[0]
		}
	}
	if wanted.name != "" && !vars.MayBeFact(wanted.name) {
		e.searches[f] = wanted
	}
}

func (e *Explainer) describeGap(gap vars.Gap, isHidden bool) event.Gap {
	described := event.Gap{Host: gap.Host, Text: "has no " + strings.Join(gap.Path, ".")}
	switch {
	case isHidden: // a key may have been made from a secret
		return event.Gap{Host: gap.Host, Text: "lacks the value"}
	case gap.Needs != "":
		described.Text = "has no " + gap.Needs + ", which its " + gap.Path[0] + " is built from"
	case len(gap.Path) == 1 && vars.MayBeFact(gap.Path[0]) && e.Vars.Facts(gap.Host).Len() == 0:
		described.Text += ", as its facts were not gathered"
	}
	if described.Text = e.Files.Secrets.Hide(described.Text); gap.Binding.At != nil && gap.Binding.At.Line > 0 {
		described.At = *gap.Binding.At
	}
	return described
}

var tested = lazy.Regexp(`^\s*(\|\s*(d|default)\b|is\s+(not\s+)?(un)?defined)`)

// lineOf finds an expression in a template of several lines, which has only the place where it starts.
func lineOf(expression string, start diag.Pos) diag.Pos {
	if start.Line == 0 || expression == "" || !sys.IsFile(start.File) {
		return start
	}
	data, _ := sys.ReadInput(context.Background(), start.File)
	lines := textfile.Lines(string(data))
	lines = lines[min(start.Line-1, len(lines)):]
	word := regexp.MustCompile(`(?:^|[^\w.])` + regexp.QuoteMeta(expression) + `(?:$|\W.*)`)
	indentation := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	for i, line := range lines {
		if i > 0 && strings.TrimSpace(line) != "" && indentation(line) <= indentation(lines[0]) {
			break
		}
		hasTag := slices.ContainsFunc(lines[:i+1], func(line string) bool { return strings.Contains(line, "{") })
		if _, after, found := strings.Cut(word.FindString(line), expression); found && hasTag && !tested().MatchString(after) {
			return diag.Pos{File: start.File, Line: start.Line + i}
		}
	}
	return start
}
