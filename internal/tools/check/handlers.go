package check

import (
	"regexp"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

type notification struct {
	name     string
	at       diag.Pos
	severity Severity
}

func (c *checker) noteNotifications(v *preview.Visit) {
	notify := v.Task.Keyword(expand.Notify)
	if notify == nil || notify.At == nil {
		return
	}
	raw := expand.Innermost(notify.Value)
	for _, each := range v.Cases {
		outcome, severity := each.Keyword(notify), Error
		if !outcome.Settled() || outcome.Secret || each.Reach == preview.Never && expand.HasTemplate(raw) {
			continue
		}
		if each.Reach == preview.Never || !c.Settings.MissingHandler || neverChanges(v.Task) {
			severity = Warning
		}
		for _, name := range value.Strings(outcome.Value) {
			c.notifications = append(c.notifications, notification{name, *notify.At, severity})
		}
	}
}

// neverChanges reports whether a task sends none of its notifications.
func neverChanges(t *expand.Task) bool {
	if t.Keywords.Has("changed_when") {
		return t.Keywords.Get("changed_when") == false
	}
	leavesServices := t.Is(spec.ManagesService) && len(t.ArgsTemplates) == 0 && !slices.ContainsFunc([]string{"state", "enabled", "masked"}, t.Args.Has)
	return leavesServices || t.Is(spec.SetsVariables|spec.LoadsVariables|spec.Prints|spec.Guard)
}

// checkNotifications waits for the end of the play, since any included role may bring handlers.
func (c *checker) checkNotifications() {
	notifications := c.notifications
	c.notifications = nil
	if len(notifications) == 0 {
		return
	}
	handlers, complete := c.walker.Handlers()
	for _, n := range notifications {
		if len(handlers.Find(n.name)) > 0 || c.mayBeLost(`(name|listen):\s*["']?`+regexp.QuoteMeta(n.name)+`["']?\s*\n`) {
			continue
		}
		if !complete {
			n.severity = Warning
		}
		problem := diag.Errorf(n.at, "no handler is called '%s' or listens to it", n.name).WithHint(diag.DidYouMean(n.name, handlers.Notifications()))
		if c.isRoleAlone && problem.Hint == "" {
			n.severity, problem.Hint = Note, "The play, or another of its roles, must have it."
		} else if c.isRoleAlone {
			n.severity = Warning
		}
		c.add(UnknownHandler, n.severity, problem)
	}
}
