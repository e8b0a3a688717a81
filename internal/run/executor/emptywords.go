package executor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

const (
	// wordMarker stands in for a word while its place in the command is examined.
	wordMarker = "\x00"
	// How many variables may stand between a command and the result that it uses.
	maxIndirection = 5
)

var (
	// outputRead splits an expression into a path, the output field read from it, and what follows.
	outputRead = lazy.Regexp(`(?s)^(\w+(?:\.\w+|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*?)` +
		`(\.(?:stdout|stderr|content)(?:_lines)?\b|\[['"](?:stdout|stderr|content)(?:_lines)?['"]\])(.*)$`)
	// With any of these, the author has said what an empty output means.
	deliberate = lazy.Regexp(`\b(if|or|and|default|d|ternary)\b`)
)

// checkEmptyWords looks for an unquoted word of a command that would vanish because a task's output was
// empty. It also notes the variables into which set_fact copies such an output.
func (p *pass) checkEmptyWords() error {
	if p.x.Settings.EmptyArgs == config.EmptyArgsAllow || p.Taint&vars.Untrusted == 0 {
		return nil
	}
	finder := blankFinder{p.Scope, p.task.ActionAt}
	if p.Module.Is(spec.SetsVariables) {
		p.Blanks = finder.among(p.task.Args, p.Args)
	}
	if !p.Module.Is(spec.RunsCommand) {
		return nil
	}
	command, isTemplate := cmp.Or(p.task.Args.Get(spec.RawParams), p.task.Args.Get("cmd")).(*value.Template)
	if !isTemplate {
		return nil
	}
	for _, span := range rules.Placeholder().FindAllStringSubmatchIndex(command.Source, -1) {
		blank := finder.blankOutput(command.Source[span[2]:span[3]], maxIndirection)
		if blank == nil {
			continue
		}
		probe, _ := p.Scope.Value(value.Trusted(command.Source[:span[0]]+wordMarker+command.Source[span[1]:], command.At))
		if text, _ := probe.(string); !isBareWord(text) {
			continue
		}
		problem := fmt.Sprintf("%s is empty, so a word is missing from this command. It was registered by '%s' (%s)",
			blank.Expression, blank.Origin.Task, blank.Origin.At)
		if p.x.Settings.EmptyArgs == config.EmptyArgsFail {
			return diag.Errorf(p.task.ActionAt, "%s", problem)
		}
		p.Warnings = append(p.Warnings, p.job.warn(p.task.ActionAt, "Use --empty-args=fail to stop at such a command.", "%s", problem))
	}
	return nil
}

// blankFinder traces an empty text back to the task that printed nothing.
type blankFinder struct {
	scope *vars.Scope
	at    diag.Pos
}

// blankOutput tells whether an expression is empty because it is a registered result's empty
// output, read directly or through other variables.
func (f blankFinder) blankOutput(expression string, depth int) *vars.BlankOutput {
	expression = strings.TrimSpace(expression)
	evaluate := func(source string) any {
		v, err := f.scope.Engine().Expression(source, f.at, f.scope)
		if err != nil {
			return err
		}
		return v
	}
	isEmpty := func() bool {
		text, isText := evaluate(expression).(string)
		return isText && strings.TrimSpace(text) == ""
	}
	if depth == 0 || deliberate().MatchString(expression[strings.IndexAny(expression+" ", " |"):]) {
		return nil
	}
	if parts := outputRead().FindStringSubmatch(expression); parts != nil {
		result, _ := evaluate(parts[1]).(*value.Dict)
		if result == nil || result.Origin == nil || !isEmpty() {
			return nil
		}
		return &vars.BlankOutput{Expression: parts[1] + parts[2], Origin: result.Origin}
	}
	name, _, _ := strings.Cut(expression, "|")
	b, _ := f.scope.Binding(strings.TrimSpace(name))
	blank := cmp.Or(b.Blank, f.blankTemplate(b.Raw, depth-1))
	if blank == nil || !isEmpty() {
		return nil
	}
	return blank
}

// blankTemplate is blankOutput for a value that is one placeholder and nothing else.
func (f blankFinder) blankTemplate(raw any, depth int) *vars.BlankOutput {
	template, isTemplate := raw.(*value.Template)
	if !isTemplate {
		return nil
	}
	source := strings.TrimSpace(template.Source)
	if parts := rules.Placeholder().FindStringSubmatch(source); parts != nil && parts[0] == source {
		return f.blankOutput(parts[1], depth)
	}
	return nil
}

// among returns the arguments that came out empty for that reason.
func (f blankFinder) among(written, evaluated *value.Dict) map[string]*vars.BlankOutput {
	blanks := map[string]*vars.BlankOutput{}
	for name, raw := range written.All() {
		if evaluated.Get(name) == "" {
			blanks[name] = f.blankTemplate(raw, maxIndirection)
		}
	}
	return blanks
}

// isBareWord reports whether wordMarker stands in command as a word of its own, outside quotes and comments.
func isBareWord(command string) bool {
	const separators = " \t\n;|&()<>`"
	before, after, found := strings.Cut(" "+command+" ", wordMarker)
	if !found || !strings.Contains(separators, before[len(before)-1:]) || !strings.Contains(separators, after[:1]) {
		return false
	}
	var closer byte // ends the quote or comment that is open
	for i := 1; i < len(before); i++ {
		switch c := before[i]; {
		case c == '\\' && closer != '\'':
			i++
		case c == closer:
			closer = 0
		case closer != 0:
		case c == '"' || c == '\'':
			closer = c
		case c == '#' && strings.IndexByte(separators, before[i-1]) >= 0:
			closer = '\n'
		}
	}
	return closer == 0
}
