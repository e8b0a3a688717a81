package scheduler

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/role"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/journal"
)

// inclusion is a file or role with the hosts that include it with the same variables.
type inclusion struct {
	first    *executor.Pass
	members  []*member
	tasks    []*expand.Task
	unknowns []string                   // by member: in a plan, what it depends on whether the host includes it
	items    map[*member]journal.Within // of a loop, if the run keeps a journal
}

// loadInclusions loads and announces what a dynamic include came to.
func (s *step) loadInclusions(ctx context.Context) []*inclusion {
	t := s.start.Task
	inclusions := groupInclusions(s)
	for _, inc := range inclusions {
		var err error
		if inc.tasks, err = s.batch.load(t, inc.first.Inclusion); err != nil {
			if !s.forgivesInclude(ctx, inc, err) {
				s.includeFailed(inc, err)
			}
			continue
		}
		if t.IncludesRole() && !s.run.Level.RoleIncludeAnnounced {
			continue
		}
		included := &event.Included{Task: s.start, Target: inc.first.Inclusion.Target, HasItem: inc.first.IsItem, Label: inc.first.Label}
		if name := inc.first.Data.Text("include"); t.Role != nil && filepath.Join(t.Role.Path, "tasks", name) == included.Target {
			included.Target = t.Role.Path + "/tasks/" + name // Ansible shows any ".." as it was written
		}
		if inc.first.NoLog || s.readsNoLogEarly(inc.first) && isSet(t.Keyword(expand.NoLog)) {
			included.HasItem, included.Label = true, "(censored due to no_log)"
		}
		for _, m := range inc.members {
			s.run.count(m, event.Counts{OK: 1})
			included.Hosts = append(included.Hosts, m.Name)
		}
		s.run.emit(included)
	}
	return inclusions
}

func (s *step) runInclusions(ctx context.Context, inclusions []*inclusion) {
	inside := s.at
	inside.nested, inside.block, inside.rescuing = true, nil, false
	for i, inc := range inclusions {
		inside.trail = &trail{outer: s.at.trail, later: inclusions[i+1:]}
		s.runItem(ctx, inc, inside)
	}
}

// readsNoLogEarly reports whether Ansible takes an include's no_log as it is written, and so alike for all hosts.
func (s *step) readsNoLogEarly(p *executor.Pass) bool {
	return p.IsItem || !s.run.Level.IncludesValidated
}

// load expands an include. One that is sure to reach a module which the installed Ansible lacks too
// is content that cannot be parsed, as it is for Ansible.
func (b *batch) load(t *expand.Task, what *expand.Inclusion) ([]*expand.Task, error) {
	tasks, err := t.Include(*what, b.handlers.Roster)
	if err != nil || b.run.options.Double != nil {
		return tasks, err
	}
	if sure := sureToBeUnavailable(tasks); sure != nil && b.run.Router.Plugins.Ansible.Package() != "" {
		return nil, executor.Unavailable(sure.Module, sure.ActionAt)
	}
	return tasks, nil
}

func groupInclusions(s *step) []*inclusion {
	var inclusions []*inclusion
	byKey := map[string][]*inclusion{}
	for i, o := range s.outcomes {
		if o == nil || o.Status != event.OK {
			continue
		}
		// A host that includes the same thing twice joins a second group.
		repeats := map[string]int{}
		for index, p := range o.Passes {
			if p.Status != event.OK {
				continue
			}
			isHidden := p.NoLog && !s.readsNoLogEarly(p)
			key := p.Inclusion.Target + p.Inclusion.RoleDeps + value.Repr(value.Tuple{p.Args, isHidden, p.Loop.Vars, p.Inclusion.Apply.Clone()})
			if repeats[key] == len(byKey[key]) {
				inclusions = append(inclusions, &inclusion{first: p, items: map[*member]journal.Within{}})
				byKey[key] = append(byKey[key], inclusions[len(inclusions)-1])
			}
			group := byKey[key][repeats[key]]
			group.members = append(group.members, s.members[i])
			group.unknowns = append(group.unknowns, p.Foreseen().Condition)
			if j := s.run.options.Journal; j != nil && p.IsItem {
				group.items[s.members[i]] = j.Item(s.members[i].Name, index)
			}
			repeats[key]++
		}
	}
	return inclusions
}

// includeFailed fails the hosts of an include that cannot be loaded. Content that cannot be parsed ends the run.
func (s *step) includeFailed(inc *inclusion, err error) {
	located, _ := errors.AsType[*diag.Error](err)
	fatal := located != nil && located.Kind == diag.Syntax
	if rescuable, given := value.Bool(inc.first.Args.Get("rescuable")); given && !rescuable {
		fatal, err = true, &diag.Error{Kind: diag.Syntax, At: s.start.Task.At, Msg: diag.Message(err), Err: err}
	} else if (given || s.run.Level.RescuableRoleFiles) && s.start.Task.IncludesRole() && errors.Is(err, role.ErrNoSuchFile) {
		fatal = false
	}
	if fatal {
		s.run.abort(err)
		return
	}
	for _, m := range inc.members {
		pass := *inc.first
		pass.Host, pass.Status, pass.Err, pass.IsItem = m.Name, event.Failed, err, false
		pass.Data = value.DictOf("failed", true, "reason", err.Error(), "msg", err.Error())
		s.lose(m, &executor.Outcome{Result: pass.Result, Passes: []*executor.Pass{&pass}})
		shown := pass.Result
		shown.Looped = inc.first.IsItem
		s.run.emit(&shown)
	}
	if inc.first.IsItem && !inc.first.NoLog && !inc.first.Secret { // a loop's failure has no line of its own
		s.run.Warn(diag.Errorf(s.start.Task.At, "%s", diag.Message(err)))
	}
}
