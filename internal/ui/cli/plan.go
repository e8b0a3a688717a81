package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/check"
	"github.com/gplay-project/gplay/internal/tools/plan"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/page"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const planUsage = `Usage: gplay plan [flags] PLAYBOOK...

Says what a run with the same arguments would do, and changes nothing.

It exits with 0, with 1 if a task is sure to fail, and with 4 if a host cannot be reached.`

// A plan's own exit statuses.
const (
	statusWillFail = 1
	statusDrift    = 2
)

// notForPlans lists the flags of a run that mean nothing in a plan.
var notForPlans = strings.Fields("check events list-hosts list-tags list-tasks profile step stream syntax-check version")

func planCommand(in *invocation, args []string) (int, error) {
	f, flags := newFlagSet(planUsage), &playbookFlags{}
	format, detailed := "text", false
	f.choice(&format, "format", "print the plan as `text|json`", "text", "json")
	f.BoolVar(&detailed, "detailed-exitcode", false, "exit with 2 if the run is sure to change something")
	flags.add(f, in.settings)
	for _, name := range notForPlans {
		f.Lookup(name).Hidden = true
	}
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if i := slices.IndexFunc(notForPlans, f.Changed); i >= 0 {
		return 0, usageError("--" + notForPlans[i] + " is not allowed with gplay plan")
	} else if err := flags.settle(in, f); err != nil {
		return 0, err
	}
	opened, err := flags.open(in, session.Options{BaseDir: filepath.Dir(f.Arg(0)), Connects: true})
	if err != nil {
		return 0, err
	}
	playbooks, err := opened.Load(f.Args())
	if err != nil {
		return 0, err
	} else if err := check.Admit(opened, playbooks, flags.run.StartAtTask == ""); err != nil {
		return 0, err
	}
	made, err := flags.planWithPage(in, playbooks, f.Args())
	if made == nil {
		return 0, err
	}
	if format == "json" {
		views.PlanJSON(in.console, made)
	} else {
		views.Plan(in.console, made, in.settings.Verbosity > 0)
	}
	return statusOfPlan(made, detailed), err
}

func (p *playbookFlags) planWithPage(in *invocation, playbooks []*expand.Playbook, paths []string) (*plan.Plan, error) {
	if p.reportFile == "" {
		return p.plan(in, playbooks)
	}
	file, err := page.Create(p.reportFile)
	if err != nil {
		return nil, err
	}
	gathered := views.NewPlanPage()
	p.run.Observer, p.run.Watch.Starts = gathered, true
	made, err := p.plan(in, playbooks)
	if made == nil {
		return nil, errors.Join(err, file.Close())
	}
	return made, errors.Join(err, gathered.Page(in.console, paths, made).Save(file))
}

func (p *playbookFlags) plan(in *invocation, playbooks []*expand.Playbook) (*plan.Plan, error) {
	p.run.Trace = func(line string) { in.console.Errorln(console.Plain, line) }
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	planner := plan.New(ctx, in.opened, p.run)
	defer watchSignals(in.console, planner.Interrupt, cancel)()
	return planner.Playbooks(ctx, playbooks)
}

func statusOfPlan(p *plan.Plan, detailed bool) int {
	switch {
	case p.Interrupted:
		return scheduler.StatusInterrupted
	case slices.ContainsFunc(p.Failures, func(f plan.Failure) bool { return f.Unreachable }):
		return scheduler.StatusUnreachable
	case len(p.Failures) > 0 || p.Stopped != "":
		return statusWillFail
	case detailed && p.Drifts():
		return statusDrift
	}
	return scheduler.StatusOK
}
