package files

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/modules/internal/kit"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestAnyEditVoidsTheVerdictOnAnArchive(t *testing.T) {
	needsGNUTar(t)
	verdicts, usual := t.TempDir(), kit.Verdicts
	kit.Verdicts.Folder, kit.Verdicts.WorthKeeping = func() string { return verdicts }, 0
	defer func() { kit.Verdicts = usual }()
	from, to := t.TempDir(), t.TempDir()
	pack := func(text string) {
		mt.WriteFile(t, from+"/pkg/sub/file", text)
		mt.OK(t, archiveModule(), mt.Args{"path": from + "/pkg", "dest": from + "/a.tar", "format": "tar"})
	}
	pack("text")
	args, file := mt.Args{"src": from + "/a.tar", "dest": to, "list_files": true}, to+"/pkg/sub/file"
	mt.OK(t, unarchiveModule(), args)
	for name, edit := range map[string]func(){
		"content of the same size and time": func() {
			info, err := os.Stat(file)
			require.NoError(t, err)
			mt.WriteFile(t, file, "edit")
			require.NoError(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
		},
		"a mode":          func() { require.NoError(t, os.Chmod(file, 0o700)) },
		"a folder's mode": func() { require.NoError(t, os.Chmod(to+"/pkg/sub", 0o711)) },
		"a removal":       func() { require.NoError(t, os.Remove(file)) },
		"the archive":     func() { pack("other") },
	} {
		time.Sleep(30 * time.Millisecond) // nothing is kept of a file that may change again within its tick
		compared := mt.OK(t, unarchiveModule(), args)
		require.False(t, compared.Flag("changed"))
		path := os.Getenv("PATH")
		t.Setenv("PATH", "/nowhere") // so only the verdict can answer
		assert.Equal(t, compared, mt.OK(t, unarchiveModule(), args), name)
		t.Setenv("PATH", path)
		edit()
		assert.True(t, mt.OK(t, unarchiveModule(), args).Flag("changed"), name)
	}
}
