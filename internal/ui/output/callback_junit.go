package output

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
)

// junitCallback is Ansible's junit: a file for each playbook, with a test case for each task and host.
type junitCallback struct {
	console  *Console
	settings *config.Settings

	suite   junitSuite
	play    string
	started map[*event.TaskStart]time.Time
}

func (j *junitCallback) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		name := filepath.Base(e.Playbook.Path)
		j.suite = junitSuite{Name: strings.TrimSuffix(name, filepath.Ext(name))}
	case *event.PlayStart:
		j.play, j.started = e.Name, map[*event.TaskStart]time.Time{}
	case *event.TaskStart:
		j.started[e] = time.Now()
	case *event.Included:
		j.add(e.Task, "include", false, junitCase{Output: fmt.Sprintf("%s (args={} vars={}): [%s]", e.Target, strings.Join(e.Hosts, ", "))})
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

func (j *junitCallback) verdict(r *event.Result) junitCase {
	data, dump := whole(r), flushLeftJSON(r, j.settings.Verbosity)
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
		return junitCase{Skipped: &junitProblem{Text: cmp.Or(data.Text("skip_reason"), "skipped")}}
	case r.Status == event.Unreachable && !r.Ignored:
		return junitCase{Error: &junitProblem{Message: message, Type: "error", Text: dump}}
	case failed:
		return junitCase{Failure: &junitProblem{Message: message, Type: "failure", Text: dump}}
	}
	return junitCase{Output: dump}
}

func (j *junitCallback) add(start *event.TaskStart, host string, noLog bool, c junitCase) {
	s, task := j.settings, start.Task
	isSetup := slices.Contains([]string{"setup", "gather_facts"}, task.Module.Name)
	if isSetup && !s.JUnitSetupTasks || !strings.HasPrefix(start.Name, s.JUnitCasePrefix) && c.Failure == nil {
		return
	}
	c.Name = "[" + host + "] " + j.play + ": " + start.Name
	if task.Args.Len() > 0 && !s.JUnitHideArguments && !noLog && !mayBeNoLog(task, s) {
		c.Name += " " + argumentsText(task.Args)
	}
	c.Class, c.Time = j.className(task.At), seconds(time.Since(j.started[start]).Seconds())
	j.suite.add(c)
}

func argumentsText(args *value.Dict) string {
	var pairs []string
	for key, v := range args.All() {
		pairs = append(pairs, key+"="+value.Str(v))
	}
	return strings.Join(pairs, ", ")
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
	return junitSuites{junitTotals: j.suite.junitTotals, Suites: []junitSuite{j.suite}}.save(path, j.console.Redact)
}
