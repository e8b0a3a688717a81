package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// This file tells later tasks of those that were not carried out.

var (
	// pathOptions and nameOptions say what a module works on.
	pathOptions = strings.Fields("dest destfile path name home creates removes")
	nameOptions = strings.Fields("name names pkg package user service unit")
)

// argumentText returns all the text in a task's arguments.
func argumentText(args *value.Dict) string {
	return strings.Join(value.Leaves[string](args), "\n")
}

// moduleWord stands for a module with its subject among a machine's words.
func moduleWord(p *executor.Pass) string {
	return p.Module.Name + ":" + strings.Join(wordsOf(strings.Join(value.Strings(cmp.Or(p.Args.Get("name"), p.Args.Get("repo"))), " ")), "+")
}

func commandLine(args *value.Dict) string {
	return strings.TrimSpace(cmp.Or(args.Text(spec.RawParams), args.Text("cmd"), shlex.Join(value.Strings(args.Get("argv")))))
}

// leaveUnseen tells later tasks what one may have done that the overlay does not have.
func (g *Planner) leaveUnseen(ctx context.Context, t *turn) {
	p, f := t.pass, t.pass.Forecast
	var machines []*machine
	if m := g.machineOf(ctx, t); m != nil {
		machines = []*machine{m}
	} else if p.Delegate == jinja.Placeholder {
		machines = g.everyMachine()
	}
	if p.Module.Is(spec.Includes) {
		g.leaveEverything(t.title, machines...)
		return
	}
	to, _ := f.Target() // without one there is no machine
	r := newReach(t, to)
	if dir := p.Args.Text("chdir"); dir != "" {
		r.enter(dir)
	}
	if p.Module.Is(commands) {
		script := commandLine(p.Args) + "\n" + t.script
		if slices.ContainsFunc(shlex.Programs(script), func(program string) bool { return slices.Contains(shells, program) }) {
			script += "\n" + p.Args.Text("stdin")
		}
		r.addScript(script, !p.Changed && f.Doubt == "")
	} else {
		r.Anything, r.programs = !p.Module.Is(spec.OnlyFiles|spec.WritesController) || p.Args == nil, []string{moduleWord(p)}
	}
	for _, option := range pathOptions {
		if name := p.Args.Text(option); option != "name" || p.Module.Is(spec.OnlyFiles) || path.IsAbs(name) {
			r.addPath(name)
		}
	}
	for _, option := range nameOptions {
		r.Words = append(r.Words, wordsOf(strings.Join(value.Strings(p.Args.Get(option)), " "))...)
	}
	if p.Module.Is(spec.WritesController) {
		here := newReach(t, remote.Target{Login: remote.Login{Local: true}})
		here.addPath(p.Args.Text("dest"))
		if g.local.add(here.Unknown); p.Module.Is(spec.FetchesFile) {
			return
		}
	}
	for _, m := range machines {
		m.add(r.Unknown, r.programs...)
		m.blurKernel(t.title, r.kernel)
		if r.Anything && p.Module.Is(spec.OnlyFiles) {
			m.mayUndo(t.title)
		}
	}
	if r.Anything || len(r.Paths) > 0 {
		g.noteChange(t.title)
	}
}

// leaveEverything is for tasks that the plan cannot even list.
func (g *Planner) leaveEverything(title string, machines ...*machine) {
	for _, m := range machines {
		m.add(overlay.Unknown{Task: title, Paths: []string{"/"}, Anything: true})
	}
	g.noteChange(title)
}

func (g *Planner) noteChange(title string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.changed = title
}
