package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func sending(files ...wire.File) mt.Setting { return func(call *wire.Call) { call.Files = files } }

func needs(t *testing.T, program string) {
	if sys.Environ(os.Environ()).LookPath(program) == "" {
		t.Skipf("%s is not installed", program)
	}
}

func TestEveryOptionIsDocumented(t *testing.T) {
	for _, module := range Modules() {
		for _, option := range module.Options() {
			assert.NotEmpty(t, option.Doc, "%s of %s", option.Name, module.Name)
		}
	}
}

func TestCopyDiff(t *testing.T) {
	large := strings.Repeat("x", largestDiff+1)
	for _, c := range []struct{ before, after, want string }{
		{"a\n", "b\n", "[{'after': 'b\\n', 'after_header': 'F', 'before': 'a\\n', 'before_header': 'F'}]"},
		{"\x00", large, "[{'dst_binary': 1, 'src_larger': 104448}]"},
		{large, "\x00", "[{'dst_larger': 104448, 'src_binary': 1}]"},
	} {
		path := mt.WriteFile(t, t.TempDir()+"/f", c.before)
		result := mt.Converges(t, copyModule(), mt.Args{"dest": path}, sending(wire.FileOf("", []byte(c.after))), mt.Diff)
		assert.Equal(t, c.want, strings.ReplaceAll(value.Repr(result.Get("diff")), path, "F"))
	}
}

func TestCutTransferLeavesTheOldFile(t *testing.T) {
	path := mt.WriteFile(t, t.TempDir()+"/f", "old")
	file := wire.FileOf("f", []byte("whole"))
	file.Open = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("who")), nil }
	mt.Fails(t, copyModule(), mt.Args{"dest": path, "backup": true}, "does not match the expected checksum", sending(file))
	assert.Equal(t, "old", mt.ReadFile(t, path))
	entries, _ := os.ReadDir(filepath.Dir(path))
	assert.Len(t, entries, 1)
}

func TestValidatorSeesTheFinalModeAtAnAwkwardPath(t *testing.T) {
	path := mt.WriteFile(t, t.TempDir()+"/it's a folder/f", "old")
	validate := `sh -c 'ls -l "$0" | grep -q ^-r--------' %s`
	mt.Converges(t, copyModule(), mt.Args{"dest": path, "content": "new", "mode": "0400", "validate": validate})
}

func TestCopyRefusesAFolderIntoItself(t *testing.T) {
	dir := t.TempDir()
	mt.Fails(t, copyModule(), mt.Args{"src": dir, "dest": dir + "/in", "remote_src": true}, "into itself")
}

func TestFileRecursesThroughALinkCycle(t *testing.T) {
	dir := t.TempDir()
	path := mt.WriteFile(t, dir+"/a/f", "")
	require.NoError(t, os.Symlink("..", dir+"/a/up"))
	mt.Converges(t, fileModule(), mt.Args{"path": dir, "recurse": true, "mode": "u=rwX,go="})
	assert.Equal(t, "0600", mt.OK(t, statModule(), mt.Args{"path": path}).Dict("stat").Text("mode"))
}

func TestFileTimes(t *testing.T) {
	want := time.Date(2021, 11, 2, 3, 4, 5, 0, time.Local)
	for format, text := range map[string]string{"%Y%m%d%H%M.%S": "202111020304.05", "%d %b %Y %H:%M:%S": "2 Nov 2021 03:04:05", "%Y%m%d%H%M%S": "20211102030405"} {
		path := mt.WriteFile(t, t.TempDir()+"/f", "")
		mt.Converges(t, fileModule(), mt.Args{"path": path, "modification_time": text, "modification_time_format": format})
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.True(t, want.Equal(info.ModTime()), format)
	}
}

func TestFindReportsWhatItCannotDecode(t *testing.T) {
	dir := t.TempDir()
	mt.WriteFile(t, dir+"/latin", "caf\xe9\n")
	search := func(encoding string) mt.Args { return mt.Args{"paths": dir, "contains": "caf", "encoding": encoding} }
	assert.Contains(t, mt.OK(t, findModule(), search("utf-8")).Dict("skipped_paths").Text(dir), "latin due to an encoding error")
	assert.Equal(t, 1, mt.OK(t, findModule(), search("latin-1")).Get("matched"))
	mt.Fails(t, findModule(), search("big5"), "gplay does not implement the encoding big5")
}

func TestFindCountsOneLevelBeyondItsDepth(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(dir+"/a/b/c", 0o755))
	result := mt.OK(t, findModule(), mt.Args{"paths": dir, "recurse": true, "depth": 1, "file_type": "any"})
	assert.Equal(t, []any{1, 2}, []any{result.Get("matched"), result.Get("examined")})
}

func TestFindByModeAndLimit(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]uint32{"a": 0o600, "b": 0o644, "c": 0o755} {
		require.NoError(t, sys.Chmod(mt.WriteFile(t, dir+"/"+name, ""), mode))
	}
	for want, args := range map[int]mt.Args{
		1: {"mode": "u=rw,go=r"}, 2: {"mode": "0004", "exact_mode": false}, 3: {"limit": 3}, 0: {"age": "1h"},
	} {
		args["paths"] = dir
		assert.Equal(t, want, mt.OK(t, findModule(), args).Get("matched"), args)
	}
}

