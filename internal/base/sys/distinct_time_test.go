package sys

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReplacedFileDoesNotPassForTheOldOne(t *testing.T) {
	for name, next := range map[string]string{"same size": "x = 2", "module.py": "x = 22"} {
		path := filepath.Join(t.TempDir(), name)
		write := func(text string) time.Time {
			require.NoError(t, WriteFile(path, strings.NewReader(text), false))
			info, err := os.Stat(path)
			require.NoError(t, err)
			return info.ModTime()
		}
		first := write("x = 1")
		assert.Greater(t, write(next).Unix(), first.Unix(), name)
		for range 10 {
			assert.LessOrEqual(t, time.Until(write(next)), maxTimeAhead)
		}
	}
}
