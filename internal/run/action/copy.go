package action

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// runCopy takes one round trip, even for a tree: the module compares checksums and opens only
// the files that differ.
func runCopy(ctx context.Context, t *Task) (*value.Dict, error) {
	src, content := t.Args.Text("src"), t.Args.Get("content")
	switch {
	case src == "" && content == nil:
		return reported("src (or content) is required")
	case t.Args.Text("dest") == "":
		return reported("dest is required")
	case src != "" && content != nil:
		return reported("src and content are mutually exclusive")
	case content != nil:
		t.Args.Delete("content")
		if t.Args.Get("mode") == "preserve" {
			t.Args.Set("_modes", value.NewList(0o600)) // that of Ansible's temporary file
		}
		return t.sendWith(ctx, wire.FileOf("", contentBytes(content)))
	case t.switchOr("remote_src", false):
		return t.sendWith(ctx)
	}
	path, err := t.findSource("files")
	if err != nil {
		return nil, err
	}
	t.Args.Set("src", path)
	tree := sourceTree{t: t, links: value.NewDict(0), followLinks: t.switchOr("local_follow", true)}
	path = cmp.Or(strings.TrimRight(path, "/"), "/") // Ansible also takes a file's name with a slash
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	if info.IsDir() && strings.HasSuffix(src, "/") {
		name = ""
	}
	if err := tree.add(path, name, info, nil); err != nil {
		return nil, err
	}
	if info.IsDir() {
		t.Args.Update(value.DictOf("_tree", true, "_folders", tree.folders, "_links", tree.links))
	}
	if t.Args.Get("mode") == "preserve" {
		t.Args.Set("_modes", value.From(tree.modes))
	}
	return t.sendWith(ctx, tree.files...)
}

func contentBytes(content any) []byte {
	switch content := content.(type) {
	case *value.Dict, *value.List, value.Tuple:
		return []byte(value.JSON(content, value.JSONStyle{ASCII: true}))
	case value.Bytes:
		return []byte(content)
	}
	return []byte(value.Str(content))
}

// sourceTree collects what copy sends, by the names that it gets below dest.
type sourceTree struct {
	t           *Task
	followLinks bool

	files   []wire.File
	modes   []uint32    // of files
	folders []string    // below the top
	links   *value.Dict // name to target
}

// add takes in a file or a folder. above holds the folders that lead to it.
func (s *sourceTree) add(path, name string, info fs.FileInfo, above []fs.FileInfo) error {
	if !info.IsDir() {
		file, err := s.t.sourceFile(path, name)
		s.files, s.modes = append(s.files, file), append(s.modes, sys.Permissions(info))
		return err
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	entries, err := folder.ReadDir(0)
	if folder.Close(); err != nil {
		return err
	}
	if len(above) > 0 {
		s.folders = append(s.folders, name)
	}
	// As in Ansible, a folder's files come in the file system's order, and before its subfolders.
	isFolder := func(entry fs.DirEntry) bool { return entry.IsDir() }
	isFile := func(entry fs.DirEntry) bool { return !entry.IsDir() }
	entries = append(slices.DeleteFunc(slices.Clone(entries), isFolder), slices.DeleteFunc(entries, isFile)...)
	above = append(above, info)
	for _, entry := range entries {
		path, name := sys.Join(path, entry.Name()), sys.Join(name, entry.Name())
		info, err := os.Stat(path)
		// A link that is broken, or leads back up, can only be copied as a link.
		leadsUp := err == nil && slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) })
		if entry.Type() == fs.ModeSymlink && (!s.followLinks || err != nil || leadsUp) {
			var target string
			target, err = os.Readlink(path)
			s.links.Set(name, target)
		} else if err == nil {
			err = s.add(path, name, info, above)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
