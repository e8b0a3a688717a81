package cli

import (
	"errors"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/check"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const checkUsage = `Usage: gplay check [flags] PLAYBOOK|ROLE_FOLDER...

Reports the faults of playbooks and roles without connecting to any host. It exits with 1 if it finds an error.
A comment "# gplay: ignore CODE" silences a finding on its line.`

func checkCommand(in *invocation, args []string) (int, error) {
	f, flags, format := newFlagSet(checkUsage), &contentFlags{}, "text"
	f.choice(&format, "format", "print the findings as `text|json|sarif`", "text", "json", "sarif")
	tags := f.StringArrayP("tags", "t", nil, "take only the tasks that have one of `TAGS` to run")
	skipTags := f.StringArray("skip-tags", nil, "take the tasks that have one of `TAGS` not to run")
	flags.add(f, in.settings)
	addTrustFlag(f, in.settings)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.NArg() == 0 {
		return 0, usageError("the following arguments are required: playbook")
	}
	in.settings.Tags = append(in.settings.Tags, splitTags(*tags)...)
	in.settings.SkipTags = append(in.settings.SkipTags, splitTags(*skipTags)...)
	p, err := flags.openForPreview(in, session.Options{BaseDir: check.BaseDir(f.Arg(0)), ScopeTeardowns: true})
	if err != nil {
		return 0, err
	}
	report := check.Playbooks(p, f.Args())
	switch format {
	case "json":
		views.FindingsJSON(in.console, report)
	case "sarif":
		views.FindingsSARIF(in.console, report)
	default:
		views.Findings(in.console, report)
	}
	return min(report.Count(check.Error), 1), nil
}

// openForPreview opens a session that shows only the warnings about its inventory and about pasted
// text. Others would come from evaluations with made-up facts.
func (c *contentFlags) openForPreview(in *invocation, o session.Options) (*session.Session, error) {
	var opened atomic.Bool
	defer opened.Store(true)
	o.Warn = func(w *diag.Error) {
		if !opened.Load() || errors.Is(w, textfile.ErrPasted) {
			in.console.Warning(w)
		}
	}
	if in.settings.TrustProject {
		in.console.OpenLog(in.settings.LogPath)
	} else {
		o.Distrust = c.distrust(in.settings, o.BaseDir)
	}
	p, err := c.open(in, o)
	if err != nil {
		return nil, err
	}
	return p, p.CheckInventory()
}
