package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/state"
)

// applyEffects stores what the task registered and set on the step's hosts before end, unless it has done so.
func (s *step) applyEffects(end int) {
	t := s.start.Task
	register := t.ResultName()
	var memberships []*action.Membership
	for ; s.applied < end; s.applied++ {
		i := s.applied
		o := s.outcomes[i]
		if o == nil {
			continue
		}
		audience := s.audience(s.members[i])
		for _, p := range o.Passes {
			if o.Status != event.OK || p.Status != event.OK {
				continue
			}
			if p.FactsHost != "" {
				s.storeVariables(p, []string{p.FactsHost})
			} else {
				s.storeVariables(p, audience)
			}
			if p.Membership != nil {
				p.Membership.Taint, memberships = taintOf(p), append(memberships, p.Membership)
			}
			if p.Stats != nil {
				s.run.apply(state.AddStats{Hosts: audience, Stats: p.Stats})
			}
		}
		if register != "" {
			binding := registered(o.Variable(), o, t)
			binding.HoldsLatent = slices.ContainsFunc(o.Passes, func(p *executor.Pass) bool {
				return s.run.Engine.HoldsLatent(p.Loop.Vars) || s.run.Engine.HoldsLatent(p.Variables) || p.IncludedVars != nil
			})
			s.run.apply(state.Bind{Hosts: audience, Name: register, Binding: binding})
		}
		s.storeProjections(o, audience)
		if o.NoLog {
			s.rememberSecrets(o)
		}
	}
	if len(memberships) > 0 {
		s.run.apply(state.Join{Memberships: memberships, At: t.At})
		s.batch.publishHosts()
	}
}

// storeProjections sets the variables of register's mapping. One that has no value does not keep an older one.
func (s *step) storeProjections(o *executor.Outcome, hosts []string) {
	t := s.start.Task
	for name := range t.Projections.All() {
		binding := registered(o.Projected.Vars.Get(name), o, t)
		binding.Taint |= o.Projected.Taint
		if o.Projected.Vars.Has(name) {
			s.run.apply(state.Bind{Hosts: hosts, Name: name, Binding: binding})
		} else {
			s.run.apply(state.Unbind{Hosts: hosts, Name: name})
		}
	}
}

// rememberSecrets keeps what a no_log task printed or set out of gplay's own messages.
func (s *step) rememberSecrets(o *executor.Outcome) {
	for _, p := range o.Passes {
		s.run.Files.Secrets.AddDerived(value.NewList(p.Data.Get("stdout"), p.Variables.Clone()))
	}
}

// taintOf returns the taint of the variables that a pass sets.
func taintOf(p *executor.Pass) vars.Taint {
	if p.NoLog {
		return p.Taint | vars.Secret
	}
	return p.Taint
}

func (s *step) storeVariables(p *executor.Pass, hosts []string) {
	taint := taintOf(p)
	for _, e := range p.IncludedVars.Entries() {
		binding := vars.Binding{Raw: e.Value, At: e.At, Source: vars.SourceIncluded, Taint: taint & (vars.Secret | vars.Foreseen)}
		s.run.apply(state.Bind{Hosts: hosts, Name: value.Str(e.Key), Binding: binding})
	}
	for _, e := range p.Variables.Entries() {
		name := value.Str(e.Key)
		binding := vars.Binding{Raw: e.Value, At: cmp.Or(e.At, &s.start.Task.At), Source: vars.SourceSetFact, Taint: taint, Blank: p.Blanks[name]}
		s.run.apply(state.Bind{Hosts: hosts, Name: name, Binding: binding})
	}
	givesFacts := p.IncludedVars == nil && (p.Variables == nil || p.Cacheable) && !p.Module.Is(spec.Prints)
	if facts := p.Data.Dict("ansible_facts"); facts.Len() > 0 && givesFacts {
		s.run.apply(state.AddFacts{Hosts: hosts, Facts: facts})
	}
}

// creditNestingOnce leaves group_by unchanged for a host that is in the group already, if an earlier
// host has given the group its parents.
func (s *step) creditNestingOnce(o *executor.Outcome) {
	o.Changed = false
	for _, p := range o.Passes {
		if m := p.Membership; m != nil && m.Parents != nil {
			nesting := strings.Join(slices.Concat(m.Groups, m.Parents), " ")
			if s.nestings[nesting] && s.run.Inventory.Holds(m.Host, m.Groups, []string{}, nil) {
				p.Changed = false
				p.Data.Set("changed", false)
			}
			if s.nestings == nil {
				s.nestings = map[string]bool{}
			}
			s.nestings[nesting] = true
		}
		o.Changed = o.Changed || p.Changed
	}
	o.Data.Set("changed", o.Changed)
}
