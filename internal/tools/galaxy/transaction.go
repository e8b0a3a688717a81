package galaxy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A transaction replaces folders. Each is made whole out of sight, and none is moved in before all are ready.
type transaction struct {
	tool *Tool

	mu      sync.Mutex
	staging map[string]string // for each root, a hidden folder in it
	count   int
	moves   []move
}

func (t *Tool) newTransaction() *transaction {
	return &transaction{tool: t, staging: map[string]string{}}
}

// A move puts staged at target, and leaves at staged what was there. Either may be absent.
type move struct{ staged, target string }

// stage returns a free path from which a folder can be renamed to a place below root.
func (x *transaction) stage(root string) (string, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.staging[root] == "" {
		if err := os.MkdirAll(root, 0o777); err != nil {
			return "", err
		}
		folder, err := x.tool.temporary(root, archive.StagingPrefix)
		if err != nil {
			return "", err
		}
		x.staging[root] = folder
	}
	x.count++
	return filepath.Join(x.staging[root], strconv.Itoa(x.count)), nil
}

// put has the commit replace target by staged. If nothing was made at staged, that removes target.
func (x *transaction) put(moves ...move) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.moves = append(x.moves, moves...)
}

// commit makes every move, or takes back those that it has made.
func (x *transaction) commit() error {
	for _, root := range slices.Sorted(maps.Keys(x.staging)) {
		lock := sys.NewLock(root, "galaxy")
		defer lock.Close()
		// Another install holds it only while it renames, so one that takes longer is not waited for.
		if _, err := lock.Take(x.tool.ctx, 10*time.Second); err != nil {
			return err
		}
	}
	for i, m := range x.moves {
		err := os.MkdirAll(filepath.Dir(m.target), 0o755)
		if err == nil {
			err = swap(m.staged, m.target)
		}
		if err != nil {
			for _, made := range slices.Backward(x.moves[:i]) {
				err = errors.Join(err, swap(made.staged, made.target))
			}
			return fmt.Errorf("cannot replace %s: %w", m.target, err)
		}
	}
	return nil
}

// checkApart refuses to replace a folder by something whose source is in it, even with --force. source may be empty.
func checkApart(target, source string) error {
	if source != "" && !sys.IsLink(target) && sys.Within(sys.RealPath(target), sys.RealPath(source)) {
		return fmt.Errorf("it would replace its own source, %s", source)
	}
	return nil
}

func isPresent(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// swap exchanges what is at two paths.
func swap(staged, target string) error {
	switch hasStaged, hasTarget := isPresent(staged), isPresent(target); {
	case !hasStaged && !hasTarget:
		return nil
	case !hasTarget:
		return os.Rename(staged, target)
	case !hasStaged:
		return os.Rename(target, staged)
	case exchange(staged, target) == nil:
		return nil
	}
	// NFS and some others cannot do it in one step.
	aside := staged + ".old"
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, target); err != nil {
		return errors.Join(err, os.Rename(aside, target))
	}
	return os.Rename(aside, staged)
}
