package agent

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// loginSettings decide the groups, limits, environment and rights of a new process of an
// account, and the time zone that Go reads once. A running agent would miss a change to them.
var loginSettings = []string{
	"/etc/nsswitch.conf", "/etc/login.defs", "/etc/localtime",
	"/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/security/pam_env.conf",
	"/etc/security/limits.conf", "/etc/security/limits.d", "/etc/pam.d",
	"/etc/sudoers", "/etc/sudoers.d", "/etc/doas.conf",
}

// loginWatch notices what a new login would find different. It is safe for concurrent use.
type loginWatch struct {
	settings watch
	accounts *accountWatch
}

func watchLogin() loginWatch {
	return loginWatch{watchPaths(loginSettings), watchAccounts("/etc/passwd", "/etc/group", ownAccounts())}
}

func (w loginWatch) changed() bool { return w.settings.changed() || w.accounts.changed() }

// stamp is the state of a file; it is zero for one that is missing.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{inode: info.Ino, size: info.Size, changed: info.Ctim}
}

// watch holds files' stamps by path.
type watch map[string]stamp

// watchPaths also watches the files in each path that is a directory.
func watchPaths(paths []string) watch {
	w := watch{}
	for _, path := range paths {
		w[path] = stampOf(path)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			inside := filepath.Join(path, entry.Name())
			w[inside] = stampOf(inside)
		}
	}
	return w
}

func (w watch) changed() bool {
	for path, was := range w {
		if stampOf(path) != was {
			return true
		}
	}
	return false
}
