package files

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type archiveArgs struct {
	Path              []string `arg:"path,required" doc:"The files and folders to pack. Globs are expanded."`
	Dest              string   `arg:"dest" doc:"The file to write. For one file, the default is its name with the format's ending."`
	Format            string   `arg:"format,choices=bz2|gz|tar|xz|zip,default=gz" doc:"The compression. bz2 and xz need that program on the host."`
	ExcludePath       []string `arg:"exclude_path" doc:"Paths to take out of those that path expands to."`
	ExclusionPatterns []string `arg:"exclusion_patterns" doc:"Globs for the members to leave out. They match a member's name in a tar file, and its path on the host for a zip file."`
	ForceArchive      bool     `arg:"force_archive" doc:"Make a tar file even of one file, which is otherwise only compressed."`
	Remove            bool     `arg:"remove" doc:"Remove what was packed."`
	kit.FileOptions
}

func archiveModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "community.general.archive",
		Summary: "Packs or compresses files on a host.",
		Returns: kit.WithPathKeys("dest", "dest_state", "archived", "arcroot", "missing", "expanded_paths", "expanded_exclude_paths"),
	}, runArchive)
}

// packing is one run of the archive module.
type packing struct {
	*archiveArgs
	t          *kit.Task
	dest, root string // root is what members' names leave out, and ends in a slash
	several    bool   // the result holds named members and is not just one compressed file
	members    []string
}

func runArchive(ctx context.Context, t *kit.Task, args *archiveArgs) (kit.Result, error) {
	expanded, excluded := expandGlobs(t, args.Path), expandGlobs(t, args.ExcludePath)
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(expanded))), func(path string) bool { return slices.Contains(excluded, path) })
	if len(paths) == 0 {
		return nil, kit.Failf("Error, no source paths were found")
	}
	p := &packing{archiveArgs: args, t: t, dest: t.Environ.ExpandPath(args.Dest), root: commonFolder(paths)}
	p.several = args.ForceArchive || len(paths) > 1 || sys.IsDir(t.Abs(paths[0])) || slices.ContainsFunc(args.Path, hasWildcard)
	if p.dest == "" && p.several {
		return nil, kit.Failf(`Error, must specify "dest" when archiving multiple files or trees`)
	} else if p.dest == "" {
		p.dest = paths[0] + "." + args.Format
	}
	p.dest = t.Abs(p.dest)
	var present, missing []string
	for _, path := range paths {
		path = t.Abs(path)
		if _, err := os.Lstat(path); err != nil {
			missing = append(missing, path)
		} else if present = append(present, path); args.Remove && sys.Within(sys.RealPath(path), sys.RealPath(p.dest)) {
			return nil, kit.Failf("Error, created archive can not be contained in source paths when remove=true")
		}
	}
	changed, err := p.run(ctx, present)
	if t.Check {
		p.members = nil
	}
	return t.DescribePath(ctx, kit.Result{
		"changed": changed, "dest": p.dest, "dest_state": p.destState(len(present), len(missing)), "archived": p.members,
		"arcroot": p.root, "missing": missing, "expanded_paths": expanded, "expanded_exclude_paths": excluded,
	}, p.dest), kit.OSError(err)
}

// hasWildcard is false for a path with only brackets, which Ansible takes as they are written.
func hasWildcard(path string) bool { return strings.ContainsAny(path, "*?") }

// expandGlobs leaves a relative path relative.
func expandGlobs(t *kit.Task, paths []string) (expanded []string) {
	for _, path := range paths {
		if path = t.Environ.ExpandPath(path); hasWildcard(path) {
			expanded = append(expanded, t.Glob(path)...)
		} else {
			expanded = append(expanded, path)
		}
	}
	return expanded
}

func commonFolder(paths []string) string {
	common, _ := filepath.Split(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common, _ = filepath.Split(strings.TrimRight(common, "/"))
		}
	}
	return common
}

var archiveName = regexp.MustCompile(`(?i)\.(tar(\.(gz|bz2|xz))?|tgz|tbz2|zip)$`)

