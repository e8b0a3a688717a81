// Package secret knows what gplay's own output must not show: the texts that a run has met, and the
// names under which secrets are kept.
package secret

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Mask stands in for a secret.
const Mask = "********"

// Masking text shorter than this would riddle every message and hide nothing worth guessing.
const shortestSecret = 3

// Among values that only may be secret, shorter text is more likely a status word, and masking it
// would garble reports.
const shortestDerived = 8

// Registry remembers text that gplay's own messages must never show. The zero value is ready.
type Registry struct {
	// Redactor holds those that standard output must not show either.
	Redactor Redactor

	mu    sync.Mutex
	texts map[string]bool
	// pending holds the texts whose forms are not in forms yet. Most runs never need them.
	pending []string
	forms   finder
}

// Add remembers text, and each of its lines, since a message may quote only some.
func (s *Registry) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	if s.remember(strings.TrimSpace(text)) {
		for line := range strings.Lines(text) {
			s.remember(strings.TrimSpace(line))
		}
	}
}

func (s *Registry) remember(text string) (isNew bool) {
	if len(text) < shortestSecret || text == "---" || s.texts[text] {
		return false
	}
	s.texts[text], s.pending = true, append(s.pending, text)
	return true
}

// AddKnown is Add for a secret that Ansible's own output redacts too, at the levels that do so.
func (s *Registry) AddKnown(text string) {
	s.Add(text)
	s.Redactor.Note(text)
}

// AddValue remembers every string and number in v.
func (s *Registry) AddValue(v any) { eachText(v, s.Add) }

// eachText visits the text of every string, number and template in v.
func eachText(v any, visit func(string)) {
	for _, leaf := range value.Leaves[any](v) {
		switch leaf.(type) {
		case string, int, float64, *value.Template:
			visit(value.Str(leaf))
		}
	}
}

// AddVaultedFile is AddValue for a file that is encrypted as a whole. Such a file holds plain
// settings too, and to mask "root" or 22 everywhere would garble messages and give the value away.
func (s *Registry) AddVaultedFile(v any) {
	if items, isList := value.Items(v); isList {
		for _, item := range items {
			s.AddVaultedFile(item)
		}
	} else if settings, isMapping := v.(*value.Dict); isMapping {
		for name, setting := range settings.All() {
			if !isPlainSetting(name, setting) {
				s.AddVaultedFile(setting)
			}
		}
	} else {
		s.AddValue(v)
	}
}

// plainSettings are the last words of names that say who, where or how, and never hold a password.
var plainSettings = []string{
	"user", "username", "owner", "group", "uid", "gid", "name", "host", "hostname", "port",
	"db", "database", "env", "environment", "state", "mode", "method", "connection",
}

// isPlainSetting reports whether a name is among plainSettings, and its value a short word or number.
func isPlainSetting(name string, v any) bool {
	const longestWord, longestNumber = 10, 5
	if !slices.Contains(plainSettings, name[strings.LastIndexByte(name, '_')+1:]) {
		return false
	}
	text := value.Str(v)
	return len(text) <= longestWord && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == "" ||
		len(text) <= longestNumber && strings.Trim(text, "0123456789") == ""
}

// AddDerived remembers the strings in v, of which some are secret or made from a secret.
func (s *Registry) AddDerived(v any) {
	for _, text := range value.Leaves[string](v) {
		if len(text) >= shortestDerived {
			s.Add(text)
		}
	}
}

// AddNamed remembers the texts in v whose name, or key, says that they are secrets. A path or an address only leads to one.
func (s *Registry) AddNamed(name string, v any) {
	const shortestNamed = 6
	switch v := v.(type) {
	case string:
		if len(v) >= shortestNamed && !strings.ContainsAny(v[:1], "/~") && !strings.Contains(v, "://") && IsName(name) {
			s.Add(v)
		}
	case *value.List:
		for _, item := range v.Items {
			s.AddNamed(name, item)
		}
	case *value.Dict:
		for key, item := range v.All() {
			if key == "stdout" { // of a registered result
				key = name
			}
			s.AddNamed(key, item)
		}
	}
}

// Hide replaces every secret in text by Mask, also where it is quoted or encoded in a common way. The password of
// an address is a secret wherever it came from.
func (s *Registry) Hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forms.expect(len(s.pending) * usualForms)
	for _, added := range s.pending {
		for _, form := range forms(added) {
			s.forms.add(form)
		}
	}
	s.pending = nil
	text = s.forms.replace(text, Mask)
	return MaskPasswords(s.Redactor.Text(text))
}

// HideProblem returns a copy of a warning or an error that holds no secret.
func (s *Registry) HideProblem(problem *diag.Error) *diag.Error {
	hidden := &diag.Error{Kind: problem.Kind, At: problem.At, Msg: s.Hide(problem.Msg), Hint: s.Hide(problem.Hint)}
	hidden.At.File, hidden.Err = s.Hide(problem.At.File), s.HideError(problem.Err)
	return hidden
}

// HideError returns err without the secrets that it or its causes quote. errors.Is still sees the causes.
func (s *Registry) HideError(err error) error {
	if !s.showsIn(err) {
		return err
	}
	hidden := &hiddenError{text: s.Hide(err.Error()), original: err}
	if problem, located := errors.AsType[*diag.Error](err); located {
		hidden.problem = s.HideProblem(problem)
	}
	return hidden
}

func (s *Registry) showsIn(err error) bool {
	return err != nil && (s.Hide(err.Error()) != err.Error() || s.showsIn(errors.Unwrap(err)))
}

type hiddenError struct {
	text              string
	problem, original error
}

func (e *hiddenError) Error() string        { return e.text }
func (e *hiddenError) Unwrap() error        { return e.problem }
func (e *hiddenError) Is(target error) bool { return errors.Is(e.original, target) }
