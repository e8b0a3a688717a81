package scheduler

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/action"
	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/diagnosis"
	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/executor"
	"github.com/gplay-project/gplay/internal/inventory"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/vars"
)

// receive counts and announces a host's outcome as soon as it arrives.
func (b *batch) receive(s *step, i int, o *executor.Outcome) {
	m, t := s.members[i], s.start.Task
	s.outcomes[i] = o
	if t.Role != nil && (o.Status == event.OK || o.Status == event.Failed) {
		mark(&m.roleRan, t.Role.ID)
		b.tellOfTeardown(t.Teardown, m)
	}
	if o.Status == event.OK && o.Changed && !b.notify(s, m, o) {
		return
	}
	b.count(s, m, o)
	b.emit(&o.Result)
	if o.Status == event.Skipped && !t.Keywords.Has("register") {
		s.outcomes[i] = nil // nothing more is needed of it, and a long loop on many hosts is large
	}
	if err := refuseDebugger(s, o); err != nil {
		b.err = err
	}
	// Effects wait for the end of the step, so that every host sees the same hostvars and can share
	// what is computed from them. Hosts that take turns see each other's, as content relies on.
	if s.width == 1 {
		b.applyEffects(s, i, i+1)
	}
}

func (b *batch) count(s *step, m *member, o *executor.Outcome) {
	m.counted = true
	switch {
	case o.Status == event.Skipped:
		m.Skipped++
	case o.Status == event.OK && s.start.Task.IsInclude(): // counted for each file that it brings
	case o.Status == event.OK || o.Ignored:
		m.OK++
		if o.Ignored {
			m.Ignored++
		}
		if o.Changed && o.Status != event.Unreachable {
			m.Changed++
		}
	default:
		b.lose(s, m, o)
	}
}

// lose handles a failure that is not ignored.
func (b *batch) lose(s *step, m *member, o *executor.Outcome) {
	m.failures = append(m.failures, diagnosis.Explain(o, &b.Files.Secrets))
	switch {
	case o.Status == event.Unreachable:
		m.Unreachable++
		m.unreachable = true
	case s.at.rescuable:
		t := s.start.Task
		// Ansible's recap counts these as failed although the rescue runs.
		if o.Passes[0].Inclusion != nil || t.Handler && !b.Level.HandlerFailureRescued {
			m.Failed++
		} else {
			m.Rescued++
		}
		m.failing = true
		failedTask := value.DictOf("name", taskName(t, s.scope), "action", t.Action, "args", o.Passes[len(o.Passes)-1].Args.Clone(), "tags", t.Tags)
		failedTask.Update(value.DictOf("when", writtenConditions(t), "register", t.Keywords.Get("register")))
		for _, host := range b.audience(s, m) {
			b.Vars.Set(host, "ansible_failed_task", registered(failedTask, o, t))
			b.Vars.Set(host, "ansible_failed_result", registered(o.FailedResult(), o, t))
		}
	default:
		m.Failed++
		m.failing, m.failed = true, true
	}
}

func writtenConditions(t *plan.Task) *value.List {
	conditions := make([]any, len(t.When))
	for i, condition := range t.When {
		if conditions[i] = condition.Value; plan.HasTemplate(condition.Value) {
			conditions[i] = value.Str(condition.Value)
		}
	}
	return value.NewList(conditions...)
}

func registered(v any, o *executor.Outcome, t *plan.Task) vars.Binding {
	binding := vars.Binding{Raw: v, At: &t.At, Source: vars.SourceRegistered, Taint: vars.Untrusted}
	for _, p := range o.Passes {
		binding.Taint |= p.Taint & vars.Secret
	}
	if o.NoLog {
		binding.Taint |= vars.Secret
	}
	return binding
}

// audience lists the hosts that get a task's variables: under run_once, the whole batch.
func (b *batch) audience(s *step, m *member) []string {
	if !s.runOnce {
		return []string{m.Name}
	}
	var names []string
	for _, other := range b.members {
		if !other.unreachable {
			names = append(names, other.Name)
		}
	}
	return names
}

// applyEffects stores what the task registered and set on the step's hosts from first up to end.
func (b *batch) applyEffects(s *step, first, end int) {
	t := s.start.Task
	register := t.Keywords.Text("register")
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
			for _, host := range audience {
				b.Vars.Set(host, register, binding)
			}
		}
		if o.NoLog {
			b.rememberSecrets(o)
		}
	}
	b.join(memberships, t.At)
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

func (b *batch) storeVariables(t *plan.Task, p *executor.Pass, hosts []string) {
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
				host = inv.Host(m.Host)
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

// tellOfTeardown says which dependencies a teardown entry point left out, once it really runs.
func (b *batch) tellOfTeardown(teardown *plan.Teardown, m *member) {
	if teardown == nil || b.told[teardown] {
		return
	}
	var names []string
	for _, role := range teardown.LeftOut {
		if (role.AllowDuplicates || !m.roleDone[role.ID]) && !slices.Contains(names, role.FullName()) {
			names = append(names, role.FullName())
		}
	}
	if b.told[teardown] = len(names) > 0; len(names) > 0 {
		b.Warn(diag.Errorf(teardown.At, "'%s' tears the role %s down, so these dependencies were not installed: %s",
			teardown.EntryPoint, teardown.Role, strings.Join(names, ", ")).WithHint("Use --role-deps=always to run them."))
	}
}
