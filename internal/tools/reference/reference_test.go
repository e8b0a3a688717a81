package reference

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the pages instead of comparing them")

const folder = "../../../docs/modules"

func TestPagesAreCurrent(t *testing.T) {
	pages := Pages()
	if *update {
		require.NoError(t, os.RemoveAll(folder))
		require.NoError(t, os.MkdirAll(folder, 0o755))
		for name, text := range pages {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		}
	}
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Equal(t, len(pages), len(entries), "docs/modules has other pages: run make docs")
	for name, text := range pages {
		stored, _ := os.ReadFile(filepath.Join(folder, name))
		assert.True(t, string(stored) == text, "docs/modules/%s is stale: run make docs", name)
	}
}

func TestEverythingIsDescribed(t *testing.T) {
	for _, family := range Families() {
		for _, m := range family.Modules {
			assert.NotEmpty(t, m.Summary, m.Name)
			assert.True(t, len(m.Options) > 0 || m.Name == "service_facts", "%s has no options", m.Name)
			for _, option := range m.Options {
				assert.NotEmpty(t, option.Doc, "%s: %s", m.Name, option.Name)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for name, want := range map[string]string{
		"copy": "ansible.builtin.copy", "ansible.legacy.debug": "ansible.builtin.debug", "sysctl": "ansible.posix.sysctl",
		"ansible.posix.mount": "ansible.posix.mount", "include_role": "ansible.builtin.include_role",
	} {
		m, err := Find(name)
		require.NoError(t, err)
		assert.Equal(t, want, m.FullName)
	}
	_, err := Find("lineinfil")
	assert.ErrorContains(t, err, "Did you mean 'lineinfile'?")
}

func TestUntestedPartsAreNamed(t *testing.T) {
	pages := Pages()
	assert.NotContains(t, pages["files.md"], UntestedLabel)
	assert.Contains(t, pages["packages.md"], "**"+UntestedLabel+"** the dnf5")
}
