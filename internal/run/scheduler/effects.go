package scheduler

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// applyEffects stores what the task registered and set on the step's hosts from first up to end.
func (b *batch) applyEffects(s *step, first, end int) {
	t := s.start.Task
	register := t.ResultName()
	var memberships []*action.Membership
	for i := first; i < end; i++ {
		o := s.outcomes[i]
		if o == nil {
			continue
		}
		audience := b.audience(s, s.members[i])
		for _, p := range o.Passes {
			if o.Status != event.OK || p.Status != event.OK {
				continue
			}
			if p.FactsHost != "" {
				b.storeVariables(t, p, []string{p.FactsHost})
			} else {
				b.storeVariables(t, p, audience)
			}
			if p.Membership != nil {
				memberships = append(memberships, p.Membership)
				b.Vars.TaintInventory(p.Membership.Host, p.Membership.Vars.Names(), taintOf(p))
			}
			b.addStats(p.Stats, audience)
		}
		if register != "" {
			binding := registered(o.Registered(), o, t)
			binding.HoldsLatent = slices.ContainsFunc(o.Passes, func(p *executor.Pass) bool {
				return b.Engine.HoldsLatent(p.Loop.Vars) || p.IncludedVars != nil
			})
			for _, host := range audience {
				b.Vars.Set(host, register, binding)
			}
		}
		b.storeProjections(t, o, audience)
		if o.NoLog {
			b.rememberSecrets(o)
		}
	}
	b.join(memberships, t.At)
}

// storeProjections sets the variables of register's mapping. One that has no value does not keep an older one.
func (b *batch) storeProjections(t *expand.Task, o *executor.Outcome, hosts []string) {
	for name := range t.Projections.All() {
		binding := registered(o.Projected.Vars.Get(name), o, t)
		binding.Taint |= o.Projected.Taint
		for _, host := range hosts {
			if o.Projected.Vars.Has(name) {
				b.Vars.Set(host, name, binding)
			} else {
				b.Vars.Unset(host, name)
			}
		}
	}
}

// rememberSecrets keeps what a no_log task printed or set out of gplay's own messages.
func (b *batch) rememberSecrets(o *executor.Outcome) {
	for _, p := range o.Passes {
		b.Files.Secrets.AddDerived(value.NewList(p.Data.Get("stdout"), p.Variables.Clone()))
	}
}

// taintOf returns the taint of the variables that a pass sets.
func taintOf(p *executor.Pass) vars.Taint {
	if p.NoLog {
		return p.Taint | vars.Secret
	}
	return p.Taint
}

func (b *batch) storeVariables(t *expand.Task, p *executor.Pass, hosts []string) {
	taint := taintOf(p)
	facts := p.Data.Dict("ansible_facts")
	if p.IncludedVars != nil || p.Variables != nil && !p.Cacheable {
		facts = nil
	}
	for _, host := range hosts {
		for _, e := range p.IncludedVars.Entries() {
			b.Vars.Include(host, value.Str(e.Key), vars.Binding{Raw: e.Value, At: e.At, Source: vars.SourceIncluded, Taint: taint & vars.Secret})
		}
		for _, e := range p.Variables.Entries() {
			name := value.Str(e.Key)
			if e.At == nil {
				e.At = &t.At
			}
			b.Vars.Set(host, name, vars.Binding{Raw: e.Value, At: e.At, Source: vars.SourceSetFact, Taint: taint, Blank: p.Blanks[name]})
		}
		if facts.Len() > 0 {
			b.Vars.AddFacts(host, facts)
		}
	}
}

// creditNestingOnce leaves group_by unchanged for a host that is in the group already, if an earlier
// host has given the group its parents.
func (b *batch) creditNestingOnce(s *step, o *executor.Outcome) {
	m := o.Passes[0].Membership
	if m.Parents == nil {
		return
	}
	nesting := strings.Join(slices.Concat(m.Groups, m.Parents), " ")
	if s.nestings[nesting] && b.Inventory.Holds(m.Host, m.Groups, nil, nil) {
		o.Changed = false
		o.Data.Set("changed", false)
	}
	mark(&s.nestings, nesting)
}

// join carries out add_host and group_by, in one change to the inventory.
func (b *batch) join(memberships []*action.Membership, at diag.Pos) {
	if len(memberships) == 0 {
		return
	}
	b.memberships = append(b.memberships, memberships...)
	if err := b.enrol(memberships, at); err != nil {
		b.err = err
	}
}

func (b *batch) enrol(memberships []*action.Membership, at diag.Pos) error {
	defer b.publishHosts()
	defer b.Vars.InventoryChanged()
	return b.Inventory.Change(func(inv *inventory.Builder) error {
		for _, m := range memberships {
			host := inv.Implicit(m.Host)
			if host == nil && m.Parents != nil && !inv.HasHost(m.Host) {
				continue // a refresh has removed it
			}
			if host == nil || m.Parents == nil { // add_host lists a host; group_by only places one
				if !inv.HasHost(m.Host) && !slices.Contains(b.added, m.Host) {
					b.added = append(b.added, m.Host)
				}
				isNew := !inv.HasHost(m.Host)
				if host = inv.Host(m.Host); isNew {
					inv.Join(inv.Group("all"), host) // directly, so it is listed before the hosts of the groups below
				}
			}
			inv.SetHostVars(host, m.Vars)
			for _, name := range m.Groups {
				inv.Join(inv.Group(name), host)
				for _, parent := range m.Parents {
					if _, err := inv.Nest(inv.Group(parent), inv.Group(name), at); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
}

func (b *batch) addStats(stats *action.Stats, hosts []string) {
	if stats == nil {
		return
	}
	if !stats.PerHost {
		hosts = []string{"_run"}
	}
	for _, host := range hosts {
		figures := b.custom.Dict(host).Clone()
		for name, v := range stats.Data.All() {
			if stats.Aggregate && figures.Has(name) {
				v = aggregate(figures.Get(name), v)
			}
			figures.Set(name, v)
		}
		b.custom.Set(host, figures)
	}
}

// aggregate adds two figures of one kind. A figure of another kind leaves the first as it is.
func aggregate(sum, more any) any {
	if value.TypeName(sum) != value.TypeName(more) {
		return sum
	}
	switch sum := sum.(type) {
	case int:
		n, _ := more.(int)
		return sum + n
	case float64:
		return sum + more.(float64)
	case string:
		return sum + more.(string)
	case *value.List:
		return value.NewList(slices.Concat(sum.Items, more.(*value.List).Items)...)
	case *value.Dict:
		return value.Merge(sum, more.(*value.Dict))
	}
	return more
}
