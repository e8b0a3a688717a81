package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const whatARARecorded = `
import json, os, sqlite3
database = sqlite3.connect(os.path.expanduser("~/.ara/server/ansible.sqlite"))
for query in "status from playbooks", "name, failed, unreachable from hosts order by name", "name from tasks order by id":
    print(json.dumps(database.execute("select " + query).fetchall()))
`

// TestARA has the real ARA record a run. 'make ara' runs it.
func TestARA(t *testing.T) {
	python := os.Getenv("GPLAY_ARA_PYTHON")
	if python == "" {
		t.Skip("needs GPLAY_ARA_PYTHON, which has ansible-core and ara[server]")
	}
	dir := t.TempDir()
	env := append(os.Environ(), "HOME="+dir, "GPLAY_ANSIBLE_PYTHON="+python)
	run := func(program string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, env
		printed, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(printed)), err
	}
	plugins, err := run(python, "-m", "ara.setup.callback_plugins")
	require.NoError(t, err, plugins)
	env = append(env, "ANSIBLE_CALLBACK_PLUGINS="+plugins)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "site.yml"), []byte(`
- hosts: all
  gather_facts: false
  tasks:
    - {name: items, command: "echo {{ item }}", loop: [1, 2], notify: restart}
    - {name: verdict, fail: {}, when: inventory_hostname == 'b'}
  handlers:
    - {name: restart, debug: {}}
`), 0o644))

	printed, _ := run("gplay", "-c", "local", "-i", "a,b", "site.yml") // b fails
	assert.NotContains(t, printed, "WARNING")
	recorded, err := run(python, "-c", whatARARecorded)
	require.NoError(t, err, recorded)
	assert.Equal(t, `[["failed"]]
[["a", 0, 0], ["b", 1, 0]]
[["items"], ["verdict"], ["restart"]]`, recorded)
}
