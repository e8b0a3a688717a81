package vars

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/content/inventory"
)

// Where a walk through hostvars differs by host, each host takes it. They share at least the values that it finds.

// A walk reads few of a host's variables, and any more are not kept.
const mostFindings = 8

// findings is what hostvars has given in one of its generations.
type findings struct {
	generation generation
	hosts      sync.Map // name → *hostFindings
}

type hostFindings struct {
	host     *inventory.Host
	isShared bool
	values   atomic.Pointer[[]finding]
}

type finding struct {
	name  string
	value any
	taint Taint
}

// findings returns those of the present generation, or nil if this scope is to keep none.
func (s *Scope) findings() *findings {
	m := s.manager
	if m.Preview || m.Foresight != nil || !m.Settings.VariableCache {
		return nil
	}
	known := m.findings.Load()
	if now := s.generation(); known == nil || known.generation != now {
		known = &findings{generation: now}
		m.findings.Store(known)
	}
	return known
}

func (f *findings) of(host string) *hostFindings {
	if f == nil {
		return nil
	}
	known, _ := f.hosts.Load(host)
	found, _ := known.(*hostFindings)
	return found
}

func (f *findings) add(name string, h *hostFindings) {
	if f != nil {
		h.isShared = true
		f.hosts.Store(name, h)
	}
}

func (h *hostFindings) all() []finding {
	if values := h.values.Load(); values != nil {
		return *values
	}
	return nil
}

// keep may lose a finding to another goroutine's, and that is then made again.
func (h *hostFindings) keep(f finding) {
	if kept := h.all(); h.isShared && len(kept) < mostFindings {
		h.values.Store(new(append(slices.Clip(kept), f)))
	}
}
