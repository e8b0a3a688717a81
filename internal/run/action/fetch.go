package action

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

func runFetch(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Check {
		return value.DictOf("changed", false, "skipped", true, "msg", "check mode not (yet) supported for this module"), nil
	}
	src := t.Args.Text("src")
	if src == "" || t.Args.Text("dest") == "" {
		return nil, errors.New("src and dest are required")
	}
	for _, option := range [][2]string{{"src", "source"}, {"dest", "dest"}} {
		if _, isText := t.Args.Get(option[0]).(string); !isText {
			return nil, fmt.Errorf("Invalid type supplied for %s option, it must be a string", option[1])
		}
	}
	if strings.HasPrefix(src, "~") || strings.Contains(src, "$") {
		args := t.Args.Clone()
		args.Set("_locate", true)
		located, err := t.Send(ctx, t.NewCall("fetch", args))
		if err != nil || located.Flag("failed") {
			return located, err
		}
		src = located.Text("file")
	}
	dest, err := t.fetchDest(src)
	if err != nil {
		return nil, err
	}
	if known, err := fingerprintOf(dest); err == nil {
		t.Args.Set("_known", known.sha1)
	}
	arriving := &arrival{dest: dest, sha1: sha1.New()}
	if t.switchOr("flat", false) {
		arriving.dest = sys.RealPath(dest) // the task named this file or its folder, so a link there is the user's
	}
	defer arriving.discard()
	call := t.NewCall("fetch", t.Args)
	call.Output = arriving
	result, err := t.Send(ctx, call)
	if arriving.err != nil {
		return nil, fmt.Errorf("Failed to fetch the file: %s", sys.ErrorText(arriving.err))
	} else if err != nil || result.Flag("failed") || !result.Has("remote_checksum") {
		return result, err
	}
	checksum := result.Text("remote_checksum")
	if result.Set("dest", dest); result.Flag("changed") {
		result.Set("remote_md5sum", nil)
		arrived := hex.EncodeToString(arriving.sha1.Sum(nil))
		if arrived != checksum && t.switchOr("validate_checksum", true) {
			result.Update(value.DictOf("changed", false, "checksum", arrived))
			return result, errors.New("checksum mismatch")
		}
		if checksum = arrived; arriving.commit() != nil {
			return nil, fmt.Errorf("Failed to fetch the file: %s", sys.ErrorText(arriving.err))
		}
	} else {
		result.Delete("remote_checksum")
	}
	md5sum, err := sys.Digest(dest, md5.New())
	result.Update(value.DictOf("checksum", checksum, "md5sum", md5sum))
	return result, err
}

// fetchDest returns where a host's file goes. src may come from the host, so it is not trusted
// to stay below dest, and nor is the host's name.
func (t *Task) fetchDest(src string) (string, error) {
	given := sys.Environ(os.Environ()).ExpandUser(t.Args.Text("dest"))
	folder := filepath.Clean(sys.Join(t.BaseDir(), given))
	var dest string
	switch {
	case !t.switchOr("flat", false):
		dest = filepath.Join(folder, t.Host, src)
	case strings.HasSuffix(given, "/"):
		dest = filepath.Join(folder, filepath.Base(src))
	case sys.IsDir(folder):
		return "", errors.New("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	default:
		return folder, nil
	}
	if !sys.Within(folder, dest) || !sys.Within(sys.RealPath(folder), sys.RealPath(sys.Dir(dest))) {
		return "", fmt.Errorf("Detected directory traversal, expected to be contained in '%s' but got '%s'", folder, dest)
	}
	if sys.IsDir(dest) {
		return "", fmt.Errorf("calculated dest '%s' is an existing directory, use another path that does not point to an existing directory", dest)
	}
	return dest, nil
}

// arrival stages a fetched file. It makes no folder until there is something to put in it.
type arrival struct {
	dest   string
	sha1   hash.Hash
	staged *sys.Replacement
	err    error
}

func (a *arrival) Write(data []byte) (int, error) {
	if a.staged == nil && a.err == nil {
		if a.err = os.MkdirAll(sys.RealPath(sys.Dir(a.dest)), 0o777); a.err == nil {
			a.staged, a.err = sys.NewRewrite(a.dest)
		}
	}
	if a.err == nil {
		a.sha1.Write(data)
		_, a.err = a.staged.Write(data)
	}
	return len(data), a.err
}

func (a *arrival) commit() error {
	if _, err := a.Write(nil); err == nil { // an empty file has had no write
		a.err = a.staged.Commit(nil)
	}
	return a.err
}

func (a *arrival) discard() {
	if a.staged != nil {
		a.staged.Discard()
	}
}
