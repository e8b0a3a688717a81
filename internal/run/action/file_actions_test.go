package action

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// folderHost is a Controller whose playbook and host are both one folder.
type folderHost struct {
	Controller
	remote.Runner
	dir         string
	delegate    string
	own, target remote.Target
	answer      func(*wire.Call) *value.Dict // nil runs the real module

	calls  []*wire.Call
	ranOn  remote.Target
	opened []string
}

func newFolderHost(t *testing.T, files map[string]string) *folderHost {
	h := &folderHost{dir: t.TempDir()}
	for name, content := range files {
		h.write(t, name, content)
	}
	return h
}

func (h *folderHost) write(t *testing.T, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(h.dir+"/"+name), 0o755))
	require.NoError(t, os.WriteFile(h.dir+"/"+name, []byte(content), 0o644))
}

func (h *folderHost) read(t *testing.T, name string) string {
	content, err := os.ReadFile(h.dir + "/" + name)
	require.NoError(t, err)
	return string(content)
}

func (h *folderHost) NewCall(module string, args *value.Dict) *wire.Call {
	return &wire.Call{Module: module, Args: args, Dir: h.dir, Level: compat.Default()}
}

func (h *folderHost) Send(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	return h.Run(ctx, h.target, call)
}

func (h *folderHost) Run(ctx context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	h.calls, h.ranOn = append(h.calls, call), to
	if h.answer != nil {
		return h.answer(call), nil
	}
	for i, file := range call.Files {
		call.Files[i].Open = func() (io.ReadCloser, error) {
			h.opened = append(h.opened, file.Name)
			return file.Open()
		}
	}
	return modules.Run(ctx, call), nil
}

func (h *folderHost) Connection() (remote.Runner, remote.Target, error) { return h, h.target, nil }
func (h *folderHost) Delegation() (string, remote.Target, error)        { return h.delegate, h.own, nil }
func (h *folderHost) Var(string) (any, bool, error)                     { return nil, false, nil }
func (h *folderHost) BaseDir() string                                   { return h.dir }

func (h *folderHost) FindFile(_, name string) (string, error) {
	_, err := os.Stat(sys.Join(h.dir, name))
	return sys.Join(h.dir, name), err
}

func (h *folderHost) Decrypt(data []byte) ([]byte, error) {
	_, plain, _ := bytes.Cut(data, []byte("\n"))
	return plain, nil
}

func (h *folderHost) RenderFile(path string, options *value.Dict) (string, error) {
	source, err := os.ReadFile(path)
	return string(source) + options.Text("newline_sequence"), err
}

func (h *folderHost) act(t *testing.T, name string, args ...any) (*value.Dict, error) {
	h.calls, h.opened = nil, nil
	return All()[name].Run(t.Context(), &Task{Name: name, Host: "node1", Args: value.DictOf(args...), Controller: h})
}

func (h *folderHost) changes(t *testing.T, name string, args ...any) bool {
	result, err := h.act(t, name, args...)
	require.NoError(t, err)
	require.False(t, result.Flag("failed"), value.Repr(result))
	return result.Flag("changed")
}

func TestCopyOfATreeIsOneCallThatOpensOnlyWhatDiffers(t *testing.T) {
	h := newFolderHost(t, map[string]string{"site/a": "one", "site/sub/b": "two"})
	require.NoError(t, os.Symlink("..", h.dir+"/site/sub/up"))
	assert.True(t, h.changes(t, "copy", "src", "site/", "dest", "out"))
	assert.Len(t, h.calls, 1)
	assert.True(t, sys.IsLink(h.dir+"/out/sub/up"))

	assert.False(t, h.changes(t, "copy", "src", "site/", "dest", "out"))
	assert.Empty(t, h.opened)

	h.write(t, "site/a", "uno")
	assert.True(t, h.changes(t, "copy", "src", "site/", "dest", "out"))
	assert.Equal(t, []string{"a"}, h.opened)
	assert.Equal(t, "uno", h.read(t, "out/a"))
}

func TestCopyDecryptsAVault(t *testing.T) {
	const vault = "$ANSIBLE_VAULT;1.1;AES256\nsecret"
	h := newFolderHost(t, map[string]string{"key": vault})
	h.changes(t, "copy", "src", "key", "dest", "plain")
	h.changes(t, "copy", "src", "key", "dest", "sealed", "decrypt", "no")
	assert.Equal(t, "secret", h.read(t, "plain"))
	assert.Equal(t, vault, h.read(t, "sealed"))
}

