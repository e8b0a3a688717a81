package sys

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "app.conf")
	require.NoError(t, os.WriteFile(path, []byte("old content"), 0o600))
	require.NoError(t, Chmod(path, 0o640))
	return path
}

func assertFile(t *testing.T, path, content string, mode uint32) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, content, string(data))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, mode, Permissions(info))
	leftovers, _ := filepath.Glob(Dir(path) + "/.gplay-*")
	assert.Empty(t, leftovers)
}

func TestWriteFileKeepsMetadata(t *testing.T) {
	path := oldFile(t)
	hasXattrs := unix.Setxattr(path, "user.note", []byte("kept"), 0) == nil
	require.NoError(t, WriteFile(path, strings.NewReader("new"), false))
	assertFile(t, path, "new", 0o640)
	if hasXattrs {
		note, err := readSized(func(buffer []byte) (int, error) { return unix.Getxattr(path, "user.note", buffer) })
		require.NoError(t, err)
		assert.Equal(t, "kept", string(note))
	}
	require.NoError(t, WriteFile(path+".new", strings.NewReader("new"), false))
	assertFile(t, path+".new", "new", 0o666&^Umask())
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path, cut := oldFile(t), errors.New("connection cut")
	require.ErrorIs(t, WriteFile(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut)), false), cut)
	assertFile(t, path, "old content", 0o640)

	r, err := NewReplacement(path, false)
	require.NoError(t, err)
	require.ErrorIs(t, r.Commit(func(string) error { return cut }), cut)
	r.Discard()
	assertFile(t, path, "old content", 0o640)
}

func TestUnsafeWritesOverwriteInAClosedFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("no folder is closed to root")
	}
	path := oldFile(t)
	require.NoError(t, Chmod(Dir(path), 0o500))
	t.Cleanup(func() { _ = Chmod(Dir(path), 0o700) })
	assert.Equal(t, "[Errno 13] Permission denied: '"+path+"'", ErrorText(WriteFile(path, strings.NewReader("new"), false)))
	require.NoError(t, WriteFile(path, strings.NewReader("new"), true))
	assertFile(t, path, "new", 0o640)
}

func TestBackupsNeverShareAName(t *testing.T) {
	path := oldFile(t)
	first, err := Backup(path)
	require.NoError(t, err)
	second, err := Backup(path)
	require.NoError(t, err)
	assert.NotEqual(t, first, second)
	assert.Regexp(t, `app\.conf\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$`, first)
	assertFile(t, second, "old content", 0o640)
}

func TestSymbolicMode(t *testing.T) {
	for _, c := range []struct {
		clauses  string
		from, to uint32
		isDir    bool
	}{
		{"u=rw,g=r,o=", 0o777, 0o640, false},
		{"a+X", 0o644, 0o644, false},
		{"a+X", 0o644, 0o755, true},
		{"u+x,go+X", 0o600, 0o711, false},
		{"g=u,o=g-w", 0o600, 0o664, false},
		{"ug+s,o+t", 0o755, 0o7755, false},
		{"u=rwx", 0o4755, 0o755, false},
		{"+w", 0, 0o222 &^ Umask(), false},
	} {
		mode, err := SymbolicMode(c.clauses, c.from, c.isDir)
		require.NoError(t, err)
		assert.Equal(t, c.to, mode, c.clauses)
	}
	for _, clauses := range []string{"rwx", "u+q", "z=r", "u=r+ +w"} {
		_, err := SymbolicMode(clauses, 0, false)
		assert.Error(t, err, clauses)
	}
}

func TestRealPath(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Symlink("a/missing", root+"/broken"))
	require.NoError(t, os.Symlink("loop", root+"/loop"))
	assert.Equal(t, root+"/a/x", RealPath(root+"/broken/../x"))
	assert.Equal(t, root+"/loop", RealPath(root+"/loop"))
}

func TestAccounts(t *testing.T) {
	root, found := LookupUID(t.Context(), 0)
	require.True(t, found)
	byName, _ := LookupUser(t.Context(), "root")
	assert.Equal(t, root, byName)
	for _, name := range []string{"0", "", "--help", "no-such-account"} {
		_, found = LookupUser(t.Context(), name)
		assert.False(t, found, name)
	}
	group, _ := groupOf(ScanEntries("#wheel:x:1:\nwheels:x:9:\nwheel:x:10:ann,bo\n", nameField, "wheel"))
	assert.Equal(t, Group{"wheel", "x", 10, []string{"ann", "bo"}}, group)
}

func TestContentIsNotShownBeforeItsModeIsSet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new")
	r, err := NewReplacement(path, false)
	require.NoError(t, err)
	_, err = r.Write([]byte("text"))
	require.NoError(t, err)
	require.NoError(t, r.Commit(func(staged string) error {
		entries, _ := os.ReadDir(Dir(path))
		for _, entry := range entries {
			info, _ := entry.Info()
			assert.Equal(t, os.ModeDir|0o700, info.Mode())
		}
		info, err := Real.Lstat(staged)
		require.NoError(t, err)
		assert.True(t, info.Mode().IsRegular())
		Real.SetModTime(staged, time.Unix(1000, 0))
		return Real.Chmod(staged, 0o400)
	}))
	r.Discard()
	assertFile(t, path, "text", 0o400)
	info, _ := os.Stat(path)
	assert.EqualValues(t, 1000, info.ModTime().Unix())
}

func TestReadTextGivesWhatIsThereWhateverIsLikely(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "file"), strings.Repeat("line\n", 40_000)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	for i, likely := range []string{"", text, text[:70_000], text + "more", "L" + text[1:], text[:len(text)-1] + "."} {
		got, err := Real.ReadText(path, likely)
		require.NoError(t, err)
		assert.True(t, got == text, i)
	}
}

func TestPublishGivesExactlyItsModeAndLeavesNothingElse(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, Publish(folder+"/own", []byte("old"), 0o600))
	require.NoError(t, Publish(folder+"/own", []byte("new"), 0o666))
	text, err := os.ReadFile(folder + "/own")
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
	info, err := os.Stat(folder + "/own")
	require.NoError(t, err)
	assert.Equal(t, uint32(0o666), Permissions(info))

	require.NoError(t, os.Mkdir(folder+"/taken", 0o755))
	require.Error(t, Publish(folder+"/taken", nil, 0o600))
	assert.ElementsMatch(t, []string{"own", "taken"}, Real.Names(folder))
}
