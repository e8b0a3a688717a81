package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// pluginOption is a setting of one become method or connection, which wins over the general one.
// Ansible ranks a flag over the environment and that over ansible.cfg, whichever of the two they set.
type pluginOption struct {
	key, variable         string
	generalVariable, flag string
}

func pluginOptions() []pluginOption {
	options := []pluginOption{
		{"sudo_become_plugin.chdir", "ANSIBLE_SUDO_CHDIR", "", ""},
		{"paramiko_connection.host_key_auto_add", "ANSIBLE_PARAMIKO_HOST_KEY_AUTO_ADD", "", ""},
		{"paramiko_connection.host_key_checking", "ANSIBLE_PARAMIKO_HOST_KEY_CHECKING", "ANSIBLE_HOST_KEY_CHECKING", ""},
		{"paramiko_connection.private_key_file", "ANSIBLE_PARAMIKO_PRIVATE_KEY_FILE", "ANSIBLE_PRIVATE_KEY_FILE", "private-key"},
		{"paramiko_connection.proxy_command", "ANSIBLE_PARAMIKO_PROXY_COMMAND", "", ""},
		{"paramiko_connection.pty", "ANSIBLE_PARAMIKO_PTY", "", ""},
		{"paramiko_connection.remote_port", "ANSIBLE_REMOTE_PARAMIKO_PORT", "ANSIBLE_REMOTE_PORT", ""},
		{"paramiko_connection.remote_user", "ANSIBLE_PARAMIKO_REMOTE_USER", "ANSIBLE_REMOTE_USER", "user"},
		{"paramiko_connection.timeout", "ANSIBLE_PARAMIKO_TIMEOUT", "ANSIBLE_TIMEOUT", "timeout"},
	}
	options = append(options, containerOptions()...)
	for _, method := range []string{"sudo", "su", "doas"} {
		section, prefix := method+"_become_plugin.", "ANSIBLE_"+strings.ToUpper(method)
		options = append(options,
			pluginOption{section + "user", prefix + "_USER", "ANSIBLE_BECOME_USER", "become-user"},
			pluginOption{section + "executable", prefix + "_EXE", "ANSIBLE_BECOME_EXE", ""},
			pluginOption{section + "flags", prefix + "_FLAGS", "ANSIBLE_BECOME_FLAGS", ""},
			pluginOption{section + "password", prefix + "_PASS", "ANSIBLE_BECOME_PASS", "ask-become-pass"},
			pluginOption{section + "localized_prompts", prefix + "_PROMPT_L10N", "", ""},
		)
	}
	return options
}

// containerOptions are those of the connections to containers. One that ansible.cfg cannot set has its variable for a key.
func containerOptions() []pluginOption {
	options := []pluginOption{
		{"chroot_connection.disable_root_check", "ANSIBLE_CHROOT_DISABLE_ROOT_CHECK", "", ""},
		{"chroot_connection.exe", "ANSIBLE_CHROOT_EXE", "", ""},
		{"docker_connection.extra_cli_args", "", "", ""},
		{"docker_connection.privileged", "ANSIBLE_DOCKER_PRIVILEGED", "", ""},
		{"docker_connection.timeout", "ANSIBLE_DOCKER_TIMEOUT", "ANSIBLE_TIMEOUT", "timeout"},
		{"docker_connection.working_dir", "ANSIBLE_DOCKER_WORKING_DIR", "", ""},
		{"ANSIBLE_BUILDAH_WORKING_DIRECTORY", "ANSIBLE_BUILDAH_WORKING_DIRECTORY", "", ""},
	}
	for _, name := range strings.Fields("podman_executable podman_extra_args podman_timeout buildah_executable buildah_extra_args buildah_timeout") {
		options = append(options, pluginOption{key: "defaults." + name, variable: "ANSIBLE_" + strings.ToUpper(name)})
	}
	const kubectl = "POD CONTAINER NAMESPACE EXTRA_ARGS KUBECONFIG CONTEXT HOST SERVER USERNAME PASSWORD TOKEN API_KEY CERT_FILE KEY_FILE SSL_CA_CERT VERIFY_SSL"
	for _, name := range strings.Fields(kubectl) {
		options = append(options, pluginOption{key: "K8S_AUTH_" + name, variable: "K8S_AUTH_" + name})
	}
	return options
}

func (s *Settings) fillPlugins(file iniFile, env sys.Environ) {
	for _, option := range pluginOptions() {
		text := env.Get(option.variable)
		if text == "" && (option.generalVariable == "" || env.Get(option.generalVariable) == "") {
			text = file[option.key].text
		}
		if text = unquote(strings.TrimSpace(text)); text != "" {
			s.plugins = append(s.plugins, pluginSetting{option, text})
		}
	}
}

type pluginSetting struct {
	pluginOption
	text string
}

// Plugin returns one of those settings by its "section.key" in ansible.cfg, or "" if the general one holds.
func (s *Settings) Plugin(key string) string {
	for _, setting := range s.plugins {
		if setting.key == key {
			return setting.text
		}
	}
	return ""
}

// YieldToFlags drops the plugins' settings that a flag of the command line wins over.
func (s *Settings) YieldToFlags(given func(flag string) bool) {
	s.plugins = slices.DeleteFunc(slices.Clone(s.plugins), func(setting pluginSetting) bool { return setting.flag != "" && given(setting.flag) })
}

// GivePasswords sets those of the login and become passwords that are not empty, as --ask-pass and --ask-become-pass do.
func (s *Settings) GivePasswords(login, become string) {
	s.Password, s.BecomePassword = cmp.Or(login, s.Password), cmp.Or(become, s.BecomePassword)
	s.YieldToFlags(func(flag string) bool { return flag == "ask-become-pass" && become != "" })
}
