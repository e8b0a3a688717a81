// Package roletest runs the tests of roles and playbooks that docs/test-format.md describes.
//
// The real engine runs each test, with a double in place of every host. A test runs none of the
// project's programs or plugins, opens no connection, and writes no file except the golden files
// that Options.Update asks for.
package roletest

import (
	"context"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gplay-project/gplay/internal/base/diag"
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
	// TrustProject lets the Python that a project's ansible.cfg names be asked where its collections are.
	TrustProject bool

	Update bool // write golden files
	Cover  bool
	Trace  bool // list what each test ran
}

// Report is the outcome of all tests.
type Report struct {
	Files    []File
	Updated  []string  // the golden files that were written
	Coverage *Coverage // nil unless it was asked for and a test ran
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
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range trials {
		running.Go(func() error { t.run(ctx); return nil })
	}
	_ = running.Wait() // a trial keeps its own errors
	reportUnusedMocks(trials, leftOut)
	for _, t := range trials {
		t.finish()
	}
	if o.Cover {
		report.Coverage = cover(trials, roles)
	}
	report.Updated, report.Elapsed = slices.Sorted(slices.Values(goldens.updated)), time.Since(started)
	return report, nil
}

// reportUnusedMocks fails the first test that has a mock which no test used. A mock that is shared
// with a test that did not run gets the benefit of the doubt.
func reportUnusedMocks(trials, leftOut []*trial) {
	settled := map[*mock]bool{}
	for _, t := range slices.Concat(trials, leftOut) {
		for _, m := range t.Mocks {
			settled[m] = settled[m] || t.plan == nil || t.calls[m] != nil
		}
	}
	for _, t := range trials {
		for _, m := range t.Mocks {
			if !settled[m] {
				settled[m], t.result.Problems = true, append(t.result.Problems, t.unusedMock(m))
			}
		}
	}
}
