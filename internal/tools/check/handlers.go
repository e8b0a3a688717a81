package check

import (
	"regexp"

	"github.com/gplay-project/gplay/internal/base/diag"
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
		if each.Reach == preview.Never || !c.Settings.MissingHandler || v.Task.Keywords.Get("changed_when") == false {
			severity = Warning
		}
		for _, name := range value.Strings(outcome.Value) {
			c.notifications = append(c.notifications, notification{name, *notify.At, severity})
		}
	}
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
		c.add(UnknownHandler, n.severity, diag.Errorf(n.at, "no handler is called '%s' or listens to it", n.name).WithHint(diag.DidYouMean(n.name, handlers.Notifications())))
	}
}
