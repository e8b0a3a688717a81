package files

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type fileArgs struct {
	Path    string `arg:"path,required,aliases=dest|name" doc:"The path to manage."`
	State   string `arg:"state,choices=absent|directory|file|hard|link|touch" doc:"What the path must be. file creates nothing; touch creates a file or updates its times. The default is what the path already is."`
	Src     string `arg:"src" doc:"What a link points to. A relative path in a symbolic link starts at the link's folder."`
	Recurse bool   `arg:"recurse" doc:"Apply the attributes to everything in the directory."`
	Force   bool   `arg:"force" doc:"Make a link even if its target is missing, or in place of a file or an empty directory."`
	Follow  bool   `arg:"follow,default=true" doc:"Apply the attributes to a link's target and not to the link."`

	ModificationTime       string `arg:"modification_time" doc:"A time, now or preserve. The default is now for touch and otherwise preserve."`
	ModificationTimeFormat string `arg:"modification_time_format,default=%Y%m%d%H%M.%S" doc:"The strptime format of modification_time."`
	AccessTime             string `arg:"access_time" doc:"A time, now or preserve. The default is now for touch and otherwise preserve."`
	AccessTimeFormat       string `arg:"access_time_format,default=%Y%m%d%H%M.%S" doc:"The strptime format of access_time."`
	kit.FileOptions
}

func fileModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.file",
		Summary: "Makes or removes directories and links, and sets the attributes of files.",
		Returns: kit.WithPathKeys("path", "dest", "src"),
		Traits:  spec.OnlyFiles | spec.MakesPath | spec.SelfContained | spec.Overlaid,
	}, runFile)
}

// fileRun is one run of the file module.
type fileRun struct {
	*fileArgs
	t       *kit.Task
	path    string
	was     string // the path's state before the run
	times   wantedTimes
	diff    kit.AttributeDiff
	changed bool
}

func runFile(ctx context.Context, t *kit.Task, args *fileArgs) (kit.Result, error) {
	f := &fileRun{fileArgs: args, t: t, path: t.Path(args.Path)}
	f.Src = t.Environ.ExpandPath(f.Src)
	if f.State != "link" && f.State != "absent" && f.Src != "" && f.t.Disk.IsDir(f.path) {
		f.path = sys.Join(f.path, filepath.Base(f.Src))
	}
	err := f.prepare(ctx)
	if err == nil {
		err = f.converge(ctx)
	}
	result := kit.Result{"changed": f.changed && err == nil}
	switch {
	case err != nil && f.State == "hard" && f.Src != "":
		result["dest"], result["src"] = f.path, f.Src
	case err != nil:
		result["path"] = f.path
	case f.State == "link" || f.State == "hard":
		result["dest"], result["src"] = f.path, kit.Pick[any](f.Src == "" || !t.Given("src") && (!f.Follow || !f.t.Disk.Exists(f.path)), nil, f.Src)
	case f.State == "touch":
		result["dest"] = f.path
	default:
		result["path"] = f.path
	}
	if f.State == "absent" && err == nil || f.was == "absent" && f.State == "file" {
		result["state"] = "absent"
	}
	onlyForeseen := f.State == "touch" && f.was == "absent" && t.Check
	if err == nil && (f.State != "absent" || f.changed) && !onlyForeseen {
		f.diff.Record("path", f.path, f.path)
		result["diff"] = f.diff.Value("")
		if !t.Level.FileDiffOnRequest {
			t.KeepDiff()
		}
	}
	return t.DescribePath(ctx, result, f.path), kit.OSError(err)
}

func (f *fileRun) prepare(ctx context.Context) (err error) {
	if f.was, err = stateOf(f.t.Disk, f.path); err != nil {
		return err
	}
	switch {
	case f.State != "":
	case f.was != "absent":
		f.State = f.was
	case f.Recurse:
		f.State = "directory"
	default:
		f.State = "file"
	}
	if f.Recurse && f.State != "directory" {
		return kit.Failf("recurse option requires state to be 'directory'")
	}
	if f.Src != "" && f.State != "link" && f.State != "hard" {
		return kit.Failf("src option requires state to be 'link' or 'hard'")
	}
	if f.t.Check && f.State != "absent" {
		if _, _, err := f.OwnerIDs(ctx, f.t); err != nil {
			f.t.Warnf("%s. It must exist by this point of a real run", errors.Unwrap(err))
		}
		f.warnOfUnknownIDs(ctx)
	}
	f.times, err = f.wantedTimes()
	return err
}

// warnOfUnknownIDs points out an owner or group that is a number which no account has.
func (f *fileRun) warnOfUnknownIDs(ctx context.Context) {
	if uid, err := strconv.Atoi(f.Owner); err == nil {
		if _, found := f.t.Over.Accounts().LookupUID(ctx, uid); !found {
			f.t.Warnf("failed to look up user with uid %d", uid)
		}
	}
	if gid, err := strconv.Atoi(f.Group); err == nil {
		if _, found := f.t.Over.Accounts().LookupGID(ctx, gid); !found {
			f.t.Warnf("failed to look up group with gid %d", gid)
		}
	}
}

func stateOf(disk sys.Disk, path string) (string, error) {
	info, err := disk.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "absent", nil
	} else if err != nil {
		return "", err
	}
	return kit.FileState(info), nil
}

