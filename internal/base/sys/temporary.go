package sys

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Temporary returns the function that removes a file or folder which this process has just made.
// If the process dies first, even by SIGKILL, it is removed all the same. That takes a second
// process, so it is for what exists while a program runs.
func Temporary(path string) (remove func()) {
	absolute := path
	if here, err := syscall.Getwd(); err == nil {
		absolute = Join(here, path)
	}
	word := "'" + strings.NewReplacer("'", `'\''`, "\n", `'"$newline"'`).Replace(absolute) + "'"
	cleaner.add(word)
	return sync.OnceFunc(func() {
		os.RemoveAll(path)
		cleaner.drop(word)
	})
}

// Each line of the watcher's input lists all that is to be removed, and our death is the end of that input.
const watcherScript = `paths= newline='
'
while IFS= read -r line; do paths=$line; done
[ -z "$paths" ] || eval "rm -rf -- $paths"`

// The watcher stays this long with nothing to watch, so that a run of tasks shares one.
const watcherLinger = time.Second

var cleaner watcher

// A watcher is a shell that removes files once this process has died. Where no shell starts, nothing is removed.
type watcher struct {
	mu    sync.Mutex
	words []string       // the paths, quoted
	input io.WriteCloser // nil while there is no shell
	idle  *time.Timer
}

func (w *watcher) add(word string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.words = append(w.words, word)
	if !w.tell() {
		w.start()
		w.tell()
	}
}

func (w *watcher) drop(word string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := slices.Index(w.words, word)
	w.words = slices.Delete(w.words, at, at+1)
	w.tell()
	if w.idle == nil {
		w.idle = time.AfterFunc(watcherLinger, w.dismissIfIdle)
	}
	w.idle.Reset(watcherLinger)
}

// tell reports false if there is no shell to hear it, as when a task has killed it.
func (w *watcher) tell() bool {
	if w.input == nil {
		return false
	}
	_, err := io.WriteString(w.input, strings.Join(w.words, " ")+"\n")
	return err == nil
}

func (w *watcher) start() {
	shell := exec.Command("/bin/sh", "-c", watcherScript, "gplay-cleanup")
	shell.Dir = "/"
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to our group must miss it
	if input, err := shell.StdinPipe(); err == nil && shell.Start() == nil {
		w.input = input
		go shell.Wait() //nolint:errcheck // only reaps it, and closes input
	}
}

func (w *watcher) dismissIfIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.words) == 0 && w.input != nil {
		w.input.Close()
		w.input = nil
	}
}
