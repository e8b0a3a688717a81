package overlay

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// Root is the account that a bare state is usually worked on as.
var Root = sys.Account{Umask: 0o022}

// NewBare returns a machine with nothing beneath it. It has the account root, and the folders /etc, /home, /root and /tmp.
func NewBare() *State {
	s := newState()
	s.bare = true
	now := time.Now().UnixNano()
	s.apply(change{operation: put, path: "/", node: Node{ID: ID{Inode: 1}, Mode: unix.S_IFDIR | 0o755, Links: 2, Atime: now, Mtime: now}}, nil)
	disk := s.Disk()
	for path, mode := range map[string]uint32{"/etc": 0o755, "/home": 0o755, "/root": 0o700, "/tmp": 0o1777} {
		_ = disk.Mkdir(path, 0) // nothing can be in the way
		_ = disk.Chmod(path, mode)
	}
	_ = disk.Overwrite("/etc/passwd", []byte("root:x:0:0:root:/root:/bin/sh\n"), 0o644)
	_ = disk.Overwrite("/etc/group", []byte("root:x:0:\n"), 0o644)
	_ = disk.Overwrite("/etc/shadow", []byte("root:*:0:0:99999:7:::\n"), 0o600)
	return s
}

// Begin opens a view of a bare state for an account, which is in the groups with these numbers too.
// Relative paths start at the root. What is done in the view stays.
func (s *State) Begin(task Task, account sys.Account, groups ...int) *View {
	return s.beginAs(task, account, groups, "/")
}

// Disk returns a bare state's files as root sees them, to fill it before a run and to look at it afterwards.
func (s *State) Disk() sys.Disk { return s.Begin(Task{}, Root).Quietly() }

// Report returns what the module that ran in a view of a bare state came to.
func (v *View) Report() Report {
	v.finish()
	return v.report
}
