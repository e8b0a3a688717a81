package executor

import (
	"cmp"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// audit says how a call of a module is to appear in the host's log.
func (l *link) audit(module string) wire.Audit {
	audit := wire.Audit{Off: l.x.Settings.NoTargetSyslog, Facility: l.x.Settings.SyslogFacility}
	if v, found, err := l.pass.Scope.Var("ansible_no_target_syslog"); found || err != nil {
		off, _ := value.Bool(v)
		audit.Off = off || err != nil // a wish that cannot be read must not leak
	}
	if v, found, err := l.pass.Scope.Var("ansible_syslog_facility"); found && err == nil {
		audit.Facility = cmp.Or(value.Str(v), audit.Facility)
	}
	switch own, native := l.task.Module, modules.Find(module); {
	case native != nil && (native.LoggedAs != "" || native.Traits.Has(spec.Unlogged)):
		audit.Name = native.LoggedAs
	case own.Kind == routing.Native && own.Name == module:
		audit.Name = l.task.Action
	default:
		audit.Name = "ansible.legacy." + module
	}
	return audit
}
