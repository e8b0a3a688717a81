package kit

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

var hostLog = &sys.Syslog{Path: "/dev/log"}

// audit writes Ansible's "Invoked with" line to the host's log.
func (m *Module) audit(t *Task) {
	// The module that does the work writes the line for one that forwards.
	if t.NoLog || t.Audit.Off || t.Audit.Name == "" || m.Traits.Has(spec.Forwards) || !hostLog.Exists() {
		return
	}
	hostLog.Info(t.Audit.Facility, "ansible-"+t.Audit.Name, m.auditLine(t.Args))
}

// auditLine lists the options that were given, then those with a default, and then the rest.
func (m *Module) auditLine(args *value.Dict) string {
	shown := m.Invocation(args)
	unlogged := m.unloggedNames(shown)
	var set, unset []string
	for name, v := range shown.All() {
		text := "NOT_LOGGING_PARAMETER"
		if !slices.Contains(unlogged, name) {
			text = maskLogins(value.Str(maskSecretEntries(v)))
		}
		if v != nil || args.Has(name) {
			set = append(set, name+"="+text)
		} else {
			unset = append(unset, name+"="+text)
		}
	}
	if shown.Len() == 0 {
		return "Invoked"
	}
	return "Invoked with " + strings.Join(append(set, unset...), " ")
}

func (m *Module) unloggedNames(shown *value.Dict) (names []string) {
	for _, option := range m.Options() {
		if option.NoLog || option.Unlogged || m.Secret != nil && m.Secret(shown) == option.Name {
			names = append(names, option.Names()...)
		}
	}
	return names
}

// maskSecretEntries hides what has a secret's name inside an option, such as a request's body.
func maskSecretEntries(v any) any {
	return value.MapEntries(v, func(key string, item any) (string, any) {
		if secret.IsNamed(key, item) {
			return key, secret.Mask
		}
		return key, item
	})
}

var login = lazy.Regexp(`(?s)^([^:]*:).*@`)

// maskLogins hides the password in user:password@host, with or without a scheme. A password may hold
// any character, so all from a colon to the last @ before the next address is hidden.
func maskLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	parts := value.Map(strings.Split(text, "://"), func(part string) string { return login().ReplaceAllString(part, "${1}********@") })
	return strings.Join(parts, "://")
}
