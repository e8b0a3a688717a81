package facts

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// table holds facts by their names without the ansible_ prefix.
type table = map[string]any

// host is the machine being described. Every file is read through it, so that tests can aim the
// collectors at a tree that stands for another system.
type host struct {
	*kit.Task
	root         string // empty for the real machine
	distribution func() Distribution
}

func newHost(t *kit.Task, root string) *host {
	h := &host{Task: t, root: root}
	h.distribution = sync.OnceValue(h.identify)
	return h
}

// lookup returns a file's text without surrounding space, and whether it could be read.
func (h *host) lookup(path string) (string, bool) {
	data, err := os.ReadFile(h.root + path)
	return strings.TrimSpace(string(data)), err == nil
}

func (h *host) read(path string) string {
	text, _ := h.lookup(path)
	return text
}

// readOr returns a file's text, or fallback if there is none.
func (h *host) readOr(path string, fallback any) any {
	if text := h.read(path); text != "" {
		return text
	}
	return fallback
}

func (h *host) readInt(path string) int { return atoi(h.read(path)) }

func (h *host) lines(path string) []string { return strings.FieldsFunc(h.read(path), isNewline) }

func (h *host) exists(path string) bool { return sys.Exists(h.root + path) }

// list returns the sorted names in a folder.
func (h *host) list(folder string) []string {
	entries, _ := os.ReadDir(h.root + folder)
	return value.Map(entries, os.DirEntry.Name)
}

// target returns the last element of the path that a link leads to, or "".
func (h *host) target(link string) string {
	resolved, err := filepath.EvalSymlinks(h.root + link)
	if err != nil {
		return ""
	}
	return filepath.Base(resolved)
}

// assignments reads a file of NAME=value lines, such as os-release.
func (h *host) assignments(path string) map[string]string {
	values := map[string]string{}
	for _, line := range h.lines(path) {
		if name, text, found := strings.Cut(strings.TrimSpace(line), "="); found && !strings.HasPrefix(name, "#") {
			values[name] = strings.Trim(text, `"'`)
		}
	}
	return values
}

// output returns what a program prints, or "" if it is missing or fails.
func (h *host) output(ctx context.Context, program string, args ...string) string {
	path := h.Which(program)
	if path == "" || h.root != "" {
		return ""
	}
	text, err := h.MustTool(ctx, append([]string{path}, args...)...)
	if err != nil {
		return ""
	}
	return text
}

type programRun struct {
	path, args     string
	size, modified int64
}

var programOutputs sync.Map // programRun to string

// stableOutput is output for a question whose answer changes only when the program is replaced.
func (h *host) stableOutput(ctx context.Context, program string, args ...string) string {
	path := h.Which(program)
	info, err := os.Stat(path)
	if err != nil || h.root != "" {
		return ""
	}
	key := programRun{path, strings.Join(args, " "), info.Size(), info.ModTime().UnixNano()}
	if text, known := programOutputs.Load(key); known {
		return text.(string)
	}
	text := h.output(ctx, path, args...)
	if text != "" {
		programOutputs.Store(key, text)
	}
	return text
}

func isNewline(r rune) bool { return r == '\n' }

func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// cutField splits "name : text" at its first colon.
func cutField(line string) (name, text string) {
	name, text, _ = strings.Cut(line, ":")
	return strings.TrimSpace(name), strings.TrimSpace(text)
}
