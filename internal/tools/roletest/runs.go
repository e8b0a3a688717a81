package roletest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
)

// phase tells the runs of one test apart.
type phase string

const (
	earlierRun phase = "before"
	ownRun     phase = "run"
	secondRun  phase = "again"
)

// moleculeTag marks the tasks that Molecule leaves out of its second run.
const moleculeTag = "molecule-idempotence-notest"

func (m *mock) answersIn(p phase) bool { return m.During == "" || m.During == p }

// delay is how much later than the first a run starts, so that content which depends on the clock shows it.
func (p phase) delay() time.Duration {
	if p == secondRun {
		return time.Minute + time.Second
	}
	return 0
}

// start is the time on a host when a run starts.
func (p phase) start() time.Time { return time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(p.delay()) }

// runBefore brings the hosts into the state that another run leaves.
func (t *trial) runBefore(ctx context.Context, e *earlier) []Problem {
	s := *t.scenario
	s.setup = setup{Playbook: e.Playbook, Role: e.Role, TasksFrom: e.TasksFrom, Vars: e.Vars, ExtraVars: e.ExtraVars}.within(t.setup)
	if e.Role != "" {
		s.TasksFrom = e.TasksFrom
	}
	s.Limit, s.Tags, s.SkipTags, s.CheckMode = e.Limit, e.Tags, nil, nil
	s.expect, s.origins = nil, append([]*placed{&e.placed}, s.origins...)
	run := t.another(&s, earlierRun)
	return during("before the test", run.play(ctx, run.mishaps))
}

// runAgain runs the same on the state that the test left.
func (t *trial) runAgain(ctx context.Context) []Problem {
	if len(t.report.Losses) > 0 || t.fatal != nil || isOn(t.CheckMode) {
		return nil // the run was not meant to reach its state
	}
	s := *t.scenario
	s.expect, s.SkipTags = nil, append(slices.Clone(t.project.Settings.SkipTags), moleculeTag)
	run := t.another(&s, secondRun)
	return during("in the second run", run.play(ctx, func() []Problem {
		if len(run.steps) == 0 && run.fatal == nil {
			return nil
		}
		run.expect = t.expect // for the warnings that it allows
		return slices.Concat(run.mishaps(), run.flaws(), run.changes())
	}))
}

func during(when string, problems []Problem) []Problem {
	for i := range problems {
		problems[i].Message = when + ", " + problems[i].Message
	}
	return problems
}

// changes names each task that changed something and may not.
func (t *trial) changes() []Problem {
	problem := Problem{At: t.pos("idempotent"), Hint: "Make each change only what differs, or list it in 'may_change'."}
	named := map[*event.TaskStart]bool{}
	for _, s := range t.steps {
		if !s.Changed || s.Status == event.Skipped || named[s.Task] || slices.ContainsFunc(t.MayChange, s.isNamed) {
			continue
		}
		named[s.Task], t.unsettled = true, append(t.unsettled, s.Task.Name)
		text := "'" + s.Task.Name + "' changed for " + s.where()
		if s.Module.Is(commands) && !s.Task.Task.Handler && !s.Task.Task.Keywords.Has("changed_when") {
			text += ": a command does, unless it has creates, removes or changed_when"
		} else if !s.Module.Is(spec.ControllerOnly) {
			text += ": " + s.detail()
		}
		problem.Notes = append(problem.Notes, Note{s.Task.Task.At, text})
	}
	if problem.Notes == nil {
		return nil
	}
	problem.Message = fmt.Sprintf("%d %s changed something, so the content is not idempotent", len(named), map[bool]string{true: "task", false: "tasks"}[len(named) == 1])
	return []Problem{problem}
}

// verifyMayChange refuses a name in may_change that is no task's.
func (t *trial) verifyMayChange() (problems []Problem) {
	at := t.pos("may_change")
	if t.MayChange != nil && t.Idempotent == nil {
		return []Problem{{At: at, Message: "'may_change' needs 'idempotent'"}}
	}
	for _, name := range t.MayChange {
		if _, err := t.modulesOf(&subject{placed: placed{at: at}, Task: name}, false); err != nil {
			problems = append(problems, problemOf(err))
		}
	}
	return problems
}

// The names of the sources behind input.Now and input.Seed.
const clockSource, seedSource = "clock", "seed"

// chance is the clock and the random numbers of a task on a host. A test with a snapshot gets the same each time,
// and its second run gets others.
type chance struct {
	trial *trial
	task  *event.TaskStart // nil outside a task
	host  string
}

// Inputs implements executor.Double.
func (d double) Inputs(task *event.TaskStart, host string) input.Recorder {
	return chance{d.trial, task, host}
}

// Record implements input.Recorder.
func (c chance) Record(source input.Source) (any, error) {
	t := c.trial
	switch isFixed := isOn(t.Snapshot); {
	case source.Name == clockSource && isFixed:
		return int(t.phase.start().UnixMicro()), nil
	case source.Name == clockSource:
		return int(time.Now().Add(t.phase.delay()).UnixMicro()), nil
	case source.Name == seedSource && isFixed:
		key := cmp.Or(c.task, &event.TaskStart{}).Name + " " + c.host
		t.mu.Lock()
		defer t.mu.Unlock()
		t.draws[key]++
		return fmt.Sprint(t.phase, key, t.draws[key]), nil
	}
	return source.Read()
}

// CachedFacts implements vars.Inputs.
func (chance) CachedFacts(_ string, load func() *value.Dict) *value.Dict { return load() }
