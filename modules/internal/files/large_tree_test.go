package files

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

// largeTree makes enough files to be shared among the cores.
func largeTree(t *testing.T) string {
	root := t.TempDir() + "/tree"
	for i := range 3 * filesWorthACore {
		path := mt.WriteFile(t, fmt.Sprintf("%s/d%d/e%d/f%d", root, i%3, i%2, i), fmt.Sprint(i))
		require.NoError(t, os.Chmod(path, 0o600|fs.FileMode(i%0o100)))
	}
	at := time.Unix(1_000_000_000, 0)
	require.NoError(t, sys.Real.Walk(root, func(path string, _ fs.FileInfo) error {
		at = at.Add(2 * time.Second)
		return os.Chtimes(path, at, at)
	}))
	return root
}

// describeTree has the name, mode, time and content of all that is below root.
func describeTree(t *testing.T, root string) (lines []string) {
	require.NoError(t, sys.Real.Walk(root, func(path string, info fs.FileInfo) error {
		content, _ := os.ReadFile(path)
		lines = append(lines, fmt.Sprintln(strings.TrimPrefix(path, root), info.Mode(), info.ModTime().Unix(), string(content)))
		return nil
	}))
	return lines[1:]
}

func TestALargeTreeIsCopiedWhole(t *testing.T) {
	from, to := largeTree(t), t.TempDir()
	mt.Converges(t, copyModule(), mt.Args{"src": from, "dest": to, "remote_src": true})
	assert.Equal(t, describeTree(t, from), describeTree(t, to+"/tree"))
}

func TestALargeTreeIsPackedAndUnpackedWhole(t *testing.T) {
	needsGNUTar(t)
	from := largeTree(t)
	for _, format := range []string{"zip", "gz"} {
		packed, to := t.TempDir()+"/packed", t.TempDir()
		mt.Converges(t, archiveModule(), mt.Args{"path": from + "/", "dest": packed, "format": format})
		args := mt.Args{"src": packed, "dest": to, "remote_src": true}
		assert.True(t, mt.OK(t, unarchiveModule(), args).Flag("changed"), format)
		assert.False(t, mt.OK(t, unarchiveModule(), args).Flag("changed"), format)
		assert.Equal(t, describeTree(t, from), describeTree(t, to), format)
	}
}

func TestRecursionReachesAllOfALargeTree(t *testing.T) {
	root := largeTree(t)
	args := mt.Args{"path": root, "recurse": true, "mode": "go="}
	mt.Converges(t, fileModule(), args)
	for _, line := range describeTree(t, root) {
		assert.Contains(t, line, "------ ")
	}
	require.NoError(t, os.Chmod(root+"/d2/e1/f95", 0o644))
	assert.True(t, mt.OK(t, fileModule(), args).Flag("changed"))
}

func TestTheLastOfTwoZipMembersForOnePlaceWins(t *testing.T) {
	for _, second := range []string{"real/twice", "link/twice"} {
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		// If the members were cut in half, the second of the two would be written long before the first.
		for i := range 2 * filesWorthACore {
			name := map[int]string{filesWorthACore - 1: "real/twice", filesWorthACore: second}[i]
			if name == "" {
				name = fmt.Sprint("real/", i)
			}
			content, err := w.Create(name)
			require.NoError(t, err)
			_, _ = io.WriteString(content, fmt.Sprint(i))
		}
		require.NoError(t, w.Close())
		dest := t.TempDir()
		require.NoError(t, os.Mkdir(dest+"/real", 0o755))
		require.NoError(t, os.Symlink("real", dest+"/link"))
		mt.OK(t, unarchiveModule(), mt.Args{"src": mt.WriteFile(t, t.TempDir()+"/a.zip", packed.String()), "dest": dest, "remote_src": true})
		assert.Equal(t, fmt.Sprint(filesWorthACore), mt.ReadFile(t, dest+"/real/twice"), second)
	}
}
