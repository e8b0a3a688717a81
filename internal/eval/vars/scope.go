package vars

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// Scope is the variables of one host at one task. It belongs to one goroutine.
type Scope struct {
	manager *Manager
	place   *Place
	play    *playLayers
	groups  *value.Dict // nil until it is read

	host      *inventory.Host // nil where there is no host yet, as for the name of an import
	hostname  any             // inventory_hostname, which stays the task's host for a delegate
	state     *hostState
	view      *inventory.View
	varsFiles []*value.Dict
	locals    []Layer

	implied    func(s *Scope, name string) any
	factsOnly  bool // what tasks have set is not seen, apart from facts
	detached   bool // there is no inventory yet
	ofHostvars bool // an entry of hostvars, read through depth others
	depth      int
	reads      *reads
	memo       map[string]evaluated // the pure variables that this scope has evaluated
	resolving  []string             // the variables being evaluated, outermost first
}

// evaluated is a variable's evaluation, with the binding that it is of.
type evaluated struct {
	*evaluation
	raw      any
	ownTaint Taint
}

// Layer is variables that may have been made from tainted values, such as a loop's item.
type Layer struct {
	Vars  *value.Dict
	Taint Taint
}

var noHostView = &inventory.View{}

// Scope returns the variables of a host, which may be nil, at a place.
func (m *Manager) Scope(host *inventory.Host, place *Place) (*Scope, error) {
	return m.TrialScope(host, place, nil)
}

// TrialScope is Scope for what is evaluated in a trial, if that is not nil.
func (m *Manager) TrialScope(host *inventory.Host, place *Place, trial *Trial) (*Scope, error) {
	s := &Scope{
		manager: m, place: place, play: m.current(place.Play),
		host: host, view: noHostView, reads: &reads{trial: trial, peeking: trial != nil},
	}
	if host != nil {
		s.hostname, s.state = host.Name, m.states.Get(host, m.state)
		view, version := s.state.view.Load(), m.Inventory.Version()
		if view == nil || view.version != version || view.baseDir != place.Play.BaseDir {
			current, err := m.Inventory.View(host, place.Play.BaseDir)
			if err != nil {
				return nil, err
			}
			m.hostNames.addView(current)
			view = &inventoryView{current, version, place.Play.BaseDir}
			s.state.view.Store(view)
		}
		s.view = view.View
	}
	if len(place.Play.Files) > 0 {
		return s, s.loadVarsFiles()
	}
	return s, nil
}

// Delegate returns the variables that say how to reach the host to which this task is delegated.
func (s *Scope) Delegate(host *inventory.Host) (*Scope, error) {
	delegate, err := s.manager.TrialScope(host, s.place, s.reads.trial)
	if err == nil {
		delegate.hostname, delegate.locals = s.hostname, s.locals
		delegate.reads.clock, delegate.reads.inputs = s.reads.clock, s.reads.inputs
		if delegate.reads.inquiry = s.reads.inquiry; s.reads.inquiry != nil {
			s.reads.inquiry.names["hostvars"] = true // for any change to the delegate's variables
		}
	}
	return delegate, err
}

// Adopt evaluates another scope's variable with this scope's variables, as Ansible does what a task
// reads through ansible_delegated_vars.
func (s *Scope) Adopt(other *Scope, name string) (v any, found bool, err error) {
	s.reads.impure++ // the cache cannot check what was read there
	b, found := other.Binding(name)
	s.reads.taint(other.taintOf(name, b))
	switch b.Raw.(type) {
	case generation, allVariables, searchPath:
		return s.Get(name)
	}
	if !found || b.isPlain() {
		return b.Raw, found, nil
	}
	v, err = s.resolve(other.host.Name+"'s "+name, b)
	return v, true, err
}

// Imply gives the scope a last resort for names that start with "ansible_". It returns a raw value, or nil.
func (s *Scope) Imply(implied func(s *Scope, name string) any) { s.implied, s.memo = implied, nil }

// Overlay returns a scope in which vars, such as a loop's item, come before everything else.
func (s *Scope) Overlay(vars *value.Dict, taint Taint) *Scope {
	inner := *s
	inner.locals, inner.memo = append(slices.Clip(s.locals), Layer{vars, taint}), nil
	inner.resolving = slices.DeleteFunc(slices.Clone(s.resolving), vars.Has)
	return &inner
}

// With is Overlay, for templating.
func (s *Scope) With(raw *value.Dict) templating.Env {
	if s.reads.rendering == nil {
		s.reads.impure++ // what is read in the overlay cannot be checked against this scope
	} else { // unless it is the file's own variables, which follow from RenderFile's arguments
		*s.reads.rendering, s.reads.rendering = raw, nil
	}
	return s.Overlay(raw, 0)
}

// IsTooDeep reports whether so many overlays are stacked that a template must be rendering itself.
func (s *Scope) IsTooDeep() bool { return len(s.locals) > maxNesting }

