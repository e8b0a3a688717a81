package callback

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/session"
)

// A describer turns events into the arguments of the on_ methods in gplay_helper/callbacks.py.
type describer struct {
	session    *session.Session
	latestPlay *event.PlayStart
	listed     *value.Dict // the variable groups, as it was when the inventory was last sent

	placesMu sync.Mutex // a plugin asks for variables from another goroutine
	numbers  map[*vars.Place]int
	places   []*vars.Place // by number; the first is that of the latest play
}

func newDescriber(p *session.Session) *describer {
	return &describer{session: p, numbers: map[*vars.Place]int{}, places: []*vars.Place{{Play: vars.NewPlay(p.BaseDir, nil)}}}
}

// number identifies a play or a task.
func (d *describer) number(place *vars.Place) int {
	d.placesMu.Lock()
	defer d.placesMu.Unlock()
	if d.numbers[place] == 0 {
		d.numbers[place], d.places = len(d.places), append(d.places, place)
	}
	return d.numbers[place]
}

func (d *describer) taskNumber(start *event.TaskStart) int { return d.number(&start.Task.Context.Vars) }

// describe returns nil for an event that Ansible's callbacks do not have.
func (d *describer) describe(e event.Event) *value.Dict {
	switch e := e.(type) {
	case *event.PlaybookStart:
		plays := value.Map(e.Playbook.Plays, func(play *expand.Play) any { return d.play(play, value.Str(play.Name()), d.session.Check) })
		d.listed = nil
		return value.DictOf("event", "playbook", "path", e.Playbook.Path, "base_dir", filepath.Dir(loader.Resolve("", e.Playbook.Path)), "plays", plays, "listing", d.listing())
	case *event.PlayStart:
		if d.latestPlay == e {
			return nil
		}
		d.latestPlay = e
		d.placesMu.Lock()
		d.places[0] = e.Play.Place()
		d.placesMu.Unlock()
		return value.DictOf("event", "play", "play", d.play(e.Play, e.Name, e.Check), "files", d.session.Files.Paths(), "has_hosts", len(e.Hosts) > 0, "listing", d.listing())
	case *event.Prompt:
		return value.DictOf("event", "prompt", "question", promptFields(e, func(text string) string { return text }))
	case *event.NoHostsLeft:
		return value.DictOf("event", "no_hosts_left")
	case *event.TaskStart:
		return value.DictOf("event", "task", "task", d.task(e), "is_handler", e.Task.Handler)
	case *event.HostStart:
		return value.DictOf("event", "host", "task", d.taskNumber(e.Task), "host", e.Host)
	case *event.Result:
		return d.result(e, resultData(e), methodsFor(e)...)
	case *event.Retry:
		data := resultData(&e.Result)
		attempts, _ := data.Get("attempts").(int)
		data.Update(value.DictOf("attempts", attempts, "retries", attempts+e.Left))
		return d.result(&e.Result, data, "v2_runner_retry")
	case *event.AsyncPoll:
		data := resultData(&e.Result)
		data.Set("ansible_job_id", e.Job)
		return d.result(&e.Result, data, "v2_runner_on_async_"+jobState(e))
	case *event.Notified:
		handler := d.task(&event.TaskStart{Task: e.Handler, Name: e.Name, Check: d.session.Check})
		return value.DictOf("event", "notified", "handler", handler, "host", e.Host)
	case *event.Included:
		variables := value.NewDict(0)
		if e.HasItem {
			variables = value.DictOf("item", e.Label, "_ansible_item_label", e.Label)
		}
		return value.DictOf("event", "include", "task", d.taskNumber(e.Task), "target", e.Target, "hosts", e.Hosts, "variables", variables)
	case *event.Recap:
		hosts := value.NewDict(len(e.Hosts))
		for host, counts := range e.Hosts {
			hosts.Set(host, countsByName(counts, "failures"))
		}
		return value.DictOf("event", "recap", "hosts", hosts, "custom", e.Custom.Clone())
	}
	return nil
}

// listing returns the inventory, or nil if it has not changed.
func (d *describer) listing() any {
	inv := d.session.Inventory
	if inv.Groups() == d.listed {
		return nil
	}
	d.listed = inv.Groups()
	return inv.Listing()
}

// plain returns a keyword's value if it needs no evaluating.
func plain(keyword *value.Entry) any {
	if keyword == nil || expand.HasTemplate(expand.Innermost(keyword.Value)) {
		return nil
	}
	return keyword.Value
}

func (d *describer) play(play *expand.Play, name string, check bool) *value.Dict {
	strategy, _ := play.CheckStrategy()
	tasks := 0
	play.Walk(func(t *expand.Task) {
		if t.Role == nil {
			tasks++
		}
	})
	keywords := value.DictOf("name", name, "hosts", value.Strings(play.Keywords.Get("hosts")), "strategy", strategy, "check_mode", check,
		"diff", d.session.Settings.Diff, "tags", play.Tags, "serial", value.Strings(play.Keywords.Get("serial")))
	copyKeywords(keywords, play.Keywords, "gather_facts", "remote_user", "become", "connection")
	return value.DictOf("number", d.number(play.Place()), "path", play.At.String(), "keywords", keywords, "vars", play.Play.Vars.Clone(), "tasks", tasks)
}

