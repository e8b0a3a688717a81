// Package failure explains a failed task: what went wrong, in plain words, and why the task ran.
package failure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/session"
)

// The shell's exit statuses for a program that it could not start.
const (
	notExecutable = 126
	notFound      = 127
)

// How many lines of a command's output a report keeps.
const outputLines = 6

// Explainer explains the failures of one run. It is not safe for concurrent use.
type Explainer struct {
	*session.Session
	searches map[*event.Failure]search
	skips    map[string][]skip // by host
}

// NewExplainer returns one for a run in a session.
func NewExplainer(p *session.Session) *Explainer {
	return &Explainer{Session: p, searches: map[*event.Failure]search{}, skips: map[string][]skip{}}
}

// Explain describes an outcome that failed or was unreachable. The result holds no secret.
func (e *Explainer) Explain(o *executor.Outcome) *event.Failure {
	secrets := &e.Files.Secrets
	failed := value.Filter(o.Passes, func(p *executor.Pass) bool { return p.Status == o.Status })
	// A loop can be lost although every item that ended as it did is ignored.
	if heeded := slices.DeleteFunc(slices.Clone(failed), func(p *executor.Pass) bool { return p.Ignored }); len(heeded) > 0 {
		failed = heeded
	}
	p, t := failed[0], o.Task.Task
	f := &event.Failure{
		Task: titleOf(o.Task, secrets), At: t.At, Handler: t.Handler, Unreachable: o.Status == event.Unreachable,
		Delegate: secrets.Hide(p.Delegate), NoLog: p.NoLog,
	}
	if attempts, retried := p.Data.Get("attempts").(int); retried {
		f.Attempts = attempts + 1
	}
	if p.IsItem {
		if f.Items = len(failed); !p.NoLog && p.Loop.Taint&vars.Secret == 0 {
			f.Item = secrets.Hide(value.Str(p.Label))
		}
	}
	for _, warning := range p.Warnings {
		f.Notes = append(f.Notes, secrets.Hide(warning))
	}
	// What was built from a secret may show it in a form that masking would miss.
	if p.NoLog || p.Taint&vars.Secret != 0 || failedOnSecret(p) {
		f.NoLog, f.Cause = true, secrets.Hide(kindOf(p))
	} else {
		f.Cause, f.Command = secrets.Hide(cause(p)), secrets.Hide(commandOf(p.Data))
		f.Output = lastLines(secrets.Hide(outputOf(p.Data)))
	}
	if located, ok := errors.AsType[*diag.Error](p.Err); ok {
		f.CauseAt = located.At
	}
	if missing, ok := errors.AsType[*templating.UndefinedError](p.Err); ok && p.Scope != nil {
		e.traceUndefined(f, p, missing)
	}
	if !f.Unreachable {
		f.Why = reasons(p, secrets)
	}
	return f
}

// titleOf names a task. A name that holds a secret is given as it was written.
func titleOf(start *event.TaskStart, secrets *secret.Registry) string {
	if secrets.Hide(start.Name) == start.Name {
		return start.Name
	}
	written, _ := value.Text(start.Task.RawName())
	return secrets.Hide(start.Task.Title(written))
}

func failedOnSecret(p *executor.Pass) bool {
	return p.Err != nil && p.Scope != nil && p.Scope.FailedOnSecret()
}

func where(p *executor.Pass) string { return cmp.Or(p.Delegate, "the host") }

func cause(p *executor.Pass) string {
	message := strings.TrimSpace(strings.Join(value.Strings(p.Data.Get("msg")), "\n"))
	if message == event.NoMessage {
		message = ""
	}
	status, ran := p.Data.Get("rc").(int)
	program, problem := missingProgram(p.Data)
	switch {
	case p.Err != nil:
		return diag.Message(p.Err)
	case problem != "":
		return fmt.Sprintf("%s %s on %s", cmp.Or(program, "a program that the command calls"), problem, where(p))
	case p.Verdict != "":
		conditions := value.Strings(p.Task.Task.Keywords.Get(p.Verdict))
		return verdict(p) + ": " + strings.Join(conditions, " and ")
	case p.Data.Has("assertion"):
		return fmt.Sprintf("%s\n(this does not hold: %s)", message, p.Data.Text("assertion"))
	case ran && status != 0 && (p.Data.Has("cmd") && p.Data.Has("delta") || message == "" || message == "non-zero return code"):
		return exitStatus(status)
	}
	return cmp.Or(message, "the module failed and gave no reason")
}

func verdict(p *executor.Pass) string {
	if p.Verdict == "until" {
		return "its until condition never held"
	}
	return "its failed_when condition held"
}

func exitStatus(status int) string {
	if status < 0 {
		return fmt.Sprintf("the command was killed by signal %d", -status)
	}
	return fmt.Sprintf("the command ended with status %d", status)
}

