package cli

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
)

// callbackArguments gives the command line as callbacks in Python read it, in ansible.context.CLIARGS. It has no password.
func (p *runFlags) callbackArguments(opened *session.Session, playbooks []*expand.Playbook) *value.Dict {
	s := opened.Settings
	paths := value.Map(playbooks, func(playbook *expand.Playbook) string { return playbook.Path })
	return value.DictOf(
		"args", paths, "inventory", opened.Inventory.Sources, "subset", value.OrNone(opened.Limit), "extra_vars", p.extraVars,
		"tags", opened.Vars.Magic.Get("ansible_run_tags"), "skip_tags", s.SkipTags, "start_at_task", value.OrNone(p.run.StartAtTask), "step", p.run.Step,
		"check", p.check, "diff", s.Diff, "verbosity", s.Verbosity, "forks", s.Forks, "force_handlers", s.ForceHandlers, "flush_cache", p.run.FlushCache,
		"connection", s.Connection, "remote_user", value.OrNone(s.RemoteUser), "private_key_file", value.OrNone(s.PrivateKeyFile), "timeout", s.Timeout,
		"become", s.Become, "become_method", s.BecomeMethod, "become_user", s.BecomeUser, "module_name", s.AdHocModule, "module_args", s.AdHocArgs,
		"syntax", false, "listhosts", false, "listtasks", false, "listtags", false,
	)
}
