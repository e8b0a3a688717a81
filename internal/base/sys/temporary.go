package sys

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Temporary returns the function that removes a file or folder which this process has just made.
// If the process dies first, even by SIGKILL, it is removed all the same. That takes a second
// process, so it is for what exists while a program runs.
func Temporary(path string) (remove func()) {
	dismiss := removeAtDeath(path)
	return sync.OnceFunc(func() {
		os.RemoveAll(path)
		dismiss()
	})
}

// removeAtDeath starts a shell that waits for a line which only dismiss sends, and so sees our
// death as the end of its input. Where no shell starts, nothing is removed.
func removeAtDeath(path string) (dismiss func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line || rm -rf -- "$1"`, "gplay-cleanup", path)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to our group must miss it
	input, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = input.Write([]byte{'\n'})
		_ = watcher.Wait()
	}
}
