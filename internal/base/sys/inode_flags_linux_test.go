package sys

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInodeFlagsAgreeWithLsattr(t *testing.T) {
	if _, err := exec.LookPath("lsattr"); err != nil {
		t.Skip("needs lsattr")
	}
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Symlink(file, link))
	_ = exec.Command("chattr", "+dAS", file).Run() // not every file system has these

	for _, path := range []string{dir, file, link, os.DevNull, "/proc/version", dir + "/absent"} {
		listing, _ := exec.Command("lsattr", "-vd", path).Output()
		letters, generation, ok := InodeFlags(path, true)
		fields := strings.Fields(string(listing))
		if assert.Equal(t, len(fields) == 3, ok, path) && ok {
			assert.Equal(t, fields[0], fmt.Sprint(generation), path)
			assert.Equal(t, strings.ReplaceAll(fields[1], "-", ""), letters, path)
		}
	}
}
