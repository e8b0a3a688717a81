package vars

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// IsPreview reports whether nothing will run.
func (s *Scope) IsPreview() bool { return s.manager.Preview }

// UnknownReads grows whenever something is read that only a run can tell.
func (s *Scope) UnknownReads() int { return s.reads.tainted.of(Untrusted) }

// KnowsFiles reports whether a preview may take what a lookup has made of some files for what a run would.
// If so, that is still kept out of the cache, and is never evaluated.
func (s *Scope) KnowsFiles(names []string, isMissingTemplate bool) bool {
	isFixed := s.manager.IsFixedFile
	if isFixed == nil || slices.ContainsFunc(names, func(name string) bool { return !isFixed(s.SearchPath(), name, isMissingTemplate) }) {
		return false
	}
	s.reads.impure++
	s.reads.taint(Unsafe)
	return true
}

// The facts that a cache cannot vouch for, as they change by themselves or by what playbooks usually do.
var volatileFacts = strings.Fields("date_time uptime_seconds loadavg memfree_mb memory_mb swapfree_mb mounts env local packages services")

func isVolatile(fact string) bool {
	name := strings.TrimPrefix(fact, "ansible_")
	return slices.Contains(volatileFacts, name) || strings.HasPrefix(name, "getent_")
}

// taintOfFact is what a fact that the host has is tainted with. All that a preview has are from the cache.
func (m *Manager) taintOfFact(name string) Taint {
	if m.Preview && !isVolatile(name) {
		return Unsafe
	}
	return Untrusted
}

// IsCached reports whether a binding is a fact that a preview knows from the fact cache.
func (b Binding) IsCached() bool { return b.Source == SourceFacts && b.Taint == Unsafe }

// CachedFact returns the binding of an entry of ansible_facts, if a preview knows it from the fact cache.
func (s *Scope) CachedFact(name string) (b Binding, known bool) {
	if s.host == nil {
		return b, false
	}
	facts := s.manager.Facts(s.host.Name)
	b = Binding{Raw: facts.Get(name), Source: SourceFacts, Taint: s.manager.taintOfFact(name)}
	return b, facts.Has(name) && b.IsCached()
}

// cachedFacts is ansible_facts in a preview. What it lacks may yet be gathered.
type cachedFacts struct {
	scope *Scope
	facts *value.Dict
}

func (c *cachedFacts) TypeName() string { return "dict" }
func (c *cachedFacts) Repr() string     { return reprOf(c) }

func (c *cachedFacts) Keys() []string {
	c.scope.MarkUntrusted()
	return c.facts.Names()
}

func (c *cachedFacts) Lookup(name string) (any, bool, error) {
	b, known := c.scope.CachedFact(name)
	if !known {
		b.Taint = Untrusted
	}
	c.scope.reads.impure++
	c.scope.reads.taint(b.Taint)
	return b.Raw, c.facts.Has(name), nil
}