// SearchPath lists the folders in which the task's files are looked for.
func (s *Scope) SearchPath() []string {
	raw, _ := s.magic("ansible_search_path")
	s.reads.note(read{"ansible_search_path", raw, !s.ofHostvars})
	if s.place.SearchPath == nil {
		return []string{s.place.Play.BaseDir}
	}
	return s.place.SearchPath
}

// Warn passes a warning on to the user.
func (s *Scope) Warn(w *diag.Error) {
	if !s.SpoilTrial() {
		s.manager.Warn(w)
	}
}

// Get returns a variable's value. It may hold a deferred undefined; Var's never does.
func (s *Scope) Get(name string) (any, bool, error) {
	v, found, err := s.get(name)
	s.NoteIfSecret(name, v)
	return v, found, err
}

func (s *Scope) get(name string) (any, bool, error) {
	if known, ok := s.memo[name]; ok {
		s.reads.replay(known.evaluation)
		s.reads.note(read{name, known.raw, true})
		s.reads.taint(known.ownTaint)
		return known.value, true, nil
	}
	b, found := s.Binding(name)
	s.reads.note(read{name, b.Raw, found})
	if !found {
		return nil, false, nil
	}
	if facts, _ := b.Raw.(*value.Dict); s.manager.Preview && name == "ansible_facts" && b.Source == SourceMagic && facts.Len() > 0 && !s.ofHostvars {
		s.reads.impure++
		return &cachedFacts{s, facts}, true, nil
	}
	s.reads.taint(s.taintOf(name, b))
	switch raw := b.Raw.(type) {
	case generation:
		return &hostvars{s}, true, nil
	case awaitedValue:
		s.SpoilTrial()
		return nil, true, ErrInTrial
	case allVariables:
		s.reads.impure++
		return &variables{s}, true, nil
	case searchPath:
		return value.From(strings.Split(string(raw), "\x00")), true, nil
	case *value.Template, *value.Vaulted, *value.Dict, *value.List:
		if b.isPlain() {
			return raw, true, nil
		}
		v, err := s.resolve(name, b)
		return v, true, err
	case string:
		if template := s.manager.Engine.Latent(raw); template != nil {
			b.Raw = template
			v, err := s.resolve(name, b)
			return v, true, err
		}
	}
	s.reads.taint(s.taintIn(b.Raw))
	return b.Raw, true, nil
}

// Raw returns a variable as it was written.
func (s *Scope) Raw(name string) (any, bool) {
	b, found := s.Binding(name)
	s.reads.note(read{name, b.Raw, found})
	if value.Is[awaitedValue](b.Raw) {
		s.SpoilTrial()
	}
	return b.Raw, found
}

// isPlain reports whether a binding is known to hold no template, without walking it.
func (b Binding) isPlain() bool {
	return b.Source == SourceMagic || b.Source == SourceFacts || b.Source == SourceRegistered && !b.HoldsLatent
}

func (s *Scope) taintOf(name string, b Binding) Taint {
	if s.Foresees() && name == "ansible_check_mode" {
		return Foreseen
	}
	if _, vaulted := b.Raw.(*value.Vaulted); vaulted || b.At != nil && s.manager.Files.IsVaulted(b.At.File) || b.Source == SourceExtra && secret.IsNamed(name, b.Raw) {
		return b.Taint | Secret
	}
	if s.state != nil && b.Layer != nil && b.Layer.OfHost && !b.Layer.InFolder {
		s.state.mu.RLock()
		defer s.state.mu.RUnlock()
		return s.state.added[name]
	}
	return b.Taint
}

func (s *Scope) resolve(name string, b Binding) (any, error) {
	engine := s.manager.Engine
	if slices.Contains(s.resolving, name) {
		if d, isDict := b.Raw.(*value.Dict); isDict && s.manager.Files.YAML.Level.NativeTemplates && len(s.resolving) < maxNesting {
			s.reads.impure++
			return engine.Lazy(d, s), nil
		}
		return nil, s.circular(name, b)
	}
	s.resolving = append(s.resolving, name)
	defer func() { s.resolving = s.resolving[:len(s.resolving)-1] }()
	result, err := s.evaluate(b.Raw, func() (any, error) {
		s.reads.taint(s.taintIn(b.Raw))
		return engine.Resolve(b.Raw, s)
	})
	if err == nil && result.pure && len(s.resolving) > 1 {
		// Only a variable that others are built from is likely to be read again.
		if s.memo == nil {
			s.memo = map[string]evaluated{}
		}
		s.memo[name] = evaluated{result, b.Raw, s.taintOf(name, b)}
	}
	return result.value, err
}

func (s *Scope) circular(name string, b Binding) error {
	var at diag.Pos
	if b.At != nil {
		at = *b.At
	}
	cycle := append(slices.Clone(s.resolving[slices.Index(s.resolving, name):]), name)
	return diag.Errorf(at, "recursive loop detected in template: %s", strings.Join(cycle, " -> ")).
		WithHint("A variable cannot be defined by itself; give the inner one another name.")
}

