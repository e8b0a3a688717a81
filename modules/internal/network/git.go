package network

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type gitArgs struct {
	Repo            string   `arg:"repo,required,aliases=name" doc:"The repository's address."`
	Dest            string   `arg:"dest" doc:"The folder to check out in. It is needed unless clone is off."`
	Version         string   `arg:"version,default=HEAD" doc:"The branch, tag or commit."`
	Remote          string   `arg:"remote,default=origin" doc:"The name of the remote."`
	Refspec         string   `arg:"refspec" doc:"A further refspec to fetch, for a commit that no branch or tag leads to."`
	Reference       string   `arg:"reference" doc:"A repository on the host to borrow objects from."`
	Force           bool     `arg:"force" doc:"Drop changes to tracked files."`
	Depth           int      `arg:"depth" doc:"Fetch only this many commits of history."`
	Clone           bool     `arg:"clone,default=true" doc:"Clone if there is no checkout yet."`
	Update          bool     `arg:"update,default=true" doc:"Fetch if there is a checkout."`
	Bare            bool     `arg:"bare" doc:"Make a repository with no working tree."`
	SingleBranch    bool     `arg:"single_branch" doc:"Clone only the history of version."`
	Recursive       bool     `arg:"recursive,default=true" doc:"Check out the submodules too."`
	TrackSubmodules bool     `arg:"track_submodules" doc:"Move submodules to the newest commit of their branches."`
	SeparateGitDir  string   `arg:"separate_git_dir" doc:"Where to keep the repository, in place of dest/.git."`
	VerifyCommit    bool     `arg:"verify_commit" doc:"Demand a good GPG signature on the commit or tag."`
	GPGAllowlist    []string `arg:"gpg_allowlist,aliases=gpg_whitelist" doc:"The fingerprints of the keys that may have signed it."`
	Archive         string   `arg:"archive" doc:"Also pack the tree into this zip, tar, tar.gz or tgz file."`
	ArchivePrefix   string   `arg:"archive_prefix" doc:"What every path in the archive starts with."`
	Executable      string   `arg:"executable" doc:"The git program to run."`
	Umask           any      `arg:"umask" doc:"The umask that git runs under."`
	KeyFile         string   `arg:"key_file" doc:"A private SSH key on the host."`
	SSHOpts         string   `arg:"ssh_opts" doc:"More options for ssh."`
	AcceptHostKey   bool     `arg:"accept_hostkey" doc:"Accept any host key of the server, even one that has changed."`
	AcceptNewKey    bool     `arg:"accept_newhostkey" doc:"Accept the server's host key if none is known."`
}

func gitModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:              "ansible.builtin.git",
		Summary:           "Keeps a checkout of a git repository at a version.",
		Returns:           kit.WithToolKeys("before", "after", "remote_url_changed", "submodules_changed", "git_dir_before", "git_dir_now"),
		MutuallyExclusive: [][]string{{"separate_git_dir", "bare"}, {"accept_hostkey", "accept_newhostkey"}},
	}, runGit)
}

// checkout is one run of the git module.
type checkout struct {
	*gitArgs
	t       *kit.Task
	program []string // how git is started
	umask   uint64
	env     sys.Environ
	result  kit.Result
}

func runGit(ctx context.Context, t *kit.Task, args *gitArgs) (kit.Result, error) {
	c := &checkout{gitArgs: args, t: t, result: kit.Result{"before": nil}}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	discard, err := c.configureSSH()
	if err != nil {
		return nil, kit.OSError(err)
	}
	defer discard()
	err = c.converge(ctx)
	if err == nil && args.Archive != "" && c.exists() {
		err = c.pack(ctx)
	}
	if err != nil {
		delete(c.result, "after")
	}
	return c.result, kit.OSError(err)
}

