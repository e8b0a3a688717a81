package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func needsGNUTar(t *testing.T) {
	if version, _ := exec.Command("tar", "--version").Output(); !bytes.Contains(version, []byte("GNU")) {
		t.Skip("GNU tar is not installed")
	}
}

func TestArchivesUnpackToWhatWasPacked(t *testing.T) {
	needsGNUTar(t)
	for format, program := range map[string]string{"tar": "tar", "gz": "gzip", "bz2": "bzip2", "xz": "xz", "zip": "tar"} {
		t.Run(format, func(t *testing.T) {
			needs(t, program)
			from, to := t.TempDir(), t.TempDir()
			mt.WriteFile(t, from+"/pkg/sub/café \\n", "text")
			mt.WriteFile(t, from+"/pkg/skip.log", "")
			require.NoError(t, os.Symlink("sub", from+"/pkg/link"))
			mt.Converges(t, archiveModule(), mt.Args{"path": from + "/pkg", "dest": from + "/a", "format": format, "exclusion_patterns": "*.log"})

			args := mt.Args{"src": from + "/a", "dest": to, "list_files": true, "mode": "go-r"}
			result := mt.OK(t, unarchiveModule(), args)
			link, through := "pkg/link", "link"
			if format == "zip" { // which holds no links
				link, through = "pkg/link/", "sub"
			}
			assert.Equal(t, []string{link, "pkg/sub/", "pkg/sub/café \\n"}, value.Strings(result.Get("files")))
			assert.False(t, mt.OK(t, unarchiveModule(), args).Flag("changed"))

			mt.WriteFile(t, to+"/pkg/sub/café \\n", "edit")
			assert.True(t, mt.OK(t, unarchiveModule(), args).Flag("changed"))
			assert.Equal(t, "text", mt.ReadFile(t, to+"/pkg/"+through+"/café \\n"))
		})
	}
}

func TestArchiveRemovesOnlyWhatItPacked(t *testing.T) {
	dir := t.TempDir()
	packed, left := mt.WriteFile(t, dir+"/logs/sub/a", ""), mt.WriteFile(t, dir+"/logs/keep", "")
	mt.OK(t, archiveModule(), mt.Args{"path": dir + "/logs", "dest": dir + "/a.tgz", "exclusion_patterns": "*/keep", "remove": true})
	assert.NoFileExists(t, packed)
	assert.FileExists(t, left)
}

// member is a file, or a link if it has a target.
type member struct{ name, target string }

func tarOf(t *testing.T, members []member) []byte {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Linkname: m.target, Mode: 0o644}
		if m.target != "" {
			header.Typeflag = tar.TypeSymlink
		}
		require.NoError(t, w.WriteHeader(header))
	}
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func zipOf(t *testing.T, members []member) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		if m.target != "" {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		content, err := w.CreateHeader(header)
		require.NoError(t, err)
		_, _ = content.Write([]byte(m.target))
	}
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestUnarchiveNeverWritesOutsideDest(t *testing.T) {
	needsGNUTar(t)
	for format, pack := range map[string]func(*testing.T, []member) []byte{"tar": tarOf, "zip": zipOf} {
		for name, members := range map[string][]member{
			"dots":                {{name: "../outside/victim"}},
			"its own link":        {{"way", "../outside"}, {name: "way/victim"}},
			"a link that's there": {{name: "old/victim"}},
			"a file over a link":  {{"way", "../outside/victim"}, {name: "way"}},
			"a folder over it":    {{"way", "../outside"}, {name: "way/"}},
		} {
			t.Run(format+"/"+name, func(t *testing.T) {
				dir := t.TempDir()
				victim := mt.WriteFile(t, dir+"/outside/victim", "safe")
				require.NoError(t, os.Mkdir(dir+"/dest", 0o755))
				require.NoError(t, os.Symlink("../outside", dir+"/dest/old"))
				modes := func() []any {
					return []any{mt.OK(t, fileModule(), mt.Args{"path": victim}).Get("mode"), mt.OK(t, fileModule(), mt.Args{"path": dir + "/outside"}).Get("mode")}
				}
				before := modes()
				for range 2 {
					mt.Run(t, unarchiveModule(), mt.Args{"src": "a", "dest": dir + "/dest", "mode": "0777"}, sending(wire.FileOf("a", pack(t, members))))
				}
				assert.Equal(t, "safe", mt.ReadFile(t, victim))
				assert.Equal(t, before, modes())
			})
		}
	}
}

