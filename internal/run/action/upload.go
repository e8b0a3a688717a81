package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/re"
)

// The actions here only bring their modules files from the controller.

func runUnarchive(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Args.Text("src") == "" || t.Args.Text("dest") == "" {
		return nil, errors.New("src (or content) and dest are required")
	}
	if t.switchOr("remote_src", !t.switchOr("copy", true)) {
		return t.sendWith(ctx)
	}
	result, err := t.sendSource(ctx)
	if creates := t.Args.Text("creates"); creates != "" && errors.As(err, new(missingSource)) {
		// The archive is not needed if what it creates is there.
		if skipped, sendErr := t.Send(ctx, t.NewCall("stat", value.DictOf("path", creates, "get_checksum", false, "get_mime", false, "get_attributes", false))); sendErr != nil {
			return nil, sendErr
		} else if skipped.Dict("stat").Flag("exists") {
			return value.DictOf("changed", false, "skipped", true, "msg", "skipped, since "+creates+" exists"), nil
		}
	}
	return result, err
}

// missingSource is the failure to find src on the controller.
type missingSource struct{ error }

func (e missingSource) Unwrap() error { return e.error }

// sendSource runs the module with the one file that src names.
func (t *Task) sendSource(ctx context.Context) (*value.Dict, error) {
	path, err := t.findSource("files")
	if err != nil {
		return nil, missingSource{err}
	}
	file, err := t.sourceFile(path, filepath.Base(path))
	if err != nil {
		return nil, err
	}
	t.Args.Set("src", path)
	return t.sendWith(ctx, file)
}

func runAssemble(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Check && !t.Level.AssembleChecks {
		return value.DictOf("changed", false, "skipped", true, "msg", "This action ("+t.Name+") does not support check mode."), nil
	}
	if t.Args.Text("src") == "" || t.Args.Text("dest") == "" {
		return nil, errors.New("src and dest are required")
	}
	if t.switchOr("remote_src", true) {
		return t.sendWith(ctx)
	}
	folder, err := t.findSource("files")
	if err != nil {
		return nil, err
	} else if !sys.IsDir(folder) {
		return nil, fmt.Errorf("Source (%s) is not a directory", folder)
	}
	wanted, err := re.Compile(t.Args.Text("regexp"), 0)
	if err != nil {
		return nil, fmt.Errorf("regexp is not a valid regular expression: %w", err)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var fragments []wire.File
	for _, entry := range entries {
		// What the task leaves out must not reach the host.
		name, path := entry.Name(), sys.Join(folder, entry.Name())
		if !sys.Exists(path) || sys.IsDir(path) || wanted.Search(name) == nil || name[0] == '.' && t.switchOr("ignore_hidden", false) {
			continue
		}
		fragment, err := t.sourceFile(path, name)
		if err != nil {
			return nil, err
		}
		fragments = append(fragments, fragment)
	}
	return t.sendWith(ctx, fragments...)
}

func runURI(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Check {
		return value.DictOf("changed", false, "skipped", true, "msg", "This action (uri) does not support check mode."), nil
	} else if t.switchOr("remote_src", false) {
		return t.sendWith(ctx)
	}
	if t.Args.Text("src") != "" {
		return t.sendSource(ctx)
	}
	var files []wire.File
	for field, v := range t.Args.Dict("body").All() {
		part, _ := v.(*value.Dict)
		if t.Args.Text("body_format") != "form-multipart" || part.Text("filename") == "" || part.Text("content") != "" {
			continue
		}
		path, err := t.FindFile("files", part.Text("filename"))
		if err != nil {
			return nil, err
		}
		file, err := t.sourceFile(path, field)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return t.sendWith(ctx, files...)
}
