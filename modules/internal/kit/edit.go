package kit

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// Tasks that read, change and write one file take turns, whatever their account or run. The turn
// only saves work, and a task goes ahead without it once the file has stood still for too long.
// What keeps an edit from being lost is the check that each write makes: if the file no longer
// holds what the task read, nothing is written and the module runs again.

// How long a task waits for its turn while the file does not change, and for another's write to end.
var turnPatience, writePatience = 10 * time.Second, 2 * time.Second

// mostReruns ends a task whose file some program never leaves alone.
const mostReruns = 100

// edits are those of one run of a module.
type edits struct {
	open     map[string]*Edit
	written  bool // running again would no longer report the change
	overtook bool // a write found that another had come first
}

func (e *edits) close() {
	for _, edit := range e.open {
		if edit.turn != nil {
			edit.turn.Close()
		}
	}
}

// Edit is a task's turn at changing something, which lasts until its module returns.
type Edit struct {
	Text string // what it held when it was read

	holds []string // the pieces of that, or of what the task has stored since
	all   *edits
	name  string
	read  func() (string, error)
	turn  *sys.Lock

	foreseen bool // it is made in an overlay, which nobody else writes
}

// Edit waits for the turn at what name stands for, and reads it. For a file, use ReadToEdit.
func (t *Task) Edit(ctx context.Context, name string, read func() (string, error)) (edit *Edit, err error) {
	if edit = t.edits.open[name]; edit == nil {
		edit = &Edit{all: &t.edits, name: name, read: read, foreseen: t.Over != nil}
		if t.edits.open == nil {
			t.edits.open = map[string]*Edit{}
		}
		if t.edits.open[name] = edit; t.changesHost() {
			edit.turn = sys.NewLock("/", name)
			err = awaitTurn(ctx, edit.turn, read)
		}
	}
	if err == nil {
		edit.Text, err = read()
		edit.holds = []string{edit.Text}
	}
	return edit, err
}

func awaitTurn(ctx context.Context, turn *sys.Lock, read func() (string, error)) error {
	if held, err := turn.Take(ctx, 0); held || err != nil {
		return err
	}
	for seen, _ := read(); ; {
		if held, err := turn.Take(ctx, turnPatience); held || err != nil {
			return err
		}
		now, _ := read()
		if now == seen {
			return nil
		}
		seen = now
	}
}

// ReadToEdit is ReadConfig for a file that the task may go on to change, through WriteConfig,
// RemoveConfig or FileOptions.Write. No other task's edit is then lost.
func (t *Task) ReadToEdit(ctx context.Context, path string) (string, error) {
	var last string
	read := func() (_ string, err error) {
		last, err = readConfig(t.Disk, path, last)
		return last, err
	}
	for {
		edit, err := t.Edit(ctx, t.Disk.RealPath(path), read)
		// The task before this one may have replaced a link at path.
		if err != nil || edit.name == t.Disk.RealPath(path) {
			return edit.Text, err
		}
	}
}

// ReadUnlessFolder is ReadToEdit for a module that takes a folder for a missing file, until it writes.
func (t *Task) ReadUnlessFolder(ctx context.Context, path string) (string, error) {
	if t.Disk.IsDir(path) {
		return "", nil
	}
	return t.ReadToEdit(ctx, path)
}

// TakeTurn keeps other tasks from a file until done is called. It is for a task that replaces the
// file without reading it, but by what it finds elsewhere.
func (t *Task) TakeTurn(ctx context.Context, path string) (done func(), err error) {
	if !t.changesHost() {
		return func() {}, nil
	}
	turn := sys.NewLock("/", t.Disk.RealPath(path))
	if _, err := turn.Take(ctx, turnPatience); err != nil {
		turn.Close()
		return nil, err
	}
	return turn.Close, nil
}

// Save calls write, which is to store text, unless another has changed what the task read.
func (e *Edit) Save(ctx context.Context, text string, write func() error) error {
	return e.save(ctx, []string{text}, write)
}

func (e *Edit) save(ctx context.Context, pieces []string, write func() error) error {
	if e.foreseen {
		return write()
	}
	// This lock is on the file's own folder, and so also holds across bind mounts and containers.
	folder, name := filepath.Split(e.name)
	writing := sys.NewLock(Pick(folder == "", "/", folder), "write "+name)
	defer writing.Close()
	if _, err := writing.Take(ctx, writePatience); err != nil {
		return err
	}
	if now, err := e.read(); err != nil {
		return err
	} else if !Spell(e.holds, now) && !Spell(pieces, now) { // a validate command may itself put text in place
		e.all.overtook = true
		return Failf("%s was changed by another program while the task was editing it, and is left as that program wrote it", e.name)
	}
	if err := write(); err != nil {
		return err
	}
	e.holds, e.all.written = pieces, true
	return nil
}

// editOf returns the task's edit of a file, or nil.
func (t *Task) editOf(path string) *Edit {
	if len(t.edits.open) == 0 {
		return nil
	}
	return t.edits.open[t.Disk.RealPath(path)]
}

// guard makes the last step of a replacement the Save of the task's edit of that file, if it has one.
// pieces are the replacement's content, if that is known.
func (t *Task) guard(ctx context.Context, replacement *sys.Replacement, pieces []string) {
	if edit := t.editOf(replacement.Target()); edit != nil && !edit.foreseen {
		replacement.Guard = func(staged string, put func() error) error {
			if pieces == nil || replacement.IsShared() {
				text, _ := t.Disk.ReadText(staged, "") // its new mode may forbid that
				pieces = []string{text}
			}
			return edit.save(ctx, pieces, put)
		}
	}
}

// ReadConfig returns a configuration file's text, which is empty if there is no such file.
func ReadConfig(path string) (string, error) { return readConfig(sys.Real, path, "") }

// ReadConfig is the function of that name for the task's Disk.
func (t *Task) ReadConfig(path string) (string, error) { return readConfig(t.Disk, path, "") }

func readConfig(disk sys.Disk, path, likely string) (string, error) {
	text, err := disk.ReadText(path, likely)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, OSError(err)
}

// WriteConfig atomically replaces a configuration file, or the file that it links to.
func (t *Task) WriteConfig(ctx context.Context, path, text string) error {
	return t.ReplaceConfig(ctx, t.Disk.RealPath(path), text)
}

// ReplaceConfig is WriteConfig that replaces a link, and leaves what it leads to alone.
func (t *Task) ReplaceConfig(ctx context.Context, path, text string) error {
	return new(FileOptions).Write(ctx, t, path, strings.NewReader(text), nil)
}

// RemoveConfig removes a configuration file that an edit has left empty.
func (t *Task) RemoveConfig(ctx context.Context, path string) error {
	remove := func() error { return OSError(t.Disk.Remove(path)) }
	if edit := t.editOf(path); edit != nil {
		return edit.Save(ctx, "", remove)
	}
	return remove()
}
