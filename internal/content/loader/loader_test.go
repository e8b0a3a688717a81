package loader

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}

func TestAFolderOfVariablesIsReadInOrder(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"web/a.yml": "last: a\nkept: 1", "web/b/c": "last: c", "web/.hidden.yml": "hidden: 1", "web/d.yml~": "backup: 1", "web/notes.md": "[",
	})
	vars, found, err := new(Loader).LoadVarsNamed(folder, "web", Extensions)
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, "{'last': 'c', 'kept': 1}", value.Repr(vars))
}

func TestAnUnreadableFolderIsAnError(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read any folder")
	}
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(folder+"/web", 0))
	_, _, err := new(Loader).LoadVarsNamed(folder, "web", Extensions)
	assert.ErrorIs(t, err, os.ErrPermission)
}

func TestARewrittenFileIsReadAnew(t *testing.T) {
	files, path := new(Loader), folderOf(t, nil)+"/vars.yml"
	for _, n := range []int{1, 22} {
		require.NoError(t, os.WriteFile(path, []byte("count: "+value.Str(n)), 0o600))
		vars, err := files.LoadVars(path)
		require.NoError(t, err)
		assert.Equal(t, n, vars.Get("count"))
	}
}
