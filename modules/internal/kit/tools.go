package kit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// ToolError is the failure of a host's tool. A task that ends with one has its cmd, rc, stdout and stderr.
type ToolError struct {
	Command string // may be empty
	sys.Outcome
	Message string
}

func (e *ToolError) Error() string { return e.Message }

func (e *ToolError) describe(result Result) {
	result["rc"], result["stdout"], result["stderr"] = e.Status, e.Stdout, e.Stderr
	if e.Command != "" {
		result["cmd"] = e.Command
	}
}

// ToolFailf returns the error for a tool's outcome, in the module's own words.
func ToolFailf(outcome sys.Outcome, format string, args ...any) error {
	return &ToolError{Outcome: outcome, Message: fmt.Sprintf(format, args...)}
}

// WithToolKeys returns keys and those of a tool's output, for Info.Returns.
func WithToolKeys(keys ...string) []string {
	return append(keys, "cmd", "rc", "stdout", "stdout_lines", "stderr", "stderr_lines")
}

// Tool runs a program whose output the module reads: it is also looked for in the sbin folders,
// and does not translate its messages. A non-zero status is no error.
func (t *Task) Tool(ctx context.Context, argv ...string) (sys.Outcome, error) {
	return t.FeedTool(ctx, "", argv...)
}

// FeedTool is Tool with text for the program's standard input.
func (t *Task) FeedTool(ctx context.Context, input string, argv ...string) (sys.Outcome, error) {
	path, err := t.Require(argv[0])
	if err != nil {
		return sys.Outcome{}, err
	}
	// Package scripts take their encoding from the locale, so prefer one with UTF-8.
	locale := "C"
	if sys.Exists("/usr/lib/locale/C.utf8") || sys.Exists("/usr/lib/locale/C.UTF-8") {
		locale = "C.UTF-8"
	}
	command := t.Command(append([]string{path}, argv[1:]...)...)
	command.Env = command.Env.With("LANG="+locale, "LC_ALL="+locale, "LANGUAGE="+locale)
	if input != "" {
		command.Stdin = strings.NewReader(input)
	}
	return sys.Run(ctx, command)
}

// MustTool is Tool for a program that has to succeed. It returns the standard output.
func (t *Task) MustTool(ctx context.Context, argv ...string) (string, error) {
	return t.MustFeedTool(ctx, "", argv...)
}

// MustFeedTool is MustTool with text for the program's standard input.
func (t *Task) MustFeedTool(ctx context.Context, input string, argv ...string) (string, error) {
	outcome, err := t.FeedTool(ctx, input, argv...)
	if err == nil {
		err = ToolFailure(argv, outcome)
	}
	return outcome.Stdout, err
}

// ToolFailure returns the error for an outcome in the tool's own words, or nil if it succeeded.
func ToolFailure(argv []string, outcome sys.Outcome) error {
	if outcome.Status == 0 {
		return nil
	}
	message := cmp.Or(strings.TrimSpace(outcome.Stderr), strings.TrimSpace(outcome.Stdout),
		fmt.Sprintf("%s ended with status %d", argv[0], outcome.Status))
	return &ToolError{strings.Join(argv, " "), outcome, message}
}

// Argv builds a command line from options.
type Argv []string

// If adds words when a condition holds.
func (a Argv) If(condition bool, words ...string) Argv {
	if !condition {
		return a
	}
	return a.With(words...)
}

// With adds words. Like the other methods it leaves a as it was.
func (a Argv) With(words ...string) Argv { return append(a[:len(a):len(a)], words...) }

// Option adds a flag and its value, unless that is an empty string or a nil pointer.
func (a Argv) Option(flag string, v any) Argv {
	v = value.From(v)
	return a.If(v != nil && v != "", flag, value.Str(v))
}

// Forward runs another module in this task's place.
func (t *Task) Forward(ctx context.Context, to *Module, args *value.Dict) Result {
	call := *t.Call
	call.Args = args
	if call.Audit.Name != "" {
		// Ansible's service action still calls systemd_service by its older name.
		call.Audit.Name = "ansible.legacy." + strings.TrimSuffix(to.Name[strings.LastIndexByte(to.Name, '.')+1:], "_service")
	}
	result := Result(maps.Collect(to.Run(ctx, NewTaskOver(t.Over, &call)).All()))
	t.warnings = append(t.warnings, value.Strings(result["warnings"])...)
	t.keepDiff = true
	return result
}

// Hide masks a secret wherever it appears in the result, as if it were a nolog option's value.
func (t *Task) Hide(secret string) {
	if secret != "" {
		t.secrets = append(t.secrets, secret)
	}
}

// Pick returns yes if a condition holds, and otherwise no.
func Pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Lines splits a file's text into lines without their ends.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// SplitAtCommas takes apart the items of a list option, each of which may hold several.
func SplitAtCommas(list []string) []string {
	items := value.Map(strings.Split(strings.Join(list, ","), ","), strings.TrimSpace)
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// JoinLines undoes Lines.
func JoinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Timing returns the start, end and delta keys of a program's run.
func Timing(start, end time.Time) Result {
	const timestamp = "2006-01-02 15:04:05.000000"
	elapsed := end.Sub(start)
	seconds := int(elapsed / time.Second)
	return Result{
		"start": start.Format(timestamp), "end": end.Format(timestamp),
		"delta": fmt.Sprintf("%d:%02d:%02d.%06d", seconds/3600, seconds/60%60, seconds%60, elapsed%time.Second/time.Microsecond),
	}
}