func (f *fileRun) converge(ctx context.Context) error {
	switch f.State {
	case "absent":
		return f.remove()
	case "directory":
		return f.makeDirectory(ctx)
	case "touch":
		return f.touch(ctx)
	case "link":
		return f.makeSymlink(ctx)
	case "hard":
		return f.makeHardLink(ctx)
	}
	if err := f.followLink(); err != nil {
		return err
	}
	if f.was != "file" && f.was != "hard" {
		return kit.Failf("file (%s) is %s, cannot continue", f.path, f.was)
	} else if f.was == "hard" {
		f.diff.Record("state", f.was, f.State)
	}
	return f.setAttributes(ctx, f.path, &f.diff)
}

// followLink turns the run to a link's target, if the task asks for that.
func (f *fileRun) followLink() (err error) {
	if f.Follow && f.was == "link" {
		f.path = f.t.Disk.RealPath(f.path)
		f.was, err = stateOf(f.t.Disk, f.path)
	}
	return err
}

// becomes records that the path changes its kind.
func (f *fileRun) becomes(state string) {
	f.changed = true
	if state != f.was {
		f.diff.Record("state", f.was, state)
	}
}

func (f *fileRun) setAttributes(ctx context.Context, path string, diff *kit.AttributeDiff) error {
	changed, err := f.update(ctx, path, diff)
	f.changed = f.changed || changed
	return err
}

func (f *fileRun) update(ctx context.Context, path string, diff *kit.AttributeDiff) (changed bool, err error) {
	if changed, err = f.Apply(ctx, f.t, path, diff); err != nil {
		return false, err
	}
	retimed, err := f.times.apply(f.t.Disk, path, f.t.Check, diff)
	return changed || retimed, err
}

func (f *fileRun) remove() error {
	if f.was == "absent" {
		return nil
	}
	if f.was == "directory" && f.t.Disk.IsLink(strings.TrimRight(f.path, "/")) {
		return kit.Failf("rmtree failed: Cannot call rmtree on a symbolic link")
	}
	f.becomes("absent")
	if f.was == "directory" && f.t.Diff && !f.t.DiffAside {
		f.diff.Before["path_content"] = listTree(f.t.Over.Quietly(), f.path)
	}
	if f.t.Check {
		return nil
	}
	if err := f.t.Disk.RemoveAll(f.path); err != nil && f.was == "directory" {
		return kit.Failf("rmtree failed: %s", sys.ErrorText(err))
	} else if err != nil {
		return kit.Failf("unlinking failed: %s ", sys.ErrorText(err))
	}
	return nil
}

func listTree(disk sys.Disk, root string) map[string]any {
	directories, files := []string{}, []string{}
	// Level by level and in the file system's order, as Python walks. A link counts as what it leads to.
	var walk func(folder string)
	walk = func(folder string) {
		var below []string
		for _, name := range disk.Names(folder) {
			path := sys.Join(folder, name)
			if !disk.IsDir(path) {
				files = append(files, path)
			} else if directories = append(directories, path); !disk.IsLink(path) {
				below = append(below, path)
			}
		}
		for _, path := range below {
			walk(path)
		}
	}
	walk(root)
	return map[string]any{"directories": directories, "files": files}
}

func (f *fileRun) makeDirectory(ctx context.Context) error {
	if err := f.followLink(); err != nil {
		return err
	}
	if f.path == "" {
		return kit.Failf("There was an issue creating  as requested: the path is empty")
	}
	if f.was == "absent" {
		if f.becomes("directory"); f.t.Check {
			return nil
		}
		return makeFolders(f.t.Disk, f.path, func(folder string) error { return f.setAttributes(ctx, folder, &f.diff) })
	}
	if f.was != "directory" {
		return kit.Failf("%s already exists as a %s", f.path, f.was)
	}
	if err := f.setAttributes(ctx, f.path, &f.diff); err != nil || !f.Recurse {
		return err
	}
	return f.setAttributesBelow(ctx)
}

// makeFolders makes path and its missing parents, and passes each new folder to made.
func makeFolders(disk sys.Disk, path string, made func(folder string) error) error {
	if path = strings.TrimRight(path, "/"); path == "" || disk.IsDir(path) {
		return nil
	}
	if parent := sys.Dir(path); parent != path && !disk.Exists(parent) {
		if err := makeFolders(disk, parent, made); err != nil {
			return err
		}
	}
	// Another task may be making the same folder, for a host that shares this one's disk.
	// Or the path has come back, through "..", to a folder that was there all along.
	if err := disk.Mkdir(path, 0o777); err != nil && disk.IsDir(path) {
		return nil
	} else if err != nil {
		return kit.Failf("There was an issue creating %s as requested: %s", path, sys.ErrorText(err))
	}
	return made(path)
}

func (f *fileRun) touch(ctx context.Context) error {
	if f.was != "absent" {
		path := f.path
		if f.Follow && f.was == "link" {
			path = f.t.Disk.RealPath(path)
		}
		err := f.setAttributes(ctx, path, &f.diff)
		f.diff.Record("state", f.was, "touch")
		return err
	}
	if f.becomes("touch"); f.t.Check {
		return nil
	}
	file, err := f.t.Disk.Create(f.path, 0, 0o666)
	if err != nil {
		return kit.Failf("Error, could not touch target: %s", sys.ErrorText(err))
	}
	file.Close()
	if err = f.setAttributes(ctx, f.path, &f.diff); err != nil {
		_ = f.t.Disk.Remove(f.path)
	}
	return err
}
