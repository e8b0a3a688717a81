package kit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Verdicts says where and when they are kept. Only tests change it.
var Verdicts = struct {
	Folder func() string
	// WorthKeeping is the least time that the work must have taken.
	WorthKeeping time.Duration
}{verdictFolder, 50 * time.Millisecond}

// verdictFolder is one that only this account can write, that a reboot empties, and that is no part of an image.
// It is empty if there is none.
func verdictFolder() string {
	base := "/run"
	if uid := os.Geteuid(); uid != 0 {
		base = fmt.Sprintf("/run/user/%d", uid)
	}
	var root, own unix.Stat_t
	if unix.Stat("/", &root) != nil || unix.Stat(base, &own) != nil || own.Dev == root.Dev || int(own.Uid) != os.Geteuid() || own.Mode&0o022 != 0 {
		return ""
	}
	return base + "/gplay-verdicts"
}

// A Verdict is what slow work has found out about files. It is kept on the host, and any edit of them voids it.
type Verdict struct {
	Answer []string
	// Files are what it rests on, whether they exist or not. Of a folder among them only the mode and owner count.
	Files []string
}

// Question is one that a Verdict may answer.
type Question struct {
	path  string // empty if none can be kept
	keeps bool
	began time.Time
	least time.Duration // that the work must take to be kept
}

// Question must come before the work. parts are all that the work depends on, apart from files.
func (t *Task) Question(parts ...any) Question {
	folder := Verdicts.Folder()
	if folder == "" || t.Over != nil {
		return Question{}
	}
	name := sha256.Sum256(fmt.Appendf([]byte("2"), "%#v", parts)) // the format's version comes first
	return Question{filepath.Join(folder, hex.EncodeToString(name[:])), !t.Check, time.Now(), Verdicts.WorthKeeping}
}

// WorthKeeping has the verdict kept however quick the work is.
func (q Question) WorthKeeping() Question {
	q.least = 0
	return q
}

// Recall returns the answer of a verdict that still holds.
func (q Question) Recall() (answer []string, known bool) {
	if q.path == "" {
		return nil, false
	}
	data, _ := os.ReadFile(q.path)
	decoded, err := wire.Unmarshal(data)
	kept, isWhole := decoded.(*value.Dict)
	if err != nil || !isWhole {
		return nil, false
	}
	texts := func(key string) []string { return value.Strings(kept.Get(key)) }
	v := Verdict{texts("answer"), texts("files")}
	stamp, _ := v.stamp()
	return v.Answer, stamp == kept.Text("stamp")
}

// Keep stores a verdict, unless its files may have changed during the work. It is no fault if that fails.
func (q Question) Keep(v Verdict) {
	if !q.keeps || time.Since(q.began) < q.least {
		return
	}
	stamp, settled := v.stamp()
	data, err := wire.Marshal(value.DictOf("answer", v.Answer, "files", v.Files, "stamp", stamp))
	if err != nil || settled.After(q.began) || os.MkdirAll(filepath.Dir(q.path), 0o700) != nil {
		return
	}
	_ = sys.Publish(q.path, data, 0o600)
	dropOldVerdicts(filepath.Dir(q.path))
}

// dropOldVerdicts keeps those of old releases from filling the host's memory.
func dropOldVerdicts(folder string) {
	const lifetime = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// stamp changes with any write to the files, provided that this comes after settled. Change times advance in ticks.
func (v *Verdict) stamp() (stamp string, settled time.Time) {
	sum := sha256.New()
	add := func(path string, stat func(string, *unix.Stat_t) error) {
		var s unix.Stat_t
		err := stat(path, &s)
		fmt.Fprintln(sum, err, s.Dev, s.Ino, s.Mode, s.Uid, s.Gid)
		if err != nil || s.Mode&unix.S_IFMT == unix.S_IFDIR {
			return
		}
		fmt.Fprintln(sum, s.Size, s.Ctim.Nano(), s.Mtim.Nano())
		tick := Pick(s.Ctim.Nsec == 0, 2*time.Second, 20*time.Millisecond)
		if end := time.Unix(s.Ctim.Unix()).Add(tick); end.After(settled) {
			settled = end
		}
	}
	for _, path := range v.Files {
		add(path, unix.Lstat)
		add(path, unix.Stat)
	}
	return hex.EncodeToString(sum.Sum(nil)), settled
}
