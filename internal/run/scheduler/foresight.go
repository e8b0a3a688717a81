package scheduler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/state"
)

// In a plan a host takes every way that it may take. The tasks on a way that depends on an unknown are
// supposed: the executor treats them as it does a task whose when is unknown.

// Foresight makes a run a plan.
type Foresight interface {
	executor.Foresight
	// Skips reports a play that cannot be followed, as its hosts or keywords depend on an unknown.
	Skips(play string, at diag.Pos, unknown string)
}

// outlook is what is unsure about a host's way through a play. Each text names an unknown, or is empty.
type outlook struct {
	supposed string // it is in an include, a handler or a rescue that may not run
	fallen   string // a task may have failed, and so led to a rescue
	ended    string // it may have left the play, or never have been in it
	leaving  map[*expand.RoleUse]string
	owed     map[*expand.Task]debt
	begun    bool
	within   []string // the targets of the supposed includes that it is in
}

// debt is why a handler is to run.
type debt struct{ notification, unknown string }

// membership is a host's place in a group that depends on an unknown. A placeholder may stand in the group's name.
type membership struct{ host, group, unknown string }

func (r *Run) foresees() bool { return r.options.Foresight != nil }

// suppose tells the executor what the step depends on for each host.
func (s *step) suppose() {
	if !s.run.foresees() {
		return
	}
	for _, m := range s.members {
		o := &m.outlook
		if !o.begun {
			o.begun, o.ended = true, cmp.Or(o.ended, s.batch.doubtOf(m))
		}
		unknown := cmp.Or(o.supposed, o.fallen, o.leaving[s.start.Task.Role], o.ended, s.batch.play.mayHaveEnded)
		s.run.executor.Situate(m.Name, executor.Situation{Supposed: unknown, Rescuable: s.at.rescuable})
	}
}

// doubtOf returns the unknown on which it depends whether the play's pattern selects a host.
func (b *batch) doubtOf(m *member) string {
	for _, unsure := range b.run.unsure {
		names := func(term string) bool {
			return unsure.group == "" || re.Fnmatch(unsure.group, strings.TrimLeft(term, "&!"))
		}
		if unsure.host == m.Name && slices.ContainsFunc(b.play.terms, names) {
			return unsure.unknown
		}
	}
	return ""
}

// supposing runs work with each host under a further supposition.
func supposing(members []*member, unknownOf func(i int) string, work func()) {
	for i, m := range members {
		defer func(outer string) { m.outlook.supposed = outer }(m.outlook.supposed)
		m.outlook.supposed = cmp.Or(m.outlook.supposed, unknownOf(i))
	}
	work()
}

// foresee draws the consequences of what is unsure about an outcome.
func (s *step) foresee(m *member, o *executor.Outcome) {
	if !s.run.foresees() {
		return
	}
	t, mayChange, mayFail := s.start.Task, "", ""
	for _, p := range o.Passes {
		if mayChange = cmp.Or(mayChange, p.Foreseen().Doubt); s.at.rescuable || isSet(t.Keyword(expand.IgnoreErrors)) {
			mayFail = cmp.Or(mayFail, p.Foreseen().Fallible) // and then notifies nothing
		}
	}
	for _, p := range o.Passes {
		f := p.Foreseen()
		if s.at.rescuable && !isSet(t.Keyword(expand.IgnoreErrors)) {
			m.outlook.fallen = cmp.Or(m.outlook.fallen, f.Fallible)
		}
		for _, candidate := range f.Candidates {
			including := *p
			including.Status, including.Inclusion = event.OK, candidate
			o.Status, o.Passes = event.OK, append(o.Passes, &including)
		}
		if f.Blind != "" {
			s.loseTrack(m, p)
		}
		if p.Membership != nil && cmp.Or(f.Condition, f.Sketchy) != "" {
			s.doubtMembership(p, cmp.Or(f.Condition, f.Sketchy))
		}
		switch {
		case o.Status != event.OK || p.Status != event.OK:
		case o.Changed && cmp.Or(f.Condition, mayFail) == "":
			s.owe(m, p.Notify, "")
		case o.Changed || mayChange != "":
			s.owe(m, p.Notify, cmp.Or(f.Condition, mayChange, mayFail))
			p.Notify = nil // one that no handler answers may never be sent
		}
	}
}

