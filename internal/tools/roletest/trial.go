package roletest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
)

// trial is one run of a scenario. It shares nothing that changes with any other, golden files aside.
type trial struct {
	*scenario
	options *Options
	goldens *goldens
	result  *Result

	project    *session.Session
	plan       *expand.Playbook // nil if the test could not be set up
	moduleKeys map[string]string
	content    *content

	mu       sync.Mutex // guards this group while hosts run
	attempts map[*executor.Pass]int
	calls    map[*mock]map[string]int // by host
	jobs     map[string]*value.Dict
	steps    []step
	sides    map[side]bool
	written  []writtenFile
	warnings []*diag.Error
	refusals []*diag.Error

	report         event.Report
	fatal          error // what ended the run at once
	fatalExpected  bool
	expectedLosses map[string]bool
}

func newTrial(s *scenario, options *Options, goldens *goldens) *trial {
	return &trial{
		scenario: s, options: options, goldens: goldens, result: &Result{Name: s.name, At: s.at},
		moduleKeys: map[string]string{}, attempts: map[*executor.Pass]int{}, calls: map[*mock]map[string]int{},
		jobs: map[string]*value.Dict{}, sides: map[side]bool{}, expectedLosses: map[string]bool{},
	}
}

func (t *trial) run(ctx context.Context) {
	started := time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			t.plan, t.result.Problems = nil, []Problem{{At: t.at, Message: fmt.Sprintf("gplay has a bug: %v", fault)}}
		}
		t.result.Elapsed = time.Since(started)
	}()
	err := t.open()
	if err == nil {
		err = t.resolveModules()
	}
	if err != nil {
		t.plan, t.result.Problems = nil, []Problem{problemOf(err)}
		return
	}
	_, t.fatal = scheduler.New(t.project, scheduler.Options{
		Runner: double{t}, Double: double{t}, Observer: event.ObserverFunc(t.observe),
		Sleep: func(ctx context.Context, _ time.Duration) error { return ctx.Err() },
	}).Playbooks(ctx, []*expand.Playbook{t.plan})
	t.sortSteps()
	t.result.Problems = t.judge()
}

// sortSteps puts the hosts of each task in the inventory's order, as they end in any.
func (t *trial) sortSteps() {
	began := map[*event.TaskStart]int{}
	for i, s := range slices.Backward(t.steps) {
		began[s.Task] = i
	}
	slices.SortStableFunc(t.steps, func(a, b step) int {
		if a.Task != b.Task {
			return began[a.Task] - began[b.Task]
		}
		return slices.Index(a.Task.Hosts, a.Host) - slices.Index(a.Task.Hosts, b.Host)
	})
}

func (t *trial) judge() (problems []Problem) {
	for _, e := range t.expect {
		if problem, err := t.verify(e); err != nil {
			problems = append(problems, problemOf(err))
		} else if problem != nil {
			problems = append(problems, *problem)
		}
	}
	var causes []Problem // these come first, as they often explain the rest
	for _, refusal := range t.refusals {
		causes = append(causes, problemOf(refusal))
	}
	return slices.Concat(causes, t.unexpectedFailures(), problems)
}

func (t *trial) observe(e event.Event) {
	if report, isReport := e.(*event.Report); isReport {
		t.report = *report
	}
}

func (t *trial) warn(warning *diag.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.warnings = append(t.warnings, warning)
}

// refuse fails the test, even if the content goes on to ignore the error that it returns.
func (t *trial) refuse(refusal *diag.Error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.refusals, func(known *diag.Error) bool { return known.Error() == refusal.Error() }) {
		t.refusals = append(t.refusals, refusal)
	}
	return &diag.Error{Msg: refusal.Msg}
}

// finish completes the result, and masks the secrets in it.
func (t *trial) finish() {
	if t.project == nil {
		return
	}
	hide := t.project.Files.Secrets.Hide
	for i := range t.result.Problems {
		p := &t.result.Problems[i]
		p.Message, p.Diff = hide(p.Message), hide(p.Diff)
		for j := range p.Notes {
			p.Notes[j].Text = hide(p.Notes[j].Text)
		}
	}
	if !t.options.Trace {
		return
	}
	for _, s := range t.steps {
		t.result.Trace = append(t.result.Trace, Step{s.status(), hide(s.where()), hide(s.Task.Name), hide(s.detail())})
	}
	for _, warning := range t.warnings {
		t.result.Warnings = append(t.result.Warnings, Note{warning.At, hide(warning.Msg)})
	}
}
