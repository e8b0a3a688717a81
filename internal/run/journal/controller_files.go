package journal

import (
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A run may write files on the controller and read them later, so a file that has changed since a task read it
// is not always the user's edit. Its change time tells: the run's own work falls within one of its calls.

// A file's change time lags behind the clock by up to this much.
const clockTick = 10 * time.Millisecond

// window is the time, in nanoseconds since 1970, during which a call was at work on the controller.
type window struct{ from, to int64 }

func (w window) holds(moment int64) bool { return w.from-int64(clockTick) <= moment && moment <= w.to }

func (h *history) isOwnWork(moment int64) bool {
	return slices.ContainsFunc(h.windows, func(w window) bool { return w.holds(moment) })
}

func changeTime(path string) (moment int64, exists bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return stat.Ctim.Nano(), err == nil
}

// wasEdited reports whether the user has changed a file, or anything in a folder, since a moment.
func (h *history) wasEdited(path string, since int64) (edited bool) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
		if changed, exists := changeTime(path); exists && changed > since-int64(clockTick) && !h.isOwnWork(changed) {
			edited = true
			return fs.SkipAll
		}
		return nil
	})
	return edited
}

// WereEdited reports whether the user has changed the sources of a call since it was made.
func (p *Page) WereEdited(call *Recorded) bool {
	return slices.ContainsFunc(call.Sources, func(path string) bool { return p.journal.past.wasEdited(path, call.sent) })
}

// WereUsedUp reports whether a source of a call is gone, or the run itself has changed it since.
func (p *Page) WereUsedUp(call *Recorded) bool {
	return slices.ContainsFunc(call.Sources, func(path string) bool {
		changed, exists := changeTime(path)
		return !exists || changed > call.sent && p.journal.past.isOwnWork(changed)
	})
}