func TestBytesThatAreNotUTF8Stay(t *testing.T) {
	path := mt.WriteFile(t, t.TempDir()+"/f", "\xff\n")
	args := mt.Args{"path": path, "line": "b"}
	mt.Fails(t, lineinfileModule(), args, "not valid UTF-8", mt.Level("2.20"))
	mt.Converges(t, lineinfileModule(), args, mt.Level("2.17"))
	assert.Equal(t, "\xff\nb\n", mt.ReadFile(t, path))
}

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct {
		module        *kit.Module
		args          mt.Args
		before, after string
	}{
		"after an unended last line": {lineinfileModule(), mt.Args{"line": "b", "insertafter": "a"}, "a", "a\nb\n"},
		"an encoding":                {replaceModule(), mt.Args{"regexp": "é", "replace": "€", "encoding": "cp1252"}, "\xe9", "\x80"},
		"an anchor over two lines": {
			blockinfileModule(), mt.Args{"block": "x", "marker": "{mark}", "insertafter": `(?m)^a\nb`},
			"a\nb\nb\n", "a\nb\nBEGIN\nx\nEND\nb\n",
		},
		"one of two sections": {
			iniFileModule(),
			mt.Args{"section": "Peer", "option": "ip", "value": "9", "section_has_values": []any{mt.Args{"option": "key", "value": "b"}}},
			"[Peer]\nkey = a\n[Peer]\nkey = b\n# end\n", "[Peer]\nkey = a\n[Peer]\nkey = b\nip = 9\n# end\n",
		},
		"exclusive values": {
			iniFileModule(), mt.Args{"section": "s", "option": "k", "values": []string{"b", "d"}, "ignore_spaces": true},
			"[s]\nk=a\nk=b\nk=c\nkk=1\n", "[s]\nk = d\nk=b\nkk=1\n",
		},
		"an inactive option stays": {
			iniFileModule(), mt.Args{"section": "s", "option": "k", "value": "1", "modify_inactive_option": false},
			"[s]\n;k = 0\n", "[s]\nk = 1\n;k = 0\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := mt.WriteFile(t, t.TempDir()+"/f", c.before)
			c.args["path"] = path
			mt.Converges(t, c.module, c.args)
			assert.Equal(t, c.after, mt.ReadFile(t, path))
		})
	}
}

func TestACL(t *testing.T) {
	needs(t, "setfacl")
	path := mt.WriteFile(t, t.TempDir()+"/f", "")
	result := mt.Converges(t, aclModule(), mt.Args{"path": path, "entry": "user:54321:rw", "state": "present"})
	assert.Contains(t, value.Strings(result.Get("acl")), "user:54321:rw-")
	mt.Converges(t, copyModule(), mt.Args{"dest": path, "content": "new"})
	mt.Converges(t, aclModule(), mt.Args{"path": path, "etype": "user", "entity": "54321", "state": "absent"})
}

func TestSynchronize(t *testing.T) {
	needs(t, "rsync")
	from, to := t.TempDir(), t.TempDir()
	mt.WriteFile(t, from+"/a b/f", "text")
	mt.WriteFile(t, to+"/stray", "")
	mt.Converges(t, synchronizeModule(), mt.Args{"src": from + "/", "dest": to, "delete": true, "owner": false})
	assert.Equal(t, "text", mt.ReadFile(t, to+"/a b/f"))
	assert.NoFileExists(t, to+"/stray")
}

func TestARareEncodingIsLeftToTheBridge(t *testing.T) {
	args := mt.Args{"path": mt.WriteFile(t, t.TempDir()+"/f", ""), "line": "a", "encoding": "gbk"}
	mt.Fails(t, lineinfileModule(), args, "gplay does not implement the encoding gbk")
}

func TestATreeOpensOnlyTheFilesThatItWrites(t *testing.T) {
	dir, files := t.TempDir(), []wire.File{}
	var opened, closed, mostOpen int
	for i := range 2 * cap(openAhead) {
		file := wire.FileOf(fmt.Sprint("f", i), fmt.Append(nil, "new ", i%10))
		open := file.Open
		file.Open = func() (io.ReadCloser, error) {
			opened++
			mostOpen = max(mostOpen, opened-closed)
			content, err := open()
			return countedClose{content, &closed}, err
		}
		files = append(files, file)
	}
	mt.WriteFile(t, dir+"/f5", "new 5")
	mt.WriteFile(t, dir+"/f6", "old 6")
	args := mt.Args{"dest": dir, "_tree": true}
	mt.OK(t, copyModule(), args, sending(files...))
	assert.Equal(t, "new 6", mt.ReadFile(t, dir+"/f6"))
	assert.Equal(t, "new 9", mt.ReadFile(t, dir+"/f199"))
	assert.Equal(t, len(files)-1, opened)
	assert.InDelta(t, cap(openAhead), mostOpen, 1)

	assert.False(t, mt.OK(t, copyModule(), args, sending(files...)).Flag("changed"))
	assert.Equal(t, len(files)-1, opened)

	mt.Fails(t, copyModule(), mt.Args{"dest": t.TempDir(), "_tree": true, "mode": "bad"}, "mode must be", sending(files...))
	assert.Equal(t, opened, closed)
	assert.Empty(t, openAhead)
}

type countedClose struct {
	io.Reader
	count *int
}

func (c countedClose) Close() error {
	*c.count++
	return nil
}
