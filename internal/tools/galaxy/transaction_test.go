package galaxy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailedCommitIsTakenBack(t *testing.T) {
	root, tool := t.TempDir(), &Tool{ctx: t.Context()}
	require.NoError(t, os.MkdirAll(filepath.Join(root, "replaced", "old"), 0o755))
	require.NoError(t, os.Mkdir(filepath.Join(root, "removed"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "file"), nil, 0o644))
	changes := tool.newTransaction()
	for _, name := range []string{"replaced", "added", "removed", "file/impossible"} {
		staged, err := changes.stage(root)
		require.NoError(t, err)
		if name != "removed" {
			require.NoError(t, os.MkdirAll(filepath.Join(staged, "new"), 0o755))
		}
		changes.put(move{staged, filepath.Join(root, name)})
	}
	assert.ErrorContains(t, changes.commit(), "impossible")
	tool.Close()
	t.Chdir(root)
	outer, _ := filepath.Glob("*")
	inner, _ := filepath.Glob("*/*")
	assert.Equal(t, []string{"file", "removed", "replaced", "replaced/old"}, append(outer, inner...))
}