func copyKeywords(to, from *value.Dict, names ...string) {
	for _, name := range names {
		if from.Has(name) {
			to.Set(name, from.Get(name))
		}
	}
}

func (d *describer) task(start *event.TaskStart) *value.Dict {
	t, kind, name := start.Task, "task", start.Name
	if t.Is(spec.Includes) {
		kind = "include"
	} else if t.Handler {
		kind = "handler"
	}
	var role any
	if t.Role != nil {
		role = value.DictOf("_role_name", t.Role.Name, "full_name", t.Role.FullName(), "_role_path", t.Role.Path)
		name = strings.TrimPrefix(name, t.Role.FullName()+" : ")
	}
	if t.RawName() == nil {
		name = ""
	}
	conditions := value.Map(t.When, func(condition playbook.Item) any { return condition.Value })
	noLog := mayBeNoLog(t, d.session.Settings)
	keywords := value.DictOf("name", name, "action", t.Action, "args", value.NewDict(0), "tags", t.Tags, "when", conditions, "no_log", noLog, "check_mode", start.Check,
		"diff", d.session.Settings.Diff, "ignore_errors", plain(t.Keyword(expand.IgnoreErrors)), "become", plain(t.Keyword(expand.Become)),
		"delegate_to", plain(t.Keyword(expand.DelegateTo)), "run_once", plain(t.Keyword(expand.RunOnce)))
	copyKeywords(keywords, t.Keywords, "register", "notify", "retries", "delay")
	written := value.DictOf("name", name)
	if t.LoopKey != "" {
		keywords.Set("loop", "hidden by no_log")
	}
	if !noLog {
		keywords.Update(value.DictOf("args", t.Args.Clone(), "vars", t.Task.Vars.Clone(), "loop", t.Keywords.Get(t.LoopKey)))
		written = t.Keywords
	}
	return value.DictOf("number", d.taskNumber(start), "kind", kind, "path", t.At.String(), "title", start.Name, "role", role,
		"resolved_action", t.Module.FullName, "keywords", keywords, "written", written)
}

func methodsFor(r *event.Result) (methods []string) {
	if !r.Looped && len(r.Diffs(r.Data)) > 0 {
		methods = append(methods, "v2_on_file_diff")
	}
	switch {
	case r.IsItem && r.Status == event.Unreachable:
		return append(methods, "v2_runner_item_on_failed")
	case r.IsItem:
		return append(methods, "v2_runner_item_on_"+string(r.Status))
	}
	return append(methods, "v2_runner_on_"+string(r.Status))
}

// resultData has the private keys by which a callback knows how to show a result.
func resultData(r *event.Result) *value.Dict {
	data := r.Whole().Drop("failed", "skipped")
	if r.Module.Is(spec.Prints) {
		data.Delete("invocation")
	}
	data.Set("_ansible_no_log", r.NoLog)
	if isShown(r) {
		data.Set("_ansible_verbose_always", true)
	}
	if r.Task.Task.Is(spec.GathersFacts) {
		data.Set("_ansible_verbose_override", true)
	}
	if r.IsItem && !r.NoLog {
		data.Set("_ansible_item_label", r.Label)
	}
	if r.Delegate != "" {
		data.Set("_ansible_delegated_vars", value.DictOf("ansible_host", cmp.Or(r.Address, r.Delegate)))
	}
	return data
}

func (d *describer) result(r *event.Result, data *value.Dict, methods ...string) *value.Dict {
	keywords := value.DictOf("no_log", r.NoLog, "diff", r.Diff, "ignore_errors", r.Ignored && r.Status == event.Failed,
		"ignore_unreachable", r.Ignored && r.Status == event.Unreachable, "delegate_to", value.OrNone(r.Delegate))
	return value.DictOf("event", "result", "methods", methods, "task", d.taskNumber(r.Task), "host", r.Host, "keywords", keywords, "data", data, "status", string(r.Status))
}

// variables is a pybridge.Variables.
func (d *describer) variables(number int, name string) (value.Mapping, error) {
	d.placesMu.Lock()
	var place *vars.Place
	if number >= 0 && number < len(d.places) {
		place = d.places[number]
	}
	d.placesMu.Unlock()
	if place == nil {
		return nil, errors.New("there is no such play or task")
	}
	var host *inventory.Host
	if name != "" {
		host = d.session.Inventory.Host(name)
	}
	scope, err := d.session.Vars.Scope(host, place)
	return writtenVariables{scope}, err
}

// writtenVariables gives variables as Ansible gives them to a callback: not evaluated, so that to read them has no effect.
type writtenVariables struct{ scope *vars.Scope }

func (w writtenVariables) TypeName() string { return "dict" }
func (w writtenVariables) Repr() string     { return "<variables>" }
func (w writtenVariables) Keys() []string   { return w.scope.Names() }

func (w writtenVariables) Lookup(name string) (any, bool, error) {
	binding, found := w.scope.Binding(name)
	if !found || binding.Source == vars.SourceMagic {
		return w.scope.Get(name)
	}
	return pybridge.WithCiphertexts(binding.Raw), true, nil
}
