package scheduler

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/playbook"
)

// These meta actions are decided for each host. The others are decided by the first, for all.
var perHostMeta = []string{"noop", "reset_connection", "end_host", "end_role", "flush_handlers"}

var metaDetails = map[string]string{
	"noop": "noop", "flush_handlers": "triggered running handlers for HOST", "reset_connection": "reset connection",
	"clear_facts": "facts cleared", "clear_host_errors": "cleared host errors", "refresh_inventory": "inventory successfully refreshed",
	"end_host": "ending play for HOST", "end_role": "ending role for HOST", "end_batch": "ending batch", "end_play": "ending play",
}

// meta carries out a meta action. It counts for nothing in the recap.
func (b *batch) meta(ctx context.Context, s *step) {
	t := s.start.Task
	var flushing []*member
	for _, m := range s.members {
		b.emit(s.start)
		o := b.executor.Run(ctx, s.start, m.Host, nil)
		name := t.Args.Text(playbook.RawParams)
		switch {
		case o.Status == event.Skipped:
			b.emit(&o.Result)
		case o.Status != event.OK:
			b.err = diag.Errorf(t.At, "%s", o.Data.Text("msg"))
		default:
			if name = o.Passes[0].Args.Text(playbook.RawParams); name == "flush_handlers" && !t.Handler {
				flushing = append(flushing, m)
			} else {
				b.err = b.doMeta(name, s, m)
			}
		}
		if o.Status == event.OK && b.err == nil {
			b.detail("META:", strings.ReplaceAll(metaDetails[name], "HOST", m.Name))
		}
		if b.err != nil || !slices.Contains(perHostMeta, name) {
			break
		}
	}
	b.flush(ctx, flushing, s.at)
}

func (b *batch) doMeta(name string, s *step, m *member) error {
	t := s.start.Task
	switch name {
	case "noop":
	case "refresh_inventory":
		defer b.Vars.InventoryChanged()
		return b.Inventory.Reload()
	case "clear_facts":
		for _, other := range b.members {
			b.Vars.ClearFacts(other.Name)
		}
	case "clear_host_errors":
		for _, other := range b.members {
			if other.failed || other.unreachable { // they come back with the next play
				other.failed, other.unreachable, other.failing, other.failures, other.ended = false, false, false, nil, true
			}
		}
	case "end_play", "end_batch":
		b.ended = b.ended || name == "end_play"
		for _, other := range b.members {
			other.ended = true
		}
	case "end_host":
		m.ended, b.gone[m.Name] = true, true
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
		return diag.Errorf(t.ActionAt, "invalid meta action requested: %s", name).WithHint(diag.DidYouMean(name, plan.MetaActions))
	}
	return nil
}
