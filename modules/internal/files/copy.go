package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type copyArgs struct {
	Src           string `arg:"src,source=files" doc:"The file or directory to copy. With a trailing slash, a directory's contents are copied without it."`
	Content       any    `arg:"content,unlogged" doc:"The text of the file, in place of src. A list or dictionary is written as JSON."`
	Dest          string `arg:"dest,required" doc:"Where it goes. Missing folders are made if this ends in a slash or src is a directory."`
	RemoteSrc     bool   `arg:"remote_src" doc:"src is on the host and not on the controller."`
	Force         bool   `arg:"force,aliases=thirsty,default=true" doc:"Replace a file that differs. Otherwise only a missing file is written."`
	Follow        bool   `arg:"follow" doc:"Write through a link at dest, and do not replace it."`
	LocalFollow   *bool  `arg:"local_follow" doc:"Copy what the links in a source directory lead to, and not the links. The default is true on the controller and false on the host."`
	Decrypt       bool   `arg:"decrypt,default=true" doc:"Decrypt a source that is a vault."`
	DirectoryMode any    `arg:"directory_mode" doc:"The permissions of the directories that are made. Those of a tree on the host keep their own."`
	Checksum      string `arg:"checksum" doc:"The SHA-1 that the content must have."`
	writeOptions

	Tree    bool        `arg:"_tree" doc:"The call's files are a directory's, named by their paths below dest."`
	Folders []string    `arg:"_folders" doc:"The tree's directories that hold no file."`
	Links   *value.Dict `arg:"_links" doc:"The tree's links, with their targets."`
	Modes   []int       `arg:"_modes" doc:"The permissions of each of the call's files, for mode: preserve."`

	assembledHere bool // a link at dest stands for its target until the content differs
}

func copyKeys() []string {
	return kit.WithPathKeys(validatorKeys("dest", "path", "src", "checksum", "expected_checksum", "md5sum", "backup_file")...)
}

func copyModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.copy",
		Summary: "Puts a file, a directory or given text on a host. The mode may also be preserve, which keeps the source's.",
		Returns: copyKeys(),
		Traits:  spec.OnlyFiles | spec.WritesSource | spec.SelfContained,
	}, runCopy)
}

// copyRun is one run of the copy module.
type copyRun struct {
	*copyArgs
	t       *kit.Task
	dest    string
	result  kit.Result
	diffs   []any
	changed bool
	terse   bool // the result has only changed and diff, as for a file that check mode keeps from being sent
	summary bool // the result has only changed, dest and src, as for several files, or for one that force keeps
}

func runCopy(ctx context.Context, t *kit.Task, args *copyArgs) (kit.Result, error) {
	c := &copyRun{copyArgs: args, t: t, dest: t.LoginPath(args.Dest), result: kit.Result{}}
	if args.RemoteSrc {
		c.dest = t.Path(args.Dest)
	}
	bareName := !strings.Contains(t.AsGiven(c.dest), "/")
	var err error
	switch {
	case args.Tree:
		err = c.fromControllerTree(ctx)
	case len(t.Files) == 1:
		err = c.single(ctx, t.Files[0], c.sentMode(0))
	case args.Content != nil:
		err = c.single(ctx, wire.FileOf("", []byte(value.Str(args.Content))), nil)
	case args.Src == "":
		err = kit.Failf("src (or content) is required")
	default:
		err = c.fromHost(ctx)
	}
	if err != nil {
		return c.result, kit.OSError(err)
	}
	if c.terse {
		return kit.Result{"changed": true, "diff": c.diffs}, nil
	}
	if c.summary {
		return kit.Result{"changed": c.changed, "dest": c.dest, "src": cmp.Or(args.Src, c.dest)}, nil
	}
	c.result["changed"], c.result["dest"], c.result["diff"] = c.changed, c.dest, c.diffs
	// Ansible's copy module, which runs for what is written or is on the host, puts ./ before a bare name.
	if given := t.AsGiven(c.dest); bareName && !args.Tree && !args.assembledHere && (args.RemoteSrc || c.result["md5sum"] != nil) {
		c.result["dest"] = sys.Join(".", given)
	}
	if args.RemoteSrc && args.Src != "" && len(t.Files) == 0 {
		delete(c.result, "diff") // Ansible never shows what a file on the host holds
	}
	if c.changed || args.RemoteSrc {
		c.result["src"] = cmp.Or(args.Src, c.dest)
	}
	return t.DescribePath(ctx, c.result, c.dest), nil
}

// sentMode returns the permissions that a file from the controller has there, or nil.
func (c *copyRun) sentMode(i int) any {
	if i < len(c.Modes) {
		return c.Modes[i]
	}
	return nil
}

// modeFor returns the task's mode for a copy of a file that has sourceMode.
func (c *copyRun) modeFor(sourceMode any) any {
	if c.Mode == "preserve" {
		return sourceMode
	}
	return c.Mode
}

