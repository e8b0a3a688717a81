package files

import (
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/modules/internal/kit"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestAnyEditVoidsTheChecksumOfALargeFile(t *testing.T) {
	verdicts, usual := t.TempDir(), kit.Verdicts
	kit.Verdicts.Folder = func() string { return verdicts }
	defer func() { kit.Verdicts = usual }()
	src, dest := t.TempDir()+"/src", t.TempDir()+"/dest"
	mt.WriteFile(t, src, strings.Repeat("a", kit.LargeFile))
	copies := func() bool {
		time.Sleep(30 * time.Millisecond) // nothing is kept of a file that may change again within its tick
		result := mt.OK(t, copyModule(), mt.Args{"src": src, "dest": dest, "remote_src": true})
		content, err := os.ReadFile(src)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("%x", md5.Sum(content)), result.Text("md5sum"))
		return result.Flag("changed")
	}
	require.True(t, copies())
	for i, path := range []string{src, dest} {
		require.False(t, copies())
		require.False(t, copies())
		info, err := os.Stat(path)
		require.NoError(t, err)
		mt.WriteFile(t, path, strings.Repeat(fmt.Sprint(i), kit.LargeFile))
		require.NoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		assert.True(t, copies(), path)
	}
	kept, err := os.ReadDir(verdicts)
	require.NoError(t, err)
	assert.Len(t, kept, 4, "the SHA-1 of each file, and the MD5 of each content")

	file, err := os.OpenFile(src, os.O_RDWR, 0)
	require.NoError(t, err)
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	require.NoError(t, err)
	defer func() { _ = unix.Munmap(mapped) }()
	file.Close()
	for range 2 { // only the first write to a page moves the change time
		mapped[0]++
		assert.True(t, copies())
	}
}
