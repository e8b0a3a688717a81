package files

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type unarchiveArgs struct {
	Src           string   `arg:"src,source=files,required" doc:"A zip file, or a tar file in any compression that the host's tar reads. With remote_src it may be a URL."`
	Dest          string   `arg:"dest,required" doc:"The folder to unpack in, which must exist. Nothing is written outside it."`
	RemoteSrc     bool     `arg:"remote_src" doc:"src is on the host and not on the controller."`
	Copy          *bool    `arg:"copy" doc:"The opposite of remote_src, and its older name."`
	Creates       string   `arg:"creates" doc:"Skip the task if this path exists."`
	Include       []string `arg:"include" doc:"Unpack only these members."`
	Exclude       []string `arg:"exclude" doc:"Leave out the members that match these globs."`
	KeepNewer     bool     `arg:"keep_newer" doc:"Keep files that are newer than the archive's."`
	ListFiles     bool     `arg:"list_files" doc:"Return the members' names as files."`
	ExtraOpts     []string `arg:"extra_opts" doc:"More options for GNU tar. For a zip file, any of -j, -n, -o and -q."`
	Decrypt       bool     `arg:"decrypt,default=true" doc:"Decrypt a source that is a vault."`
	ValidateCerts bool     `arg:"validate_certs,default=true" doc:"Check the server's certificate when src is a URL."`
	IOBufferSize  int      `arg:"io_buffer_size,default=65536" doc:"The size of the buffer that a zip file's members are read with."`
	kit.FileOptions
}

func unarchiveModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:              "ansible.builtin.unarchive",
		Summary:           "Unpacks a tar or zip file on a host. A tar file needs GNU tar there, and is skipped in check mode.",
		Returns:           kit.WithPathKeys("dest", "src", "handler", "files", "extract_results"),
		MutuallyExclusive: [][]string{{"include", "exclude"}, {"copy", "remote_src"}},
		Traits:            spec.Unpacks | spec.Remembers,
	}, runUnarchive)
}

// unpacker works on one archive and one destination. Its members are those that the task selects.
type unpacker interface {
	handler() string // Ansible's name for the format
	members(ctx context.Context) ([]string, error)
	// differences describes how the destination differs from the archive; "" means not at all.
	differences(ctx context.Context, paths []string) (string, error)
	extract(ctx context.Context, paths []string, result kit.Result) error
}

func runUnarchive(ctx context.Context, t *kit.Task, args *unarchiveArgs) (kit.Result, error) {
	if args.Creates != "" && t.Disk.Exists(t.LoginPath(args.Creates)) {
		return kit.Result{"skipped": true, "msg": "skipped, since " + t.LoginPath(args.Creates) + " exists"}, nil
	}
	dest := t.LoginPath(args.Dest)
	if !t.Disk.IsDir(dest) {
		return nil, kit.Failf("dest '%s' must be an existing dir", dest)
	}
	// A bad mode must not come to light only once the files are unpacked.
	if _, err := args.ModeFor(0, false); err != nil {
		return nil, err
	}
	if t.Over != nil && !args.canForesee(t) {
		t.Over.Decline()
		return kit.Result{"skipped": true, "msg": "the archive cannot be compared with dest yet"}, nil
	}
	root := t.Disk.RealPath(dest)
	if given := t.Environ.ExpandPath(args.Dest); !filepath.IsAbs(given) {
		t.Warnf("Relative destination path '%s' was resolved to absolute path '%s'.", given, root)
	}
	question := args.question(t, root)
	finish := func(format unpacker) (kit.Result, error) {
		result := kit.Result{"dest": dest, "src": args.Src, "handler": format.handler()}
		err := args.unpack(ctx, t, format, root, result)
		return t.DescribePath(ctx, result, dest), kit.OSError(err)
	}
	if answer, known := question.Recall(); known {
		args.Src = answer[0]
		return finish(unpacked{answer[1], answer[2:]})
	}
	archive, err := args.openArchive(ctx, t)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	head := make([]byte, tarBlockSize)
	if n, _ := archive.ReadAt(head, 0); n == 0 {
		return nil, kit.Failf("Invalid archive '%s', the file is 0 bytes", args.Src)
	}
	var format unpacker
	if isZip(archive, head) {
		format, err = newZipUnpacker(t, args, archive, root)
	} else if format, err = newTarUnpacker(t, args, archive, head, root); t.Check && !t.Over.Acts() {
		return kit.Result{"skipped": true, "msg": "remote module (ansible.legacy.unarchive) does not support check mode when using gtar"}, nil
	}
	if err != nil {
		return nil, err
	}
	if t.Over == nil {
		format = &comparison{unpacker: format, t: t, question: question, src: args.Src}
	}
	return finish(format)
}

