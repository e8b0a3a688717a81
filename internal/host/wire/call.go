// Package wire defines what the controller asks of a host, and how that is framed on a stream.
package wire

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Call is one run of a module on a host. Its answer is the module's result, a *value.Dict.
type Call struct {
	Module string      // a native module's short name, or the name that Foreign goes by
	Args   *value.Dict // fully templated
	Env    []string    // NAME=value pairs from the environment keyword, laid over the account's own
	Dir    string      // the working directory; empty means the login directory
	Level  compat.Level

	Check, Diff, NoLog bool
	Verbosity          int
	Timed              bool // the result is to hold ElapsedKey
	NotesDaemons       bool // and may hold DaemonKey
	DiffAside          bool // Diff is only for DiffKey, and the rest of the result is as without it
	Identifies         bool // the result is to hold MachineKey
	Audit              Audit

	// Async makes the call a background job with this time limit. The answer then holds
	// ansible_job_id, for async_status.
	Async    time.Duration
	AsyncDir string // where jobs keep their status; empty means ~/.ansible_async

	Files   []File    // content from the controller, for copy, unarchive, script and the like
	Output  io.Writer // receives what the module streams back: fetch's file, or a command's lines; may be nil
	Foreign *Foreign  // set when the module is not native

	// Overlay is package overlay's request to run the module over one. The answer then holds OverlayKey.
	Overlay *value.Dict
}

// Audit says how a call appears in the host's system log.
type Audit struct {
	Off      bool   // no_target_syslog is set
	Name     string // a native module's name there; with none it is not logged
	Facility string // such as LOG_USER
}

// ElapsedKey holds the microseconds that a timed call took on the host.
const ElapsedKey = "_gplay_elapsed"

// DaemonKey is true in the result of a call that has left a new process running on its own, and false if all that
// the call has started is known to be at rest.
const DaemonKey = "_gplay_daemon"

// OverlayKey holds what a module did to an overlay.
const OverlayKey = "_gplay_overlay"

// DiffKey holds the diff of a call that wants it aside.
const DiffKey = "_gplay_diff"

// MachineKey holds a text that changes when the host is reinstalled or replaced.
const MachineKey = "_gplay_machine"

// RefusalKey holds the spec.Reason for which a module refused its arguments.
const RefusalKey = "_gplay_refusal"

// NoTraceback is the exception of a failed result that has no traceback to show.
const NoTraceback = "(traceback unavailable)"

// DropPrivateKeys takes out of a result the keys that Ansible keeps for itself.
func DropPrivateKeys(result *value.Dict) {
	for _, key := range result.Names() {
		if strings.HasPrefix(key, "_ansible_") {
			result.Delete(key)
		}
	}
}

// Handler runs a call on the host and returns its result.
type Handler func(ctx context.Context, call *Call) *value.Dict

// File is content on the controller that a module may read. Small files travel with the call,
// so that it takes one round trip. A large one is streamed only if the module opens it.
type File struct {
	Name string // means what the action and its module agree on
	Size int64
	SHA1 string // in hex; lets the module see that it need not open the file
	Open func() (io.ReadCloser, error)
}

// Head returns the file's content, as far as limit bytes or a failure.
func (f File) Head(limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, limit))
}

// Foreign is a module that gplay does not implement: a file in library/ or in a collection.
type Foreign struct {
	Path string // on the controller
	// Interpreters maps a program's name, such as "python", to the host's
	// ansible_<name>_interpreter.
	Interpreters map[string]string
	Shell        string // ansible_shell_executable
	OpenFiles    int    // a Python module's soft limit on open files; zero leaves it as it is

	// The rest is filled in from Path by package pybridge.

	Style Style
	// Sources holds the module and, after it, the Python files that it may import.
	Sources []*Source
}

// DiscoveredPython is the fact that holds the interpreter which was found on a host that names none.
const DiscoveredPython = "discovered_interpreter_python"

// Style says how a foreign module takes its arguments.
type Style int

// The styles of module that Ansible knows.
const (
	KeyValueFile Style = iota // a file of key=value words
	JSONFile                  // a file of JSON: scripts that say WANT_JSON, and binaries
	JSONInline                // JSON in place of JSONArgsMark in the module's text
	Python                    // through ansible.module_utils
)

// JSONArgsMark stands for the arguments in a module of the JSONInline style.
const JSONArgsMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"

// Source is a file of code. Its Data goes to each agent once, however many calls name it.
type Source struct {
	Name    string // the dotted name that Python imports it by
	Package bool   // it is the __init__.py of Name
	Preload bool   // a warm interpreter imports it once, ahead of every task
	Digest  string // identifies Data
	Data    string
}

// FileOf returns a File with content that is in memory.
func FileOf(name string, content []byte) File {
	sum := sha1.Sum(content)
	return File{
		Name: name, Size: int64(len(content)), SHA1: hex.EncodeToString(sum[:]),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}
}

// ErrStop is the cause with which to cancel a call's context so that its processes are killed.
var ErrStop = errors.New("the task was told to stop")

// ErrLeftRunning says that nobody waits for a call any more, and that its agent will finish it.
var ErrLeftRunning = errors.New("The run ended during the task, which was left to finish on the host. Its outcome is unknown.")

// Stops reports whether ctx has ended in a way that kills a call: by a deadline, or by ErrStop.
// Any other end leaves the call to finish, as a package manager that is killed breaks its host.
func Stops(ctx context.Context) bool {
	return errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(context.Cause(ctx), ErrStop)
}
