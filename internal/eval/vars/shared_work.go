package vars

import (
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// Condition is Engine.Condition. Hosts share the answer to one that walks hostvars; any other is
// quicker to evaluate than to look up.
func (s *Scope) Condition(raw any, at diag.Pos, unknown func(*templating.UndefinedError) bool) (bool, error) {
	defer s.Timed()()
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
	v, err := s.render(path, options, sharing{turn: turn}, func() (any, error) { return s.manager.Engine.RenderFile(path, options, s) })
	text, _ := v.(string)
	return text, err
}

// LookUpFile is RenderFile for the template lookup. A task may rewrite the file between its items,
// so the text is shared only where that saves a walk through hostvars.
func (s *Scope) LookUpFile(path string, options *value.Dict, convert bool) (any, error) {
	compute := func() (any, error) { return s.manager.Engine.FileValue(path, options, convert, s) }
	if s.reads.turn == nil || holdsMapping(options) { // to spell out hostvars for a key would evaluate all of it
		return compute()
	}
	return s.render(path, options, sharing{turn: s.reads.turn, walksOnly: true}, compute)
}

// ForgetRenderings frees the texts that were kept for a turn which is over.
func (m *Manager) ForgetRenderings(turn any) {
	if keys, rendered := m.renderings.LoadAndDelete(turn); rendered {
		for key := range keys.(*sync.Map).Range {
			m.shared.Delete(key)
		}
	}
}

func (s *Scope) render(path string, options *value.Dict, with sharing, compute func() (any, error)) (any, error) {
	type rendering struct {
		path, options string
		isLookup      bool
	}
	with.key = rendering{path, value.Repr(options), with.walksOnly}
	result, err := s.evaluateShared(with, func() (any, error) {
		keys, _ := s.manager.renderings.LoadOrStore(with.turn, &sync.Map{})
		keys.(*sync.Map).Store(with.key, nil)
		var own *value.Dict
		start := len(s.reads.log)
		s.reads.rendering = &own
		v, err := compute()
		s.reads.rendering = nil
		outside := slices.DeleteFunc(s.reads.log[start:], func(r read) bool { return own.Has(r.name) })
		s.reads.log = s.reads.log[:start+len(outside)]
		return v, err
	})
	return result.value, err
}
