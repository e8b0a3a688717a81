package callback

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/run/state"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const (
	eventsAtOnce = 64
	// A task does not start while the plugins are further behind than this, as the events hold their results.
	longestBacklog = 5000
)

// Bridge starts the callbacks that are in Python, and warns of those that cannot run. arguments is the command line,
// by the names of Ansible's options. It must come before the run's first event, and its result may be nil.
func (v *View) Bridge(p *session.Session, arguments *value.Dict, loadsUnasked bool) scheduler.CatchUp {
	plugins := &pythonCallbacks{console: v.console, describer: newDescriber(p)}
	stdout, others := "", []string(nil)
	if v.foreignStdout != "" {
		stdout = plugins.resolve(v.foreignStdout, "the stdout callback '"+v.foreignStdout+"', and uses the default one")
	}
	unasked := p.Router.Plugins.ClaimCallbacks()
	if !loadsUnasked {
		unasked = nil
	}
	for _, name := range slices.Concat(unasked, v.foreign) {
		if name = plugins.resolve(name, "the callback '"+name+"', and runs without it"); name != "" {
			others = append(others, name)
		}
	}
	if stdout == "" && others == nil || !plugins.start(stdout, others, arguments) {
		return nil
	}
	if stdout != "" && !slices.Contains(plugins.skipped, stdout) {
		plugins.fallback, v.callbacks, v.isRead = v.callbacks[0], v.callbacks[1:], true
	}
	v.Watch.Starts, v.Watch.Invocations = true, true
	v.callbacks = append(v.callbacks, plugins)
	return plugins.catchUp
}

// pythonCallbacks queues a run's events for plugins, which hear them in a goroutine of their own.
type pythonCallbacks struct {
	*describer
	console *console.Console
	plugins *pybridge.Callbacks
	steers  bool // a plugin may set variables
	// fallback is set if standard output is a plugin's, and takes over if Python dies.
	fallback event.Observer
	skipped  []string
	stop     context.CancelFunc
	ended    chan struct{}

	mu      sync.Mutex
	changed *sync.Cond
	queue   []any
	backlog int // the events in the queue and those that are being heard
	closed  bool
	changes []state.Change
}

func (c *pythonCallbacks) resolve(name, consequence string) string {
	p := c.session
	if slices.Contains(p.Settings.RunWithout, name) {
		return ""
	}
	resolved, err := p.Bridge.Resolve(routing.CallbackPlugin, name, nil)
	if errors.Is(err, pybridge.ErrUnknown) && !p.Router.Plugins.Ansible.RunsPlugins() {
		p.Warn(diag.Errorf(diag.Pos{}, "gplay does not implement %s", consequence).WithHint("For callbacks in Python, " + p.Router.Plugins.Ansible.PluginAdvice() + "."))
	} else if err != nil {
		p.Warn(diag.Errorf(diag.Pos{}, "gplay does not implement %s: %w", consequence, err))
	} else {
		c.steers = c.steers || p.Router.Plugins.MaySetVariables(resolved)
		return resolved
	}
	return ""
}

func (c *pythonCallbacks) start(stdout string, others []string, arguments *value.Dict) bool {
	ctx, stop := context.WithCancel(context.Background())
	c.stop, c.ended, c.changed = stop, make(chan struct{}), sync.NewCond(&c.mu)
	plugins, news, err := c.session.Bridge.StartCallbacks(ctx, value.DictOf(
		"stdout", stdout, "others", others, "arguments", arguments, "extra", c.session.Vars.Extra.Clone(),
		"terminal", value.DictOf("color", c.console.HasColor(), "columns", c.console.Columns),
	), c.variables)
	if c.plugins = plugins; !c.take(news, err) {
		stop()
		return false
	}
	go c.work(ctx)
	return true
}

// Observe never waits for a plugin, as the run's lock may be held.
func (c *pythonCallbacks) Observe(e event.Event) {
	if described := c.describe(e); described != nil {
		snapshot := pybridge.Snapshot(described)
		c.mu.Lock()
		defer c.mu.Unlock()
		if !c.closed {
			c.queue, c.backlog = append(c.queue, snapshot), c.backlog+1
			c.changed.Broadcast()
		} else if c.fallback != nil {
			c.fallback.Observe(e)
		}
	}
}

