package files

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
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
	layout := strings.NewReplacer(
		"%Y", "2006", "%y", "06", "%m", "1", "%d", "2", "%j", "002", "%b", "Jan", "%B", "January", "%a", "Mon", "%A", "Monday",
		"%H", "15", "%I", "3", "%p", "PM", "%M", "4", "%S", "5", "%f", "999999", "%z", "Z0700", "%Z", "MST",
	).Replace(strings.NewReplacer("%m%d", "0102", "%d%m", "0201").Replace(format))
	parsed, err := time.ParseInLocation(layout, text, time.Local)
	if err != nil {
		return parsed, kit.Failf("Error while obtaining timestamp for time %s using format %s: it does not match", text, format)
	}
	return parsed, nil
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
