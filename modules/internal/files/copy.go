package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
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
	Folders []string    `arg:"_folders" doc:"The tree's directories."`
	Links   *value.Dict `arg:"_links" doc:"The tree's links, with their targets."`
	Modes   []int       `arg:"_modes" doc:"The permissions of each of the call's files, for mode: preserve."`
}

func copyKeys() []string {
	return kit.WithPathKeys(validatorKeys("dest", "path", "src", "checksum", "expected_checksum", "md5sum", "backup_file")...)
}

func copyModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.copy",
		Summary: "Puts a file, a directory or given text on a host. The mode may also be preserve, which keeps the source's.",
		Returns: copyKeys(),
		Traits:  spec.OnlyFiles | spec.WritesSource | spec.SelfContained | spec.Overlaid,
	}, runCopy)
}

// copyRun is one run of the copy module. Its result has the keys of the step at which Ansible's would end.
type copyRun struct {
	*copyArgs
	t       *kit.Task
	dest    string
	onHost  bool // so is the source, whose content no diff shows
	brief   bool // the result has no diff
	result  kit.Result
	diffs   []any
	changed bool
	held    string       // the path of a file that had the content already
	putOff  *newTree     // set while a folder that is new is being copied
	origin  overlay.Node // of a source on the host, in an overlay
}

func runCopy(ctx context.Context, t *kit.Task, args *copyArgs) (kit.Result, error) {
	c := &copyRun{copyArgs: args, t: t, dest: t.LoginPath(args.Dest), result: kit.Result{}}
	var err error
	switch {
	case args.Tree:
		err = c.fromControllerTree(ctx)
	case len(t.Files) == 1:
		_, err = c.fromController(ctx, t.Files[0], c.Src, c.sentMode(0))
	case args.Content != nil:
		_, err = c.fromController(ctx, wire.FileOf("", []byte(value.Str(args.Content))), "", nil)
	case args.Src == "":
		err = kit.Failf("src (or content) is required")
	default:
		c.dest, c.onHost = t.Path(args.Dest), true
		err = c.fromHost(ctx)
	}
	return c.finish(err)
}

func (c *copyRun) finish(err error) (kit.Result, error) {
	if err != nil {
		return c.result, kit.OSError(err)
	}
	if c.result["changed"] = c.changed; !c.onHost && !c.brief {
		c.result["diff"] = c.resultDiff()
		c.t.KeepDiff()
	}
	return c.result, nil
}

// resultDiff is a list, except for one file that needed no new content: that has the diff that the file module gives.
func (c *copyRun) resultDiff() any {
	inDiffMode := c.t.Diff && !c.t.DiffAside
	if c.t.DiffAside {
		c.result[wire.DiffKey] = c.diffs
	}
	switch isHeld := c.held != "" && !c.Tree && (inDiffMode || !c.t.Level.FileDiffOnRequest); {
	case isHeld && c.changed:
		return c.diffs[0]
	case isHeld:
		var diff kit.AttributeDiff
		diff.Record("path", c.held, c.held)
		return diff.Value("")
	case inDiffMode:
		return c.diffs
	}
	return []any{}
}

// summarize gives the result of a file that force keeps, or of several files.
func (c *copyRun) summarize() {
	c.result, c.brief = kit.Result{"dest": c.dest, "src": cmp.Or(c.Src, c.dest)}, true
}

// describe completes the result of a copy that ended at path.
func (c *copyRun) describe(ctx context.Context, path string) {
	c.result["src"], c.result["dest"] = cmp.Or(c.Src, c.dest), path
	if !strings.Contains(c.t.AsGiven(c.dest), "/") {
		c.result["dest"] = sys.Join(".", c.t.AsGiven(path))
	}
	c.t.DescribePath(ctx, c.result, path)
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

// fromController puts a file at dest, or into it, and reports whether force kept what was there.
// origin names the source in a diff.
func (c *copyRun) fromController(ctx context.Context, source wire.File, origin string, sourceMode any) (kept bool, err error) {
	intoFolder := strings.HasSuffix(c.dest, "/") || c.t.Disk.IsDir(c.dest)
	// At first Ansible takes a link to a folder for a file, and so always sends the content.
	seen := c.dest
	if intoFolder && (c.Follow || !c.t.Disk.IsLink(c.dest)) {
		seen = sys.Join(c.dest, source.Name)
	}
	if intoFolder && source.Name == "" && (c.Force || !c.t.Disk.IsLink(seen)) {
		return false, kit.Failf("can not use content with a dir as dest")
	}
	if _, err := c.t.Disk.Lstat(seen); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, kit.Failf("Failed to get information on remote file (%s): %s", seen, sys.Strerror(err))
	}
	if c.keeps(seen) {
		c.summarize()
		return true, nil
	}
	c.result = kit.Result{}
	if path := c.followed(seen); holds(c.t, path, source) {
		c.vouch(path)
		c.result["path"], c.result["dest"], c.result["checksum"] = path, path, source.SHA1
		defer c.t.DescribePath(ctx, c.result, path)
		c.held = path
		return false, c.setAttributes(ctx, c.withMode(c.modeFor(sourceMode)), path)
	}
	if c.t.Diff && len(c.t.Files) <= 1 {
		var diff map[string]any
		if diff, source, err = contentDiff(c.t, seen, source, cmp.Or(origin, seen)); err != nil {
			return false, err
		}
		c.diffs = append(c.diffs, diff)
	}
	if c.t.Check {
		c.changed = true
		return false, nil
	}
	return false, c.place(ctx, source, sourceMode)
}

