package callback

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/junit"
)

// junitCallback is Ansible's junit: a file for each playbook, with a test case for each task and host.
type junitCallback struct {
	console  *console.Console
	settings *config.Settings

	suite   junit.Suite
	play    string
	started map[*event.TaskStart]time.Time
}

func (j *junitCallback) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		name := filepath.Base(e.Playbook.Path)
		j.suite = junit.Suite{Name: strings.TrimSuffix(name, filepath.Ext(name))}
	case *event.PlayStart:
		j.play, j.started = e.Name, map[*event.TaskStart]time.Time{}
	case *event.TaskStart:
		j.started[e] = time.Now()
	case *event.Included:
		j.add(e.Task, "include", false, junit.Case{Output: fmt.Sprintf("%s (args={} vars={}): [%s]", e.Target, strings.Join(e.Hosts, ", "))})
	case *event.Result:
		if !e.IsItem {
			j.add(e.Task, e.Host, e.NoLog, j.verdict(e))
		}
	case *event.Recap:
		if err := j.write(); err != nil {
			j.console.Warning(&diag.Error{Msg: "cannot write the JUnit report: " + err.Error()})
		}
	}
}

func (j *junitCallback) verdict(r *event.Result) junit.Case {
	data, dump := r.Whole(), flushLeftJSON(r, j.settings.Verbosity)
	failed := r.Status == event.Failed && (!r.Ignored || j.settings.JUnitFailOnIgnore) ||
		r.Status == event.OK && r.Changed && j.settings.JUnitFailOnChange
	if strings.Contains(r.Task.Name, "EXPECTED FAILURE") {
		failed = false
	} else if strings.Contains(r.Task.Name, "TOGGLE RESULT") {
		failed = !failed
	}
	message := "rc=" + cmp.Or(data.Text("rc"), "0")
	if data.Has("msg") {
		message = data.Text("msg")
	}
	switch {
	case r.Status == event.Skipped:
		return junit.Case{Skipped: &junit.Problem{Text: cmp.Or(data.Text("skip_reason"), "skipped")}}
	case r.Status == event.Unreachable && !r.Ignored:
		return junit.Case{Error: &junit.Problem{Message: message, Type: "error", Text: dump}}
	case failed:
		return junit.Case{Failure: &junit.Problem{Message: message, Type: "failure", Text: dump}}
	}
	return junit.Case{Output: dump}
}

func (j *junitCallback) add(start *event.TaskStart, host string, noLog bool, c junit.Case) {
	s, task := j.settings, start.Task
	isSetup := task.Is(spec.GathersFacts)
	if isSetup && !s.JUnitSetupTasks || !strings.HasPrefix(start.Name, s.JUnitCasePrefix) && c.Failure == nil {
		return
	}
	c.Name = "[" + host + "] " + j.play + ": " + start.Name
	if task.Args.Len() > 0 && !s.JUnitHideArguments && !noLog && !mayBeNoLog(task, s) {
		c.Name += " " + argumentsText(task.Args)
	}
	c.Class, c.Time = j.className(task.At), junit.Seconds(time.Since(j.started[start]).Seconds())
	j.suite.Add(c)
}

func argumentsText(args *value.Dict) string {
	return strings.Join(value.Map(args.Names(), func(name string) string { return name + "=" + value.Str(args.Get(name)) }), ", ")
}

func (j *junitCallback) className(at diag.Pos) string {
	s := j.settings
	if relative, err := filepath.Rel(s.JUnitRelativePath, at.File); err == nil && s.JUnitRelativePath != "" {
		at.File = relative
	}
	if s.JUnitOutOfTreePath != "" && strings.HasPrefix(at.File, "../") {
		at.File = s.JUnitOutOfTreePath + filepath.Base(at.File)
	}
	if s.JUnitTaskClass {
		return strings.TrimSuffix(strings.TrimSuffix(at.File, ".yml"), ".yaml")
	}
	return at.String()
}

func (j *junitCallback) write() error {
	if err := os.MkdirAll(j.settings.JUnitDir, 0o777); err != nil {
		return err
	}
	now := time.Now()
	path := filepath.Join(j.settings.JUnitDir, fmt.Sprintf("%s-%d.%06d.xml", j.suite.Name, now.Unix(), now.Nanosecond()/1000))
	return junit.Suites{Totals: j.suite.Totals, Suites: []junit.Suite{j.suite}}.Save(path, j.console.Redact)
}
