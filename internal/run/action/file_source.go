package action

import (
	"bufio"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// fileVersion identifies a file's content: no write leaves the change time as it was.
type fileVersion struct {
	path    string
	inode   uint64
	size    int64
	changed unix.Timespec
}

// fingerprint is what is learnt from reading a file once.
type fingerprint struct {
	sha1    string
	size    int64
	vaulted bool
}

// fingerprints maps a fileVersion to a func() (fingerprint, error), so that a file is read once
// however many hosts get it.
var fingerprints sync.Map

func fingerprintOf(path string) (fingerprint, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fingerprint{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return fingerprint{}, fmt.Errorf("%s is not a regular file", path)
	}
	// Change times advance in ticks, so a file from this tick may change again unseen.
	tick := 20 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if stat.Size == 0 || time.Since(time.Unix(stat.Ctim.Unix())) < tick {
		return readFingerprint(path)
	}
	version := fileVersion{path, stat.Ino, stat.Size, stat.Ctim}
	read, _ := fingerprints.LoadOrStore(version, sync.OnceValues(func() (fingerprint, error) { return readFingerprint(path) }))
	found, err := read.(func() (fingerprint, error))()
	if err != nil {
		fingerprints.Delete(version)
	}
	return found, err
}

func readFingerprint(path string) (fingerprint, error) {
	const vaultHeader = "$ANSIBLE_VAULT;"
	file, err := sys.Real.Open(path)
	if err != nil {
		return fingerprint{}, err
	}
	defer file.Close()
	reader, sum := bufio.NewReaderSize(file, len(vaultHeader)), sha1.New()
	head, _ := reader.Peek(len(vaultHeader))
	vaulted := string(head) == vaultHeader
	size, err := sys.Copy(sum, reader)
	return fingerprint{hex.EncodeToString(sum.Sum(nil)), size, vaulted}, err
}

// sourceFile prepares a file on the controller to be sent under name. Only a vault is held in
// memory, and it is decrypted unless the task's decrypt option is off.
func (t *Task) sourceFile(path, name string) (wire.File, error) {
	known, err := fingerprintOf(path)
	if err != nil {
		return wire.File{}, fmt.Errorf("could not read src=%s: %s", path, sys.ErrorText(err))
	}
	if !known.vaulted || !t.switchOr("decrypt", true) {
		return wire.File{Name: name, Size: known.size, SHA1: known.sha1, Open: func() (io.ReadCloser, error) { return sys.Real.Open(path) }}, nil
	}
	content, err := os.ReadFile(path)
	if err == nil {
		content, err = t.Decrypt(content)
	}
	if errors.Is(err, vault.ErrNoSecrets) {
		return wire.File{}, fmt.Errorf("A vault password or secret must be specified to decrypt %s", path)
	} else if err != nil {
		return wire.File{}, fmt.Errorf("could not decrypt %s: %w", path, err)
	}
	return wire.FileOf(name, content), nil
}

// switchOr reads a boolean option. The module refuses one that is no boolean.
func (t *Task) switchOr(option string, fallback bool) bool {
	if on, ok := value.Bool(t.Args.Get(option)); ok && t.Args.Get(option) != nil {
		return on
	}
	return fallback
}

// findSource locates the src option in a files or templates folder.
func (t *Task) findSource(subfolder string) (string, error) {
	path, err := t.FindFile(subfolder, t.Args.Text("src"))
	if err != nil && subfolder == "files" {
		return "", fmt.Errorf("%w\nIf the file is on the host, set remote_src", err)
	}
	return path, err
}

// sendWith runs the module of the action's own name, with files from the controller.
func (t *Task) sendWith(ctx context.Context, files ...wire.File) (*value.Dict, error) {
	call := t.NewCall(t.Name, t.Args)
	call.Files = files
	return t.Send(ctx, call)
}
