package journal

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func isTmpfs(folder string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(folder, &fs) == nil && fs.Type == unix.TMPFS_MAGIC
}

// withKeyring gives use the user's persistent keyring, if there is one. systemd empties a user's tmpfs at the
// last logout, which is just when a dropped session has cut a run short. It spares root's.
func withKeyring(use func(ring int)) {
	if os.Geteuid() == 0 {
		return
	}
	runtime.LockOSThread() // only this thread gets to possess it
	defer runtime.UnlockOSThread()
	if ring, err := unix.KeyctlInt(unix.KEYCTL_GET_PERSISTENT, -1, unix.KEY_SPEC_THREAD_KEYRING, 0, 0); err == nil {
		use(ring)
	}
}

func keepInKeyring(id string, key []byte) {
	withKeyring(func(ring int) {
		if kept, err := unix.AddKey("user", keyPrefix+id, key, ring); err == nil {
			_, _ = unix.KeyctlInt(unix.KEYCTL_SET_TIMEOUT, kept, int(Lifetime.Seconds()), 0, 0)
		}
	})
}

func keyFromKeyring(id string) (key []byte) {
	withKeyring(func(ring int) {
		buffer := make([]byte, keySize)
		if kept, err := unix.KeyctlSearch(ring, "user", keyPrefix+id, 0); err != nil {
			return
		} else if size, err := unix.KeyctlBuffer(unix.KEYCTL_READ, kept, buffer, 0); err == nil && size == keySize {
			key = buffer
		}
	})
	return key
}

func dropFromKeyring(id string) {
	withKeyring(func(ring int) {
		if kept, err := unix.KeyctlSearch(ring, "user", keyPrefix+id, 0); err == nil {
			_, _ = unix.KeyctlInt(unix.KEYCTL_INVALIDATE, kept, 0, 0, 0)
		}
	})
}