// loseTrack is for a pass that could not be tried, and may have done more than change its host.
func (s *step) loseTrack(m *member, p *executor.Pass) {
	t, unknown := s.start.Task, p.Forecast.Blind
	if t.Is(spec.Includes | spec.LoadsVariables | spec.SetsVariables | spec.AnyFacts) {
		s.run.Vars.LoseTrack(m.Name, unknown)
	}
	if t.Is(spec.Includes) || p.Notify == nil && isSet(t.Keyword(expand.Notify)) {
		s.owe(m, s.batch.handlers.Notifications(), unknown)
	}
	if t.Is(spec.GathersFacts) {
		m.outlook.ended = cmp.Or(m.outlook.ended, unknown)
	}
}

// owe notes how sure it is that notifications are sent, and sends those that are not.
func (s *step) owe(m *member, notifications []string, unknown string) {
	for _, notification := range notifications {
		for _, handler := range s.batch.handlers.Find(notification) {
			if m.outlook.owed == nil {
				m.outlook.owed = map[*expand.Task]debt{}
			}
			if _, isOwed := m.outlook.owed[handler]; !isOwed || unknown == "" {
				m.outlook.owed[handler] = debt{notification, unknown}
			}
			if unknown != "" {
				m.progress.Notify(notification)
			}
		}
	}
}

// runHandler takes hosts through a handler that is due.
func (b *batch) runHandler(ctx context.Context, handler *expand.Task, due []*member, at position) {
	if !b.run.foresees() {
		b.tasks(ctx, []*expand.Task{handler}, due, at)
		return
	}
	supposing(due, func(i int) string {
		defer delete(due[i].outlook.owed, handler)
		return due[i].outlook.owed[handler].unknown
	}, func() { b.tasks(ctx, []*expand.Task{handler}, due, at) })
}

// foreseeMeta handles a meta action that may not happen, and reports whether it is one.
func (s *step) foreseeMeta(ctx context.Context, m *member, o *executor.Outcome) bool {
	unknown := cmp.Or(o.Passes[0].Foreseen().Condition, o.Passes[0].Foreseen().Blind)
	if unknown == "" || o.Status == event.Skipped && o.Passes[0].Foreseen().Fallible == "" {
		return false
	}
	switch s.start.Task.Args.Text(spec.RawParams) {
	case "end_host":
		m.outlook.ended = unknown
	case "end_play":
		s.batch.play.mayHaveEnded = unknown
	case "end_batch":
		for _, other := range s.batch.members {
			other.outlook.ended = unknown
		}
	case "end_role":
		m.outlook.leaving = map[*expand.RoleUse]string{s.start.Task.Role: unknown}
	case "flush_handlers": // they may run here, and if not are still owed
		owed := maps.Clone(m.outlook.owed)
		supposing([]*member{m}, func(int) string { return unknown }, func() { s.batch.flush(ctx, []*member{m}, s.at) })
		for _, d := range owed {
			s.owe(m, []string{d.notification}, d.unknown)
			m.progress.Notify(d.notification)
		}
	}
	return true
}

// foreseeBody runs a block's body, and then its rescue for the hosts on which a task of that may have failed.
func (b *batch) foreseeBody(t *expand.Task, members []*member, body func(), rescue func([]*member)) {
	if !b.run.foresees() || !anySelected(t.Rescue) {
		body()
		return
	}
	outer := make([]string, len(members))
	for i, m := range members {
		outer[i], m.outlook.fallen = m.outlook.fallen, ""
	}
	supposing(members, func(i int) string { return outer[i] }, body)
	var rescued []*member
	var unknowns []string
	for i, m := range members {
		if unknown := m.outlook.fallen; unknown != "" && m.Active() {
			rescued, unknowns = append(rescued, m), append(unknowns, unknown)
			for _, name := range []string{"ansible_failed_task", "ansible_failed_result"} {
				b.run.apply(state.Bind{Hosts: []string{m.Name}, Name: name, Binding: vars.Binding{Raw: jinja.Unforeseen(unknown), Source: vars.SourceRegistered}})
			}
		}
		m.outlook.fallen = outer[i]
	}
	supposing(rescued, func(i int) string { return unknowns[i] }, func() { rescue(rescued) })
}

