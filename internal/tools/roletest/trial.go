package roletest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
)

// trial is one run of a scenario. It shares nothing that changes with that of another, golden files aside.
type trial struct {
	*scenario
	*stage
	phase   phase
	options *Options
	goldens *goldens
	result  *Result

	root       string // the project's folder
	project    *session.Session
	plan       *expand.Playbook // nil if the test could not be set up
	moduleKeys map[string]string
	content    *content
	ranks      map[string]int // of the hosts in the inventory
	ownHosts   map[string]*host
	cancel     context.CancelFunc
	words      lazy.Memo[any, []string] // see wordsOf

	// The stage's lock guards this group while hosts run.
	sent     map[*executor.Pass]*sent
	jobs     map[string]*value.Dict
	steps    []step
	latest   map[item]*deed
	skips    map[*event.TaskStart]int
	sides    map[side]bool
	blanks   map[string]blanks // by host
	draws    map[string]int    // of chance, by task and host
	warnings []*diag.Error
	refusals []*diag.Error

	report         event.Report
	fatal          error // what ended the run at once
	fatalExpected  bool
	failures       map[spot][]step
	named          map[string][]int // the steps, by each name of their tasks; "" has all
	expectedLosses map[string]bool
}

// stage is what the runs of one test share: those before it, its own and the second.
type stage struct {
	mutant *mutant // nil unless a fault is planted
	budget int     // if it is not zero, the number of steps after which a run is taken to be endless

	mu        sync.Mutex
	machines  map[string]*machine
	calls     map[*mock]map[string]int  // by host
	returned  map[*mock]map[string]bool // for each key of a mock that names no module, whether one that it answered has it
	reached   map[diag.Pos]bool         // the files that were read and the tasks, with whether they got past their conditions
	taken     int                       // steps
	wanted    []*value.Dict             // the mocks that the content cannot do without
	unsettled []string                  // the tasks that changed something in the second run
}

func newTrial(s *scenario, options *Options, goldens *goldens) *trial {
	shared := &stage{
		machines: map[string]*machine{}, calls: map[*mock]map[string]int{}, returned: map[*mock]map[string]bool{}, reached: map[diag.Pos]bool{},
	}
	return (&trial{stage: shared, options: options, goldens: goldens, result: &Result{Name: s.name, At: s.at}}).another(s, ownRun)
}

// another returns a run on the same hosts, and for the same result.
func (t *trial) another(s *scenario, p phase) *trial {
	return &trial{
		scenario: s, stage: t.stage, phase: p, options: t.options, goldens: t.goldens, result: t.result,
		moduleKeys: map[string]string{}, ranks: map[string]int{}, ownHosts: map[string]*host{}, sent: map[*executor.Pass]*sent{},
		latest: map[item]*deed{}, jobs: map[string]*value.Dict{}, sides: map[side]bool{}, blanks: map[string]blanks{}, draws: map[string]int{}, expectedLosses: map[string]bool{},
	}
}

// run carries out the whole test.
func (t *trial) run(ctx context.Context) {
	started := time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			t.plan, t.result.Problems = nil, []Problem{{At: t.at, Message: fmt.Sprintf("gplay has a bug: %v", fault)}}
		}
		t.result.Elapsed = time.Since(started)
	}()
	for _, e := range t.Before {
		if t.result.Problems = t.runBefore(ctx, e); len(t.result.Problems) > 0 {
			return
		}
	}
	if t.result.Problems = t.play(ctx, t.judge); len(t.result.Problems) == 0 && isOn(t.Idempotent) {
		t.result.Problems = t.runAgain(ctx)
	}
}

