package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// output is text that a task makes, and that is meant to be YAML, JSON or TOML.
type output struct {
	subject string // as a message starts, such as "the rendered file"
	at      diag.Pos
	most    Severity
	draft   func(guess bool) *preview.Draft
	flaws   func(text string) []flaw
	isYAML  bool
}

// placedFlaw is a flaw at the line of the template that wrote it.
type placedFlaw struct {
	code    Code
	at      diag.Pos
	message string
}

// fileOutput describes what a task writes, by its dest or else by the name of its template. ok is false for other formats.
func (t trial) fileOutput(source string) (o output, ok bool) {
	raw := t.task.Args.Get("dest")
	name, _ := value.Text(raw)
	if dest := t.Value(raw); dest.Settled() {
		name = value.Str(dest.Value)
	}
	o.most = min(t.severity(), t.ceilingOfArguments(t.task))
	if !isData(name) {
		if filepath.Ext(name) == ".j2" {
			return o, false
		}
		name, o.most = strings.TrimSuffix(source, ".j2"), Warning
	}
	o.subject, o.isYAML = "the file that this writes", yaml.IsFileName(name)
	o.flaws = func(text string) []flaw { return flawsIn(name, text) }
	return o, isData(name)
}

// checkContent is checkOutput for a file that a task writes from its own text.
func (t trial) checkContent() {
	written, isText := value.Text(t.task.Args.Get("content"))
	if !isText || !t.task.Is(spec.WritesSource) || t.onlyLacks {
		return
	}
	template := &value.Template{Source: written, At: argumentPos(t.task, "content")}
	content := t.Value(t.task.Args.Get("content"))
	_, isTextYet := content.Value.(string) // a list or a dictionary is written as JSON
	o, ok := t.fileOutput("")
	if !ok || content.Known && !isTextYet || content.Secret {
		return
	}
	o.at, o.draft = template.At, func(guess bool) *preview.Draft { return t.Draft(template, guess) }
	if content.Settled() {
		o.draft = func(bool) *preview.Draft { return &preview.Draft{Text: value.Str(content.Value)} }
	} else if flaws := o.flaws; !t.Level.NativeTemplates {
		o.flaws = func(text string) []flaw { return unlessLiteral(text, flaws) }
	}
	t.checkOutput(o, o.draft(true))
}

// unlessLiteral spares text that reads as a list or a dictionary of Python's.
func unlessLiteral(text string, flaws func(string) []flaw) []flaw {
	if _, isLiteral := jinja.ParseLiteral(strings.TrimSpace(text), true); isLiteral {
		return nil
	}
	return flaws(text)
}

var writtenAsJSON = lazy.Regexp(`(?s)^\s*\{\s*"[^"]+"\s*:.*\}\s*$`)

// checkLiteral is checkOutput for the templates in raw that spell out a dictionary.
func (t trial) checkLiteral(raw any) {
	for _, template := range value.Leaves[*value.Template](raw) {
		if t.onlyLacks || !writtenAsJSON().MatchString(template.Source) {
			continue
		}
		o := output{subject: "the dictionary that this spells out", at: template.At, most: Warning, draft: func(guess bool) *preview.Draft { return t.Draft(template, guess) }}
		o.flaws = func(text string) []flaw {
			return unlessLiteral(text, func(text string) []flaw { // YAML takes any JSON, and spare commas too
				return slices.DeleteFunc(flawsInYAML(text), func(f flaw) bool { return f.code != BrokenOutput })
			})
		}
		t.checkOutput(o, o.draft(true))
	}
}

// checkOutput reports the flaws of a draft. If that rests on guesses, they must be there with the opposite ones too.
func (t trial) checkOutput(o output, draft *preview.Draft) {
	if len(draft.Failures) > 0 || t.visit.Unjudged {
		return
	}
	found, isSure := o.flawsOf(draft)
	if len(found) > 0 && draft.Guessed {
		others, _ := o.flawsOf(o.draft(false))
		found = slices.DeleteFunc(found, func(f placedFlaw) bool { return !slices.Contains(others, f) })
	}
	for _, f := range found {
		severity := o.most
		if !isSure || draft.Guessed || f.code == Misindented {
			severity = Warning
		}
		if (draft.Secret || t.isHidden()) && f.code != Misindented {
			f.message = map[Code]string{BrokenOutput: "cannot be parsed", DuplicateKey: "has a key twice"}[f.code]
		}
		t.add(f.code, severity, diag.Errorf(f.at, "%s %s", o.subject, f.message))
	}
}

// flawsOf leaves out the flaws that may be a hole's doing. isSure is false if a hole may stand for whole lines.
func (o output) flawsOf(draft *preview.Draft) (found []placedFlaw, isSure bool) {
	lines := strings.Split(draft.Text, "\n")
	for _, f := range o.flaws(filled(lines)) {
		before := strings.TrimSpace(strings.Join(lines[:min(max(f.line-1, 0), len(lines))], "\n"))
		isAtHole := f.line >= 1 && f.line <= len(lines) && strings.Contains(lines[f.line-1], jinja.Hole) || strings.HasSuffix(before, jinja.Hole)
		if f.code != BrokenOutput || !isAtHole {
			found = append(found, placedFlaw{f.code, cmp.Or(draft.Origin(draft.Text, f.line), o.at), f.message})
		}
	}
	for _, p := range draft.Prints(draft.Text) {
		if o.isYAML && losesIndentation(draft.Text, p) {
			found = append(found, placedFlaw{Misindented, cmp.Or(p.At, o.at), "gets several lines of YAML here, and only the first is indented"})
		}
	}
	return found, !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), jinja.Hole) })
}

// filled puts another number in each hole, as that is valid nearly anywhere. A line of holes alone is left empty.
func filled(lines []string) string {
	var text strings.Builder
	next := 1_000_000
	for _, line := range lines {
		if strings.Contains(line, jinja.Hole) && strings.TrimSpace(strings.ReplaceAll(line, jinja.Hole, "")) == "" {
			line = ""
		}
		for i, part := range strings.Split(line, jinja.Hole) {
			if next++; i > 0 {
				text.WriteString(strconv.Itoa(next))
			}
			text.WriteString(part)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// losesIndentation reports whether an indented tag prints a mapping whose later entries start at the margin.
// That often parses, with those entries at the top of the document.
func losesIndentation(text string, p jinja.Print) bool {
	margin, printed := text[strings.LastIndexByte(text[:p.Start], '\n')+1:p.Start], text[p.Start:p.End]
	if margin == "" || strings.Trim(margin, " -") != "" || !strings.Contains(strings.TrimSpace(printed), "\n") || strings.HasPrefix(printed, " ") {
		return false
	}
	loaded, _ := yaml.LoadData([]byte(printed), "")
	mapping, _ := loaded.(*value.Dict)
	return mapping.Len() > 1
}
