package roletest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

func (e *expectation) readsContent() bool { return !e.isEmpty() || e.Golden+e.Format != "" }

// hostsWith returns the hosts that an expectation of a file is about when it names none:
// those on which a task saw to the file or, failing that, all.
func (t *trial) hostsWith(e *expectation) (hosts []string, seenTo bool) {
	for _, name := range slices.Sorted(maps.Keys(t.machines)) {
		if m := t.machines[name]; e.State != "absent" && m.seenTo[m.place(e.File)] {
			hosts = append(hosts, name)
		}
	}
	if hosts == nil {
		return hostsOf(t.steps), false
	}
	return hosts, true
}

func (t *trial) verifyFile(e *expectation, named []string) (*Problem, error) {
	hosts, seenTo := t.hostsWith(e)
	saysNoMore := !slices.ContainsFunc(e.written.Names(), func(key string) bool { return key != "file" && key != "hosts" })
	if !seenTo && saysNoMore {
		return t.noteWritten(e.unmetf("expected a task to write %s, but none did", e.File), hosts[:min(len(hosts), 1)]...), nil
	}
	for _, host := range listOr(named, hosts) {
		m := t.machine(host)
		if problem := m.verifyAttributes(e, host); problem != nil && !m.disk.Exists(m.locate(e.File)) {
			return t.noteWritten(problem, host), nil
		} else if problem != nil {
			return problem, nil
		} else if saysNoMore && !m.seenTo[m.place(e.File)] {
			return t.noteWritten(e.unmetf("expected a task to write %s on %s, but none did", e.File, host), host), nil
		} else if !e.readsContent() {
			continue
		}
		text, err := m.disk.ReadFile(m.locate(e.File))
		if err != nil {
			return e.unmetf("expected to read %s on %s: %s", e.File, host, sys.Strerror(err)), nil
		}
		isSecret := m.secret[m.disk.RealPath(m.locate(e.File))]
		problem, err := t.verifyContent(e, host, string(text))
		if problem != nil && isSecret {
			problem.Diff, problem.Notes = "", []Note{{Text: "its content is secret"}}
		}
		if problem != nil || err != nil {
			return problem, err
		}
	}
	return nil, nil
}

func (t *trial) noteWritten(problem *Problem, hosts ...string) *Problem {
	for _, host := range hosts {
		m := t.machine(host)
		for _, other := range slices.Sorted(maps.Keys(m.seenTo)) {
			if m.disk.Exists(other) && !m.disk.IsDir(other) {
				problem.Notes = append(problem.Notes, Note{Text: "this was written: " + other})
			}
		}
	}
	return problem
}

// permissionsOf reads a mode as the file module does: octal digits in text, or else the number itself.
func permissionsOf(mode any) (permissions uint32, valid bool) {
	if number, isNumber := mode.(int); isNumber {
		return uint32(number), number >= 0 && number <= 0o7777
	}
	number, err := strconv.ParseUint(value.Str(mode), 8, 12)
	return uint32(number), err == nil
}

func (m *machine) verifyAttributes(e *expectation, host string) *Problem {
	name, kind := m.locate(e.File), "absent"
	own := m.root.Peek(name, false)
	switch {
	case own.IsLink():
		kind = "link"
	case own.IsDir():
		kind = "directory"
	case own.Exists():
		kind = "file"
	}
	differs := func(what, want, got string) *Problem {
		if want == "" || want == got {
			return nil
		}
		return e.unmetf("expected the %s of %s on %s to be %s, but it is %s", what, e.File, host, want, cmp.Or(got, "none"))
	}
	if kind == "absent" && e.State != kind {
		return e.unmetf("expected %s on %s, but there is none", e.File, host)
	}
	node, wantedMode := m.root.Peek(name, true), ""
	if permissions, _ := permissionsOf(e.Mode.value); e.Mode.given {
		wantedMode = fmt.Sprintf("%04o", permissions)
	}
	user, group := m.state.Begin(overlay.Task{}, overlay.Root).NamesOf(node)
	return cmp.Or(
		differs("state", e.State, kind), differs("target", e.Target, own.Target), differs("mode", wantedMode, fmt.Sprintf("%04o", node.Mode&0o7777)),
		differs("owner", e.Owner, user), differs("group", e.Group, group),
	)
}

// place is locate with no link on the way, but for one at the end.
func (m *machine) place(name string) string {
	name = m.locate(name)
	return path.Join(m.disk.RealPath(path.Dir(name)), path.Base(name))
}

const diffContext = 3

func (t *trial) verifyContent(e *expectation, host, text string) (*Problem, error) {
	differs := func(source, want string) *Problem {
		problem := e.unmetf("%s on %s differs from %s", e.File, host, source)
		problem.Diff = unidiff.Text("expected", "written", want, text, diffContext)
		return problem
	}
	if e.Query+e.Format != "" {
		if problem, err := e.verifyQuery(host, text); problem != nil || err != nil || e.Query != "" {
			return problem, err
		}
	}
	if want, isText := e.Equals.value.(string); isText && want != text {
		return differs("what was expected", want), nil
	}
	if unmet := e.unmet(text, value.Equal); unmet != "" {
		problem := e.unmetf("expected %s on %s %s", e.File, host, unmet)
		problem.Notes = []Note{{Text: "it holds:\n" + strings.TrimSuffix(text, "\n")}}
		return problem, nil
	}
	if e.Golden == "" {
		return nil, nil
	}
	want, err := t.goldens.content(t.folder(), e.Golden, text)
	if err != nil {
		return nil, diag.Locate(err, e.pos("golden"))
	} else if want != text {
		problem := differs(e.Golden, want)
		if problem.Hint = "If the change is right, run with --update."; t.goldens.update {
			problem.Hint = "Another host or test has written other content to that golden file. Give each its own."
		}
		return problem, nil
	}
	return nil, nil
}

// goldens reads golden files, and is the only code of a test that writes.
type goldens struct {
	update bool

	mu      sync.Mutex
	settled map[string]string // what this run has put in each file
	updated []string
}

// content returns what a golden file holds. When updating, the first to ask for it sets that to actual.
func (g *goldens) content(folder, name, actual string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", errors.New("a golden file must be in or below the test file's folder")
	}
	root, err := os.OpenRoot(folder) // which no link leads out of
	if err != nil {
		return "", err
	}
	defer root.Close()
	g.mu.Lock()
	defer g.mu.Unlock()
	full := filepath.Join(folder, name)
	if text, settled := g.settled[full]; settled {
		return text, nil
	}
	data, err := root.ReadFile(name)
	switch {
	case !g.update && errors.Is(err, fs.ErrNotExist):
		return "", diag.Errorf(diag.Pos{}, "the golden file %s does not exist", name).WithHint("Run with --update to write it.")
	case !g.update:
		return string(data), err
	case err != nil || string(data) != actual:
		if isToolsOwn(folder, name) {
			return "", diag.Errorf(diag.Pos{}, "the golden file %s is hidden or in .git, and is not written", name).WithHint("Keep it in a folder such as golden/.")
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, []byte(actual), 0o666)); err != nil {
			return "", err
		}
		g.updated = append(g.updated, full)
	}
	g.settled[full] = actual
	return actual, nil
}

// isToolsOwn reports whether a name leads to a place such as .git/config or .envrc, from which other programs take commands.
func isToolsOwn(folder, name string) bool {
	real, _ := filepath.Rel(sys.RealPath(folder), sys.RealPath(filepath.Join(folder, name)))
	return filepath.IsLocal(real) && (real[0] == '.' || slices.Contains(strings.Split(strings.ToLower(real), "/"), ".git"))
}
