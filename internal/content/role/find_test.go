package role

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
)

func TestALinkedRoleKeepsItsNameAndHasItsRealPath(t *testing.T) {
	base, checkout := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(checkout, filepath.Join(base, "web")))
	resolved, err := filepath.EvalSymlinks(checkout)
	require.NoError(t, err)

	found, err := Search{BaseDir: base}.Find("web", diag.Pos{})
	require.NoError(t, err)
	assert.Equal(t, Location{Name: "web", Path: resolved}, found)
}
