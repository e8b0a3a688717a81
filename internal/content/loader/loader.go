// Package loader reads the user's YAML files, opening vaults, and parses each only once.
package loader

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// Extensions are tried, in this order, on a name that may leave its extension out.
var Extensions = []string{".yml", ".yaml", ".json", ""}

const largeDocument = 16 << 10

// Loader is safe for concurrent use once its fields are set.
type Loader struct {
	YAML    yaml.Loader
	Keyring *vault.Keyring
	Secrets secret.Registry
	// Merge makes Combine merge dictionaries, for hash_behaviour=merge.
	Merge bool
	// Revise, if set, may change each document once it is parsed.
	Revise func(path string, raw any)
	// LoadedLarge, if set, is told of each large document.
	LoadedLarge func(raw any)

	documents sync.Map // path → *document
	vaulted   sync.Map // path → true
}

type document struct {
	modified time.Time
	size     int64
	load     func() (any, error)
}

// Decrypt returns data unchanged, or its plain text if it is a vault.
func (l *Loader) Decrypt(data []byte) ([]byte, error) {
	if !vault.IsEncrypted(data) {
		return data, nil
	}
	plain, err := l.Keyring.Decrypt(data)
	if err == nil {
		l.Secrets.AddKnown(string(plain))
	}
	return plain, err
}

// Read returns a file's content, decrypted if need be.
func (l *Loader) Read(path string) ([]byte, error) {
	data, err := ReadRaw(path)
	if err != nil {
		return nil, err
	}
	return l.decryptFile(path, data)
}

// ReadRaw returns a file's content as it is.
func ReadRaw(path string) ([]byte, error) {
	data, err := sys.ReadInput(context.Background(), path)
	if errors.Is(err, value.ErrTooLong) {
		return nil, diag.Errorf(diag.Pos{}, "%s is too large to load: %w", path, value.ErrTooLong)
	} else if err != nil {
		return nil, describe(path, err)
	}
	return data, nil
}

// IsPipe reports whether a path is of the kind that can be read only once, such as a shell's <(command) gives.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func (l *Loader) decryptFile(path string, data []byte) (_ []byte, err error) {
	if vault.IsEncrypted(data) {
		l.vaulted.Store(path, true)
	}
	if data, err = l.Decrypt(data); errors.Is(err, vault.ErrNoSecrets) {
		return nil, diag.Errorf(diag.Pos{File: path}, "%w", err).WithHint("Pass --ask-vault-pass or --vault-password-file.")
	}
	return data, diag.Locate(err, diag.Pos{File: path})
}

func describe(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return diag.Errorf(diag.Pos{}, "Could not find or access '%s' on the controller: %w", path, err).WithCode(diag.MissingFile).WithHint(SuggestFile(path))
}

// SuggestFile returns a hint that names the likest neighbour of the first missing file that has one, or "".
func SuggestFile(tried ...string) (hint string) {
	for i := 0; i < len(tried) && hint == ""; i++ {
		entries, _ := os.ReadDir(filepath.Dir(tried[i]))
		hint = diag.DidYouMean(filepath.Base(tried[i]), value.Map(entries, os.DirEntry.Name))
	}
	return hint
}

// IsVaulted reports whether a file that was read is encrypted as a whole.
func (l *Loader) IsVaulted(path string) bool {
	_, vaulted := l.vaulted.Load(path)
	return vaulted
}

// TakeForVaulted keeps variables that come from a path out of gplay's own messages, as if it were a vault.
func (l *Loader) TakeForVaulted(path string, vars *value.Dict) {
	l.vaulted.Store(path, true)
	l.Secrets.AddVaultedFile(vars)
}

// Paths lists the files that have been loaded.
func (l *Loader) Paths() (paths []string) {
	for path := range l.documents.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// Load returns the raw value in a YAML or JSON file. A file that a task has rewritten is read anew.
func (l *Loader) Load(path string) (any, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, describe(path, err)
	}
	if known, ok := l.documents.Load(path); ok {
		if d := known.(*document); d.modified.Equal(info.ModTime()) && d.size == info.Size() {
			return d.load()
		}
	}
	d := &document{info.ModTime(), info.Size(), sync.OnceValues(func() (any, error) { return l.parse(path) })}
	l.documents.Store(path, d)
	return d.load()
}

