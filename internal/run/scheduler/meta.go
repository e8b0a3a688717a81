package scheduler

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
)

// These meta actions are decided for each host. The others are decided by the first, for all.
var perHostMeta = []string{"noop", "reset_connection", "end_host", "end_role", "flush_handlers"}

// metaWording holds what Ansible says of each action when it is done, and when it is skipped.
var metaWording = map[string]struct{ done, skipped string }{
	"clear_facts":       {"facts cleared", ", not clearing facts and fact cache for HOST"},
	"clear_host_errors": {"cleared host errors", ", not clearing host error state for HOST"},
	"end_batch":         {"ending batch", ", continuing current batch"},
	"end_host":          {"ending play for HOST", ", continuing execution for HOST"},
	"end_play":          {"ending play", ", continuing play"},
	"end_role":          {"ending role for HOST", ", continuing role for HOST"},
	"flush_handlers":    {"triggered running handlers for HOST", ", not running handlers for HOST"},
	"noop":              {done: "noop"},
	"refresh_inventory": {done: "inventory successfully refreshed"},
	"reset_connection":  {done: "reset connection"},
}

func metaText(wording string, m *member) string { return strings.Replace(wording, "HOST", m.Name, 1) }

// meta carries out a meta action. It counts for nothing in the recap.
func (b *batch) meta(ctx context.Context, s *step) {
	t := s.start.Task
	var flushing []*member
	for _, m := range s.members {
		b.emit(s.start)
		o := b.executor.Run(ctx, s.start, m.Host, nil)
		name := t.Args.Text(spec.RawParams)
		switch {
		case o.Status == event.Skipped:
			reason := name + " conditional evaluated to False" + metaText(metaWording[name].skipped, m)
			o.Data = value.DictOf("msg", reason, "skip_reason", reason, "skipped", true)
			b.detail("META:", reason)
			b.emit(&o.Result)
		case o.Status != event.OK:
			b.err = diag.Errorf(t.At, "%s", o.Data.Text("msg"))
		default:
			if name = o.Passes[0].Args.Text(spec.RawParams); name == "flush_handlers" && !t.Handler {
				flushing = append(flushing, m)
			} else {
				b.err = b.doMeta(name, s, m)
			}
			if b.err == nil {
				b.detail("META:", metaText(metaWording[name].done, m))
			}
		}
		if b.err != nil || !slices.Contains(perHostMeta, name) {
			break
		}
	}
	b.flush(ctx, flushing, s.at)
}

func (b *batch) doMeta(name string, s *step, m *member) error {
	t, excuses := s.start.Task, s.at.rescuing && b.Level.EndingRescues
	switch name {
	case "noop":
	case "refresh_inventory":
		defer b.Vars.InventoryChanged()
		if err := b.Inventory.Reload(); err != nil {
			return err
		}
		// What add_host and group_by did outlasts a refresh.
		return b.enrol(b.memberships, t.At)
	case "clear_facts":
		for _, other := range b.members {
			b.Vars.ClearFacts(other.Name)
		}
	case "clear_host_errors":
		for _, other := range b.members {
			if other.suspended > 0 && other.active() { // it is in an always section, and goes on from there
				other.failed, other.failures, other.suspended = false, nil, 0
			} else if other.failed || other.unreachable { // it comes back with the next play
				other.failed, other.unreachable, other.failing, other.failures, other.ended = false, false, false, nil, true
			}
		}
		b.aborted = ""
		b.publishHosts()
	case "end_play", "end_batch":
		b.ended = b.ended || name == "end_play"
		for _, other := range b.members {
			other.ended, other.excused = true, other.excused || excuses
		}
	case "end_host":
		m.ended, m.excused, b.gone[m.Name] = true, excuses, true
		b.publishHosts()
	case "end_role":
		if t.Role == nil || t.Handler {
			return diag.Syntaxf(t.At, "Cannot execute 'end_role' from outside of a role's tasks")
		}
		m.leavingRole = t.Role
	case "reset_connection":
		scope, err := b.Vars.Scope(m.Host, &t.Context.Vars)
		if err != nil {
			return err
		}
		target, err := b.executor.Target(t, scope, scope, m.Name)
		if err == nil {
			b.options.Runner.Reset(target)
		}
		return diag.Locate(err, t.At)
	case "flush_handlers":
		return diag.Syntaxf(t.At, "flush_handlers cannot be used as a handler")
	default:
		return diag.Errorf(t.ActionAt, "invalid meta action requested: %s", name).WithHint(diag.DidYouMean(name, spec.MetaActions()))
	}
	return nil
}
