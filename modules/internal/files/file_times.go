package files

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/strptime"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// wantedTimes are the times that a task gives a file. A zero time is preserved.
type wantedTimes struct {
	access, modification time.Time
	bothNow              bool // needs only write permission, where other times need ownership
}

func (f *fileRun) wantedTimes() (times wantedTimes, err error) {
	fallback := "preserve"
	if f.State == "touch" {
		fallback = "now"
	}
	access, modification := cmp.Or(f.AccessTime, fallback), cmp.Or(f.ModificationTime, fallback)
	times.bothNow = access == "now" && modification == "now"
	if times.access, err = parseTime(access, f.AccessTimeFormat); err == nil {
		times.modification, err = parseTime(modification, f.ModificationTimeFormat)
	}
	return times, err
}

func parseTime(text, format string) (time.Time, error) {
	switch text {
	case "preserve":
		return time.Time{}, nil
	case "now":
		return time.Now(), nil
	}
	t, err := strptime.Parse(text, format)
	if err != nil {
		return time.Time{}, kit.Failf("Error while obtaining timestamp for time %s using format %s: %w", text, format, err)
	}
	// As in Ansible, it is a whole second of local time, whatever zone it names.
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local), nil
}

func (w wantedTimes) apply(disk sys.Disk, path string, check bool, diff *kit.AttributeDiff) (changed bool, err error) {
	if w.access.IsZero() && w.modification.IsZero() {
		return false, nil
	}
	if disk.IsLink(path) {
		path = disk.RealPath(path) // as in Ansible, follow does not apply to times
	}
	stat, err := disk.Status(path, false)
	if err != nil {
		return false, err
	}
	choose := func(key string, current unix.Timespec, wanted time.Time) unix.Timespec {
		if wanted.IsZero() || wanted.UnixNano() == current.Nano() {
			return current
		}
		next := unix.NsecToTimespec(wanted.UnixNano())
		changed = true
		diff.Record(key, seconds(current), seconds(next))
		return next
	}
	times := []unix.Timespec{choose("atime", stat.Atim, w.access), choose("mtime", stat.Mtim, w.modification)}
	if !changed || check {
		return changed, nil
	}
	if w.bothNow {
		times = nil
	}
	if err := disk.SetTimes(path, times); err != nil {
		return false, kit.Failf("Error while updating modification or access time: %s", sys.ErrorText(err))
	}
	return true, nil
}

// seconds gives a time as Python's os.stat does.
func seconds(t unix.Timespec) float64 { return float64(t.Sec) + float64(t.Nsec)*1e-9 }
