package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/check"
	"github.com/gplay-project/gplay/internal/tools/preview"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

// reportVariable names the file to which the test program adds each disagreement.
const reportVariable = "GPLAY_TEST_DISAGREEMENTS"

// arrival is a host at a task, by the way that leads there.
type arrival struct{ host, way string }

func arrivalAt(host string, t *expand.Task) arrival {
	way := fmt.Sprint(t.At, ":", t.At.Column)
	for step := t.Trail; step != nil; step = step.Outer {
		way += fmt.Sprint(" from ", step.At, ":", step.At.Column)
	}
	return arrival{host, way}
}

// comparison is the run's executor.Double. It compares what the run finds with what a preview has said.
type comparison struct {
	// claims holds the known variables at each visit that may happen, as explain would show them.
	claims map[arrival][]map[string]string

	mu            sync.Mutex
	met           map[arrival]bool
	found         []string
	beforeFailure int  // how many of those came before the first failure; negative until there is one
	hasDropped    bool // a host may have left the play's lists, though a rescue follows
}

// runAndCompare does what the arguments say. If that is to run playbooks, it previews and checks them first.
func runAndCompare(report string) int {
	open := func(o session.Options) (in *invocation, flags *playbookFlags, s *session.Session, paths []string) {
		settings, err := config.Load(os.Environ(), func(*diag.Error) {})
		if err != nil || len(os.Args) > 1 && subcommand(os.Args[1]) != nil {
			return
		}
		in, flags = &invocation{settings: settings, console: console.New(os.Stdout, os.Stderr, settings)}, &playbookFlags{}
		f := newFlagSet(playbookUsage())
		flags.add(f, settings)
		if _, err := f.parse(in.console, os.Args[1:]); err != nil || flags.settle(in, f) != nil || flags.syntaxCheck || flags.listing != (views.Listing{}) {
			return
		}
		if flags.run.FlushCache && !o.Connects {
			settings.FactCache = "memory" // which is how check and explain do without the cache
		}
		o.BaseDir, o.Check = filepath.Dir(f.Arg(0)), flags.check
		s, _ = flags.open(in, o)
		return in, flags, s, f.Args()
	}
	in, flags, s, paths := open(session.Options{Connects: true})
	// Neither check nor explain can start in the middle.
	if s == nil || flags.run.StartAtTask != "" || flags.run.Step {
		return Main(os.Args)
	}
	defer s.Close()
	c := &comparison{claims: map[arrival][]map[string]string{}, met: map[arrival]bool{}, beforeFailure: -1}
	for _, host := range append(inventory.Names(s.Inventory.Hosts()), "localhost") {
		if _, _, fresh, _ := open(session.Options{}); fresh != nil {
			c.preview(fresh, host, paths)
		}
	}
	var findings []check.Finding
	if _, _, fresh, _ := open(session.Options{ScopeTeardowns: true}); fresh != nil {
		findings = check.Playbooks(fresh, paths).Findings
	}
	playbooks, err := s.Load(paths)
	if err != nil {
		return Main(os.Args)
	}
	flags.run.Double = c
	status, err := flags.execute(in, s, playbooks, nil)
	if status == 0 && err == nil {
		c.addErrors(findings)
	} else if c.beforeFailure >= 0 { // a preview says what happens provided that no host is lost
		c.found = c.found[:c.beforeFailure]
	}
	file, _ := os.OpenFile(report, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer file.Close()
	for _, line := range c.found[:min(len(c.found), 3)] {
		fmt.Fprintln(file, line)
	}
	in.console.Flush()
	return status
}

func (c *comparison) addErrors(findings []check.Finding) {
	for _, f := range findings {
		if f.Severity == check.Error {
			c.found = append(c.found, fmt.Sprintf("%s: the run succeeds, but check says [%s] %s", f.At, f.Code, f.Message))
		}
	}
}

func (c *comparison) preview(s *session.Session, host string, paths []string) {
	defer s.Close()
	w := preview.New(s)
	w.Focus, w.Problem, w.EndPlay = s.Inventory.Host(host), func(error) {}, func(*expand.Play, []preview.Case) {}
	w.Visit = func(v *preview.Visit) {
		at := arrivalAt(host, v.Task)
		for _, each := range v.Cases {
			if each.Host.Name != host {
				continue
			}
			if _, visited := c.claims[at]; !visited {
				c.claims[at] = nil
			}
			if each.Reach != preview.Never {
				c.claims[at] = append(c.claims[at], knownIn(each.Scope))
			}
		}
	}
	for _, path := range paths {
		w.Playbook(path)
	}
}

func knownIn(scope *vars.Scope) map[string]string {
	known := map[string]string{}
	for _, name := range scope.Names() {
		outcome := preview.Try(scope, func() (any, error) {
			v, _, err := scope.Var(name)
			return v, err
		})
		if outcome.Settled() && name != "hostvars" {
			known[name] = value.Repr(outcome.Value)
		}
	}
	return known
}

// Invoke implements executor.Double. Only the first arrival is compared, since a preview walks an include's loop once.
func (c *comparison) Invoke(ctx context.Context, call executor.Invocation) (*value.Dict, error) {
	at := arrivalAt(call.Pass.Host, call.Pass.Task.Task)
	c.mu.Lock()
	claims, previewed := c.claims[at]
	if previewed && !c.met[at] {
		c.met[at] = true
		c.compare(at, claims, call.Pass.Scope)
	}
	c.mu.Unlock()
	return call.Proceed(ctx)
}

func (c *comparison) compare(at arrival, claims []map[string]string, scope *vars.Scope) {
	if len(claims) == 0 {
		c.found = append(c.found, fmt.Sprintf("%s: it runs on %s, but the preview says that it never does", at.way, at.host))
		return
	}
	for name, claimed := range claims[0] {
		if c.hasDropped && slices.Contains([]string{"ansible_play_hosts", "ansible_play_batch", "play_hosts"}, name) {
			continue
		}
		actual := "undefined"
		if v, found, err := scope.Peek(name); err != nil {
			actual = err.Error()
		} else if found {
			actual = value.Repr(v)
		}
		if !slices.ContainsFunc(claims, func(known map[string]string) bool { return known[name] == actual || known[name] == "" }) {
			c.found = append(c.found, fmt.Sprintf("%s: %s is %.150s on %s, but explain says %.150s", at.way, name, actual, at.host, claimed))
		}
	}
}

// Decided implements executor.Double.
func (*comparison) Decided([]playbook.Item, int) {}

// Ended implements executor.Double.
func (*comparison) Inputs(*event.TaskStart, string) input.Recorder { return nil }

func (c *comparison) Ended(o *executor.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lost := (o.Status == event.Failed || o.Status == event.Unreachable) && !o.Ignored
	if o.Status == event.Unreachable { // ignore_unreachable does not outrank these keywords
		task := o.Passes[0].Task.Task
		lost = lost || task.Keyword(expand.AnyErrorsFatal) != nil || task.Keyword(expand.RunOnce) != nil
	}
	c.hasDropped = c.hasDropped || lost && o.Task.Task.Handler || slices.ContainsFunc(o.Passes, includesMissingFile)
	if lost && c.beforeFailure < 0 {
		c.beforeFailure = len(c.found)
	}
}

func includesMissingFile(p *executor.Pass) bool {
	if p.Inclusion == nil {
		return false
	}
	path := p.Inclusion.Target
	if p.Task.Task.IncludesRole() {
		path = filepath.Join("roles", path)
	}
	_, err := os.Stat(path)
	return err != nil
}
