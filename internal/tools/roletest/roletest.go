// Package roletest runs the tests of roles and playbooks that docs/test-format.md describes.
//
// The real engine runs each test, with a double in place of every host, whose state is a bare overlay.
// A test opens no connection, runs none of the project's programs or plugins unless Options.TrustProject
// allows it, and writes no file except the golden files that Options.Update asks for.
package roletest

import (
	"cmp"
	"context"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/parallel"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// Options says which tests to run, and how.
type Options struct {
	Paths   []string       // test files, and folders to search for them
	Run     *regexp.Regexp // selects tests by name; nil selects all
	Project string         // overrides the project of every test

	Settings Settings // from the command line
	Environ  []string // for its ANSIBLE_* and GPLAY_* variables
	Keyring  *vault.Keyring
	// TrustProject lets the project's filters, tests and inventory code run, and the Python that its ansible.cfg names.
	TrustProject bool

	Update bool // write golden files
	Cover  bool
	Mutate bool
	Trace  bool // list what each test ran
}

// Report is the outcome of all tests.
type Report struct {
	Files    []File
	Updated  []string  // the golden files that were written
	Coverage *Coverage // nil unless it was asked for and a test ran
	Mutation *Mutation // nil unless it was asked for and all tests passed
	Elapsed  time.Duration
}

// File holds the results of one test file. If it cannot be read, it has one result that says why.
type File struct {
	Path    string
	Results []*Result
}

// Result is the outcome of a test, or of one of its cases. It holds no secret.
type Result struct {
	Name     string
	At       diag.Pos
	Elapsed  time.Duration
	Problems []Problem // none if it passed
	Remarks  []Note    // why a pass may mean less than it seems to
	Assumed  []Note    // what a host was taken to have

	Trace    []Step // these two need Options.Trace
	Warnings []Note
}

// Problem is one reason why a test failed.
type Problem struct {
	At            diag.Pos
	Message, Hint string
	Notes         []Note // what happened instead
	Diff          string // in unified form
}

// Note is a remark about a place, which may be unknown.
type Note struct {
	At   diag.Pos
	Text string
}

func compareNotes(a, b Note) int {
	return cmp.Or(cmp.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line, cmp.Compare(a.Text, b.Text))
}

// Step is how a task, or an item of its loop, ended on a host.
type Step struct{ Status, Host, Task, Detail string }

func problemOf(err error) Problem {
	problem := diag.Of(err)
	return Problem{At: problem.At, Message: problem.Msg, Hint: problem.Hint}
}

// note says what became of a step. With no remark, it gives the step's own detail.
func (p *Problem) note(s step, remark string) {
	if remark == "" {
		remark = s.detail()
	}
	p.Notes = append(p.Notes, Note{s.Task.Task.At, strings.TrimSuffix(s.status()+" for "+s.where()+": "+remark, ": ")})
}

// Counts returns how many results passed and failed.
func (r *Report) Counts() (passed, failed int) {
	for _, file := range r.Files {
		for _, result := range file.Results {
			if len(result.Problems) == 0 {
				passed++
			} else {
				failed++
			}
		}
	}
	return passed, failed
}

// Run runs the tests, several at a time. A test that fails is no error, but finding none to run is.
func Run(ctx context.Context, o Options) (*Report, error) {
	started := time.Now()
	paths, roles, err := discover(o.Paths)
	if err != nil {
		return nil, err
	} else if len(paths) == 0 {
		return nil, &diag.Error{Msg: "there is no *_test.yml file in " + strings.Join(o.Paths, ", ")}
	}
	report, goldens := &Report{}, &goldens{update: o.Update, settled: map[string]string{}}
	var trials, leftOut []*trial
	for _, path := range paths {
		file := File{Path: path}
		if parsed, err := parseFile(path); err != nil {
			file.Results = []*Result{{Name: "(reading the file)", At: diag.Pos{File: path}, Problems: []Problem{problemOf(err)}}}
		} else {
			for _, s := range parsed.scenarios() {
				if t := newTrial(s, &o, goldens); o.Run == nil || o.Run.MatchString(s.name) {
					trials, file.Results = append(trials, t), append(file.Results, t.result)
				} else {
					leftOut = append(leftOut, t)
				}
			}
		}
		if file.Results != nil {
			report.Files = append(report.Files, file)
		}
	}
	if report.Files == nil {
		return nil, &diag.Error{Msg: "no test's name matches '" + o.Run.String() + "'"}
	}
	parallel.Map(runtime.GOMAXPROCS(0), trials, func(t *trial) error {
		t.run(ctx)
		t.machines = nil // which are most of a finished test's memory
		return nil       // a trial keeps its own errors
	})
	reportUnusedMocks(trials, leftOut)
	for _, t := range trials {
		t.finish()
	}
	if o.Cover {
		report.Coverage = cover(trials, roles)
	}
	if _, failed := report.Counts(); o.Mutate && failed == 0 {
		report.Mutation = mutate(ctx, trials, leftOut)
	}
	report.Updated, report.Elapsed = slices.Sorted(slices.Values(goldens.updated)), time.Since(started)
	return report, nil
}

// reportUnusedMocks fails the first test that has a mock which no test used, or a key in one that nothing returns.
func reportUnusedMocks(trials, leftOut []*trial) {
	unused, strays := unusedMocks(slices.Concat(trials, leftOut)), strayKeys(trials)
	for _, t := range trials {
		for _, m := range t.Mocks {
			if unused[m] {
				t.result.Problems = append(t.result.Problems, t.unusedMock(m))
			}
			for _, key := range strays[m] {
				t.result.Problems = append(t.result.Problems, Problem{At: m.at, Message: "no module that this mock answers returns '" + key + "'"})
			}
			delete(unused, m)
			delete(strays, m)
		}
	}
}

// unusedMocks gives a mock that is shared with a test that did not run the benefit of the doubt.
func unusedMocks(trials []*trial) map[*mock]bool {
	settled, unused := map[*mock]bool{}, map[*mock]bool{}
	for _, t := range trials {
		for _, m := range t.Mocks {
			cutShort := m.During == secondRun && isOn(t.Idempotent) && t.result.Problems != nil
			settled[m] = settled[m] || m.shared || t.plan == nil || t.calls[m] != nil || cutShort
		}
	}
	for m, isSettled := range settled {
		if !isSettled {
			unused[m] = true
		}
	}
	return unused
}

// strayKeys lists, for each mock that names neither a task nor a module, the keys that none of the modules it answered has.
func strayKeys(trials []*trial) map[*mock][]string {
	strays := map[*mock][]string{}
	for _, t := range trials {
		for m, keys := range t.returned {
			for key := range keys {
				if !slices.ContainsFunc(trials, func(other *trial) bool { return other.returned[m][key] }) {
					strays[m] = slices.Compact(slices.Sorted(slices.Values(append(strays[m], key))))
				}
			}
		}
	}
	return strays
}
