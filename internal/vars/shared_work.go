package vars

import (
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/templating"
	"github.com/gplay-project/gplay/internal/value"
)

// Condition is Engine.Condition. Hosts share the answer to one that walks hostvars; any other is
// quicker to evaluate than to look up.
func (s *Scope) Condition(raw any, at diag.Pos, unknown func(*templating.UndefinedError) bool) (bool, error) {
	if text, _ := value.Text(raw); !strings.Contains(text, "hostvars") {
		return s.manager.Engine.Condition(raw, at, s, unknown)
	}
	type condition struct{ raw any }
	result, err := s.evaluateShared(sharing{key: condition{raw}, walksOnly: true}, func() (any, error) {
		return s.manager.Engine.Condition(raw, at, s, unknown)
	})
	return result.value == true, err
}

// RenderFile renders a template file. Hosts that pass the same turn, as SetTurn takes it, share
// the text if it does not depend on the host.
func (s *Scope) RenderFile(path string, options *value.Dict, turn any) (string, error) {
	return s.render(path, options, sharing{turn: turn})
}

// LookUpFile is RenderFile for the template lookup. A task may rewrite the file between its items,
// so the text is shared only where that saves a walk through hostvars.
func (s *Scope) LookUpFile(path string, options *value.Dict) (string, error) {
	if s.reads.turn == nil {
		return s.manager.Engine.RenderFile(path, options, s)
	}
	return s.render(path, options, sharing{turn: s.reads.turn, walksOnly: true})
}

// ForgetRenderings frees the texts that were kept for a turn which is over.
func (m *Manager) ForgetRenderings(turn any) {
	if keys, rendered := m.renderings.LoadAndDelete(turn); rendered {
		for key := range keys.(*sync.Map).Range {
			m.shared.Delete(key)
		}
	}
}

func (s *Scope) render(path string, options *value.Dict, with sharing) (string, error) {
	type rendering struct{ path, options string }
	with.key = rendering{path, value.Repr(options)}
	result, err := s.evaluateShared(with, func() (any, error) {
		keys, _ := s.manager.renderings.LoadOrStore(with.turn, &sync.Map{})
		keys.(*sync.Map).Store(with.key, nil)
		var own *value.Dict
		start := len(s.reads.log)
		s.reads.rendering = &own
		text, err := s.manager.Engine.RenderFile(path, options, s)
		s.reads.rendering = nil
		outside := slices.DeleteFunc(s.reads.log[start:], func(r read) bool { return own.Has(r.name) })
		s.reads.log = s.reads.log[:start+len(outside)]
		return text, err
	})
	text, _ := result.value.(string)
	return text, err
}