// runIncluded takes hosts through what they have included. One that may include the same again from within
// it does so only once: what is unknown the first time would never end it.
func (s *step) runIncluded(ctx context.Context, inc *inclusion, at position) {
	if !s.run.foresees() {
		s.batch.tasks(ctx, inc.tasks, inc.members, at)
		return
	}
	target := inc.first.Inclusion.Target + " " + inc.first.Args.Text("tasks_from")
	var entering []*member
	for i, m := range inc.members {
		if inc.unknowns[i] == "" {
			entering = append(entering, m)
		} else if outer := m.outlook.within; !slices.Contains(outer, target) {
			defer func() { m.outlook.within = outer }()
			entering, m.outlook.within = append(entering, m), append(slices.Clip(outer), target)
		}
	}
	supposing(inc.members, func(i int) string { return inc.unknowns[i] }, func() { s.batch.tasks(ctx, inc.tasks, entering, at) })
}

// forgivesInclude takes the hosts that may never get there out of an include that cannot be loaded. It reports
// whether that leaves none.
func (s *step) forgivesInclude(ctx context.Context, inc *inclusion, err error) bool {
	var sure []*member
	for i, m := range inc.members {
		if inc.unknowns[i] == "" {
			sure = append(sure, m)
			continue
		}
		pass := *inc.first
		pass.Host, pass.Forecast = m.Name, &executor.Forecast{Fallible: inc.unknowns[i], Risk: diag.Message(err)}
		s.run.options.Foresight.Passed(ctx, &pass)
	}
	inc.members, inc.unknowns = sure, make([]string, len(sure))
	return len(sure) == 0
}

// doubtMembership notes an add_host or a group_by that may not happen, or whose names are not known.
func (s *step) doubtMembership(p *executor.Pass, unknown string) {
	m := p.Membership
	if strings.Contains(m.Host, jinja.Placeholder) {
		m.Host = jinja.Placeholder
	}
	if s.run.Inventory.Host(m.Host) == nil {
		s.run.unsure = append(s.run.unsure, membership{m.Host, "", unknown})
	}
	for _, group := range m.Groups {
		if !s.run.Inventory.Holds(m.Host, []string{group}, nil, nil) {
			s.run.Vars.Foresight.DoubtGroup(group, unknown)
			pattern := strings.NewReplacer(jinja.Placeholder, "*", strings.ReplaceAll(jinja.Placeholder, " ", "-"), "*").Replace(group)
			s.run.unsure = append(s.run.unsure, membership{m.Host, pattern, unknown})
		}
	}
}

// foreseePlay puts the hosts whose groups are not known by name into those that a play names.
func (r *Run) foreseePlay(play *expand.Play) {
	if len(r.unsure) == 0 {
		return
	}
	terms, _, _ := r.PlayTerms(play) // the play reports a failure
	for _, unsure := range r.unsure {
		for _, term := range terms {
			mayBeGroup := !strings.ContainsAny(term, "*?[~&!") && r.Inventory.Host(term) == nil
			if mayBeGroup && strings.Contains(unsure.group, "*") && re.Fnmatch(term, unsure.group) && !r.Inventory.Holds(unsure.host, []string{term}, nil, nil) {
				r.apply(state.Join{Memberships: []*action.Membership{{Host: unsure.host, Groups: []string{term}}}, At: play.At})
				r.unsure = append(r.unsure, membership{unsure.host, term, unsure.unknown})
			}
		}
	}
}

// unlessUnforeseen returns the error of a play's keywords, unless a plan can go on without the play.
func (r *Run) unlessUnforeseen(play *expand.Play, err error) error {
	unknown := jinja.Awaits(err)
	if unknown == "" {
		return err
	}
	r.options.Foresight.Skips(play.Keywords.Text("name"), play.At, unknown)
	return nil
}
