package roletest

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

func (t *trial) verifyFile(e *expectation, hosts []string) (*Problem, error) {
	latest, others := map[string]writtenFile{}, map[string]bool{}
	for _, file := range t.written {
		if others[file.path] = true; file.path == path.Clean(e.File) {
			latest[file.host] = file
		}
	}
	if len(latest) == 0 {
		problem := e.unmetf("expected template or copy to write %s, but neither did", e.File)
		for _, other := range slices.Sorted(maps.Keys(others)) {
			problem.Notes = append(problem.Notes, Note{Text: "this was written: " + other})
		}
		return problem, nil
	}
	for _, host := range listOr(hosts, slices.Sorted(maps.Keys(latest))) {
		file, found := latest[host]
		if !found {
			return e.unmetf("expected %s to be written on %s, but it was not", e.File, host), nil
		}
		text, err := file.text()
		if err != nil {
			return nil, diag.Locate(err, e.at)
		}
		problem, err := t.verifyContent(e, host, text)
		if problem != nil && file.secret {
			problem.Diff, problem.Notes = "", []Note{{Text: "its content is secret"}}
		}
		if problem != nil || err != nil {
			return problem, err
		}
	}
	return nil, nil
}

func (f writtenFile) text() (string, error) {
	reader, err := f.Open()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	data, err := io.ReadAll(reader)
	return string(data), err
}

const diffContext = 3

func (t *trial) verifyContent(e *expectation, host, text string) (*Problem, error) {
	differs := func(source, want string) *Problem {
		problem := e.unmetf("%s on %s differs from %s", e.File, host, source)
		problem.Diff = unidiff.Text("expected", "written", want, text, diffContext)
		return problem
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
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, []byte(actual), 0o666)); err != nil {
			return "", err
		}
		g.updated = append(g.updated, full)
	}
	g.settled[full] = actual
	return actual, nil
}
