package plan

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/launch"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
)

// Planner makes one plan. It uses up its session.
type Planner struct {
	session *session.Session
	run     *launch.Run
	hosts   remote.Runner // what lies behind the gate
	local   *machine      // the controller
	listed  map[string]bool
	logins  lazy.Memo[remote.Login, *machine]

	mu       sync.Mutex          // for what follows; it is never held while a machine's is taken
	machines map[string]*machine // by identity
	reached  map[string]*machine // by the name of a host
	changed  string              // the latest task that may have changed any machine
	astray   map[string]bool     // the hosts that check mode might have led another way
	turns    map[*event.TaskStart]int
	notes    notes
	report   *event.Report
	taking   []string
}

// New prepares a plan, whose Playbooks must then be called once with the same context. An Observer among the
// options sees the events of the run that is foreseen.
func New(ctx context.Context, s *session.Session, o launch.Options) *Planner {
	g := &Planner{
		session: s, listed: map[string]bool{}, machines: map[string]*machine{},
		reached: map[string]*machine{}, astray: map[string]bool{}, turns: map[*event.TaskStart]int{}, report: &event.Report{},
	}
	for _, host := range s.Inventory.Hosts() {
		g.listed[host.Name] = true
	}
	s.Vars.FactCache = s.Vars.FactCache.ReadOnly()
	s.Vars.Foresight = &vars.Foresight{File: g.awaitedFile, Source: g.awaitedSource, Admits: g.admitsLookup}
	observer := o.Observer
	o.Observer = event.ObserverFunc(func(e event.Event) {
		if g.observe(e); observer != nil {
			observer.Observe(e)
		}
	})
	o.Foresight, o.Journal, o.Step = foresight{g}, nil, false
	o.Sleep = func(context.Context, time.Duration) error { return nil }
	o.Gate = func(hosts remote.Runner) remote.Runner {
		g.hosts = hosts
		return gate{g}
	}
	g.run = launch.New(ctx, s, o)
	return g
}

// Interrupt cuts the plan short. It may be called from any goroutine.
func (g *Planner) Interrupt() { g.run.Interrupt() }

// Playbooks goes through playbooks in turn. An error is a fault in the content, which would end the run too.
// If the run would have begun by then, there is also a plan of what comes before.
func (g *Planner) Playbooks(ctx context.Context, playbooks []*expand.Playbook) (_ *Plan, err error) {
	if g.local, err = g.machineAt(ctx, remote.Login{Local: true}); err != nil {
		return nil, err
	}
	status, err := g.run.Playbooks(ctx, playbooks)
	if err != nil && len(g.taking) == 0 {
		return nil, err
	} else if err != nil {
		g.report.Stopped = diag.Message(err)
	}
	plan := g.assemble()
	plan.Interrupted = status == scheduler.StatusInterrupted
	return plan, err
}

func (g *Planner) observe(e event.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch e := e.(type) {
	case *event.PlayStart:
		g.taking = append(g.taking, e.Hosts...)
	case *event.TaskStart:
		g.turns[e] = cmp.Or(g.turns[e], len(g.turns)+1)
	case *event.Report:
		g.report = e
	}
}

// everyMachine lists those that have been reached.
func (g *Planner) everyMachine() (all []*machine) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.machines))
}

// latestChange names the latest task that may have changed any machine, or nothing.
func (g *Planner) latestChange() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.changed
}

// awaitedFile implements vars.Foresight.File.
func (g *Planner) awaitedFile(path string, missing bool) string {
	m := g.local
	m.mu.Lock()
	defer m.mu.Unlock()
	if task := cmp.Or(m.changerOf(path), m.changerOfMatch(path)); task != "" {
		return "what " + task + " does to " + path
	} else if missing && m.fog != "" {
		return "whether " + path + " exists after " + m.fog
	}
	return ""
}

// awaitedSource implements vars.Foresight.Source. A command that only names the project's folder, as one that asks git
// for the revision does, is taken to leave alone the files that are there.
func (g *Planner) awaitedSource(project string, tried []string) string {
	m := g.local
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.latest == "" {
		return ""
	}
	isFound := slices.ContainsFunc(tried, sys.Exists)
	for _, path := range tried {
		for _, name := range []string{filepath.Clean(path), sys.RealPath(path)} {
			task := m.below[name]
			for folder := range upwards(name) {
				if !sys.Within(folder, project) && (!isFound || sys.Exists(name)) {
					task = cmp.Or(task, m.whole[folder])
				}
			}
			if task != "" {
				return "what " + task + " does to " + name
			}
		}
	}
	return ""
}

// foresight is a Planner as a scheduler.Foresight.
type foresight struct{ *Planner }

func (g foresight) Skips(play string, at diag.Pos, unknown string) {
	g.leaveEverything("the play '"+play+"'", g.everyMachine()...)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.notes.gaps = append(g.notes.gaps, noted[Gap]{len(g.turns), "", Gap{Step: Step{Name: cmp.Or(play, "a play"), At: at}, DependsOn: unknown}})
}
