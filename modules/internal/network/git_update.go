package network

import (
	"cmp"
	"context"
	"crypto/sha1"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

const heads = "refs/heads/"

// revision is what the version option means in the remote repository. With neither branch nor
// tag, commit is the option as given.
type revision struct {
	branch, tag, commit string
	refs                map[string]string // for HEAD, the commit of each of the remote's branches
}

// resolve asks the server once for everything that version could be.
func (c *checkout) resolve(ctx context.Context) (revision, error) {
	branch, tag := "refs/heads/"+c.Version, "refs/tags/"+c.Version
	outcome, err := c.git(ctx, "", "ls-remote", c.Repo, "HEAD", kit.Pick(c.Version == "HEAD", "refs/heads/*", branch), tag, tag+"^{}")
	commits := map[string]string{}
	for line := range strings.Lines(outcome.Stdout) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[ref] = commit
	}
	switch {
	case err != nil:
		return revision{}, err
	case c.Version == "HEAD":
		return revision{commit: commits["HEAD"], refs: commits}, nil
	case commits[branch] != "":
		return revision{branch: c.Version, commit: commits[branch]}, nil
	case commits[tag] != "":
		return revision{tag: c.Version, commit: cmp.Or(commits[tag+"^{}"], commits[tag])}, nil
	}
	return revision{commit: c.Version}, nil
}

func (c *checkout) moveTo(ctx context.Context, wanted revision) error {
	fresh := !c.exists()
	if fresh {
		if err := c.clone(ctx, wanted); err != nil {
			return err
		}
	}
	if c.Version == "HEAD" && !c.Bare {
		wanted.branch = c.headBranch(ctx, wanted)
	}
	if !fresh || c.Refspec != "" {
		if err := c.fetch(ctx, wanted); err != nil {
			return err
		}
	}
	if c.VerifyCommit {
		if err := c.verify(ctx, wanted); err != nil {
			return err
		}
	}
	if c.Bare || wanted.commit == "" { // an empty repository has nothing to check out
		return nil
	}
	// To switch to where a clone has just ended would read every file again.
	if isThere := fresh && c.Refspec == "" && wanted.branch != "" && c.branchAt(ctx, "HEAD", heads) == wanted.branch; !isThere {
		if err := c.switchTo(ctx, wanted); err != nil {
			return err
		}
	}
	return c.updateSubmodules(ctx)
}

