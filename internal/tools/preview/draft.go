package preview

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Draft is a template, rendered as far as it can be before a run.
type Draft struct {
	jinja.Draft
	Text   string // with a jinja.Hole for each part that is not known
	Secret bool
}

// Draft renders a template of a playbook. guess is the truth of the conditions in it that cannot be decided.
func (c Case) Draft(t *value.Template, guess bool) *Draft {
	return c.draft(guess, func(s *jinja.Draft) string { return c.Scope.Engine().DraftTemplate(t, c.Scope, s) })
}

// DraftFile is Draft for a file, with the template module's options.
func (c Case) DraftFile(path string, options *value.Dict, guess bool) *Draft {
	return c.draft(guess, func(s *jinja.Draft) string { return c.Scope.Engine().DraftFile(path, options, c.Scope, s) })
}

func (c Case) draft(guess bool, render func(*jinja.Draft) string) *Draft {
	s, mark := &Draft{Draft: jinja.Draft{UnknownReads: c.Scope.UnknownReads, IsUnknown: IsNotRun, Guess: guess}}, c.Scope.Mark()
	s.Text = render(&s.Draft)
	s.Secret = c.Scope.TaintSince(mark)&vars.Secret != 0
	return s
}
