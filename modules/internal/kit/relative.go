package kit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

// anchorMark follows the task's directory in a path that was relative. It means nothing to the
// system, and tells such a path from one that the task itself spelt out from the root.
const anchorMark = "//./."

// Abs makes a path absolute against the task's directory, for use in a system call. In the result
// it is relative again, as it would be from a process in that directory, and so is any path that
// is made by adding to it. Cleaning or resolving it makes it absolute for good.
func (t *Task) Abs(path string) string {
	if t.Dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	anchor := t.Dir + anchorMark
	if !slices.Contains(t.anchors, anchor) {
		t.anchors = append(t.anchors, anchor)
	}
	return anchor + "/" + path
}

// Path expands ~ and $NAME in a path option, and makes it usable in a system call.
func (t *Task) Path(path string) string { return t.Abs(t.Environ.ExpandPath(t.Over.ExpandUser(path))) }

// LoginPath is Path for an option whose ~ Ansible expands before the task's environment applies.
func (t *Task) LoginPath(path string) string {
	if strings.HasPrefix(path, "~") && !t.Over.IsBare() {
		path = sys.Environ(os.Environ()).ExpandUser(t.Over.ExpandUser(path))
	}
	return t.Path(path)
}

// Glob returns the paths that match a pattern, which if relative starts at the task's directory.
func (t *Task) Glob(pattern string) []string {
	prefix := strings.TrimSuffix(t.Abs(pattern), pattern)
	return value.Map(re.Glob(re.EscapeGlob(prefix)+pattern), t.AsGiven)
}

// AsGiven undoes Abs, in a path or a text that holds some.
func (t *Task) AsGiven(text string) string {
	// A module that changes its directory adds an anchor which may start with an earlier one.
	for _, anchor := range slices.Backward(t.anchors) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, anchor+"/", ""), anchor, ".")
	}
	return text
}

func (t *Task) withPathsAsGiven(result *value.Dict) *value.Dict {
	if len(t.anchors) == 0 {
		return result
	}
	return value.MapTexts(result, t.AsGiven)
}
