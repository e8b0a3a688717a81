package session

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// requireOwn checks that gplay runs each module itself, on a controller with no Ansible.
func requireOwn(t *testing.T, names []string) {
	t.Helper()
	settings := config.Defaults()
	settings.AnsiblePython, settings.CollectionsPath, settings.Library = os.DevNull, nil, nil
	router := &routing.Router{Plugins: routing.NewPlugins(settings), Actions: actionSpecs(), Level: compat.MustParse("2.15")}
	for _, name := range names {
		module, err := router.Resolve(name, nil, diag.Pos{})
		require.NoError(t, err)
		assert.Contains(t, []routing.Kind{routing.Native, routing.Action, routing.Flow}, module.Kind, name)
	}
}

func TestEveryBuiltinModuleIsNative(t *testing.T) {
	text, err := os.ReadFile("../../eval/routing/short_names.txt")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(text), "[ansible.builtin]\n")
	section, _, _ = strings.Cut(section, "[")
	var names []string
	for name := range strings.FieldsSeq(section) {
		// No playbook calls async_wrapper, and the one redirect is a fixture of Ansible's own tests.
		if name != "async_wrapper" && !strings.Contains(name, "=") {
			names = append(names, name, "ansible.builtin."+name, "ansible.legacy."+name)
		}
	}
	require.Contains(t, names, "yum_repository")
	requireOwn(t, names)
}

// These are what the two use beyond ansible.builtin of 2.20, less the modules for Red Hat subscriptions.
func TestModulesOfKubesprayAndKubeaszAreNative(t *testing.T) {
	for collection, names := range map[string]string{
		"ansible.builtin":   "include yum",
		"ansible.posix":     "mount selinux synchronize sysctl",
		"community.general": "archive ini_file modprobe pam_limits timezone zypper",
		"kubernetes.core":   "helm helm_repository",
	} {
		for name := range strings.FieldsSeq(names) {
			requireOwn(t, []string{collection + "." + name})
		}
	}
}