func (l *Loader) parse(path string) (any, error) {
	data, err := ReadRaw(path)
	if err != nil {
		return nil, err
	}
	return l.parseData(path, data)
}

func (l *Loader) parseData(path string, data []byte) (any, error) {
	data, err := l.decryptFile(path, data)
	if err != nil {
		return nil, err
	}
	raw, err := l.YAML.Load(data, path)
	if err == nil && l.Revise != nil {
		l.Revise(path, raw)
	}
	if err == nil && l.LoadedLarge != nil && len(data) >= largeDocument {
		l.LoadedLarge(raw)
	}
	if err == nil && l.IsVaulted(path) {
		l.Secrets.AddVaultedFile(raw)
		l.Secrets.Redactor.Note(raw)
	}
	return raw, err
}

// LoadVars reads a file of variables. An empty file gives nil.
func (l *Loader) LoadVars(path string) (*value.Dict, error) {
	raw, err := l.Load(path)
	return asVars(path, raw, err)
}

// ParseVars is LoadVars for a file that ReadRaw has read.
func (l *Loader) ParseVars(path string, data []byte) (*value.Dict, error) {
	raw, err := l.parseData(path, data)
	return asVars(path, raw, err)
}

func asVars(path string, raw any, err error) (*value.Dict, error) {
	vars, isMapping := raw.(*value.Dict)
	if err == nil && !isMapping && raw != nil {
		err = diag.Syntaxf(diag.Pos{File: path, Line: 1}, "a file of variables must hold a mapping of names to values, not a %s", value.TypeName(raw))
	}
	return vars, err
}

// LoadVarsNamed reads the variables that go by a name in a folder: a file with or without an
// extension, or a folder of such files. found is false if there is neither.
func (l *Loader) LoadVarsNamed(folder, name string, extensions []string) (vars *value.Dict, found bool, err error) {
	for _, extension := range extensions {
		path := filepath.Join(folder, name+extension)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		files := []string{path}
		if info.IsDir() {
			if files, err = varsFilesUnder(path); err != nil {
				return nil, true, err
			}
		}
		l.deriveKeys(files)
		for _, file := range files {
			more, err := l.LoadVars(file)
			if err != nil {
				return nil, true, err
			}
			vars = l.Combine(vars, more)
		}
		return vars, true, nil
	}
	return nil, false, nil
}

// deriveKeys opens the vaults among files side by side. The keyring keeps their keys, which take milliseconds each.
func (l *Loader) deriveKeys(files []string) {
	if len(files) < 2 || len(l.Keyring.IDs()) == 0 {
		return
	}
	var opening errgroup.Group
	opening.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		opening.Go(func() error {
			if !sys.IsFile(file) { // a pipe can be read only once
				return nil
			}
			data, _ := sys.ReadInput(context.Background(), file)
			_, _ = l.Keyring.Decrypt(data) // Load reports what is wrong
			return nil
		})
	}
	_ = opening.Wait()
}

// ListFolder returns a folder's entries. One that is missing has none, but one that cannot be read is an error.
func ListFolder(folder string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && sys.IsDir(folder) {
		return nil, describe(folder, err)
	}
	return entries, nil
}

func varsFilesUnder(folder string) (files []string, err error) {
	entries, err := ListFolder(folder)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		switch extension := filepath.Ext(name); {
		case err != nil || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~"):
		case info.IsDir() && extension == "":
			below, err := varsFilesUnder(path)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case !info.IsDir() && slices.Contains(Extensions, extension):
			files = append(files, path)
		}
	}
	return files, err
}

// Combine returns base with over laid on it, and changes neither.
func (l *Loader) Combine(base, over *value.Dict) *value.Dict {
	switch {
	case base.Len() == 0:
		return over
	case over.Len() == 0:
		return base
	case l.Merge:
		return value.Merge(base, over)
	}
	return base.With(over)
}

// IsLoadable reports whether path leads to something other than a folder. Unlike sys.IsFile it
// accepts a pipe or a device, such as /dev/stdin for a playbook.
func IsLoadable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Resolve makes path absolute against a folder, expanding a leading ~.
func Resolve(folder, path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if abs, err := sys.Abs(path); err == nil {
		return abs
	}
	return path
}
