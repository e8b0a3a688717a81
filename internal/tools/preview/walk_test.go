package preview

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
)

// Each task's name starts with the reach that it must have.
const reaches = `
-- hosts --
web1 tier=front
-- site.yml --
- hosts: all
  tasks:
    - {name: sure by the inventory, ping: , when: tier == 'front', register: probe}
    - {name: never by the inventory, ping: , when: tier == 'back'}
    - {name: maybe by a fact, ping: , when: ansible_os_family == 'Debian'}
    - {name: maybe by a result, ping: , when: probe is changed}
    - {name: never whatever the fact, ping: , when: ansible_os_family == 'Debian' and tier == 'back'}
    - {name: sure to set, set_fact: {steps: []}}
    - {name: never with no items, ping: , loop: "{{ steps }}"}
    - {name: sure to include, include_tasks: "setup-{{ ansible_os_family }}.yml"}
    - block: [{name: sure in a block, ping: }]
      rescue: [{name: maybe in a rescue, ping: }]
    - {name: sure to end, meta: end_host}
    - {name: never after the end, ping: }
- hosts: nobody
  tasks: [{name: never with no hosts, ping: }]
-- setup-Debian.yml --
- {name: maybe included, ping: }
`

func TestReach(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(reaches)), dir))
	settings := config.Defaults()
	settings.Inventory = []string{filepath.Join(dir, "hosts")}
	p, err := session.Open(session.Options{Settings: settings, BaseDir: dir})
	require.NoError(t, err)
	defer p.Close()

	w, visited := New(p), 0
	w.Problem = func(err error) { t.Error(err) }
	w.EndPlay = func(*expand.Play, []Case) {}
	w.Visit = func(v *Visit) {
		if name := v.Task.Keywords.Get("name"); name != nil && v.Task.Module.Name != "gather_facts" {
			visited++
			assert.Equal(t, strings.Fields(value.Str(name))[0], [...]string{"never", "maybe", "sure"}[v.Reach], name)
		}
	}
	w.Playbook(filepath.Join(dir, "site.yml"))
	assert.Equal(t, strings.Count(reaches, "{name: "), visited)
}