// play runs the role or playbook once, and returns what judge finds, with no secret in it.
func (t *trial) play(ctx context.Context, judge func() []Problem) (problems []Problem) {
	ctx, t.cancel = context.WithCancel(ctx)
	defer t.cancel()
	err := t.open()
	if t.project != nil {
		defer t.project.Close()
		defer func() { t.hideSecrets(problems) }()
	}
	if err == nil {
		err = t.resolveModules()
	}
	if err != nil {
		t.plan = nil
		return []Problem{problemOf(err)}
	}
	t.prepareHosts()
	_, t.fatal = scheduler.New(t.project, scheduler.Options{
		Runner: double{t}, Double: double{t}, Observer: event.ObserverFunc(t.observe), Watch: event.Watch{NoSkippedItems: true},
		Sleep: func(ctx context.Context, _ time.Duration) error { return ctx.Err() },
	}).Playbooks(ctx, []*expand.Playbook{t.plan})
	if ctx.Err() != nil {
		return []Problem{{At: t.at, Message: "the run did not end"}}
	}
	t.sortSteps()
	t.noteReach()
	return judge()
}

func (t *trial) prepareHosts() {
	for _, h := range t.Hosts {
		t.ownHosts[h.name] = h
	}
	for i, h := range t.project.Inventory.Hosts() {
		t.ranks[h.Name] = i
	}
	if t.Playbook == "" { // a role may read any host's facts, and has no play of its own to gather them
		for _, h := range t.project.Inventory.Hosts() {
			t.project.Vars.AddFacts(h.Name, t.machine(h.Name).gather(t.factsOf(h.Name)))
		}
	}
}

// sortSteps puts the hosts of each task in the inventory's order, as they end in any.
func (t *trial) sortSteps() {
	var tasks []*event.TaskStart
	byTask := map[*event.TaskStart][]step{}
	for _, s := range t.steps {
		if byTask[s.Task] == nil {
			tasks = append(tasks, s.Task)
		}
		byTask[s.Task] = append(byTask[s.Task], s)
	}
	t.steps = t.steps[:0]
	ranks := map[string]int{}
	for _, task := range tasks {
		for rank, host := range task.Hosts {
			ranks[host] = rank
		}
		slices.SortStableFunc(byTask[task], func(a, b step) int { return ranks[a.Host] - ranks[b.Host] })
		t.steps = append(t.steps, byTask[task]...)
	}
}

func (t *trial) judge() (problems []Problem) {
	flaws := t.flaws()
	for _, e := range t.expect {
		if problem, err := t.verify(e); err != nil {
			problems = append(problems, problemOf(err))
		} else if problem != nil {
			problems = append(problems, *problem)
		}
	}
	// The causes come first, as they often explain the rest.
	problems = slices.Concat(t.mishaps(), flaws, problems, t.verifyMayChange())
	if len(problems) == 0 && isOn(t.Snapshot) { // a run that went wrong is not worth keeping
		problems = t.verifySnapshot()
	}
	return problems
}

// mishaps lists what the test refused to do, and the failures that it did not expect.
func (t *trial) mishaps() (problems []Problem) {
	for _, refusal := range t.refusals {
		problems = append(problems, problemOf(refusal))
	}
	return append(problems, t.unexpectedFailures()...)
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

// remark adds a note, once, to one of the result's lists.
func (t *trial) remark(list *[]Note, at diag.Pos, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if note := (Note{at, t.project.Files.Secrets.Hide(text)}); t.phase == ownRun && !slices.Contains(*list, note) {
		*list = append(*list, note)
	}
}

func (t *trial) hideSecrets(problems []Problem) {
	hide := t.project.Files.Secrets.Hide
	for i := range problems {
		p := &problems[i]
		p.Message, p.Hint, p.Diff = hide(p.Message), hide(p.Hint), hide(p.Diff)
		for j := range p.Notes {
			p.Notes[j].Text = hide(p.Notes[j].Text)
		}
	}
}

// finish completes the result, and masks the secrets in it.
func (t *trial) finish() {
	if t.project == nil {
		return
	}
	t.hideSecrets(t.result.Problems)
	slices.SortFunc(t.result.Remarks, compareNotes)
	slices.SortFunc(t.result.Assumed, compareNotes)
	if !t.options.Trace {
		return
	}
	hide := t.project.Files.Secrets.Hide
	for _, s := range t.steps {
		t.result.Trace = append(t.result.Trace, Step{s.status(), hide(s.where()), hide(s.Task.Name), hide(s.detail())})
	}
	for _, warning := range t.warnings {
		t.result.Warnings = append(t.result.Warnings, Note{warning.At, hide(warning.Msg)})
	}
}