func (c *checkout) prepare() (err error) {
	switch {
	case c.Dest == "" && c.Clone:
		return kit.Failf("the destination directory must be specified unless clone=no")
	case c.ArchivePrefix != "" && c.Archive == "":
		return kit.Failf("missing parameter(s) required by 'archive_prefix': archive")
	case slices.ContainsFunc([]string{c.Repo, c.Version, c.Remote, c.Refspec}, func(word string) bool { return strings.HasPrefix(word, "-") }):
		// git would take it for an option, and before 2.0 not every command of its knows "--".
		return kit.Failf("repo, version, remote and refspec cannot start with a dash")
	}
	for _, path := range []*string{&c.Dest, &c.SeparateGitDir, &c.Archive} {
		if *path != "" {
			if *path, err = filepath.Abs(c.t.Path(*path)); err != nil {
				return err
			}
		}
	}
	if strings.HasPrefix(c.t.Environ.ExpandUser(c.Repo), "/") {
		c.Repo = "file://" + c.t.Environ.ExpandUser(c.Repo) // a plain path would ignore depth
	}
	program, err := c.t.Require(cmp.Or(c.t.Environ.ExpandPath(c.Executable), "git"))
	if err != nil {
		return err
	}
	if c.program = []string{program}; c.Umask != nil {
		mask, isText := c.Umask.(string)
		if c.umask, err = strconv.ParseUint(mask, 8, 12); err != nil || !isText {
			return kit.Failf("umask must be defined as a quoted octal integer, not %s", value.Repr(c.Umask))
		}
		c.program = []string{"/bin/sh", "-c", "umask " + mask + ` && exec "$0" "$@"`, program}
	}
	c.env = c.t.Environ.With("LC_ALL=C", "LANGUAGE=C", "GIT_TERMINAL_PROMPT=0")
	return nil
}

// configureSSH hands the SSH options to git.
func (c *checkout) configureSSH() (discard func(), err error) {
	options := c.SSHOpts
	if c.AcceptHostKey {
		options += " -o StrictHostKeyChecking=no"
	} else if c.AcceptNewKey {
		options += " -o StrictHostKeyChecking=accept-new"
	}
	if c.KeyFile != "" {
		options += " -i " + shlex.Quote(c.t.Path(c.KeyFile)) + " -o IdentitiesOnly=yes"
	}
	if options == "" {
		return func() {}, nil
	}
	ssh := cmp.Or(c.t.Environ.Get("GIT_SSH_COMMAND"), shlex.Quote(cmp.Or(c.t.Environ.Get("GIT_SSH"), "ssh")))
	// Before 2.3 git knows only GIT_SSH, which must be a program.
	script, discard, err := c.t.ScratchFile("gplay-ssh-", strings.NewReader("#!/bin/sh\n"+`eval "$GIT_SSH_COMMAND" '"$@"'`+"\n"))
	if err != nil {
		return nil, err
	} else if err := os.Chmod(script, 0o700); err != nil {
		discard()
		return nil, err
	}
	c.env = c.env.With("GIT_SSH="+script, "GIT_SSH_COMMAND="+ssh+" "+options+" -o BatchMode=yes")
	return discard, nil
}

func (c *checkout) exec(ctx context.Context, args ...string) (sys.Outcome, error) {
	command := sys.Command{Argv: slices.Concat(c.program, args), Env: c.env, Dir: c.t.Dir}
	if c.exists() {
		command.Dir = c.Dest
	}
	return sys.Run(ctx, command)
}

// ask returns what a query prints, or "" if it fails.
func (c *checkout) ask(ctx context.Context, args ...string) string {
	if outcome, err := c.exec(ctx, args...); err == nil && outcome.Status == 0 {
		return strings.TrimSpace(outcome.Stdout)
	}
	return ""
}

// git runs a command that must succeed. Its failure is worded by failure, or else by git.
func (c *checkout) git(ctx context.Context, failure string, args ...string) (sys.Outcome, error) {
	outcome, err := c.exec(ctx, args...)
	if err != nil || outcome.Status == 0 {
		return outcome, err
	}
	c.result["cmd"], c.result["rc"] = "git "+shlex.Join(args), outcome.Status
	c.result["stdout"], c.result["stderr"] = outcome.Stdout, outcome.Stderr
	return outcome, kit.Failf("%s", cmp.Or(failure, strings.TrimSpace(outcome.Stderr)))
}

