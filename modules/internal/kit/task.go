package kit

import (
	"context"
	"fmt"
	"os"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Task is one run of a module. A module takes its environment and directory from here and
// never from the process: the agent outlives the task and may be running several at once.
type Task struct {
	*wire.Call
	Environ sys.Environ // the account's environment with the task's laid over it
	// Disk is the host's files. A module that has the trait Overlaid reaches them in no other way.
	Disk sys.Disk
	// Over is the overlay that the module is run over. It is nil in a real run, and its methods then do nothing.
	Over *overlay.View

	given    *value.Dict
	warnings []string
	secrets  []string
	keepDiff bool
	asking   bool // see Ask
	accounts *accountMemo
	edits    edits
	anchors  []string // what Abs has put before relative paths
}

// NewTask prepares a call to be run in this process.
func NewTask(call *wire.Call) *Task {
	return &Task{Call: call, Disk: sys.Real, Environ: sys.Environ(os.Environ()).With(call.Env...), accounts: new(accountMemo)}
}

// Given reports whether the task set an option, by any of its names, to something other than None.
func (t *Task) Given(option string) bool { return t.given.Has(option) }

// Environment implements httpclient.Caller.
func (t *Task) Environment() sys.Environ { return t.Environ }

// Warnf adds a warning to the result.
func (t *Task) Warnf(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// KeepDiff keeps the result's diff even without --diff, for modules whose results always have one.
func (t *Task) KeepDiff() { t.keepDiff = true }

// Which finds a program on the task's PATH or in the sbin folders, or returns "".
func (t *Task) Which(program string) string {
	if t.Over.IsBare() {
		return ""
	}
	return t.Environ.LookPath(program, "/sbin", "/usr/sbin", "/usr/local/sbin")
}

// Require is Which for a program that the module cannot do without.
func (t *Task) Require(program string) (string, error) {
	if path := t.Which(program); path != "" {
		return path, nil
	}
	t.Over.DoubtAbsence(overlay.Services, "whether there is a program "+program)
	return "", Failf("Failed to find required executable %q in paths: %s", program, t.Environ.Get("PATH"))
}

// Exec runs a program with the task's environment and directory. See sys.Run.
func (t *Task) Exec(ctx context.Context, argv ...string) (sys.Outcome, error) {
	return sys.Run(ctx, t.Command(argv...))
}

// Command returns what Exec would run, for a caller that has more to set.
func (t *Task) Command(argv ...string) sys.Command {
	return sys.Command{Argv: argv, Env: t.Environ, Dir: t.Dir, Refusal: t.refusal()}
}

// MaskKeys hides secrets in the keys of data that the module did not shape itself, such as a
// server's reply. Values are masked in every result.
func (t *Task) MaskKeys(data any) any {
	if len(t.secrets) == 0 {
		return data
	}
	return value.MapEntries(data, func(key string, item any) (string, any) { return spec.Mask(key, t.secrets), item })
}