var (
	shellComplaint = lazy.Regexp(`(?m)([^\s:]+?)['’]?: (?:command not found|not found|No such file or directory|Permission denied|cannot execute.*)$`)
	startComplaint = lazy.Regexp(`\[Errno (2|13)\] [\w ]+: b?'([^']+)'|Failed to find required executable "([^"]+)"`)
)

// missingProgram recognises a program that could not be started, and says what is wrong with it.
func missingProgram(result *value.Dict) (program, problem string) {
	const absent, forbidden = "is not installed", "is not installed as a program that can be run"
	status, ran := result.Get("rc").(int)
	if m := startComplaint().FindStringSubmatch(result.Text("msg") + result.Text("exception")); m != nil && (ran || m[3] != "") {
		if m[1] == "13" {
			return m[2], forbidden
		}
		return m[2] + m[3], absent
	}
	// From 2.19 the message says no more, and the status is the errno.
	if words, _ := shlex.Split(commandOf(result)); len(words) > 0 && strings.HasPrefix(result.Text("msg"), "Error executing command") {
		if problem = map[syscall.Errno]string{syscall.ENOENT: absent, syscall.EACCES: forbidden, syscall.ENOEXEC: forbidden}[syscall.Errno(status)]; problem != "" {
			return words[0], problem
		}
	}
	if status != notFound && status != notExecutable {
		return "", ""
	}
	if all := shellComplaint().FindAllStringSubmatch(strings.ReplaceAll(outputOf(result), "\r", ""), -1); all != nil {
		program = strings.TrimLeft(all[len(all)-1][1], "'‘")
	}
	if status == notExecutable {
		return program, forbidden
	}
	return program, absent
}

// kinds words a module's failure without quoting anything from it. Its signs are the system's words and those of
// Ansible's modules, which may be what has run. The first match counts.
var kinds = []struct{ sign, kind string }{
	{"checksum", "the checksum did not match"},
	{"certificate", "the server's TLS certificate was refused"},
	{"connection refused", "the connection was refused"},
	{"no such host", "a name could not be resolved"},
	{"name or service not known", "a name could not be resolved"},
	{"name resolution", "a name could not be resolved"},
	{"network is unreachable", "the network is unreachable"},
	{"timed out", "it timed out"},
	{"timeout", "it timed out"},
	{"no space left", "a disk is full"},
	{"permission denied", "permission was denied"},
	{"unsupported parameters", "the module was given an option that it does not have"},
	{"missing required arguments", "the module lacks a required option"},
	{"does not exist", "a file or other object does not exist"},
	{"could not find", "a file or other object does not exist"},
	{"could not locate", "a file or other object does not exist"},
	{"not found", "a file or other object does not exist"},
}

// kindOf says what kind of failure a task had, in words that hold nothing of its arguments or result.
func kindOf(p *executor.Pass) string {
	var undefined *templating.UndefinedError
	status, ran := p.Data.Get("rc").(int)
	_, problem := missingProgram(p.Data)
	reply, _ := cmp.Or(p.Data.Get("status_code"), p.Data.Get("status")).(int)
	switch {
	case p.Status == event.Unreachable:
		return "the host could not be reached"
	case errors.As(p.Err, &undefined):
		return undefined.Path + " is undefined"
	case vault.IsLocked(p.Err):
		return "a vaulted value could not be decrypted: the vault password is missing or wrong"
	case errors.Is(p.Err, remote.ErrBecomePassword):
		return "sudo refused the password, or had none"
	case p.Data.Has("timedout"):
		return "it timed out"
	case problem != "":
		return fmt.Sprintf("a program that the task calls %s on %s", problem, where(p))
	case p.Verdict != "":
		return verdict(p)
	case p.Data.Has("assertion"):
		return "this does not hold: " + p.Data.Text("assertion")
	case ran && status != 0:
		return exitStatus(status)
	case reply >= 400:
		return fmt.Sprintf("the server answered with HTTP status %d", reply)
	}
	message := strings.ToLower(p.Data.Text("msg"))
	for _, k := range kinds {
		if strings.Contains(message, k.sign) && (k.sign != "checksum" || strings.Contains(message, "did not match")) {
			return k.kind
		}
	}
	if p.Args == nil || failedOnSecret(p) {
		return "a template in the task could not be evaluated"
	}
	return "the " + playbook.ShortName(p.Module.FullName) + " module failed"
}

func commandOf(result *value.Dict) string {
	if words, isList := result.Get("cmd").(*value.List); isList {
		return shlex.Join(value.Strings(words))
	}
	return result.Text("cmd")
}

func outputOf(result *value.Dict) string {
	for _, stream := range []string{"stderr", "module_stderr", "stdout", "module_stdout"} {
		if text := strings.TrimSpace(result.Text(stream)); text != "" {
			return text
		}
	}
	return ""
}

func lastLines(text string) []string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.Compact(slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }))
	return lines[max(len(lines)-outputLines, 0):]
}
