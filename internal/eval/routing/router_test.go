package routing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/pybridge/core"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex/indextest"
)

func writeTree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o755))
	}
	return root
}

func TestResolveFollowsCollectionRouting(t *testing.T) {
	t.Setenv("PYTHONPATH", "")
	const site, tools = "lib/python3.12/site-packages/", "lib/python3.12/site-packages/ansible_collections/acme/tools/"
	// The interpreter is no program, so the environment's layout must be enough.
	root := writeTree(t, map[string]string{
		"pyvenv.cfg": "", "bin/python": "", site + "ansible/module_utils/basic.py": "",
		site + "ansible/modules/stat.py": "", site + "ansible/modules/newer.py": "",
		tools + "plugins/modules/plain.py": "", tools + "plugins/modules/served.py": "", tools + "plugins/action/server.py": "",
		tools + "meta/runtime.yml": `plugin_routing:
  modules:
    old: {redirect: acme.tools.plain, deprecation: {removal_version: 3.0.0}}
    pong: {redirect: ansible.builtin.ping}
    gone: {tombstone: {warning_text: Use plain.}}
    circle: {redirect: acme.tools.circle}
    away: {redirect: acme.other.thing}
    served: {action_plugin: acme.tools.server}
`,
	})
	var warnings []string
	r := &Router{
		Plugins: NewPlugins(&config.Settings{AnsiblePython: root + "/bin/python"}), Files: &loader.Loader{},
		Forced: []string{"stat"}, Warn: func(w *diag.Error) { warnings = append(warnings, w.Msg) },
	}
	for name, want := range map[string]Module{
		"acme.tools.old":       {Kind: Foreign, FullName: "acme.tools.plain"},
		"plain":                {Kind: Foreign, FullName: "acme.tools.plain"},
		"acme.tools.pong":      {Kind: Native, FullName: "ansible.builtin.ping"},
		"acme.tools.served":    {Kind: Foreign, FullName: "acme.tools.served", Plugin: "acme.tools.server"},
		"acme.tools.server":    {Kind: Foreign, FullName: "acme.tools.server", Plugin: "acme.tools.server"},
		"ansible.builtin.stat": {Kind: Foreign, FullName: "ansible.builtin.stat"},
		"newer":                {Kind: Foreign, FullName: "ansible.builtin.newer"},
		"acme.tools.gone":      {Kind: Unavailable, FullName: "acme.tools.gone", Reason: "has been removed from acme.tools. Use plain."},
		"acme.tools.circle":    {Kind: Unavailable, FullName: "acme.tools.circle", Reason: "loop"},
		"acme.tools.away":      {Kind: Unavailable, FullName: "acme.other.thing", Reason: "collection install acme.other"},
	} {
		got, err := r.Resolve(name, []string{"acme.tools"}, diag.Pos{})
		require.NoError(t, err, name)
		assert.Equal(t, []any{want.Kind, want.FullName, want.Plugin}, []any{got.Kind, got.FullName, got.Plugin}, name)
		assert.Contains(t, got.Reason, want.Reason, name)
	}
	assert.Equal(t, []string{"acme.tools.old is deprecated and will be removed from acme.tools in version 3.0.0."}, warnings)
}

func TestFindPythonOnPath(t *testing.T) {
	for script, want := range map[string]string{
		"#!/usr/bin/env python3.12\n":                      "python3.12",
		"#!/bin/sh\n'''exec' python3.12 \"$0\" \"$@\"\n":   "python3.12",
		"#!/usr/bin/env bash\nexec pyenv exec \"$@\"\n":    "python3",
		"\x7fELF, such as gplay under the name of Ansible": "",
	} {
		folder := writeTree(t, map[string]string{"ansible-playbook": script, "python3": "", "python3.12": ""})
		if want != "" {
			want = filepath.Join(folder, want)
		}
		assert.Equal(t, want, findPython("", sys.Environ{"PATH=" + folder}), script)
	}
}

func TestWhichAnsibleIsUsed(t *testing.T) {
	const site = "lib/python3.12/site-packages/"
	root := writeTree(t, map[string]string{
		"pyvenv.cfg": "", "bin/python3": "", "bin/ansible": "#!/usr/bin/env python3\n",
		site + "ansible/module_utils/basic.py": "", site + "ansible/release.py": "__version__ = '2.16.1'\n", site + "ansible_collections/acme/tools/README": "",
	})
	wheels := t.TempDir()
	indextest.WriteCore(t, wheels, "2.20.2")
	indextest.WriteCore(t, wheels, "2.20.3")
	env := sys.Environ{"HOME=" + t.TempDir(), "PATH=" + root + "/bin", "PIP_CONFIG_FILE=" + os.DevNull, "PIP_NO_INDEX=1", "PIP_FIND_LINKS=" + wheels}
	versions := func(i *Install) []string {
		modules, plugins := i.Describe()
		return []string{modules[:strings.IndexAny(modules, ",:")], plugins[:strings.IndexAny(plugins, ",:")]}
	}
	assert.Equal(t, []string{"2.16.1", "2.16.1"}, versions(NewInstall("", env)))

	for _, version := range []string{"2.20.2", "2.20.3"} {
		_, err := core.Fetch(t.Context(), core.Options{Pin: core.Pin{Version: version}, Environ: env})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"2.20.3", "2.16.1"}, versions(NewInstall("", env)), "the fetched one has no environment for plugins")
	assert.Equal(t, []string{"2.20.3", "none"}, versions(NewInstall("", env.With("PATH="+wheels))))
	assert.Equal(t, []string{"2.16.1", "2.16.1"}, versions(NewInstall(root+"/bin/python3", env)))
	assert.NotEmpty(t, NewPlugins(&config.Settings{Environ: env}).CollectionDir("acme.tools"))

	locked, older := NewInstall("", env), NewInstall("", env)
	locked.Pin, older.Level = func() core.Pin { return core.Pin{Version: "2.20.2"} }, compat.MustParse("2.17")
	assert.Equal(t, "2.20.2", versions(locked)[0])
	assert.Equal(t, "2.16.1", versions(older)[0])
}
