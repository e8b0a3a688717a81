package sys

import (
	"os"
	"strings"
	"time"
)

// A file's time is never put further ahead of the clock than this.
const maxTimeAhead = 2 * time.Second

// distinguishTime moves a staged file's time to the next second if it would otherwise pass for the
// file that it replaces. Python's bytecode cache, rsync and web servers take the same size and
// second for the same content. Ansible is too slow to write a file twice in a second.
func distinguishTime(staged, old string) {
	before, err := os.Stat(old)
	if err != nil || time.Since(before.ModTime()) > time.Second {
		return
	}
	after, err := os.Stat(staged)
	if err != nil || time.Since(after.ModTime()) > time.Second { // the module has chosen its time
		return
	}
	// Python may have cached a still earlier version, of any size.
	mayBeMistaken := before.Size() == after.Size() || strings.HasSuffix(old, ".py")
	next := before.ModTime().Truncate(time.Second).Add(time.Second)
	if mayBeMistaken && after.ModTime().Before(next) && time.Until(next) <= maxTimeAhead {
		_ = os.Chtimes(staged, time.Time{}, next) // the content is right even if this fails
	}
}
