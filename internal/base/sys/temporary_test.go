package sys

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test runs itself again as the process that is killed.
func TestTemporaryIsRemovedAfterSIGKILLWhateverItsName(t *testing.T) {
	const variable = "GPLAY_TEST_TEMPORARY"
	if path := os.Getenv(variable); path != "" {
		// A name that is given back may be used again, by anyone.
		Temporary("bystander")()
		require.NoError(t, os.MkdirAll("bystander/inner", 0o700))
		cleaner.input.Close() // as if a task had killed the watcher
		Temporary(path)
		Temporary("other")()
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for _, name := range []string{"-leading-dash", `it's "a" $name *`, "two\nlines \\"} {
		folder := t.TempDir()
		for _, made := range []string{name, "bystander"} {
			require.NoError(t, os.MkdirAll(filepath.Join(folder, made, "inner"), 0o700))
		}
		killed := exec.Command(self, "-test.run=^"+t.Name()+"$")
		killed.Dir, killed.Env = folder, append(os.Environ(), variable+"="+name)
		require.EqualError(t, killed.Run(), "signal: killed")
		assert.Eventually(t, func() bool {
			_, err := os.Lstat(filepath.Join(folder, name))
			return os.IsNotExist(err)
		}, 10*time.Second, 10*time.Millisecond, name)
		assert.DirExists(t, filepath.Join(folder, "bystander", "inner"))
	}
}