func (c *copyRun) fromHost(ctx context.Context) error {
	c.Src = c.t.Path(c.Src)
	info, err := c.t.Disk.Stat(c.Src)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return kit.Failf("Source %s not found", c.Src)
	}
	if err == nil && info.IsDir() {
		return c.fromHostTree(ctx)
	}
	if err == nil && !info.Mode().IsRegular() {
		return kit.Failf("Cannot copy invalid source '%s': not a file", c.Src)
	}
	source, err := c.hostFile(c.Src)
	if err != nil {
		return kit.Failf("Source %s not readable", c.Src)
	}
	c.Metadata = c.t.Disk.LikeSource(c.Src, info)
	return c.place(ctx, source, int(sys.Permissions(info)))
}

// place copies one file to dest, or into it.
func (c *copyRun) place(ctx context.Context, source wire.File, sourceMode any) error {
	path, err := c.locate(ctx, source)
	if err != nil || path == "" {
		return err
	}
	shown := c.diffs // of the content alone
	if err = c.putFile(ctx, path, source, c.modeFor(sourceMode)); err == nil && c.result["md5sum"] == nil {
		c.result["md5sum"], err = md5Of(c.t, source)
	}
	c.diffs = shown
	c.describe(ctx, path)
	return err
}

// locate returns the path that source gets, and makes the folders of a dest that ends in a slash.
// With no path, the result is complete.
func (c *copyRun) locate(ctx context.Context, source wire.File) (path string, err error) {
	if c.Checksum != "" && c.Checksum != source.SHA1 {
		c.result["checksum"], c.result["expected_checksum"] = source.SHA1, c.Checksum
		return "", kit.Failf("Copied file does not match the expected checksum. Transfer failed.")
	}
	path = c.dest
	if strings.HasSuffix(path, "/") {
		if folder := sys.Dir(sys.Join(path, source.Name)); !c.t.Disk.Exists(folder) {
			if err := c.makeFolder(ctx, folder); err != nil {
				return "", err
			} else if c.t.Check {
				c.result["msg"], c.result["src"] = "dest directory "+folder+" would be created", c.Src
				return "", nil
			}
		}
	}
	if c.t.Disk.IsDir(path) {
		path = sys.Join(path, source.Name)
	}
	if path = c.followed(path); !c.Force && !c.changed && c.t.Disk.Exists(path) {
		c.result["msg"] = "file already exists"
		c.describe(ctx, path)
		return "", nil
	}
	c.result["checksum"] = source.SHA1
	if _, err := c.t.Disk.Stat(sys.Dir(path)); errors.Is(err, fs.ErrPermission) {
		return "", kit.Failf("Destination directory %s is not accessible", sys.Dir(path))
	} else if err != nil {
		return "", kit.Failf("Destination directory %s does not exist", sys.Dir(path))
	}
	return path, nil
}

// followed returns what a link leads to, if the task asks for that and the link is not broken.
func (c *copyRun) followed(path string) string {
	if c.Follow && c.t.Disk.IsLink(path) && c.t.Disk.Exists(path) {
		return c.t.Disk.RealPath(path)
	}
	return path
}

// keeps reports whether force is off and something is at path. A broken link counts only
// where Ansible does not look through it.
func (c *copyRun) keeps(path string) bool {
	return !c.Force && (c.t.Disk.Exists(path) || !c.Follow && !c.onHost && c.t.Disk.IsLink(path))
}

// putFile gives path the content of source and the task's attributes.
func (c *copyRun) putFile(ctx context.Context, path string, source wire.File, mode any) error {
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
	if c.vouch(path); holds(c.t, path, source) {
		return c.setAttributes(ctx, &options.FileOptions, path)
	}
	c.changed = true
	if options.Metadata == nil && c.t.Disk.IsLink(path) {
		options.Metadata = c.t.Disk.LikeNew
	}
	var err error
	switch {
	case c.t.Check && !c.t.Disk.Exists(path):
		return nil
	case c.t.Check:
	case c.t.Over.Keeps(source.Size):
		err = options.install(ctx, c.t, path, source, c.result)
	default:
		err = c.assume(ctx, &options, path, source)
	}
	if err == nil {
		_, err = options.Apply(ctx, c.t, path, nil)
	}
	return err
}

func (c *copyRun) setAttributes(ctx context.Context, options *kit.FileOptions, path string) error {
	var diff kit.AttributeDiff
	changed, err := options.Apply(ctx, c.t, path, &diff)
	if changed {
		if state, _ := stateOf(c.t.Disk, path); state == "hard" {
			diff.Record("state", state, "file")
		}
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
	if c.t.Disk.IsDir(path) {
		return nil
	}
	if c.changed = true; c.t.Check {
		return nil
	}
	return makeFolders(c.t.Disk, path, func(folder string) error {
		_, err := c.withMode(c.DirectoryMode).Apply(ctx, c.t, folder, nil)
		return err
	})
}