// headBranch is the branch that HEAD stands for: the one checked out, or else the remote's default.
// The remote may have dropped either since the clone, as when master becomes main.
func (c *checkout) headBranch(ctx context.Context, head revision) string {
	remote := "refs/remotes/" + c.Remote + "/"
	for _, link := range [][2]string{{"HEAD", heads}, {remote + "HEAD", remote}} {
		if branch := c.branchAt(ctx, link[0], link[1]); head.refs[heads+branch] != "" {
			return branch
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(head.refs)) {
		if branch, found := strings.CutPrefix(ref, heads); found && head.refs[ref] == head.commit {
			return branch
		}
	}
	return ""
}

// branchAt returns the name below prefix that a symbolic ref leads to, or "".
func (c *checkout) branchAt(ctx context.Context, ref, prefix string) string {
	branch, found := strings.CutPrefix(c.ask(ctx, "symbolic-ref", "--quiet", ref), prefix)
	return kit.Pick(found, branch, "")
}

// depthOption is empty for a bare commit, which a shallow history may not reach.
func (c *checkout) depthOption(wanted revision) []string {
	if c.Depth <= 0 || c.Version != "HEAD" && wanted.branch+wanted.tag+c.Refspec == "" {
		return nil
	}
	return []string{"--depth=" + strconv.Itoa(c.Depth)}
}

func (c *checkout) clone(ctx context.Context, wanted revision) error {
	depth, name := c.depthOption(wanted), wanted.branch+wanted.tag
	if c.Depth > 0 && depth == nil {
		c.t.Warnf("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	}
	args := kit.Argv{"clone", kit.Pick(c.Bare, "--bare", "--origin="+c.Remote)}.With(depth...).
		If(name != "" && (depth != nil || c.SingleBranch), "--branch="+name).If(c.SingleBranch, "--single-branch").
		If(c.Reference != "", "--reference="+c.Reference).If(c.SeparateGitDir != "", "--separate-git-dir="+c.SeparateGitDir)
	if err := c.do(ctx, "", args.With("--", c.Repo, c.Dest)...); err != nil || !c.Bare || c.Remote == "origin" {
		return err
	}
	return c.do(ctx, "", "remote", "add", "--", c.Remote, c.Repo)
}

func (c *checkout) trackingRef(branch string) string {
	return kit.Pick(c.Bare, "refs/heads/", "refs/remotes/"+c.Remote+"/") + branch
}

func (c *checkout) fetch(ctx context.Context, wanted revision) error {
	args := kit.Argv{"fetch"}.With(c.depthOption(wanted)...)
	var refspecs []string
	if c.Bare && c.depthOption(wanted) == nil {
		refspecs = []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
		wanted = revision{} // which these cover
	} else if c.Depth <= 0 || wanted.branch+wanted.tag+c.Refspec == "" {
		// Without force, a tag that has moved on the server is an error.
		if args = append(args, "--tags"); !c.SingleBranch || wanted.branch+wanted.tag == "" {
			refspecs = append(refspecs, "+refs/heads/*:"+c.trackingRef("*"))
		}
	}
	if wanted.branch != "" {
		refspecs = append(refspecs, "+refs/heads/"+wanted.branch+":"+c.trackingRef(wanted.branch))
	} else if wanted.tag != "" && (c.Depth > 0 || c.SingleBranch) && !c.refspecSuffices(ctx, wanted) {
		refspecs = append(refspecs, "+refs/tags/"+wanted.tag+":refs/tags/"+wanted.tag)
	}
	args = args.If(c.Force, "--force").With(c.Remote).With(refspecs...).If(c.Refspec != "", c.Refspec)
	if outcome, err := c.git(ctx, "", args...); err != nil {
		return kit.Failf("Failed to download remote objects and refs: %s %v", outcome.Stdout, err)
	}
	return nil
}

// refspecSuffices reports whether a shallow fetch has only the refspec to get. To fetch a tag again could deepen its history.
func (c *checkout) refspecSuffices(ctx context.Context, wanted revision) bool {
	return c.Depth > 0 && c.Refspec != "" && c.commitOf(ctx, c.localName(wanted)) == wanted.commit
}

func (c *checkout) localName(wanted revision) string {
	switch {
	case wanted.branch != "":
		return c.trackingRef(wanted.branch)
	case wanted.tag != "":
		return "refs/tags/" + wanted.tag
	}
	return wanted.commit
}

func (c *checkout) switchTo(ctx context.Context, wanted revision) error {
	if wanted.branch == "" {
		return c.do(ctx, "Failed to checkout "+c.Version, "checkout", "--force", c.localName(wanted), "--")
	}
	return c.do(ctx, "Failed to checkout branch "+wanted.branch, "checkout", "--force", "-B", wanted.branch, c.localName(wanted), "--")
}

// verify runs before the checkout, so that code with no good signature is not switched to.
func (c *checkout) verify(ctx context.Context, wanted revision) error {
	name := c.localName(wanted)
	verb := kit.Pick(c.ask(ctx, "cat-file", "-t", name) == "tag", "verify-tag", "verify-commit")
	args := kit.Argv{verb}.If(len(c.GPGAllowlist) > 0, "--raw").With(name) // --raw needs git 2.6
	outcome, err := c.git(ctx, `Failed to verify GPG signature of commit/tag "`+c.Version+`"`, args...)
	if err != nil || len(c.GPGAllowlist) == 0 {
		return err
	}
	_, report, _ := strings.Cut(outcome.Stderr, "[GNUPG:] VALIDSIG ")
	report, _, _ = strings.Cut(report, "\n")
	fingerprint := report[strings.LastIndexByte(report, ' ')+1:] // of the primary key
	if fingerprint == "" || !slices.Contains(c.GPGAllowlist, fingerprint) {
		return kit.Failf(`The gpg_allowlist does not include the public key "%s" for this commit`, fingerprint)
	}
	return nil
}

func (c *checkout) updateSubmodules(ctx context.Context) error {
	if !c.Recursive || !sys.Exists(c.Dest+"/.gitmodules") {
		return nil
	}
	before := c.ask(ctx, "submodule", "status", "--recursive")
	if err := c.do(ctx, "", "submodule", "sync"); err != nil {
		return err
	}
	args := kit.Argv{"submodule", "update", "--init", "--recursive"}.If(c.TrackSubmodules, "--remote").If(c.Force, "--force")
	if err := c.do(ctx, "", args...); err != nil {
		return kit.Failf("Failed to init/update submodules: %v", err)
	}
	if c.ask(ctx, "submodule", "status", "--recursive") != before {
		c.result["changed"], c.result["submodules_changed"] = true, true
	}
	return nil
}

// pack writes the archive, unless an equal one is there.
func (c *checkout) pack(ctx context.Context) error {
	formats := []string{"zip", "tar.gz", "tar", "tgz"}
	at := slices.IndexFunc(formats, func(format string) bool { return strings.HasSuffix(c.Archive, "."+format) })
	if at < 0 {
		return kit.Failf("Unable to get file extension from archive file name : %s. Please specify archive as filename with extension. File extension can be one of ['tar', 'tar.gz', 'zip', 'tgz']", c.Archive)
	}
	if c.t.Check {
		c.result["changed"] = true
		return nil
	}
	replacement, err := sys.NewReplacement(c.Archive, false)
	if err != nil {
		return err
	}
	defer replacement.Discard()
	if c.Umask != nil {
		replacement.Metadata = func(staged, _ string) error { return sys.Chmod(staged, 0o666&^uint32(c.umask)) }
	}
	staged, err := replacement.Staged()
	if err != nil {
		return err
	}
	version := kit.Pick(c.Bare, c.Version, "HEAD")
	if err := c.do(ctx, "Failed to perform archive operation", "archive", "--format="+formats[at], "--prefix="+c.ArchivePrefix, "--output="+staged, version); err != nil {
		return err
	}
	packed, err := sys.Digest(staged, sha1.New())
	if previous, _ := sys.Digest(c.Archive, sha1.New()); err != nil || previous == packed {
		return err
	}
	c.result["changed"] = true
	return replacement.Commit(nil)
}
