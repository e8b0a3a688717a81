package pybridge

import (
	"bufio"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

//go:embed helper/gplay_helper/*.py
var helperFiles embed.FS

// boot reads the helper from standard input, and keeps the current folder's files from being imported.
const boot = `import sys; sys.path[:] = filter(None, sys.path); import json; ` +
	`setup = json.loads(sys.stdin.buffer.readline()); exec(setup["sources"]["server"])`

// helper is a Python process that imports Ansible once and forks workers. A worker serves one
// request at a time, so plugins need not be safe for threads, and one that hangs can be killed.
type helper struct {
	roots   []string // of collections, which Ansible's loader takes in once
	cmd     *exec.Cmd
	control *os.File

	mu   sync.Mutex
	idle []*worker
	busy map[*worker]bool
}

type worker struct {
	pid     int
	socket  *os.File
	replies *bufio.Reader
	warm    bool // it has imported Ansible
	kept    map[int]keptArgument
}

// currentHelper starts a helper if there is none for the collections that are visible by now.
func (b *Bridge) currentHelper() (*helper, error) {
	roots := b.Router.Plugins.CollectionRoots()
	b.starting.Lock()
	defer b.starting.Unlock()
	if n := len(b.helpers); n > 0 && slices.Equal(b.helpers[n-1].roots, roots) {
		return b.helpers[n-1], nil
	}
	ansible := b.Router.Plugins.Ansible
	python := ansible.PluginPython()
	if python == "" {
		return nil, errors.New("it needs Python 3 on the controller, and none is on PATH")
	}
	h := &helper{roots: roots, cmd: exec.Command(python, "-c", boot), busy: map[*worker]bool{}}
	setup := value.DictOf("sources", helperSources(), "collections", roots, "verbosity", b.config.Verbosity,
		"native", b.config.Native, "installed", ansible.RunsPlugins(), "advice", ansible.PluginAdvice(), "sites", ansible.Sites())
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	// What a plugin prints must not mix with the run's standard output.
	h.cmd.Stdin, h.cmd.Stdout, h.cmd.Stderr = strings.NewReader(value.JSON(setup, value.JSONStyle{})+"\n"), os.Stderr, os.Stderr
	h.cmd.Env, h.cmd.ExtraFiles, h.control = b.environ(), []*os.File{theirs}, control
	if err := h.cmd.Start(); err != nil {
		control.Close()
		return nil, fmt.Errorf("cannot start Python: %w", err)
	}
	b.helpers = append(b.helpers, h)
	return h, nil
}

// environ has Ansible read the same ansible.cfg as gplay has, for the options of plugins.
func (b *Bridge) environ() sys.Environ {
	if filepath.Ext(b.config.SettingsFile) != ".cfg" { // Ansible takes no other
		return b.config.Environ
	}
	return b.config.Environ.OrProcess().With("ANSIBLE_CONFIG=" + b.config.SettingsFile)
}

func helperSources() *value.Dict {
	sources := value.NewDict(0)
	files, _ := fs.Sub(helperFiles, "helper/gplay_helper") // reading embedded files cannot fail
	entries, _ := fs.ReadDir(files, ".")
	for _, entry := range entries {
		text, _ := fs.ReadFile(files, entry.Name())
		sources.Set(strings.TrimSuffix(entry.Name(), ".py"), string(text))
	}
	return sources
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a socket for Python: %w", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "python"), os.NewFile(uintptr(pair[1]), "gplay"), nil
}

// take returns an idle worker or a new one. A callback that needs Python again takes another.
func (h *helper) take(needsAnsible bool) (*worker, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var w *worker
	for i, idle := range slices.Backward(h.idle) {
		if idle.warm || !needsAnsible {
			w, h.idle = idle, slices.Delete(h.idle, i, i+1)
			break
		}
	}
	if w == nil {
		var err error
		if w, err = h.fork(needsAnsible); err != nil {
			return nil, err
		}
	}
	h.busy[w] = true
	return w, nil
}

// fork hands the helper a socket, on which the new worker answers with its process id.
func (h *helper) fork(warm bool) (*worker, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	order := "p"
	if warm {
		order = "a"
	}
	err = syscall.Sendmsg(int(h.control.Fd()), []byte(order), syscall.UnixRights(int(theirs.Fd())), nil, 0)
	theirs.Close()
	w := &worker{socket: ours, replies: bufio.NewReader(ours), warm: warm, kept: map[int]keptArgument{}}
	if err == nil {
		line, _ := w.replies.ReadString('\n')
		w.pid, err = strconv.Atoi(strings.TrimSpace(line))
	}
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("%s did not start as a helper for plugins, which needs Python 3.7 or later", h.cmd.Path)
	}
	return w, nil
}

// release takes a worker back. One that is not sound is dropped, and exits at the end of its input.
func (h *helper) release(w *worker, sound bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.busy, w); sound {
		h.idle = append(h.idle, w)
	} else {
		w.socket.Close()
	}
}

func (w *worker) kill() { _ = syscall.Kill(w.pid, syscall.SIGKILL) }

func (h *helper) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, w := range h.idle {
		w.socket.Close()
	}
	for w := range h.busy {
		w.kill()
	}
	h.idle = nil
	h.control.Close()
	_ = h.cmd.Wait() // it has removed Ansible's temporary folder by then
}
