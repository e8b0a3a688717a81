package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type assembleArgs struct {
	Src          string `arg:"src,required" doc:"The folder of fragments, which are joined in the order of their names."`
	Dest         string `arg:"dest,required" doc:"The file to write."`
	RemoteSrc    bool   `arg:"remote_src,default=true" doc:"src is on the host and not on the controller."`
	Delimiter    string `arg:"delimiter" doc:"A line to put between fragments. Backslash escapes are read."`
	Regexp       string `arg:"regexp" doc:"Take only the fragments whose names this matches."`
	IgnoreHidden bool   `arg:"ignore_hidden" doc:"Leave out names that start with a dot."`
	Decrypt      bool   `arg:"decrypt,default=true" doc:"Decrypt the controller's fragments that are vaults."`
	Follow       bool   `arg:"follow" doc:"Write through a link at dest, and do not replace it."`
	writeOptions
}

func assembleModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.assemble",
		Summary: "Joins the files of a folder into one file.",
		Returns: append(copyKeys(), "validation"),
		Traits:  spec.OnlyFiles | spec.Overlaid,
	}, runAssemble)
}

func runAssemble(ctx context.Context, t *kit.Task, args *assembleArgs) (kit.Result, error) {
	if args.RemoteSrc {
		return args.fromHost(ctx, t)
	}
	content, err := args.join(t.Files)
	if err != nil {
		return nil, kit.OSError(err)
	}
	source := wire.FileOf("src", content) // the name that Ansible gives it in a folder
	c := &copyRun{t: t, dest: t.LoginPath(args.Dest), brief: true, result: kit.Result{}}
	c.copyArgs = &copyArgs{Src: args.Src, Force: true, Follow: args.Follow, writeOptions: args.writeOptions}
	if t.Diff {
		if c.result["diff"], source, err = contentDiff(t, c.dest, source, args.Src); err != nil {
			return nil, err
		}
	}
	return c.finish(c.place(ctx, source, nil))
}

// fromHost shows no diff, as Ansible never shows what the host's own fragments hold.
func (args *assembleArgs) fromHost(ctx context.Context, t *kit.Task) (kit.Result, error) {
	src, dest := t.Path(args.Src), t.Path(args.Dest)
	if args.Follow {
		dest = t.Disk.RealPath(dest)
	}
	// A task that saw fewer fragments must not write after one that saw more.
	done, err := t.TakeTurn(ctx, dest)
	if err != nil {
		return nil, err
	}
	defer done()
	fragments, err := fragmentsIn(t, src)
	if err = cmp.Or(err, args.checkValidator()); err != nil {
		return nil, err
	} else if t.Disk.IsDir(dest) {
		return nil, kit.Failf("attempted to take checksum of directory: %s", dest)
	}
	content, err := args.join(fragments)
	if err != nil {
		return nil, kit.OSError(err)
	}
	doubt := t.Over.Doubted()
	source := wire.FileOf("", content)
	result := kit.Result{"src": src, "dest": dest, "checksum": source.SHA1, "md5sum": fmt.Sprintf("%x", md5.Sum(content))}
	differs := !t.Disk.Exists(dest) || !holds(t, t.Disk.RealPath(dest), source)
	if differs {
		if err := args.write(ctx, t, dest, content, result); err != nil {
			return result, kit.OSError(err)
		}
	}
	if t.Over.Settle(dest, overlay.Content); doubt != "" {
		t.Over.Unsettle(dest, overlay.Content, doubt)
	}
	changed := false
	if t.Disk.Exists(dest) {
		changed, err = args.Apply(ctx, t, dest, nil)
	}
	result["changed"], result["msg"] = changed || differs, "OK"
	return t.DescribePath(ctx, result, dest), err
}

// write validates content even in check mode, and before any backup.
func (args *assembleArgs) write(ctx context.Context, t *kit.Task, dest string, content []byte, result kit.Result) error {
	if args.Validate != "" && t.Over == nil {
		trial, discard, err := t.ScratchFile(".gplay-", bytes.NewReader(content))
		if err != nil {
			return err
		}
		defer discard()
		outcome, err := args.validate(ctx, t, trial, result)
		if err != nil {
			return err
		}
		result["validation"] = map[string]any{"rc": outcome.Status, "stdout": outcome.Stdout, "stderr": outcome.Stderr}
	}
	if t.Check {
		return nil
	}
	validated := writeOptions{Backup: args.Backup, FileOptions: args.FileOptions}
	backup, err := validated.replace(ctx, t, dest, dest, bytes.NewReader(content), result)
	if backup != "" {
		result["backup_file"] = backup
	}
	return err
}

func fragmentsIn(t *kit.Task, folder string) (fragments []wire.File, err error) {
	if !t.Disk.Exists(folder) {
		return nil, kit.Failf("Source (%s) does not exist", folder)
	} else if !t.Disk.IsDir(folder) {
		return nil, kit.Failf("Source (%s) is not a directory", folder)
	}
	entries, err := t.Disk.ReadDir(folder)
	for _, entry := range entries {
		path := sys.Join(folder, entry.Name())
		if info, err := t.Disk.Stat(path); err == nil && info.Mode().IsRegular() {
			fragments = append(fragments, wire.File{Name: entry.Name(), Open: func() (io.ReadCloser, error) { return t.Disk.Open(path) }})
		}
	}
	return fragments, kit.OSError(err)
}

func (args *assembleArgs) join(fragments []wire.File) ([]byte, error) {
	re, err := compileOption("regexp", args.Regexp, 0)
	if err != nil {
		return nil, err
	}
	var joined bytes.Buffer
	var separator string
	for _, fragment := range fragments {
		if re.Search(fragment.Name) == nil || args.IgnoreHidden && strings.HasPrefix(fragment.Name, ".") {
			continue
		}
		joined.WriteString(separator)
		content, err := fragment.Open()
		if err != nil {
			return nil, err
		}
		size, err := joined.ReadFrom(content)
		if content.Close(); err != nil {
			return nil, err
		}
		if separator = ""; size == 0 || !bytes.HasSuffix(joined.Bytes(), []byte("\n")) {
			separator = "\n"
		}
		if args.Delimiter != "" {
			// On the controller, Ansible adds a newline even to a delimiter that has one.
			delimiter := unescape(args.Delimiter)
			separator += kit.Pick(args.RemoteSrc, withNewline(delimiter), delimiter+"\n")
		}
	}
	return joined.Bytes(), nil
}

// unescape reads backslash escapes such as \t and \303, and keeps a backslash that starts none.
func unescape(text string) string {
	var plain []byte
	for text != "" {
		char, wide, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case text[0] != '\\' || err != nil:
			plain, rest = append(plain, text[0]), text[1:]
		case wide:
			plain = append(plain, string(char)...)
		default:
			plain = append(plain, byte(char))
		}
		text = rest
	}
	return string(plain)
}
