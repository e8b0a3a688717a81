package check

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// checkConnection reports a connection or a become method that gplay lacks, at its first use of each severity.
func (c *checker) checkConnection(v *preview.Visit) {
	t := v.Task
	if t.Module.Kind == routing.Flow || t.Is(spec.ControllerOnly) {
		return
	}
	alwaysBecoming := *c.Settings
	alwaysBecoming.BecomeSameUser = true
	for _, each := range v.Cases {
		if each.Reach == preview.Never || each.Host == nil {
			continue
		}
		try := func(settings *config.Settings) preview.Outcome {
			return preview.Try(each.Scope, func() (any, error) { return nil, c.reach(t, each, settings) })
		}
		outcome := try(&alwaysBecoming)
		lacking, isLack := errors.AsType[*remote.UnsupportedError](outcome.Err)
		if !isLack {
			continue
		}
		severity, hint := Warning, "The task fails on "+each.Host.Name+"."
		if try(c.Settings).Err == nil {
			hint = "The task works on " + each.Host.Name + " only while it logs in as the user that it becomes."
		} else if outcome.Known {
			severity = severityAt(v, each.Reach)
		}
		if lack := lackOfBecome(c.Session, lacking.BecomeMethod); lack != nil && try(c.Settings).Err != nil {
			severity = c.noteLack(lack, t.At, severity)
		}
		if c.first(lacking.Error() + severity.String()) {
			c.add(Unavailable, severity, diag.Errorf(t.At, "%w", lacking).WithHint(hint+" This is its first such use."))
		}
	}
}

// reach works out how a task would get to the host that it runs on.
func (c *checker) reach(t *expand.Task, each preview.Case, settings *config.Settings) (err error) {
	k, host, onHost := rules.Keywords{Scope: each.Scope}, each.Host, each.Scope
	if delegate := k.Text(t.Keyword(expand.DelegateTo), ""); delegate != "" {
		host = cmp.Or(c.Inventory.Host(delegate), &inventory.Host{Name: delegate})
		onHost, err = each.Scope.Delegate(host)
	}
	if err = cmp.Or(k.Err, err); err != nil {
		return err
	}
	x := &executor.Executor{Environment: action.Environment{Settings: settings, Files: c.Files}, Level: c.Level, Bridge: c.Bridge}
	to, err := x.Target(t, each.Scope, onHost, host.Name)
	return cmp.Or(to.Become.Check(), err)
}

func (c *checker) checkStrategy(play *expand.Play, cases []preview.Case) {
	_, err := play.CheckStrategy()
	lacking, isLack := errors.AsType[*diag.Error](err)
	if !isLack {
		return
	}
	severity := Warning
	if slices.ContainsFunc(cases, func(each preview.Case) bool { return each.Reach == preview.Sure }) {
		severity = Error
	}
	lacking.At = cmp.Or(lacking.At, play.At)
	c.add(Unavailable, severity, lacking)
}
