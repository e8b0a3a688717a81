package agent

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWatchNoticesChanges(t *testing.T) {
	for _, name := range []string{"/limits.d/old", "/environment"} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(dir+"/limits.d", 0o755))
		require.NoError(t, os.WriteFile(dir+"/limits.d/old", nil, 0o644))
		w := watchPaths([]string{dir + "/limits.d", dir + "/environment"})
		assert.False(t, w.changed())
		require.NoError(t, os.WriteFile(dir+name, []byte("x"), 0o644))
		assert.True(t, w.changed(), name)
	}
}