func (c *pythonCallbacks) work(ctx context.Context) {
	defer close(c.ended)
	for events := c.next(0); events != nil; events = c.next(len(events)) {
		if news, err := c.plugins.Hear(ctx, events); ctx.Err() != nil || !c.take(news, err) && errors.Is(err, pybridge.ErrLost) {
			c.close(true)
			return
		}
	}
	c.take(c.plugins.Finish(ctx))
}

// next notes that some events have been heard, and waits for more. It returns nil after the last.
func (c *pythonCallbacks) next(heard int) []any {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backlog -= heard
	c.changed.Broadcast()
	for len(c.queue) == 0 {
		if c.closed {
			return nil
		}
		c.changed.Wait()
	}
	count := min(len(c.queue), eventsAtOnce)
	events := slices.Clone(c.queue[:count])
	clear(c.queue[:count])
	c.queue = c.queue[count:]
	return events
}

func (c *pythonCallbacks) close(dropsQueue bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed = true; dropsQueue {
		c.queue, c.backlog = nil, 0
	}
	c.changed.Broadcast()
}

// Close waits until the plugins have heard everything.
func (c *pythonCallbacks) Close() error {
	c.close(false)
	<-c.ended
	c.stop()
	return nil
}

// catchUp is a scheduler.CatchUp. A run that is ended at once ends the plugins too.
func (c *pythonCallbacks) catchUp(ctx context.Context, after event.Event) []state.Change {
	defer context.AfterFunc(ctx, c.stop)()
	allowed := 0
	switch after.(type) {
	case *event.TaskStart: // which waits for a plugin that may set its variables, or that prints its banner before any prompt
		if !c.steers && c.fallback == nil {
			allowed = longestBacklog
		}
	case *event.PlayStart: // a resume holds it back, but needs the variables to replay the play
		if c.steers {
			c.Observe(after)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.backlog > allowed {
		c.changed.Wait()
	}
	changes := c.changes
	c.changes = nil
	return changes
}

// take acts on the plugins' news, and reports whether they came without an error.
func (c *pythonCallbacks) take(news []*value.Dict, err error) bool {
	for _, item := range news {
		var changes []state.Change
		switch kind, text := item.Text("kind"), item.Text("text"); kind {
		case "stdout", "stderr":
			c.console.Relay(text, kind == "stderr")
		case "warning":
			c.session.Warn(&diag.Error{Msg: text})
		case "skipped":
			c.skipped = append(c.skipped, text)
		case "exit":
			status, _ := item.Get("status").(int)
			changes = append(changes, state.Abort{Err: scheduler.Exit(status)})
		case "set":
			changes = changesOf(item.Text("level"), item.Text("owner"), item.Dict("variables"))
		}
		c.mu.Lock()
		c.changes = append(c.changes, changes...)
		c.mu.Unlock()
	}
	if err != nil {
		c.session.Warn(diag.Errorf(diag.Pos{}, "%w", err))
	}
	return err == nil
}

// changesOf sets variables at the level that run_objects.py names.
func changesOf(level, owner string, variables *value.Dict) (changes []state.Change) {
	switch level {
	case "extra":
		return []state.Change{state.AddExtraVars{Vars: variables}}
	case "play":
		return []state.Change{state.AddPlayVars{Vars: variables}}
	case "host", "group":
		return []state.Change{state.AddInventoryVars{Owner: owner, IsHost: level == "host", Vars: variables}}
	case "facts":
		return []state.Change{state.AddFacts{Hosts: []string{owner}, Facts: variables}}
	}
	for name, v := range variables.All() {
		binding := vars.Binding{Raw: v, Source: vars.SourceIncluded}
		switch level {
		case "environment": // for the env lookup, and for what the run starts here
			_ = os.Setenv(name, value.Str(v))
			continue
		case "set_fact":
			binding.Source = vars.SourceSetFact
		}
		changes = append(changes, state.Bind{Hosts: []string{owner}, Name: name, Binding: binding})
	}
	return changes
}
