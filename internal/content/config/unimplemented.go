package config

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// A lack is a setting of Ansible's that gplay does not honour, with the value that gplay acts on. Settings
// that only tune Ansible's own machinery, such as pipelining and control_path, need nothing and are not here.
type lack struct{ key, variable, actsAs string }

// refused lists those that would change a run's variables or hosts.
var refused = []lack{
	{"defaults.allow_unsafe_lookups", "", "false"},
	{"defaults.null_representation", "ANSIBLE_NULL_REPRESENTATION", ""},
	{"defaults.playbook_vars_root", "ANSIBLE_PLAYBOOK_VARS_ROOT", "top"},
	{"defaults.precedence", "ANSIBLE_PRECEDENCE", "all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play"},
	{"defaults.run_vars_plugins", "ANSIBLE_RUN_VARS_PLUGINS", "demand"},
	{"defaults.yaml_valid_extensions", "ANSIBLE_YAML_FILENAME_EXT", ".yml,.yaml,.json"},
	{"inventory_plugins.use_extra_vars", "ANSIBLE_INVENTORY_USE_EXTRA_VARS", "false"},
	{"jinja2.dont_type_filters", "ANSIBLE_STRING_TYPE_FILTERS", "string,to_json,to_nice_json,to_yaml,to_nice_yaml,ppretty,json"},
	{"vars_host_group_vars.stage", "ANSIBLE_VARS_PLUGIN_STAGE", "task"},
}

// warned lists those that would change only which faults end a run, or how it is carried out.
var warned = []lack{
	{"defaults.plugin_filters_cfg", "", ""},
	{"defaults.error_on_undefined_vars", "ANSIBLE_ERROR_ON_UNDEFINED_VARS", "true"},
	{"defaults.invalid_task_attribute_failed", "ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED", "true"},
	{"defaults.string_conversion_action", "ANSIBLE_STRING_CONVERSION_ACTION", "warn"},
	{"defaults.duplicate_dict_key", "ANSIBLE_DUPLICATE_YAML_DICT_KEY", "warn"},
	{"defaults.module_ignore_exts", "ANSIBLE_MODULE_IGNORE_EXTS", ""},
	{"defaults.keep_remote_files", "ANSIBLE_KEEP_REMOTE_FILES", "false"},
	{"paramiko_connection.look_for_keys", "ANSIBLE_PARAMIKO_LOOK_FOR_KEYS", "true"},
	{"paramiko_connection.record_host_keys", "ANSIBLE_PARAMIKO_RECORD_HOST_KEYS", "true"},
	{"paramiko_connection.banner_timeout", "ANSIBLE_PARAMIKO_BANNER_TIMEOUT", ""},
	{"inventory.cache", "ANSIBLE_INVENTORY_CACHE", "false"},
	{"selinux.special_context_filesystems", "ANSIBLE_SELINUX_SPECIAL_FS", ""},
}

// Unimplemented is a setting that is in force and that gplay does not honour.
type Unimplemented struct {
	Name string // its key without the section
	As   string // its key or its variable, whichever sets it
	At   diag.Pos
}

// Refusal is the error for a run under the setting.
func (u Unimplemented) Refusal() error {
	return diag.Errorf(u.At, "gplay does not implement the setting %s, which would change the run's variables or hosts", u.As).
		WithHint(RunWithoutHint(u.Name))
}

// RunWithoutHint says how to go on without a plugin, a setting or an inventory source.
func RunWithoutHint(name string) string {
	return "To run without it all the same, set GPLAY_RUN_WITHOUT=" + name + "."
}

// findUnimplemented returns the refused settings that are in force, and warns of the others.
func findUnimplemented(file iniFile, env sys.Environ, warn func(*diag.Error)) []Unimplemented {
	for _, setting := range inForce(warned, file, env) {
		warn(diag.Errorf(setting.At, "gplay does not implement the setting %s, and runs as if it were not set", setting.As))
	}
	return inForce(refused, file, env)
}

func inForce(lacks []lack, file iniFile, env sys.Environ) (found []Unimplemented) {
	for _, setting := range lacks {
		_, name, _ := strings.Cut(setting.key, ".")
		entry, as := file[setting.key], name
		if text, set := env.Lookup(setting.variable); set && setting.variable != "" {
			entry, as = iniEntry{text: text}, setting.variable
		}
		text := strings.Join(strings.FieldsFunc(entry.text, func(r rune) bool { return strings.ContainsRune(" \t\n,\"'", r) }), ",")
		given, isBool := value.Bool(text)
		acted, actsAsBool := value.Bool(setting.actsAs)
		if text != "" && text != setting.actsAs && (!isBool || !actsAsBool || given != acted) {
			found = append(found, Unimplemented{name, as, entry.at})
		}
	}
	return found
}