func (c *checkout) do(ctx context.Context, failure string, args ...string) error {
	_, err := c.git(ctx, failure, args...)
	return err
}

func (c *checkout) exists() bool {
	return c.Dest != "" && sys.Exists(c.Dest+kit.Pick(c.Bare, "/config", "/.git"))
}

func (c *checkout) commitOf(ctx context.Context, revision string) string {
	return c.ask(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
}

func (c *checkout) converge(ctx context.Context) error {
	before := ""
	if c.exists() {
		before = c.commitOf(ctx, "HEAD")
		c.result["before"], c.result["after"] = before, before
		if err := c.moveGitDir(ctx); err != nil || !c.Update {
			return err
		}
		if err := c.prepareUpdate(ctx); err != nil {
			return err
		}
	}
	wanted, err := c.resolve(ctx)
	if err != nil {
		return err
	}
	after := wanted.commit
	if c.t.Check && c.Version == "HEAD" && c.exists() {
		after = cmp.Or(wanted.refs["refs/heads/"+c.headBranch(ctx, wanted)], after)
	}
	if !c.t.Check && (c.Clone || c.exists()) {
		if err := c.moveTo(ctx, wanted); err != nil {
			return err
		}
		after = c.commitOf(ctx, "HEAD")
	}
	// In check mode a commit is known only as the task abbreviates it.
	if c.result["after"] = after; before == "" || !strings.HasPrefix(before, after) {
		c.result["changed"] = true
		if c.t.Diff {
			c.result["diff"] = map[string]any{"prepared": c.describeMove(ctx, before, after)}
		}
	}
	return nil
}

func (c *checkout) describeMove(ctx context.Context, before, after string) string {
	if before == "" {
		return ">> Newly checked out " + after
	}
	return cmp.Or(c.ask(ctx, "diff", before, after, "--"), ">> Moves from "+before+" to "+after)
}

// prepareUpdate deals with local edits and with a repository that has moved.
func (c *checkout) prepareUpdate(ctx context.Context) error {
	if !c.Bare && c.ask(ctx, "status", "--porcelain", "--untracked-files=no") != "" {
		if !c.Force {
			return kit.Failf("Local modifications exist in the destination: %s (force=no).", c.Dest)
		}
		if c.result["changed"] = true; !c.t.Check {
			c.result["msg"] = "Local modifications exist in the destination: " + c.Dest
			if err := c.do(ctx, "", "reset", "--hard", "HEAD"); err != nil {
				return err
			}
		}
	}
	current := c.ask(ctx, "config", "--get", "remote."+c.Remote+".url")
	moved := current == "" || plainAddress(current) != plainAddress(c.Repo)
	if c.result["remote_url_changed"] = moved; !moved {
		return nil
	}
	if c.result["changed"] = true; c.t.Check {
		return nil
	}
	return c.do(ctx, "", "remote", kit.Pick(current == "", "add", "set-url"), "--", c.Remote, c.Repo)
}

// plainAddress is the same for addresses that differ only in their slashes.
func plainAddress(address string) string {
	return filepath.Clean(strings.TrimPrefix(address, "file://"))
}

func (c *checkout) moveGitDir(ctx context.Context) error {
	if c.SeparateGitDir == "" {
		return nil
	}
	current := sys.Join(c.Dest, c.ask(ctx, "rev-parse", "--git-dir"))
	if sys.RealPath(current) == sys.RealPath(c.SeparateGitDir) {
		return nil
	}
	if c.result["changed"] = true; c.t.Check {
		return nil
	}
	c.result["git_dir_before"], c.result["git_dir_now"] = current, c.SeparateGitDir
	if err := os.MkdirAll(sys.Dir(c.SeparateGitDir), 0o777); err != nil {
		return err
	}
	if err := c.do(ctx, "", "init", "--separate-git-dir="+c.SeparateGitDir); err != nil {
		return err
	}
	return c.t.ReplaceConfig(ctx, c.Dest+"/.git", "gitdir: "+c.SeparateGitDir) // Ansible ends it with no newline
}
