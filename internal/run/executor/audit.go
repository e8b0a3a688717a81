package executor

import (
	"cmp"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// auditNames are the names in a host's log that differ from the task's word for the module, because
// Ansible reaches it through an action. Under an empty one nothing is logged.
var auditNames = map[string]string{
	"command": "ansible.legacy.command", "shell": "ansible.legacy.command", "template": "ansible.legacy.copy",
	"fetch": "ansible.legacy.slurp", "dnf": "ansible.legacy.dnf", "yum": "ansible.legacy.dnf",
	"async_status": "ansible.legacy.async_status", "synchronize": "ansible.posix.synchronize", "script": "",
}

// audit says how a call of a module is to appear in the host's log.
func (p *pass) audit(module string) wire.Audit {
	audit := wire.Audit{Off: p.Settings.NoTargetSyslog, Facility: p.Settings.SyslogFacility}
	if v, found, err := p.Scope.Var("ansible_no_target_syslog"); found || err != nil {
		off, _ := value.Bool(v)
		audit.Off = off || err != nil // a wish that cannot be read must not leak
	}
	if v, found, err := p.Scope.Var("ansible_syslog_facility"); found && err == nil {
		audit.Facility = cmp.Or(value.Str(v), audit.Facility)
	}
	name, renamed := auditNames[module]
	switch own := p.task.Module; {
	case renamed:
		audit.Name = name
	case own.Kind == routing.Native && own.Name == module:
		audit.Name = p.task.Action
	default:
		audit.Name = "ansible.legacy." + module
	}
	return audit
}
