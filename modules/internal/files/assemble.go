package files

import (
	"bytes"
	"context"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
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
		Returns: copyKeys(),
		Traits:  spec.OnlyFiles,
	}, runAssemble)
}

func runAssemble(ctx context.Context, t *kit.Task, args *assembleArgs) (kit.Result, error) {
	if t.Check && !t.Level.AssembleChecks {
		return kit.Result{"skipped": true, "msg": "remote module (assemble) does not support check mode"}, nil
	}
	fragments := t.Files
	if args.RemoteSrc {
		// A task that saw fewer fragments must not write after one that saw more.
		done, err := t.TakeTurn(ctx, t.Path(args.Dest))
		if err != nil {
			return nil, err
		}
		defer done()
		if fragments, err = fragmentsIn(t.Path(args.Src)); err != nil {
			return nil, err
		}
	}
	content, err := args.join(fragments)
	if err != nil {
		return nil, kit.OSError(err)
	}
	t.Files = []wire.File{wire.FileOf("", content)}
	result, err := runCopy(ctx, t, &copyArgs{
		Src: t.Environ.ExpandPath(args.Src), Dest: args.Dest, RemoteSrc: true, Force: true, Follow: args.Follow,
		writeOptions: args.writeOptions, assembledHere: args.RemoteSrc,
	})
	if diffs, _ := result["diff"].([]any); args.RemoteSrc {
		delete(result, "diff") // Ansible never shows what the host's own fragments hold
	} else if len(diffs) == 1 {
		result["diff"] = diffs[0]
	}
	result["msg"] = "OK"
	return result, err
}

func fragmentsIn(folder string) (fragments []wire.File, err error) {
	if !sys.Exists(folder) {
		return nil, kit.Failf("Source (%s) does not exist", folder)
	} else if !sys.IsDir(folder) {
		return nil, kit.Failf("Source (%s) is not a directory", folder)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := sys.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fragments = append(fragments, wire.File{Name: entry.Name(), Open: func() (io.ReadCloser, error) { return os.Open(path) }})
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
			separator += withNewline(unescape(args.Delimiter))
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
