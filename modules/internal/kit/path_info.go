package kit

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
)

// WithPathKeys returns keys and those that DescribePath and a bad mode set, for Info.Returns.
func WithPathKeys(keys ...string) []string {
	return slices.Concat(keys, []string{"uid", "gid", "owner", "group", "mode", "state", "size", "secontext", "details"})
}

// DescribePath adds a file's uid, gid, owner, group, mode, state and size to a result, as Ansible
// does to every result that names a path or dest. It adds nothing if the file does not exist.
func (t *Task) DescribePath(ctx context.Context, result Result, path string) Result {
	disk := t.Over.Quietly()
	info, err := disk.Lstat(path)
	if err != nil {
		return result
	}
	state, size := FileState(info), info.Size()
	if state == "link" && !disk.Exists(path) {
		return result
	}
	uid, gid := sys.Owner(info)
	result["uid"], result["gid"] = uid, gid
	result["owner"], result["group"] = cmp.Or(t.UserName(ctx, uid), strconv.Itoa(uid)), cmp.Or(t.GroupName(ctx, gid), strconv.Itoa(gid))
	result["mode"], result["state"], result["size"] = OctalMode(sys.Permissions(info)), state, size
	if !t.Over.IsBare() && sys.SELinuxEnabled() {
		result["secontext"] = sys.Label(path)
	}
	t.markGuesses(result, path)
	return result
}

// FileState names a kind of file as the file module does: link, directory, hard or file.
func FileState(info fs.FileInfo) string {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return "link"
	case info.IsDir():
		return "directory"
	case info.Sys().(*syscall.Stat_t).Nlink > 1:
		return "hard"
	}
	return "file"
}

// accountMemo spares a task that walks a tree one look-up for each file. It ends with the task.
// A module that itself changes accounts must use LookupUser and its kin.
type accountMemo struct {
	uids, gids, userNames, groupNames sync.Map
}

func remember[K comparable, V any](memo *sync.Map, key K, find func() V) V {
	v, known := memo.Load(key)
	if !known {
		v = find()
		memo.Store(key, v)
	}
	return v.(V)
}

// UID returns the number of a user given by name or number.
func (t *Task) UID(ctx context.Context, user string) (int, bool) {
	uid := remember(&t.accounts.uids, user, func() int {
		if number, err := strconv.Atoi(user); err == nil {
			return number
		} else if account, found := t.LookupUser(ctx, user); found {
			return account.UID
		} else if uid, mayExist := t.Over.AssumeAccount(overlay.Users, user); mayExist {
			return uid
		}
		return -1
	})
	return uid, uid >= 0
}

// GID returns the number of a group given by name or number.
func (t *Task) GID(ctx context.Context, group string) (int, bool) {
	gid := remember(&t.accounts.gids, group, func() int {
		if number, err := strconv.Atoi(group); err == nil {
			return number
		} else if account, found := t.LookupGroup(ctx, group); found {
			return account.GID
		} else if gid, mayExist := t.Over.AssumeAccount(overlay.Groups, group); mayExist {
			return gid
		}
		return -1
	})
	return gid, gid >= 0
}

// UserName returns the name of a user, or "".
func (t *Task) UserName(ctx context.Context, uid int) string {
	return remember(&t.accounts.userNames, uid, func() string {
		account, _ := t.Over.Accounts().LookupUID(ctx, uid)
		return cmp.Or(account.Name, t.Over.AssumedName(uid))
	})
}

// GroupName returns the name of a group, or "".
func (t *Task) GroupName(ctx context.Context, gid int) string {
	return remember(&t.accounts.groupNames, gid, func() string {
		account, _ := t.Over.Accounts().LookupGID(ctx, gid)
		return cmp.Or(account.Name, t.Over.AssumedName(gid))
	})
}

// TextDiff returns a diff of a file's content in Ansible's shape.
func TextDiff(header, before, after string) map[string]any {
	return map[string]any{"before_header": header, "after_header": header, "before": before, "after": after}
}
