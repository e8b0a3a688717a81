package config

import (
	"strings"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
)

// unimplemented lists Ansible's settings that would change a run's outcome and that gplay does not
// honour, each with the value that gplay acts on. Settings that only tune Ansible's own machinery,
// such as pipelining and control_path, need nothing and are not here.
var unimplemented = []struct{ key, variable, actsAs string }{
	{"defaults.error_on_undefined_vars", "ANSIBLE_ERROR_ON_UNDEFINED_VARS", "true"},
	{"defaults.invalid_task_attribute_failed", "ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED", "true"},
	{"defaults.playbook_vars_root", "ANSIBLE_PLAYBOOK_VARS_ROOT", "top"},
	{"defaults.precedence", "ANSIBLE_PRECEDENCE", ""},
	{"defaults.vars_plugins", "ANSIBLE_VARS_PLUGINS", ""},
	{"defaults.vars_plugins_enabled", "ANSIBLE_VARS_ENABLED", "host_group_vars"},
	{"defaults.run_vars_plugins", "ANSIBLE_RUN_VARS_PLUGINS", "demand"},
	{"defaults.connection_plugins", "ANSIBLE_CONNECTION_PLUGINS", ""},
	{"defaults.become_plugins", "ANSIBLE_BECOME_PLUGINS", ""},
	{"defaults.null_representation", "ANSIBLE_NULL_REPRESENTATION", ""},
	{"defaults.string_conversion_action", "ANSIBLE_STRING_CONVERSION_ACTION", "warn"},
	{"defaults.allow_unsafe_lookups", "", "false"},
	{"defaults.duplicate_dict_key", "ANSIBLE_DUPLICATE_YAML_DICT_KEY", "warn"},
	{"defaults.enable_task_debugger", "ANSIBLE_ENABLE_TASK_DEBUGGER", "false"},
	{"defaults.yaml_valid_extensions", "ANSIBLE_YAML_FILENAME_EXT", ""},
	{"defaults.module_ignore_exts", "ANSIBLE_MODULE_IGNORE_EXTS", ""},
	{"defaults.keep_remote_files", "ANSIBLE_KEEP_REMOTE_FILES", "false"},
	{"paramiko_connection.look_for_keys", "ANSIBLE_PARAMIKO_LOOK_FOR_KEYS", "true"},
	{"paramiko_connection.record_host_keys", "ANSIBLE_PARAMIKO_RECORD_HOST_KEYS", "true"},
	{"paramiko_connection.banner_timeout", "ANSIBLE_PARAMIKO_BANNER_TIMEOUT", ""},
	{"inventory.cache", "ANSIBLE_INVENTORY_CACHE", "false"},
	{"jinja2.dont_type_filters", "ANSIBLE_STRING_TYPE_FILTERS", ""},
	{"selinux.special_context_filesystems", "ANSIBLE_SELINUX_SPECIAL_FS", ""},
}

func warnOfUnimplemented(file iniFile, env sys.Environ, warn func(*diag.Error)) {
	for _, setting := range unimplemented {
		entry, name := file[setting.key], setting.key[strings.IndexByte(setting.key, '.')+1:]
		if text, set := env.Lookup(setting.variable); set && setting.variable != "" {
			entry, name = iniEntry{text: text}, setting.variable
		}
		given, isBool := value.Bool(entry.text)
		if acted, actsAsBool := value.Bool(setting.actsAs); entry.text == "" || entry.text == setting.actsAs || isBool && actsAsBool && given == acted {
			continue
		}
		warn(diag.Errorf(entry.at, "gplay does not implement the setting %s, and runs as if it were not set", name))
	}
}
