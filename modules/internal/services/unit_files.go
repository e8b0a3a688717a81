package services

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// listUnitFiles can take systemd seconds, and depends only on the files in its search path, so the host remembers it.
func listUnitFiles(ctx context.Context, t *kit.Task, list kit.Argv) (string, error) {
	question := t.Question("unit files", t.Env)
	// The manager's own list leaves out the folders that were missing when it last looked.
	paths, _ := t.MustTool(ctx, "systemd-analyze", "unit-paths")
	searchPath := strings.Fields(paths)
	digest := unitsDigest(searchPath)
	if answer, known := question.Recall(); known && answer[1] == digest {
		return answer[0], nil
	}
	listed, err := t.MustTool(ctx, list...)
	if err == nil && digest != "" && digest == unitsDigest(searchPath) {
		question.Keep(kit.Verdict{Answer: []string{listed, digest}, Files: []string{t.Which("systemctl")}})
	}
	return listed, err
}

// unitsDigest sums up the names, link targets and content below the folders. It is empty if any cannot be read.
// Change times would not do, as each daemon-reload writes the generated units anew.
func unitsDigest(searchPath []string) string {
	if len(searchPath) == 0 {
		return ""
	}
	sum := sha256.New()
	add := func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || isOfProcessGroup(path)) {
			return nil
		} else if err != nil {
			return err
		}
		var content []byte
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else if errors.Is(statErr, fs.ErrPermission) {
			return statErr
		}
		target, _ := os.Readlink(path)
		fmt.Fprintf(sum, "%q %q %d %s", path, target, len(content), content)
		return err
	}
	for _, folder := range searchPath {
		if filepath.WalkDir(folder+"/", add) != nil {
			return ""
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// isOfProcessGroup reports whether a file defines a scope or a slice. Every login and every container makes
// one, and none bears on a service's state.
func isOfProcessGroup(path string) bool {
	if unit, isDropIn := strings.CutSuffix(filepath.Dir(path), ".d"); isDropIn {
		path = unit
	}
	return strings.HasSuffix(path, ".scope") || strings.HasSuffix(path, ".slice")
}
