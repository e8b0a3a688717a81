package kit

import (
	"context"
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Over an overlay a module is in check mode, unless it has the trait Overlaid. That one goes ahead as in a run,
// but its Disk is the overlay's, and it can start no program except through Ask.

var (
	errOverlaid = errors.New("internal error in gplay: a module tried to run a program while it was only being foreseen")
	errBare     = errors.New("there is no host to run a program on")
)

// NewTaskOver prepares a call to be run in a view of an overlay, or for real if that is nil.
func NewTaskOver(view *overlay.View, call *wire.Call) *Task {
	disk := view.Disk()
	var environ sys.Environ
	if view.IsBare() {
		account, _ := view.Accounts().LookupUID(context.Background(), disk.Account().UID)
		environ = sys.Environ{"HOME=" + account.Home, "USER=" + account.Name}
	}
	return &Task{Call: call, Over: view, Disk: disk, Environ: environ.OrProcess().With(call.Env...), accounts: new(accountMemo)}
}

// enter decides whether a module is in check mode over the task's overlay.
func (t *Task) enter(m *Module) {
	if t.Over != nil {
		call := *t.Call
		call.Check, call.Audit.Off = !m.Traits.Has(spec.Overlaid) || !t.Over.Acts(), true
		t.Call = &call
	}
}

// leave blurs the files that a module which knows nothing of overlays would have edited.
func (t *Task) leave(m *Module, result Result) {
	if t.Over == nil || result["changed"] != true || m.Traits.Has(spec.Overlaid) {
		return
	}
	for name := range t.edits.open {
		if strings.HasPrefix(name, "/") {
			t.Over.Blur(name)
		}
	}
}

// Acting returns the task as an Overlaid module would have it, for the part of its work that can be done there.
func (t *Task) Acting() *Task {
	if !t.Over.Acts() {
		return t
	}
	call := *t.Call
	call.Check = false
	return NewTaskOver(t.Over, &call)
}

// changesHost reports whether the task's writes are real.
func (t *Task) changesHost() bool { return !t.Check && t.Over == nil }

// refusal says why the task may start no program, if it may not.
func (t *Task) refusal() error {
	switch {
	case t.Over.IsBare():
		return errBare
	case t.Over != nil && !t.Check && !t.asking:
		return errOverlaid
	}
	return nil
}

// Ask runs a program that only reads, with run, which is Exec or Tool. It may do so over an overlay too.
func (t *Task) Ask(ctx context.Context, run func(context.Context, ...string) (sys.Outcome, error), argv ...string) (sys.Outcome, error) {
	t.asking = true
	defer func() { t.asking = false }()
	return run(ctx, argv...)
}

// LookupUser finds a user by name, among those that earlier tasks would have left.
func (t *Task) LookupUser(ctx context.Context, name string) (sys.User, bool) {
	user, found := t.Over.Accounts().LookupUser(ctx, name)
	t.relyOnAccount(overlay.Users, name, found)
	return user, found
}

// LookupGroup does the same for a group.
func (t *Task) LookupGroup(ctx context.Context, name string) (sys.Group, bool) {
	group, found := t.Over.Accounts().LookupGroup(ctx, name)
	t.relyOnAccount(overlay.Groups, name, found)
	return group, found
}

func (t *Task) relyOnAccount(kind overlay.Kind, name string, found bool) {
	if t.Over.Recall(kind, name, "") == "" && !found {
		t.Over.DoubtAbsence(kind, "whether the "+string(kind)+" "+name+" exists")
	}
}

// markGuesses takes out of a result what DescribePath cannot know of a file yet.
func (t *Task) markGuesses(result Result, path string) {
	if t.Over == nil {
		return
	}
	vague, cause := t.Over.Vagueness(path)
	for aspect, fields := range map[overlay.Aspects][]string{
		overlay.Content: {"size"}, overlay.Mode: {"mode"}, overlay.Owner: {"uid", "owner"}, overlay.Group: {"gid", "group"},
	} {
		for _, field := range fields {
			if vague&aspect != 0 {
				result[field] = overlay.Unforeseen
				t.Over.Guess(cause)
			}
		}
	}
}

// Backup is Disk.Backup. An overlay has the copy too, but does not report it.
func (t *Task) Backup(path string) (string, error) { return t.Over.Quietly().Backup(path) }

// given returns the aspects of a file that the options decide, whatever they were.
func (o *FileOptions) given() (aspects overlay.Aspects) {
	mode := value.Str(o.Mode)
	if o.Mode != nil && (!strings.ContainsAny(mode, "+-=") || isWholeMode(mode)) {
		aspects |= overlay.Mode
	}
	return aspects | Pick(o.Owner != "", overlay.Owner, 0) | Pick(o.Group != "", overlay.Group, 0)
}

// isWholeMode reports whether symbolic clauses give the same permissions to any file.
func isWholeMode(clauses string) bool {
	fromNone, _ := sys.SymbolicMode(clauses, 0, false)
	fromAll, _ := sys.SymbolicMode(clauses, 0o777, false)
	return fromNone == fromAll
}
