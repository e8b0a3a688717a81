package roletest

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// flaws lists the faults that the run survived. Each is a warning too, and a test that expects that warning allows it.
func (t *trial) flaws() (problems []Problem) {
	fatal, reported := map[spot]bool{}, map[diag.Pos]bool{}
	for _, loss := range t.report.Losses {
		for _, f := range loss.Failures {
			fatal[spot{loss.Host, f.At}] = true
		}
	}
	for _, s := range t.steps {
		flaw := flawOf(s)
		if flaw == nil || fatal[spot{s.Host, s.Task.Task.At}] || reported[flaw.At] {
			continue
		}
		reported[flaw.At] = true
		t.warnings = append(t.warnings, flaw)
		if !t.expectsWarningAt(flaw.At) {
			problems = append(problems, problemOf(flaw))
		}
	}
	return problems
}

func flawOf(s step) *diag.Error {
	switch {
	case s.Undecided != nil:
		return diag.Errorf(s.Undecided.At, "the condition cannot be decided: %s", s.Undecided).
			WithHint("Give the field a default, test that it is defined, or add it to the mock.")
	case vars.IsUndefined(s.Err):
		return diag.Errorf(s.Task.Task.At, "'%s' failed on an undefined variable, and the run went on: %s", s.Task.Name, vars.UndefinedMessage(s.Err))
	case isMiswritten(s):
		flaw := diag.Errorf(s.Task.Task.At, "'%s' cannot work as it is written, and the run went on", s.Task.Name)
		if !s.isSecret() {
			flaw.Msg += ": " + s.message
		}
		return flaw
	}
	return nil
}

// isMiswritten reports whether a step failed on its own text, and so would on any host.
func isMiswritten(s step) bool {
	if refusal, isRefused := errors.AsType[*spec.Refusal](s.Err); isRefused {
		return refusal.Reason == spec.UnknownOption
	}
	located, isLocated := errors.AsType[*diag.Error](s.Err)
	return s.sent.misspelt || isLocated && (diag.CodeOf(s.Err) == diag.UnknownPlugin || located.Kind == diag.Syntax && located.At.Line > 0)
}

func (t *trial) expectsWarningAt(at diag.Pos) bool {
	return slices.ContainsFunc(t.expect, func(e *expectation) bool {
		return e.Warning != "" && slices.ContainsFunc(t.warnings, func(w *diag.Error) bool { return w.At == at && e.isAbout(w) })
	})
}

// blanks holds a host's variables that have the empty output of a command which no mock answered.
type blanks map[string]blank

type blank struct {
	command  Note // its place and name
	isOutput bool // the variable is made from the output, and is not the whole result
}

func isOutputField(word string) bool {
	word = strings.TrimSuffix(word, "_lines")
	return word == "stdout" || word == "stderr"
}

// wordsOf is findWords, which every host would repeat.
func (t *trial) wordsOf(raw any) []string {
	if _, isTuple := raw.(value.Tuple); isTuple { // which cannot be a key
		return findWords(raw)
	}
	return t.words.Get(raw, func() []string { return findWords(raw) })
}

// findWords lists what may be a variable's name in an expression, once each.
func findWords(raw any) (words []string) {
	text, isText := value.Text(raw)
	if !isText {
		text = strings.Join(value.FlatStrings(inert(raw)), " ")
	}
	isBreak := func(r rune) bool {
		return r != '_' && (r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	}
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		if word = strings.TrimLeft(word, "0123456789"); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// followBlanks points out a command whose empty output has decided one of a task's conditions, or its loop.
func (t *trial) followBlanks(o *executor.Outcome) {
	task := o.Task.Task
	t.mu.Lock()
	if t.blanks[o.Host] == nil {
		t.blanks[o.Host] = blanks{}
	}
	known := t.blanks[o.Host] // a host does one task at a time
	isBlank := slices.ContainsFunc(o.Passes, func(p *executor.Pass) bool { return t.sent[p] != nil && t.sent[p].blank })
	t.mu.Unlock()
	if t.phase != ownRun || t.mutant != nil || len(known) == 0 && !isBlank {
		return
	}
	var scope *vars.Scope
	if len(o.Passes) > 0 {
		scope = o.Passes[0].Scope
	}
	pointOut := func(conditions ...playbook.Item) {
		for _, condition := range conditions {
			if b, reads := t.blankReadBy(known, condition.Value, scope, 0); reads {
				t.remark(&t.result.Remarks, b.command.At, "the empty output of '"+b.command.Text+"', which has no mock, decides a branch")
			}
			if text, _ := value.Text(condition.Value); o.Data.Has("false_condition") && text == o.Data.Text("false_condition") {
				break
			}
		}
	}
	pointOut(task.When...)
	skipped := o.Data.Has("false_condition")
	if task.LoopKey != "" && !skipped {
		pointOut(playbook.Item{Value: task.Keywords.Get(task.LoopKey)})
	}
	if name := task.ResultName(); isBlank && name != "" {
		known[name] = blank{command: Note{task.At, o.Task.Name}}
	} else {
		delete(known, name)
	}
	if skipped {
		return
	}
	pointOut(slices.Concat(task.Verdicts(), task.Assertions())...)
	for name, raw := range task.Args.All() {
		if !task.Is(spec.SetsVariables) {
			continue
		} else if b, reads := t.blankReadBy(known, raw, scope, 0); reads {
			known[name] = blank{b.command, true}
		} else {
			delete(known, name)
		}
	}
}

// blankReadBy finds a blank output that an expression reads, by itself or through other variables.
func (t *trial) blankReadBy(known blanks, raw any, scope *vars.Scope, depth int) (blank, bool) {
	const deepest = 3
	words := t.wordsOf(raw)
	for _, name := range words {
		if b, isBlank := known[name]; isBlank && (b.isOutput || slices.ContainsFunc(words, isOutputField)) {
			return b, true
		} else if scope == nil || depth == deepest {
			continue
		}
		if definition, _ := scope.Raw(name); value.Is[*value.Template](definition) {
			if b, reads := t.blankReadBy(known, definition, scope, depth+1); reads {
				return b, true
			}
		}
	}
	return blank{}, false
}
