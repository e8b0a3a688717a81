package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type subversionArgs struct {
	Repo          string `arg:"repo,required,aliases=name|repository" doc:"The repository's URL."`
	Dest          string `arg:"dest" doc:"The working copy."`
	Revision      string `arg:"revision,aliases=rev|version,default=HEAD" doc:"The revision to have."`
	Checkout      bool   `arg:"checkout,default=true" doc:"Make the working copy if it is missing."`
	Update        bool   `arg:"update,default=true" doc:"Update a working copy that exists."`
	Switch        bool   `arg:"switch,default=true" doc:"Point a working copy at repo before updating it."`
	Export        bool   `arg:"export" doc:"Write the files without making a working copy."`
	Force         bool   `arg:"force" doc:"Discard local changes, which otherwise fail the task."`
	InPlace       bool   `arg:"in_place" doc:"Check out over a folder that exists."`
	Username      string `arg:"username" doc:"The user to log in as."`
	Password      string `arg:"password,nolog" doc:"That user's password. Needs svn 1.10."`
	ValidateCerts bool   `arg:"validate_certs" doc:"Check the server's certificate."`
	Executable    string `arg:"executable" doc:"The svn program."`
}

func subversionModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.subversion", Summary: "Checks out or exports a Subversion repository.", Returns: kit.WithToolKeys("before", "after"),
	}, subversion)
}

// svn is one task's work with Subversion. After an error it runs nothing more.
type svn struct {
	*kit.Task
	args *subversionArgs
	err  error
}

func (s *svn) run(ctx context.Context, words ...string) (output string) {
	if s.err == nil {
		argv := kit.Argv{cmp.Or(s.Path(s.args.Executable), "svn"), "--non-interactive", "--no-auth-cache"}.If(!s.args.ValidateCerts, "--trust-server-cert").
			Option("--username", s.args.Username).If(s.args.Password != "", "--password-from-stdin")
		output, s.err = s.MustFeedTool(ctx, s.args.Password, argv.With(words...)...)
	}
	return output
}

// describe returns the "Revision: N" and "URL: ..." lines of a working copy or a URL.
func (s *svn) describe(ctx context.Context, target ...string) []string {
	info := stanza(s.run(ctx, append([]string{"info"}, target...)...))
	return []string{"Revision: " + info.field("Revision"), "URL: " + info.field("URL")}
}

func (s *svn) modified(ctx context.Context, dest string) bool {
	return slices.ContainsFunc(kit.Lines(s.run(ctx, "status", "--quiet", "--ignore-externals", dest)), func(line string) bool {
		return line != "" && line[0] != '?' && line[0] != 'X'
	})
}

func subversion(ctx context.Context, t *kit.Task, args *subversionArgs) (kit.Result, error) {
	s, dest := &svn{Task: t, args: args}, t.Path(args.Dest)
	if !args.Checkout && !args.Update && !args.Export {
		return kit.Result{"after": s.describe(ctx, args.Repo)[0]}, s.err
	}
	if dest == "" {
		return nil, kit.Failf("the destination directory must be specified unless checkout=no, update=no, and export=no")
	}
	exists, isCopy := sys.Exists(dest), false
	if exists && !args.Export {
		s.run(ctx, "info", dest)
		isCopy, s.err = s.err == nil, nil
	}
	switch {
	case isCopy && args.Update:
		return s.update(ctx, dest)
	case isCopy:
		return nil, nil
	case exists && !args.Export && !args.InPlace:
		return nil, kit.Failf("ERROR: %s folder already exists, but its not a subversion repository.", dest)
	case t.Check:
		return kit.Result{"changed": true}, nil
	case !exists && !args.Export && !args.Checkout:
		return nil, nil
	case args.Export:
		s.run(ctx, kit.Argv{"export"}.If(args.Force, "--force").With("-r", args.Revision, args.Repo, dest)...)
		return kit.Result{"changed": s.err == nil}, s.err
	}
	s.run(ctx, kit.Argv{"checkout"}.If(exists, "--force").With("-r", args.Revision, args.Repo, dest)...)
	if exists && args.Force {
		s.run(ctx, "revert", "-R", dest)
	}
	after := s.describe(ctx, dest)
	return kit.Result{"changed": s.err == nil, "before": nil, "after": after}, s.err
}

func (s *svn) update(ctx context.Context, dest string) (kit.Result, error) {
	before, modified := s.describe(ctx, dest), s.modified(ctx, dest)
	if modified && !s.args.Force {
		return nil, kit.Failf("ERROR: modified files exist in the repository.")
	}
	if s.Check {
		wanted := s.describe(ctx, "-r", s.args.Revision, dest)
		return kit.Result{"changed": modified || wanted[0] != before[0], "before": before[0], "after": wanted[0]}, s.err
	}
	if modified {
		s.run(ctx, "revert", "-R", dest)
	}
	var report string
	if s.args.Switch {
		report = s.run(ctx, "switch", "--revision", s.args.Revision, s.args.Repo, dest)
	}
	report += s.run(ctx, "update", "-r", s.args.Revision, dest)
	touched := slices.ContainsFunc(kit.Lines(report), func(line string) bool {
		return len(line) > 4 && line[4] == ' ' && strings.ContainsAny(line[:2], "ADUCGE") && strings.Trim(line[:4], "ADUCGEB ") == ""
	})
	after := s.describe(ctx, dest)
	return kit.Result{"changed": modified || touched, "before": before, "after": after}, s.err
}
