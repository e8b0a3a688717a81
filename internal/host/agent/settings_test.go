package agent

import (
	"os"
	"strings"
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

func TestOnlyChangesToItsOwnAccountsCountForAnAgent(t *testing.T) {
	const (
		passwd = "root:x:0:0::/root:/bin/sh\nops:x:1000:1000::/home/ops:/bin/sh\n"
		group  = "root:x:0:\nops:x:1000:\nsudo:x:27:ops\ndocker:x:99:\n"
	)
	for _, c := range []struct {
		file, old, edited string
		counts            bool
	}{
		{"passwd", "ops:x", "new:x:1001:1001::/home/new:/bin/sh\nops:x", false},
		{"group", "sudo:x:27:ops", "sudo:x:27:ops,new\nnew:x:1001:", false},
		{"passwd", "/root:/bin/sh", "/root:/bin/bash", true},
		{"passwd", "ops:x:1000:1000", "ops:x:1000:99", true},
		{"group", "docker:x:99:", "docker:x:99:root", true},
		{"group", "sudo:x:27:ops", "sudo:x:27:", true},
		{"group", "ops:x:1000", "staff:x:1000", true},
	} {
		dir, files := t.TempDir(), map[string]string{"passwd": passwd, "group": group}
		for name, content := range files {
			require.NoError(t, os.WriteFile(dir+"/"+name, []byte(content), 0o644))
		}
		w := watchAccounts(dir+"/passwd", dir+"/group", []string{"0", "ops"})
		require.NoError(t, os.WriteFile(dir+"/"+c.file, []byte(strings.Replace(files[c.file], c.old, c.edited, 1)), 0o644))
		assert.Equal(t, c.counts, w.changed(), c.edited)
		assert.Equal(t, c.counts, w.changed(), c.edited)
	}
}