// taintIn returns the taint of the tags in a raw value.
func (s *Scope) taintIn(raw any) (taint Taint) {
	switch typed := raw.(type) {
	case *value.Vaulted:
		return Secret
	case string:
		if s.manager.Files.YAML.Unsafe.Has(raw) {
			return Unsafe
		}
	case *value.List:
		for _, item := range typed.Items {
			taint |= s.taintIn(item)
		}
	case *value.Dict:
		for _, e := range typed.Unsettled() {
			taint |= s.taintIn(e.Value)
		}
	}
	return taint
}

// Var returns a variable's value as plain data.
func (s *Scope) Var(name string) (v any, found bool, err error) {
	if v, found, err = s.Get(name); found && err == nil {
		v, err = s.manager.Engine.Finalize(v)
	}
	return v, found, err
}

// Value evaluates the templates in raw, such as a task's arguments, to plain data.
func (s *Scope) Value(raw any) (any, error) {
	switch raw.(type) {
	case *value.Template, *value.Dict, *value.List, *value.Vaulted:
		mark := s.Mark()
		result, err := s.evaluate(finalized{raw}, func() (any, error) {
			s.reads.taint(s.taintIn(raw))
			return s.manager.Engine.Value(raw, s)
		})
		if err != nil {
			s.NoteFailure(mark)
		}
		return result.value, err
	}
	s.reads.taint(s.taintIn(raw))
	return raw, nil
}

// finalized keeps Value's results apart from Get's in the cache.
type finalized struct{ raw any }

// Engine returns the engine that evaluates this scope's templates.
func (s *Scope) Engine() *templating.Engine { return s.manager.Engine }

// IsUndefined reports whether err is about a missing variable or key.
func IsUndefined(err error) bool {
	_, undefined := errors.AsType[*templating.UndefinedError](err)
	return undefined
}

// UndefinedMessage returns what is missing, given an error for which IsUndefined holds.
func UndefinedMessage(err error) string {
	undefined, _ := errors.AsType[*templating.UndefinedError](err)
	return undefined.Msg
}

// Detached returns a scope of the given variables over a host's cached facts, for use while the
// inventory is still being read.
func (m *Manager) Detached(baseDir, host string, variables *value.Dict) *Scope {
	alone := &Manager{Engine: m.Engine, Files: m.Files, Settings: m.Settings, Warn: m.Warn}
	place := &Place{Play: NewPlay(baseDir, nil)}
	s := &Scope{manager: alone, place: place, play: place.Play.layers.Load(), groups: value.NewDict(0), view: noHostView, reads: &reads{}, detached: true}
	return s.Overlay(variables, 0).Overlay(FactVariables(m.FactCache.load(host, m.Warn)), Untrusted)
}

// Peek is Var for a report. It runs no lookup, since one may have side effects; a variable that
// needs one is an error.
func (s *Scope) Peek(name string) (v any, found bool, err error) {
	s.reads.peeking = true
	defer func() { s.reads.peeking = false }()
	return s.Var(name)
}

// IsPeeking reports whether a lookup with side effects must be refused.
func (s *Scope) IsPeeking() bool { return s.reads.peeking || s.manager.Preview }

// ErrNotRun is wrapped by the error of a lookup that was refused for that reason.
var ErrNotRun = errors.New("is not run just to show a value")

// IsTasksOwn reports whether a binding belongs to a task, its blocks or its includes.
func (b Binding) IsTasksOwn() bool {
	return b.Source == sourceLocal || b.Source == sourceTask || b.Source == sourceInclude
}

// SetNoLog says that the task has no_log, which IsNoLog then reports.
func (s *Scope) SetNoLog() { s.reads.noLog = true }

// IsNoLog reports whether a warning must not quote anything that a template has read.
func (s *Scope) IsNoLog() bool { return s.reads.noLog }

// FactValue is Value for an argument of set_fact.
func (s *Scope) FactValue(raw any) (any, error) {
	s.reads.storing = true
	defer func() { s.reads.storing = false }()
	return s.ValueToHold(raw)
}

// ValueToHold is Value for what a variable is going to hold, in which the template of a key still counts.
func (s *Scope) ValueToHold(raw any) (any, error) {
	mark := s.Mark()
	v, err := s.ValueAsFarAsKnown(raw)
	if err != nil || s.TaintSince(mark)&^Secret != 0 {
		return v, err
	}
	return s.manager.Engine.Carried(v), nil
}

// Distrusted marks the text in v as unsafe, for a place where no taint goes with it.
func (s *Scope) Distrusted(v any) any {
	return value.MapTexts(v, s.manager.Files.YAML.MarkUnsafe)
}

// Provenance implements templating.TracingEnv.
func (s *Scope) Provenance(name string) templating.Provenance {
	s.reads.impure++ // a read records a binding's value, not its source
	b, _ := s.Binding(name)
	switch result, _ := b.Raw.(*value.Dict); {
	case result != nil && result.Origin != nil && result.Origin.Trusted:
		return templating.Stored
	case b.Taint&(Untrusted|LookedUp) != 0:
		return templating.Outside
	case b.Source == SourceSetFact || b.Source == SourceMagic || b.Source == sourceLocal:
		return templating.Stored
	}
	return templating.Written
}
