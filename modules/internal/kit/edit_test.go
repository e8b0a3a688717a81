//go:build linux

package kit

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// appendLine runs a module that adds a line to a file, and calls meanwhile between its read and its write.
func appendLine(ctx context.Context, path, line string, meanwhile func()) *value.Dict {
	module := Define(Info{}, func(ctx context.Context, t *Task, _ *struct{}) (Result, error) {
		text, err := t.ReadToEdit(ctx, path)
		if err != nil {
			return nil, err
		}
		meanwhile()
		return Result{"changed": true}, t.WriteConfig(ctx, path, text+line+"\n")
	})
	return module.Run(ctx, NewTask(&wire.Call{Args: value.NewDict(0)}))
}

func withPatience(t *testing.T, patience time.Duration) {
	turn, write := turnPatience, writePatience
	turnPatience, writePatience = patience, patience
	t.Cleanup(func() { turnPatience, writePatience = turn, write })
}

func hold(t *testing.T, folder, name string) {
	lock := sys.NewLock(folder, name)
	t.Cleanup(lock.Close)
	held, err := lock.Take(t.Context(), 0)
	require.NoError(t, err)
	require.True(t, held)
}

func linesOf(t *testing.T, path string) []string {
	text, err := ReadConfig(path)
	require.NoError(t, err)
	return Lines(text)
}

func TestEditsSurviveAHeldTurn(t *testing.T) {
	withPatience(t, time.Second)
	turnPatience = time.Millisecond
	path := sys.RealPath(t.TempDir()) + "/f"
	hold(t, "/", path)
	var tasks sync.WaitGroup
	for i := range 30 {
		tasks.Go(func() {
			result := appendLine(t.Context(), path, fmt.Sprint(i), func() {})
			assert.False(t, result.Flag("failed"), result.Text("msg"))
		})
	}
	tasks.Wait()
	assert.Len(t, linesOf(t, path), 30)
}

func TestHeldLocksDoNotStopAnEdit(t *testing.T) {
	withPatience(t, time.Millisecond)
	folder := sys.RealPath(t.TempDir())
	hold(t, "/", folder+"/f")
	hold(t, folder, "write f")
	appendLine(t.Context(), folder+"/f", "a", func() {})
	assert.Equal(t, []string{"a"}, linesOf(t, folder+"/f"))
}

func TestADaemonsLocksCostNoWait(t *testing.T) {
	withPatience(t, time.Hour)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/f", nil, 0o644))
	for _, path := range []string{folder, folder + "/f"} {
		file, err := os.Open(path)
		require.NoError(t, err)
		defer file.Close()
		require.NoError(t, unix.Flock(int(file.Fd()), unix.LOCK_EX))
		require.NoError(t, unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	appendLine(ctx, folder+"/f", "a", func() {})
	assert.Equal(t, []string{"a"}, linesOf(t, folder+"/f"))
}

func TestWaitForATurnEndsWithTheTask(t *testing.T) {
	withPatience(t, time.Hour)
	path := sys.RealPath(t.TempDir()) + "/f"
	hold(t, "/", path)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	assert.True(t, appendLine(ctx, path, "a", func() {}).Flag("failed"))
	assert.NoFileExists(t, path)
}

func TestAnotherProgramsEditIsKept(t *testing.T) {
	path := t.TempDir() + "/f"
	appendLine(t.Context(), path, "mine", sync.OnceFunc(func() {
		require.NoError(t, os.WriteFile(path, []byte("theirs\n"), 0o644))
	}))
	assert.Equal(t, []string{"theirs", "mine"}, linesOf(t, path))

	writes := 0
	result := appendLine(t.Context(), path, "mine", func() {
		writes++
		require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("theirs\n", writes)), 0o644))
	})
	assert.Contains(t, result.Text("msg"), "was changed by another program")
	assert.NotContains(t, linesOf(t, path), "mine")
}
