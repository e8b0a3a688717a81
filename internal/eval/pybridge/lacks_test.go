package pybridge

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

const importsBasic = "from ansible.module_utils.basic import AnsibleModule\n"

// obstacleIn returns what keeps a module from running with an Ansible, or "".
func obstacleIn(t *testing.T, python, source string) string {
	path := filepath.Join(t.TempDir(), "m.py")
	require.NoError(t, os.WriteFile(path, []byte(importsBasic+source), 0o644))
	plugins := routing.NewPlugins(&config.Settings{AnsiblePython: python, Environ: sys.Environ{}})
	modules := &Modules{Router: &routing.Router{Plugins: plugins, Files: &loader.Loader{}}}
	if lack := modules.Lack(routing.Module{Kind: routing.Foreign, Path: path}); lack != nil {
		return lack.Detail
	}
	return ""
}

func TestWhatTheStandInLacks(t *testing.T) {
	for source, want := range map[string]string{
		"import ansible.module_utils.urls":                                   "imports ansible.module_utils.urls",
		"from ansible.module_utils import six":                               "imports ansible.module_utils.six",
		"def f():\r\n    from ansible.module_utils.six.moves import range":   "imports ansible.module_utils.six.moves",
		"from ansible.module_utils.basic import (to_text,\n human_to_bytes)": "imports ansible.module_utils.basic.human_to_bytes",
		"self.m.backup_local(path)":                                          "uses AnsibleModule.backup_local",
		"task = AnsibleModule({})\ntask.md5(path)":                           "uses AnsibleModule.md5",
		"m.run_command(c,\n prompt_regex='x')":                               "uses the option prompt_regex of AnsibleModule.run_command",
		"from ansible.module_utils.basic import *\nget_platform()":           "uses ansible.module_utils.basic.get_platform",

		"from ansible.module_utils.basic import env_fallback, BOOLEANS, json":      "",
		"from ansible.module_utils._text import to_native":                         "",
		"try:\n\n    import ansible.module_utils.urls\nexcept ImportError: pass":   "",
		"'''\nimport ansible.module_utils.urls\nm.atomic_move \\''' '''":           "",
		"hashlib.md5()  # or module.md5\nx = 'module.cleanup'":                     "",
		"def is_executable(self): pass\nself.is_executable()":                      "",
		"from ansible.module_utils.basic import *\nimport platform\nplatform.node": "",
	} {
		assert.Equal(t, want, obstacleIn(t, "/absent", source), source)
	}
}

func realAnsible(t *testing.T) string {
	python := os.Getenv("GPLAY_ANSIBLE_PYTHON")
	if python == "" {
		t.Skip("needs GPLAY_ANSIBLE_PYTHON")
	}
	return python
}

func TestImportsThatAnsibleCannotMeet(t *testing.T) {
	python := realAnsible(t)
	for source, want := range map[string]string{
		"from ansible.module_utils.six.moves.urllib.parse import quote\nm.atomic_move()": "",
		"def f():\n    import ansible.module_utils.absent":                               "",
		"from ansible.module_utils.absent import x":                                      "imports ansible.module_utils.absent",
		"import ansible_collections.no.such.plugins.module_utils.x":                      "imports ansible_collections.no.such.plugins.module_utils.x",
	} {
		assert.Equal(t, want, obstacleIn(t, python, source), source)
	}
}

func TestEveryMethodIsThereOrRefused(t *testing.T) {
	names, err := exec.Command(realAnsible(t), "-c", "from ansible.module_utils import basic; print(*dir(basic.AnsibleModule))").Output()
	require.NoError(t, err)
	standIn, err := standInFiles.ReadFile("standin/ansible/module_utils/basic.py")
	require.NoError(t, err)
	for name := range strings.FieldsSeq(string(names)) {
		isRefused := slices.Contains(slices.Concat(lackedMembers, lackedCommonMembers), name)
		assert.True(t, name[0] == '_' || isRefused != strings.Contains(string(standIn), "    def "+name+"("), name)
	}
}