func TestTemplateIsOneCall(t *testing.T) {
	h := newFolderHost(t, map[string]string{"menu.j2": "café"})
	args := []any{"src", "menu.j2", "dest", "out/", "mode", "preserve", "output_encoding", "latin-1", "newline_sequence", `\r\n`}
	for _, changed := range []bool{true, false} {
		assert.Equal(t, changed, h.changes(t, "template", args...))
		assert.Len(t, h.calls, 1)
	}
	assert.Equal(t, "caf\xe9\r\n", h.read(t, "out/menu.j2"))
}

func TestFetch(t *testing.T) {
	h := newFolderHost(t, map[string]string{"empty": "", "log": "text"})
	for _, name := range []string{"empty", "log"} {
		assert.True(t, h.changes(t, "fetch", "src", name, "dest", "out"))
		assert.Len(t, h.calls, 1)
		assert.False(t, h.changes(t, "fetch", "src", name, "dest", "out"))
	}
	assert.Equal(t, "text", h.read(t, "out/node1/log"))
}

func TestFetchDistrustsTheHost(t *testing.T) {
	h := newFolderHost(t, map[string]string{"out/node1/log": "old"})
	h.answer = func(call *wire.Call) *value.Dict {
		if call.Output != nil {
			_, _ = call.Output.Write([]byte("cut sh"))
		}
		return value.DictOf("changed", true, "file", "/../../escaped", "remote_checksum", "0")
	}
	_, err := h.act(t, "fetch", "src", "~/log", "dest", "out")
	assert.ErrorContains(t, err, "directory traversal")
	_, err = h.act(t, "fetch", "src", "log", "dest", "out")
	assert.ErrorContains(t, err, "checksum mismatch")
	assert.Equal(t, "old", h.read(t, "out/node1/log"))
	entries, _ := os.ReadDir(h.dir + "/out/node1")
	assert.Len(t, entries, 1)
}

func TestUnarchiveNeedsNoSourceIfWhatItCreatesExists(t *testing.T) {
	h := newFolderHost(t, map[string]string{"done": ""})
	result, err := h.act(t, "unarchive", "src", "gone.tgz", "dest", ".", "creates", "done")
	require.NoError(t, err)
	assert.True(t, result.Flag("skipped"))
}

func TestWhereSynchronizeRuns(t *testing.T) {
	local := remote.Target{Login: remote.Login{Local: true}}
	node1 := remote.Target{Login: remote.Login{Address: "fd00::1", User: "ann"}, Become: remote.Become{Method: "sudo"}}
	node2 := remote.Target{Login: remote.Login{Address: "node2"}}
	for name, c := range map[string]struct {
		delegate        string
		target, runsOn  remote.Target
		peer, rsyncPath string
	}{
		"from the controller": {"", node1, local, "ann@[fd00::1]", "sudo -u root rsync"},
		"within the host":     {"node1", node1, node1, "", ""},
		"from a delegate":     {"node2", node2, node2, "ann@[fd00::1]", ""},
	} {
		h := &folderHost{delegate: c.delegate, own: node1, target: c.target, answer: func(*wire.Call) *value.Dict { return nil }}
		h.changes(t, "synchronize", "src", "/a", "dest", "/b")
		assert.Equal(t, c.runsOn, h.ranOn, name)
		assert.Equal(t, c.peer, h.calls[0].Args.Text("_peer"), name)
		assert.Equal(t, c.rsyncPath, h.calls[0].Args.Text("rsync_path"), name)
	}
}

// refusingHost is a host whose key has changed.
type refusingHost struct{ remote.Runner }

func (refusingHost) Raw(context.Context, remote.Target, string) (remote.RawResult, error) {
	return remote.RawResult{}, &remote.UnreachableError{Err: errors.New("the host's key has changed")}
}

func TestSynchronizeSendsNoPasswordToAChangedKey(t *testing.T) {
	node := remote.Target{Login: remote.Login{Address: "node", Password: "swordfish", HostKeyChecking: true}}
	h := &folderHost{Runner: refusingHost{}, own: node, target: node}
	_, err := runSynchronize(t.Context(), &Task{Name: "synchronize", Host: "node", Args: value.DictOf("src", "/a", "dest", "/b"), Controller: h})
	assert.ErrorContains(t, err, "key has changed")
	assert.Empty(t, h.calls)
}
