package files

import (
	"archive/tar"
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestATarThatCannotBeWrittenLeavesTheOldFiles(t *testing.T) {
	needsGNUTar(t)
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for name, size := range map[string]int{"small": 1, "sub/large": 1 << 20, "new": 1 << 20} {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(size)}))
		_, _ = w.Write(make([]byte, size))
	}
	require.NoError(t, w.Close())
	src := mt.WriteFile(t, t.TempDir()+"/a.tar", packed.String())
	program, err := exec.LookPath("tar")
	require.NoError(t, err)

	// A limit on a file's size stands in for the full disk.
	for name, prelude := range map[string]string{"it is refused": "trap '' XFSZ", "it is killed": ""} {
		t.Run(name, func(t *testing.T) {
			tools, dest := t.TempDir(), t.TempDir()
			limited := mt.WriteFile(t, tools+"/gtar", "#!/bin/sh\n"+prelude+"\nulimit -c 0; ulimit -f 64\nexec "+program+` "$@"`)
			require.NoError(t, os.Chmod(limited, 0o755))
			small, large := mt.WriteFile(t, dest+"/small", "old"), mt.WriteFile(t, dest+"/sub/large", "old")
			args := mt.Args{"src": src, "dest": dest, "remote_src": true}
			names := func() (names []string) {
				entries, _ := os.ReadDir(dest)
				for _, entry := range entries {
					names = append(names, entry.Name())
				}
				return names
			}

			mt.Fails(t, unarchiveModule(), args, "failed to unpack", mt.Env("PATH="+tools))
			assert.Equal(t, "old old", mt.ReadFile(t, small)+" "+mt.ReadFile(t, large))
			assert.Equal(t, []string{"small", "sub"}, names())

			mt.OK(t, unarchiveModule(), args)
			assert.Len(t, mt.ReadFile(t, large), 1<<20)
			assert.Equal(t, []string{"new", "small", "sub"}, names())
		})
	}
}