func TestUnarchiveTellsZipFromTar(t *testing.T) {
	needsGNUTar(t)
	zipped := zipOf(t, []member{{name: "inner"}})
	var holdsZip bytes.Buffer
	w := tar.NewWriter(&holdsZip)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "a.zip", Mode: 0o644, Size: int64(len(zipped))}))
	_, _ = w.Write(zipped)
	require.NoError(t, w.Close())
	for want, content := range map[string]string{"inner": "#!/bin/sh\nexit\n" + string(zipped), "a.zip": holdsZip.String()} {
		dest := t.TempDir()
		mt.OK(t, unarchiveModule(), mt.Args{"src": mt.WriteFile(t, t.TempDir()+"/archive", content), "dest": dest, "remote_src": true})
		assert.FileExists(t, dest+"/"+want)
	}
}

func TestUnarchivePassesOnWhatTarRefuses(t *testing.T) {
	needsGNUTar(t)
	src := mt.WriteFile(t, t.TempDir()+"/a.tar", string(tarOf(t, []member{{name: "a"}})))
	result := mt.Run(t, unarchiveModule(), mt.Args{"src": src, "dest": t.TempDir(), "remote_src": true, "extra_opts": "--no-such"})
	assert.Regexp(t, "Unable to list files in the archive: .*unrecognized option '--no-such'", result.Text("msg"))
}

func TestUnarchiveWarnsOfARelativeDest(t *testing.T) {
	dir := t.TempDir()
	src := mt.WriteFile(t, dir+"/a.zip", string(zipOf(t, []member{{name: "a"}})))
	result := mt.OK(t, unarchiveModule(), mt.Args{"src": src, "dest": ".", "remote_src": true}, func(call *wire.Call) { call.Dir = dir })
	assert.Contains(t, value.Repr(result.Get("warnings")), "Relative destination path '.' was resolved to absolute path")
	assert.FileExists(t, dir+"/a")
}

func TestUnarchiveRefusesBeforeItUnpacks(t *testing.T) {
	const bzip2Method = 12
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, method := range map[string]uint16{"plain": zip.Store, "rare": bzip2Method} {
		_, err := w.CreateRaw(&zip.FileHeader{Name: name, Method: method})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	src, dest := mt.WriteFile(t, t.TempDir()+"/a.zip", packed.String()), t.TempDir()
	mt.Fails(t, unarchiveModule(), mt.Args{"src": src, "dest": dest, "remote_src": true}, "gplay does not support the compression method 12")
	result := mt.Fails(t, unarchiveModule(), mt.Args{"src": src, "dest": dest, "remote_src": true, "include": "plain", "mode": "u=foo"}, "mode must be")
	assert.Equal(t, "bad symbolic permission for mode: u=foo", result.Text("details"))
	assert.NoFileExists(t, dest+"/plain")
}

func TestAnUnknownOptionForZipIsRefusedOnlyIfThereIsSomethingToUnpack(t *testing.T) {
	src := mt.WriteFile(t, t.TempDir()+"/a.zip", string(zipOf(t, []member{{name: "a"}})))
	dest := t.TempDir()
	withOption := mt.Args{"src": src, "dest": dest, "remote_src": true, "extra_opts": "--strip-components=1"}
	assert.Contains(t, mt.Run(t, unarchiveModule(), withOption).Text("msg"), "does not support --strip-components=1")
	assert.NoFileExists(t, dest+"/a")

	mt.OK(t, unarchiveModule(), mt.Args{"src": src, "dest": dest, "remote_src": true})
	assert.False(t, mt.OK(t, unarchiveModule(), withOption).Flag("changed"))
}
