// Package check finds the faults of playbooks without running them.
//
// A false alarm costs more than a miss. What is wrong in any run is an error; what depends on the
// inventory or on the hosts is an error only if a run is sure to meet it.
package check

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

const wantsPlaybook = "To check a file of tasks, name its role's folder, or name a playbook that uses it."

type checker struct {
	*session.Session
	walker     *preview.Walker
	playbook   string // the file that is being walked
	findings   map[findingKey]Finding
	ceiling    Severity          // the most that a fault in the task at hand can be
	visiting   *preview.Visit    // nil between plays
	read       map[diag.Pos]bool // the tasks that have been read
	met                          // anything else that needs reading only once
	names      names
	references map[*diag.Pos][]templating.Reference // of each variable, by its place

	notifications []notification // of the play being walked
	isRoleAlone   bool           // a role is being walked without the play that would use it
	baseDirs      []string
	spared        map[*expand.RoleUse]bool // the dependencies of a teardown that would run
	installsDeps  bool                     // the settings let a teardown install dependencies

	onlyLacks bool                 // nothing else is asked for
	lacks     map[string]ratedLack // by their subjects
	isSteered bool                 // a callback may set variables, which may rule any task out
	installs  bool                 // a task so far may have installed a collection or a plugin
	// needsNoReading, if it is set, picks the tasks of which only the module is looked at.
	needsNoReading func(*preview.Visit) bool

	// incomplete says that some content could not be loaded.
	incomplete bool
	files      []projectFile // see projectFiles
}

// Playbooks checks playbooks, and roles by their folders, as if they were run in order. p must have been opened with ScopeTeardowns,
// and cannot be used for a run afterwards.
func Playbooks(p *session.Session, paths []string) *Report {
	c := newChecker(p)
	c.walk(paths)
	for _, file := range c.walker.InventoryFiles(c.baseDirs...) { // a host may join their group during the run
		loaded, _ := p.Files.LoadVars(file.Path)
		c.names.define(loaded)
	}
	p.Router.Plugins.ClaimCallbacks() // as a run does
	for _, dropped := range p.Router.Plugins.DroppedCallbacks() {
		c.add(Unavailable, Warning, dropped)
	}
	for _, withheld := range p.Withheld() {
		c.add(Unchecked, Note, withheld)
	}
	c.judgeVariables()
	c.judgeFields()
	c.judgeUnread()
	return c.report()
}

func newChecker(p *session.Session) *checker {
	c := &checker{
		Session: p, ceiling: Error, walker: preview.New(p), findings: map[findingKey]Finding{}, read: map[diag.Pos]bool{}, met: met{},
		references: map[*diag.Pos][]templating.Reference{}, lacks: map[string]ratedLack{},
		spared: map[*expand.RoleUse]bool{}, names: newNames(), baseDirs: []string{p.BaseDir}, installsDeps: p.Settings.RoleDeps == config.RoleDepsAlways,
	}
	w := c.walker
	w.Everything, w.Visit, w.EndPlay, w.Problem, w.Loaded = true, c.visit, c.endPlay, c.loadProblem, c.readVariables
	w.Unfollowed = func(t *expand.Task) {
		c.add(Unchecked, Note, diag.Errorf(t.ActionAt, "what this %s loads was not checked", t.Module.Name))
	}
	return c
}

func (c *checker) walk(paths []string) {
	for _, path := range paths {
		if sys.IsDir(path) {
			c.walkRoles(loader.Resolve("", path))
		} else {
			c.playbook = loader.Resolve("", path)
			c.walker.Playbook(path)
		}
	}
}

// met is the things that have been met.
type met map[any]bool

// first reports whether key is met for the first time.
func (m met) first(key any) bool {
	known := m[key]
	m[key] = true
	return !known
}

// firstRead is first for text that is worth reading again where its faults weigh more.
func (c *checker) firstRead(key any) bool {
	type weighed struct {
		key     any
		ceiling Severity
		reached bool
	}
	return c.first(weighed{key, c.ceiling, c.visiting != nil && c.visiting.Reach != preview.Never})
}

func (c *checker) visit(v *preview.Visit) {
	t := v.Task
	for _, each := range v.Cases {
		if t.LoopKey == "" || each.Host != v.Cases[0].Host || each.Scope == v.Cases[0].Scope {
			for _, variables := range each.Scope.Written() {
				c.readVariables(variables)
			}
		}
	}
	c.noteRoleArguments(t)
	c.visitTask(v)
	c.checkTeardown(v)
	c.noteNotifications(v)
}

// visitTask is the part of a visit that finds what cannot run.
func (c *checker) visitTask(v *preview.Visit) {
	t := v.Task
	if c.first(t.Play) && c.Router.Plugins.CallbacksMaySetVariables() {
		c.walker.Open, c.isSteered = true, true
	}
	c.visiting = v
	if c.ceiling = Error; isForgiven(v) || v.Ended || v.Reach == preview.Never && isDead(t) {
		c.ceiling = Warning
	}
	defer func() { c.installs = c.installs || v.Reach != preview.Never && v.MayRunLocally() && mayInstall(t) }()
	if c.needsNoReading != nil && c.needsNoReading(v) {
		c.checkModule(v)
		return
	}
	if c.read[t.At] = true; c.firstRead(t.At) {
		c.readTask(t)
		c.checkArguments(t)
		c.checkLoopText(t)
	}
	c.readInherited(t)
	c.checkModule(v)
	c.checkConnection(v)
	c.checkFiles(v)
	c.evaluateTask(v)
}

func (c *checker) endPlay(play *expand.Play, cases []preview.Case) {
	c.ceiling, c.visiting = Error, nil
	c.baseDirs = append(c.baseDirs, play.Place().Play.BaseDir)
	for _, each := range cases {
		for _, variables := range each.Scope.Written() {
			c.readVariables(variables)
		}
	}
	c.readPlay(play)
	c.checkStrategy(play, cases)
	c.checkNotifications()
}

// severityAt rates a fault that fails a task whenever it runs.
func severityAt(v *preview.Visit, reach preview.Reach) Severity {
	if reach != preview.Sure || isForgiven(v) {
		return Warning
	}
	return Error
}

// isForgiven reports whether the host may go on after the task has failed.
func isForgiven(v *preview.Visit) bool { return v.Rescued || v.Task.MayBeOn(expand.IgnoreErrors) }

// isDead reports whether a task that no host reaches would be passed by with any inventory.
func isDead(t *expand.Task) bool {
	return t.Deselected || slices.ContainsFunc(t.When, func(condition playbook.Item) bool { return condition.Value == false })
}