func (p *packing) destState(present, missing int) string {
	switch {
	case present == 0 && sys.Exists(p.dest):
		return kit.Pick(archiveName.MatchString(p.dest), "archive", "compress")
	case present == 0 || p.t.Check:
		return "absent"
	case missing > 0:
		return "incomplete"
	case p.several || p.Format == "tar" || p.Format == "zip":
		return "archive"
	}
	return "compress"
}

func (p *packing) run(ctx context.Context, paths []string) (changed bool, err error) {
	if len(paths) > 0 {
		if err := p.collect(paths); err != nil {
			return false, err
		}
		if changed, err = p.write(ctx); err != nil {
			return false, kit.Failf("Error when writing %s archive at %s: %s", p.Format, p.dest, sys.ErrorText(err))
		}
		if changed = changed || p.Remove; p.Remove && !p.t.Check {
			if err := p.removePacked(paths); err != nil {
				return true, kit.Failf("Error deleting some source files: %s", sys.ErrorText(err))
			}
		}
	}
	if !sys.Exists(p.dest) {
		return changed, nil
	}
	differed, err := p.Apply(ctx, p.t, p.dest, nil)
	return changed || differed, err
}

// collect lists the members: what each folder holds, without the folder itself.
func (p *packing) collect(paths []string) error {
	dest, _ := os.Stat(p.dest)
	add := func(path string) {
		if !p.excludes(path) {
			p.members = append(p.members, path)
		}
	}
	var visit func(path string, top bool) error
	visit = func(path string, top bool) error {
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		enter := info.IsDir() || top && sys.IsDir(path)
		if !(top && enter) && !os.SameFile(info, dest) && info.Mode()&fs.ModeSocket == 0 {
			add(path)
		}
		if !enter {
			return nil
		}
		entries, err := os.ReadDir(path)
		for _, entry := range entries {
			if inner := sys.Join(path, entry.Name()); dest == nil && entry.Type().IsRegular() {
				add(inner)
			} else if err := visit(inner, false); err != nil {
				return err
			}
		}
		return err
	}
	for _, path := range paths {
		if err := visit(path, true); err != nil {
			return err
		}
	}
	return nil
}

// excludes matches what Ansible does: a member's path for a zip file, and its name for a tar file.
func (p *packing) excludes(path string) bool {
	if p.Format == "zip" {
		return matchesAny(p.t.AsGiven(path), p.ExclusionPatterns)
	}
	return (p.several || p.Format == "tar") && matchesAny(p.nameOf(path), p.ExclusionPatterns)
}

func (p *packing) nameOf(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(p.t.AsGiven(path), p.root), "/")
}

// write packs the members and reports whether that differs from dest. Equal members give equal bytes.
func (p *packing) write(ctx context.Context) (bool, error) {
	previous, _ := sys.Digest(p.dest, sha1.New())
	sum := sha1.New()
	if p.t.Check {
		err := p.pack(ctx, sum)
		if errors.Is(err, fs.ErrNotExist) { // an earlier task may be the one that makes a link's target
			return true, nil
		}
		return hex.EncodeToString(sum.Sum(nil)) != previous, err
	}
	replacement, err := sys.NewRewrite(sys.RealPath(p.dest))
	if err != nil {
		return false, err
	}
	defer replacement.Discard()
	if err := p.pack(ctx, io.MultiWriter(replacement, sum)); err != nil || hex.EncodeToString(sum.Sum(nil)) == previous {
		return false, err
	}
	if sys.IsLink(p.dest) { // as in Ansible, the task's attributes are for the link
		return true, replacement.Commit(nil)
	}
	return true, p.Commit(ctx, p.t, replacement, nil)
}

// removePacked keeps what was left out of the archive, and so the folders that hold it.
func (p *packing) removePacked(paths []string) error {
	for _, path := range slices.Backward(slices.Concat(slices.DeleteFunc(paths, func(path string) bool { return !sys.IsDir(path) || sys.IsLink(strings.TrimRight(path, "/")) }), p.members)) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
