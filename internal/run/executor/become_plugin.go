package executor

import (
	"cmp"
	"fmt"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/remote"
)

// withPlugin has a become plugin settle the options of a method that is not built in. method is its name as written.
func (o *targetOptions) withPlugin(become remote.Become, method string) remote.Become {
	s, keywords := o.settings, value.NewDict(0)
	user := s.BecomeUser
	if user == "root" { // which is no choice of the user's, and a plugin may have another default
		user = ""
	}
	set := func(name, text string) {
		if text != "" {
			keywords.Set(name, text)
		}
	}
	set("become_user", o.keywords.Text(o.task.Keyword(expand.BecomeUser), user))
	set("become_exe", o.keywords.Text(o.task.Keyword(expand.BecomeExe), s.BecomeExe))
	set("become_flags", o.keywords.Text(o.task.Keyword(expand.BecomeFlags), s.BecomeFlags))
	set("become_pass", s.BecomePassword)
	plugin, err := o.bridge.Become(method, keywords, func(name string) any { return o.variables.Value(o.variable(name)) })
	if err != nil {
		// A task that logs in as the user whom it becomes does not need the plugin.
		become.Method, become.Lack = method, fmt.Sprintf("gplay cannot use the become method %q: %v", method, err)
		return become
	}
	return remote.Become{Method: become.Method, User: cmp.Or(plugin.User, become.User), Password: plugin.Password, Plugin: plugin}
}