func (args *unarchiveArgs) openArchive(ctx context.Context, t *kit.Task) (*os.File, error) {
	if len(t.Files) == 1 {
		content, err := t.Files[0].Open()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		archive, err := t.Spool(verified(content, t.Files[0].SHA1))
		return archive, kit.OSError(err)
	}
	if strings.Contains(args.Src, "://") {
		body, err := httpclient.Get(ctx, t, args.Src, args.ValidateCerts)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		archive, err := t.Spool(body)
		return archive, kit.OSError(err)
	}
	args.Src = t.Path(args.Src)
	archive, err := openForeseen(t, args.Src)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, kit.Failf("Source '%s' does not exist", args.Src)
	} else if err != nil {
		return nil, kit.Failf("Source '%s' not readable", args.Src)
	}
	if absolute, err := filepath.Abs(args.Src); err == nil {
		args.Src = absolute
	}
	return archive, nil
}

func (args *unarchiveArgs) unpack(ctx context.Context, t *kit.Task, format unpacker, root string, result kit.Result) error {
	// Hosts that share a disk would unpack over each other.
	done, err := t.TakeTurn(ctx, root)
	if err != nil {
		return err
	}
	defer done()
	members, err := format.members(ctx)
	if err != nil {
		return err
	}
	if args.ListFiles {
		result["files"] = members
	}
	paths, err := memberPaths(root, members)
	if err != nil {
		return err
	}
	if t.Over.Acts() {
		result["changed"], err = args.foresee(ctx, t, format, root, paths)
		return err
	}
	differences, err := format.differences(ctx, paths)
	if err != nil {
		return err
	}
	if differences != "" {
		if result["diff"] = map[string]any{"prepared": differences}; !t.Check {
			if err := format.extract(ctx, paths, result); err != nil {
				return err
			}
		}
		result["changed"] = true
		// The archive's own links may have turned a path outwards.
		if paths, err = memberPaths(root, members); err != nil {
			return err
		}
	}
	changed, err := args.setAttributes(ctx, t, paths)
	if changed {
		result["changed"] = true
	}
	return err
}

func (args *unarchiveArgs) setAttributes(ctx context.Context, t *kit.Task, paths []string) (bool, error) {
	if !args.SetsAccess() && args.Attributes == "" {
		return false, nil // tar also lists what it leaves no file for, such as a volume label
	}
	var changed atomic.Bool
	set := func(paths []string) error {
		for _, path := range paths {
			if differed, err := args.Apply(ctx, t, path, nil); err != nil {
				return kit.Failf("Unexpected error when accessing exploded file: %v", err)
			} else if differed {
				changed.Store(true)
			}
		}
		return nil
	}
	// For all but root, a folder's new mode decides whether what is in it can be reached.
	inOrder := t.Over != nil || args.Mode != nil && os.Geteuid() != 0
	err := sys.Share(paths, kit.Pick(inOrder, math.MaxInt, filesWorthACore), set)
	return changed.Load(), err
}

// memberPaths returns where the members go, with the top folders that they imply. It refuses a
// member that would land outside root, by its name or through a link that is there.
func memberPaths(root string, members []string) (paths []string, err error) {
	seen, inside := make(map[string]bool, len(members)), map[string]bool{}
	add := func(path string) {
		if !seen[path] {
			seen[path], paths = true, append(paths, path)
		}
	}
	for _, member := range members {
		path := filepath.Join(root, member)
		if folder := sys.Dir(path); path != root && !inside[folder] {
			if inside[folder] = sys.Within(root, sys.RealPath(folder)); !inside[folder] || !sys.Within(root, path) {
				return nil, kit.Failf("refusing to unpack %q, which would be written outside %s", member, root)
			}
			top, _, _ := strings.Cut(strings.TrimPrefix(path[len(root):], "/"), "/")
			add(filepath.Join(root, top))
		}
		add(path)
	}
	return paths, nil
}
