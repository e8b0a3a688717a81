package galaxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
)

// A checkout is one revision of a repository, in a temporary folder.
type checkout struct {
	tool     *Tool
	scm      string // "git" or "hg"
	address  string
	revision string // a branch, tag or commit; empty for the default branch
	// isForeign says that a downloaded package gave the address, so it must not lead to this machine's files.
	isForeign bool
	// wholeHistory keeps the clone from being shallow.
	wholeHistory bool

	folder, commit string
}

var (
	commitLike = lazy.Regexp(`^[0-9a-f]{7,64}$`)
	// These forms reach another machine, by a name that ssh cannot take for an option. Only git has the second.
	remoteURL  = lazy.Regexp(`^(?i:https?|ssh|git)://[\w\[]`)
	scpAddress = lazy.Regexp(`^(?:\w[^/@:]*@)?\w[\w.-]*:(?:[^:/]|/[^/])`)
)

func (c *checkout) isRemote() bool {
	return remoteURL().MatchString(c.address) || c.scm == "git" && scpAddress().MatchString(c.address)
}

// fetch clones the repository and checks the revision out.
func (c *checkout) fetch() (err error) {
	switch {
	case c.scm != "git" && c.scm != "hg":
		return fmt.Errorf("scm %s is not supported: only git and hg are", c.scm)
	case strings.HasPrefix(c.address, "-"), strings.HasPrefix(c.revision, "-"):
		return errors.New("a repository or a version cannot start with '-'")
	case c.isForeign && !c.isRemote():
		return errLocalDependency
	case c.tool.env.LookPath(c.scm) == "":
		return fmt.Errorf("it is in a repository, and %s is not installed", c.scm)
	}
	if c.folder, err = c.tool.scratchPath(); err != nil {
		return err
	}
	c.tool.say("Cloning %s", web.Shown(c.address))
	_, done := c.tool.Output.Transfer(web.Shown(c.address))
	defer done()
	if c.scm == "hg" {
		return c.fetchHg()
	}
	return c.fetchGit()
}

func (c *checkout) fetchGit() (err error) {
	clone := []string{"clone", "--quiet"}
	if c.tool.web.IgnoreCerts {
		clone = append(clone, "--config", "http.sslVerify=false")
	}
	shallow := slices.Concat(clone, []string{"--depth=1"})
	if c.revision != "" {
		shallow = append(shallow, "--branch="+c.revision)
	}
	// Not every server can give a shallow clone, nor can every revision be asked for in one.
	if c.wholeHistory || commitLike().MatchString(c.revision) || c.cloneUnattended(shallow) != nil {
		if err := c.clone(clone); err != nil {
			return err
		}
		if _, err := c.run(false, "-C", c.folder, "checkout", "--quiet", cmp.Or(c.revision, "HEAD"), "--"); err != nil {
			return err
		}
	}
	c.commit, err = c.run(false, "-C", c.folder, "rev-parse", "HEAD")
	return err
}

func (c *checkout) fetchHg() (err error) {
	clone := []string{"clone", "--quiet", "--config=subrepos.allowed=false"}
	if c.tool.web.IgnoreCerts {
		clone = append(clone, "--insecure")
	}
	if c.revision != "" {
		clone = append(clone, "--updaterev="+c.revision)
	}
	if err := c.clone(clone); err != nil {
		return err
	}
	c.commit, err = c.run(false, "log", "--cwd="+c.folder, "--rev=.", "--template={node}")
	return err
}

func (c *checkout) cloneUnattended(command []string) error {
	_, err := c.run(false, slices.Concat(command, []string{"--", c.address, c.folder})...)
	if err != nil {
		_ = os.RemoveAll(c.folder) // The next try says so if anything is left.
	}
	return err
}

// clone runs beside others, and so may not ask for a password. If it fails, it runs again alone at the user's terminal.
func (c *checkout) clone(command []string) error {
	err := c.cloneUnattended(command)
	if err == nil || c.tool.ctx.Err() != nil {
		return err
	}
	if release := c.tool.Output.Terminal(); release != nil {
		defer release()
		_, err = c.run(true, slices.Concat(command, []string{"--", c.address, c.folder})...)
	}
	return err
}

// export writes the revision's files as a tar archive.
func (c *checkout) export(file string) (err error) {
	if c.scm == "hg" {
		_, err = c.run(false, "archive", "--cwd="+c.folder, "--type=tar", "--prefix=role", file)
	} else {
		_, err = c.run(false, "-C", c.folder, "archive", "--format=tar", "--prefix=role/", "--output="+file, "HEAD")
	}
	return err
}

// ownRepository has the variables by which a hook that runs gplay would turn git on the hook's own repository.
var ownRepository = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

func (c *checkout) run(atTerminal bool, args ...string) (string, error) {
	env := slices.DeleteFunc(slices.Clone(c.tool.env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(ownRepository, name)
	})
	if c.scm == "git" {
		// The user's taste in line ends must not change a checksum, nor break a script on a host.
		args = append([]string{"-c", "protocol.ext.allow=never", "-c", "core.autocrlf=false", "-c", "core.eol=lf"}, args...)
	}
	command := exec.CommandContext(c.tool.ctx, env.LookPath(c.scm), args...)
	command.Env = env
	if atTerminal {
		command.Stdin = os.Stdin
	} else {
		command.Env = env.With("GIT_TERMINAL_PROMPT=0")
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	command.Cancel = func() error {
		sys.KillTree(command.Process.Pid)
		return nil
	}
	var complaint bytes.Buffer
	command.Stderr = &complaint
	command.WaitDelay = time.Second // ssh may leave a master process that holds the pipes
	printed, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", cmp.Or(c.tool.ctx.Err(), fmt.Errorf("%s failed: %s", c.scm, web.Quoted(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))))
	}
	return strings.TrimSpace(string(printed)), nil
}