func (c *copyRun) fromHost(ctx context.Context) error {
	c.Src = c.t.Path(c.Src)
	info, err := os.Stat(c.Src)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return kit.Failf("Source %s not found", c.Src)
	}
	if err == nil && info.IsDir() {
		return c.fromHostTree(ctx)
	}
	if err == nil && !info.Mode().IsRegular() {
		return kit.Failf("Cannot copy invalid source '%s': not a file", c.Src)
	}
	source, err := hostFile(c.Src)
	if err != nil {
		return kit.Failf("Source %s not readable", c.Src)
	}
	c.Metadata = sys.LikeSource(c.Src)
	return c.single(ctx, source, int(sys.Permissions(info)))
}

// single copies one file to dest, or into it.
func (c *copyRun) single(ctx context.Context, source wire.File, sourceMode any) (err error) {
	if err := c.verify(source); err != nil {
		return err
	}
	given := c.dest
	if intoNewFolder := strings.HasSuffix(c.dest, "/"); intoNewFolder || sys.IsDir(c.dest) {
		if source.Name == "" {
			return kit.Failf("can not use content with a dir as dest")
		}
		if err := c.makeFolder(ctx, c.dest); err != nil {
			return err
		}
		c.dest = sys.Join(c.dest, source.Name)
	} else if _, err := os.Stat(sys.Dir(c.dest)); errors.Is(err, fs.ErrPermission) {
		return kit.Failf("Destination directory %s is not accessible", sys.Dir(c.dest))
	} else if err != nil && !c.t.Check {
		return kit.Failf("Destination directory %s does not exist", sys.Dir(c.dest))
	}
	if c.Follow && sys.IsLink(c.dest) && sys.Exists(c.dest) {
		c.dest = sys.RealPath(c.dest)
	}
	if !c.RemoteSrc && !c.assembledHere && c.keeps(c.dest) {
		c.dest, c.summary = given, true
		return nil
	}
	c.terse = c.t.Check && !c.RemoteSrc && !c.keeps(c.dest) && !holds(c.dest, source)
	if err = c.putFile(ctx, c.dest, source, c.Src, c.modeFor(sourceMode)); err != nil || c.result["md5sum"] != nil {
		return err
	}
	if c.RemoteSrc {
		c.result["md5sum"], err = md5Of(source)
	} else {
		c.result["path"] = c.dest
	}
	return err
}

// verify holds a file to the checksum option.
func (c *copyRun) verify(source wire.File) error {
	if c.result["checksum"] = source.SHA1; c.Checksum != "" && c.Checksum != source.SHA1 {
		c.result["expected_checksum"] = c.Checksum
		return kit.Failf("Copied file does not match the expected checksum. Transfer failed.")
	}
	return nil
}

// keeps reports whether force is off and something is at path, if only a broken link.
func (c *copyRun) keeps(path string) bool {
	if c.Force {
		return false
	}
	_, err := os.Lstat(path)
	return err == nil
}

// putFile gives path the content of source and the task's attributes. origin names the source in a diff.
func (c *copyRun) putFile(ctx context.Context, path string, source wire.File, origin string, mode any) error {
	if !c.Force && !c.keeps(path) {
		// Another task may be making the file, and a third adding to it.
		done, err := c.t.TakeTurn(ctx, path)
		if err != nil {
			return err
		}
		defer done()
	}
	if c.keeps(path) {
		return nil
	}
	options := c.writeOptions
	options.Mode = mode
	if holds(path, source) || c.assembledHere && holds(sys.RealPath(path), source) {
		return c.setAttributes(ctx, &options.FileOptions, path)
	}
	c.changed = true
	if c.t.Diff && !c.summary {
		diff, reopened, err := contentDiff(path, source, cmp.Or(origin, path))
		if err != nil {
			return err
		}
		c.diffs, source = append(c.diffs, diff), reopened
	}
	if c.t.Check {
		return nil
	}
	if options.Metadata == nil && sys.IsLink(path) && !c.assembledHere {
		options.Metadata = sys.LikeNew
	}
	if err := options.install(ctx, c.t, path, source, c.result); err != nil {
		return err
	}
	_, err := options.Apply(ctx, c.t, path, nil)
	return err
}

func (c *copyRun) setAttributes(ctx context.Context, options *kit.FileOptions, path string) error {
	var diff kit.AttributeDiff
	changed, err := options.Apply(ctx, c.t, path, &diff)
	if changed {
		diff.Record("path", path, path)
		c.changed, c.diffs = true, append(c.diffs, diff.Value(""))
	}
	return err
}

// withMode returns the task's attributes under another mode.
func (c *copyRun) withMode(mode any) *kit.FileOptions {
	options := c.FileOptions
	options.Mode = mode
	return &options
}

// makeFolder makes the missing folders of a path, with the task's owner and directory_mode.
func (c *copyRun) makeFolder(ctx context.Context, path string) error {
	if sys.IsDir(path) {
		return nil
	}
	if c.changed = true; c.t.Check {
		return nil
	}
	return makeFolders(path, func(folder string) error {
		_, err := c.withMode(c.DirectoryMode).Apply(ctx, c.t, folder, nil)
		return err
	})
}
