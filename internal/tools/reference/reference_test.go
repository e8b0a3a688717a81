package reference

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/lang/yaml"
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

// TestExamples holds each example to its module's options, and to the keywords of a task.
func TestExamples(t *testing.T) {
	described := 0
	for _, family := range Families() {
		for _, m := range family.Modules {
			described++
			tasks, err := yaml.LoadData([]byte(m.Examples), m.Name)
			require.NoError(t, err)
			items, _ := value.Items(tasks)
			assert.NotEmpty(t, items, "examples.yml has nothing for %s", m.Name)
			for _, item := range items {
				written := item.(*value.Dict)
				require.True(t, written.Has(m.FullName), "an example of %s uses another module", m.FullName)
				for keyword := range written.All() {
					assert.True(t, keyword == m.FullName || playbook.IsKeyword(keyword), "%s: %s", m.Name, keyword)
				}
				args := written.Dict(m.FullName).Clone()
				if text, isFreeForm := written.Get(m.FullName).(string); isFreeForm {
					args.Set(spec.RawParams, text)
				}
				assert.Nil(t, m.spec.Validate(args, compat.Default()), m.Name)
			}
		}
	}
	assert.Len(t, examples(), described, "examples.yml has a section for no module")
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
