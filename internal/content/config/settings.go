// Package config reads ansible.cfg, the ANSIBLE_* and GPLAY_* variables, and a project's pin on Ansible.
package config

import "github.com/gplay-project/gplay/internal/base/sys"

// Settings holds every setting that gplay honours. A field's tags give its name in Ansible, its
// keys in ansible.cfg and its environment variables (the later of several wins), and its default.
// The kind "path" resolves against the folder of ansible.cfg, and "paths" is a list of those.
type Settings struct {
	File string // the ansible.cfg that was read; empty if none
	// Unimplemented lists the settings in force that would change a run's variables or hosts, and that gplay lacks.
	Unimplemented []Unimplemented
	plugins       []pluginSetting
	// Environ is the environment of the run's lookups and of the programs that it starts here. Nil means the process's.
	Environ sys.Environ
	// Password is the login password, which only a prompt, a file or the Go API gives.
	Password string
	ini      iniFile
	env      sys.Environ

	// Where content is found.

	Inventory         []string `name:"DEFAULT_HOST_LIST" ini:"defaults.inventory" env:"ANSIBLE_INVENTORY" kind:"sources" default:"/etc/ansible/hosts"`
	RolesPath         []string `name:"DEFAULT_ROLES_PATH" ini:"defaults.roles_path" env:"ANSIBLE_ROLES_PATH" kind:"paths" default:"~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"`
	Library           []string `name:"DEFAULT_MODULE_PATH" ini:"defaults.library" env:"ANSIBLE_LIBRARY" kind:"paths" default:"~/.ansible/plugins/modules:/usr/share/ansible/plugins/modules"`
	ModuleUtils       []string `name:"DEFAULT_MODULE_UTILS_PATH" ini:"defaults.module_utils" env:"ANSIBLE_MODULE_UTILS" kind:"paths" default:"~/.ansible/plugins/module_utils:/usr/share/ansible/plugins/module_utils"`
	ActionPlugins     []string `name:"DEFAULT_ACTION_PLUGIN_PATH" ini:"defaults.action_plugins" env:"ANSIBLE_ACTION_PLUGINS" kind:"paths" default:"~/.ansible/plugins/action:/usr/share/ansible/plugins/action"`
	FilterPlugins     []string `name:"DEFAULT_FILTER_PLUGIN_PATH" ini:"defaults.filter_plugins" env:"ANSIBLE_FILTER_PLUGINS" kind:"paths" default:"~/.ansible/plugins/filter:/usr/share/ansible/plugins/filter"`
	TestPlugins       []string `name:"DEFAULT_TEST_PLUGIN_PATH" ini:"defaults.test_plugins" env:"ANSIBLE_TEST_PLUGINS" kind:"paths" default:"~/.ansible/plugins/test:/usr/share/ansible/plugins/test"`
	LookupPlugins     []string `name:"DEFAULT_LOOKUP_PLUGIN_PATH" ini:"defaults.lookup_plugins" env:"ANSIBLE_LOOKUP_PLUGINS" kind:"paths" default:"~/.ansible/plugins/lookup:/usr/share/ansible/plugins/lookup"`
	InventoryPlugins  []string `name:"DEFAULT_INVENTORY_PLUGIN_PATH" ini:"defaults.inventory_plugins" env:"ANSIBLE_INVENTORY_PLUGINS" kind:"paths" default:"~/.ansible/plugins/inventory:/usr/share/ansible/plugins/inventory"`
	VarsPlugins       []string `name:"DEFAULT_VARS_PLUGIN_PATH" ini:"defaults.vars_plugins" env:"ANSIBLE_VARS_PLUGINS" kind:"paths" default:"~/.ansible/plugins/vars:/usr/share/ansible/plugins/vars"`
	CallbackPlugins   []string `name:"DEFAULT_CALLBACK_PLUGIN_PATH" ini:"defaults.callback_plugins" env:"ANSIBLE_CALLBACK_PLUGINS" kind:"paths" default:"~/.ansible/plugins/callback:/usr/share/ansible/plugins/callback"`
	ConnectionPlugins []string `name:"DEFAULT_CONNECTION_PLUGIN_PATH" ini:"defaults.connection_plugins" env:"ANSIBLE_CONNECTION_PLUGINS" kind:"paths" default:"~/.ansible/plugins/connection:/usr/share/ansible/plugins/connection"`
	BecomePlugins     []string `name:"BECOME_PLUGIN_PATH" ini:"defaults.become_plugins" env:"ANSIBLE_BECOME_PLUGINS" kind:"paths" default:"~/.ansible/plugins/become:/usr/share/ansible/plugins/become"`
	StrategyPlugins   []string `name:"DEFAULT_STRATEGY_PLUGIN_PATH" ini:"defaults.strategy_plugins" env:"ANSIBLE_STRATEGY_PLUGINS" kind:"paths" default:"~/.ansible/plugins/strategy:/usr/share/ansible/plugins/strategy"`
	CachePlugins      []string `name:"DEFAULT_CACHE_PLUGIN_PATH" ini:"defaults.cache_plugins" env:"ANSIBLE_CACHE_PLUGINS" kind:"paths" default:"~/.ansible/plugins/cache:/usr/share/ansible/plugins/cache"`
	VarsEnabled       []string `name:"VARIABLE_PLUGINS_ENABLED" ini:"defaults.vars_plugins_enabled" env:"ANSIBLE_VARS_ENABLED" default:"host_group_vars"`
	CollectionsPath   []string `name:"COLLECTIONS_PATHS" ini:"defaults.collections_paths,defaults.collections_path" env:"ANSIBLE_COLLECTIONS_PATHS,ANSIBLE_COLLECTIONS_PATH" kind:"paths" default:"~/.ansible/collections:/usr/share/ansible/collections"`
	VaultPasswordFile string   `name:"DEFAULT_VAULT_PASSWORD_FILE" ini:"defaults.vault_password_file" env:"ANSIBLE_VAULT_PASSWORD_FILE" kind:"path"`
	VaultIdentities   []string `name:"DEFAULT_VAULT_IDENTITY_LIST" ini:"defaults.vault_identity_list" env:"ANSIBLE_VAULT_IDENTITY_LIST"`
	VaultIDMatch      bool     `name:"DEFAULT_VAULT_ID_MATCH" ini:"defaults.vault_id_match" env:"ANSIBLE_VAULT_ID_MATCH"`
	AskVaultPass      bool     `name:"DEFAULT_ASK_VAULT_PASS" ini:"defaults.ask_vault_pass" env:"ANSIBLE_ASK_VAULT_PASS"`

	// Inventory.

	InventoryEnabled []string `name:"INVENTORY_ENABLED" ini:"inventory.enable_plugins" env:"ANSIBLE_INVENTORY_ENABLED" default:"host_list,script,auto,yaml,ini,toml"`
	IgnoreExtensions []string `name:"INVENTORY_IGNORE_EXTS" ini:"defaults.inventory_ignore_extensions,inventory.ignore_extensions" env:"ANSIBLE_INVENTORY_IGNORE"`
	IgnorePatterns   []string `name:"INVENTORY_IGNORE_PATTERNS" ini:"defaults.inventory_ignore_patterns,inventory.ignore_patterns" env:"ANSIBLE_INVENTORY_IGNORE_REGEX"`
	GroupNames       string   `name:"TRANSFORM_INVALID_GROUP_CHARS" ini:"defaults.force_valid_group_names" env:"ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS" choices:"never,always,ignore,silently" default:"never"`
	PatternMismatch  string   `name:"HOST_PATTERN_MISMATCH" ini:"inventory.host_pattern_mismatch" env:"ANSIBLE_HOST_PATTERN_MISMATCH" choices:"warning,error,ignore" default:"warning"`
	UnparsedFails    bool     `name:"INVENTORY_UNPARSED_IS_FAILED" ini:"inventory.unparsed_is_failed" env:"ANSIBLE_INVENTORY_UNPARSED_FAILED"`
	AnyUnparsedFails bool     `name:"INVENTORY_ANY_UNPARSED_IS_FAILED" ini:"inventory.any_unparsed_is_failed" env:"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED"`
	UnparsedWarning  bool     `name:"INVENTORY_UNPARSED_WARNING" ini:"inventory.inventory_unparsed_warning" env:"ANSIBLE_INVENTORY_UNPARSED_WARNING" default:"true"`
	LocalhostWarning bool     `name:"LOCALHOST_WARNING" ini:"defaults.localhost_warning" env:"ANSIBLE_LOCALHOST_WARNING" default:"true"`

	// Running.

	Forks              int      `name:"DEFAULT_FORKS" ini:"defaults.forks" env:"ANSIBLE_FORKS" default:"5"`
	Strategy           string   `name:"DEFAULT_STRATEGY" ini:"defaults.strategy" env:"ANSIBLE_STRATEGY" default:"linear"`
	AnyErrorsFatal     bool     `name:"ANY_ERRORS_FATAL" ini:"defaults.any_errors_fatal" env:"ANSIBLE_ANY_ERRORS_FATAL"`
	ForceHandlers      bool     `name:"DEFAULT_FORCE_HANDLERS" ini:"defaults.force_handlers" env:"ANSIBLE_FORCE_HANDLERS"`
	MissingHandler     bool     `name:"ERROR_ON_MISSING_HANDLER" ini:"defaults.error_on_missing_handler" env:"ANSIBLE_ERROR_ON_MISSING_HANDLER" default:"true"`
	TaskTimeout        int      `name:"TASK_TIMEOUT" ini:"defaults.task_timeout" env:"ANSIBLE_TASK_TIMEOUT"`
	PollInterval       int      `name:"DEFAULT_POLL_INTERVAL" ini:"defaults.poll_interval" env:"ANSIBLE_POLL_INTERVAL" default:"15"`
	Tags               []string `name:"TAGS_RUN" ini:"tags.run" env:"ANSIBLE_RUN_TAGS"`
	SkipTags           []string `name:"TAGS_SKIP" ini:"tags.skip" env:"ANSIBLE_SKIP_TAGS"`
	NoLog              bool     `name:"DEFAULT_NO_LOG" ini:"defaults.no_log" env:"ANSIBLE_NO_LOG"`
	NoTargetSyslog     bool     `name:"DEFAULT_NO_TARGET_SYSLOG" ini:"defaults.no_target_syslog" env:"ANSIBLE_NO_TARGET_SYSLOG"`
	SyslogFacility     string   `name:"DEFAULT_SYSLOG_FACILITY" ini:"defaults.syslog_facility" env:"ANSIBLE_SYSLOG_FACILITY" default:"LOG_USER"`
	RetryFiles         bool     `name:"RETRY_FILES_ENABLED" ini:"defaults.retry_files_enabled" env:"ANSIBLE_RETRY_FILES_ENABLED"`
	RetryFilesPath     string   `name:"RETRY_FILES_SAVE_PATH" ini:"defaults.retry_files_save_path" env:"ANSIBLE_RETRY_FILES_SAVE_PATH" kind:"path"`
	PrivateRoleVars    bool     `name:"DEFAULT_PRIVATE_ROLE_VARS" ini:"defaults.private_role_vars" env:"ANSIBLE_PRIVATE_ROLE_VARS"`
	RolePrivacyText    string   `ini:"defaults.private_role_vars" env:"ANSIBLE_PRIVATE_ROLE_VARS"` // as written; empty if it is not set
	HashBehaviour      string   `name:"DEFAULT_HASH_BEHAVIOUR" ini:"defaults.hash_behaviour" env:"ANSIBLE_HASH_BEHAVIOUR" choices:"replace,merge" default:"replace"`
	BrokenConditionals bool     `name:"ALLOW_BROKEN_CONDITIONALS" ini:"defaults.allow_broken_conditionals" env:"ANSIBLE_ALLOW_BROKEN_CONDITIONALS"`
	Jinja2Native       bool     `name:"DEFAULT_JINJA2_NATIVE" ini:"defaults.jinja2_native" env:"ANSIBLE_JINJA2_NATIVE"`
	Jinja2Extensions   []string `name:"DEFAULT_JINJA2_EXTENSIONS" ini:"defaults.jinja2_extensions" env:"ANSIBLE_JINJA2_EXTENSIONS"`
	AnsibleManaged     string   `name:"DEFAULT_MANAGED_STR" ini:"defaults.ansible_managed" default:"Ansible managed"`

	// Facts.

	Gathering            string   `name:"DEFAULT_GATHERING" ini:"defaults.gathering" env:"ANSIBLE_GATHERING" choices:"implicit,explicit,smart" default:"implicit"`
	FactsModules         []string `name:"FACTS_MODULES" ini:"defaults.facts_modules" env:"ANSIBLE_FACTS_MODULES" default:"smart"`
	ValidateGroups       bool     `name:"VALIDATE_ACTION_GROUP_METADATA" ini:"defaults.validate_action_group_metadata" env:"ANSIBLE_VALIDATE_ACTION_GROUP_METADATA" default:"true"`
	GatherSubset         []string `name:"DEFAULT_GATHER_SUBSET" ini:"defaults.gather_subset" env:"ANSIBLE_GATHER_SUBSET"`
	GatherTimeout        int      `name:"DEFAULT_GATHER_TIMEOUT" ini:"defaults.gather_timeout" env:"ANSIBLE_GATHER_TIMEOUT"`
	FactPath             string   `name:"DEFAULT_FACT_PATH" ini:"defaults.fact_path" env:"ANSIBLE_FACT_PATH"`
	InjectFacts          bool     `name:"INJECT_FACTS_AS_VARS" ini:"defaults.inject_facts_as_vars" env:"ANSIBLE_INJECT_FACT_VARS" default:"true"`
	TaskDebugger         bool     `name:"ENABLE_TASK_DEBUGGER" ini:"defaults.enable_task_debugger" env:"ANSIBLE_ENABLE_TASK_DEBUGGER"`
	DebuggerSkipsIgnored bool     `name:"TASK_DEBUGGER_IGNORE_ERRORS" ini:"defaults.task_debugger_ignore_errors" env:"ANSIBLE_TASK_DEBUGGER_IGNORE_ERRORS" default:"true"`
	InjectInvocation     bool     `name:"INJECT_INVOCATION" ini:"defaults.inject_invocation" env:"ANSIBLE_INJECT_INVOCATION"`

	FactCache        string `name:"CACHE_PLUGIN" ini:"defaults.fact_caching" env:"ANSIBLE_CACHE_PLUGIN" default:"memory"`
	FactCacheDir     string `name:"CACHE_PLUGIN_CONNECTION" ini:"defaults.fact_caching_connection" env:"ANSIBLE_CACHE_PLUGIN_CONNECTION" kind:"path"`
	FactCachePrefix  string `name:"CACHE_PLUGIN_PREFIX" ini:"defaults.fact_caching_prefix" env:"ANSIBLE_CACHE_PLUGIN_PREFIX"`
	FactCacheTags    bool   `ini:"jsonfile_cache.persist_metadata" env:"ANSIBLE_CACHE_JSONFILE_PERSIST_METADATA" default:"true"`
	FactCacheTimeout int    `name:"CACHE_PLUGIN_TIMEOUT" ini:"defaults.fact_caching_timeout" env:"ANSIBLE_CACHE_PLUGIN_TIMEOUT" default:"86400"`

	// Connecting.

	Connection        string `name:"DEFAULT_TRANSPORT" ini:"defaults.transport" env:"ANSIBLE_TRANSPORT" default:"ssh"`
	RemoteUser        string `name:"DEFAULT_REMOTE_USER" ini:"defaults.remote_user" env:"ANSIBLE_REMOTE_USER"`
	RemotePort        int    `name:"DEFAULT_REMOTE_PORT" ini:"defaults.remote_port" env:"ANSIBLE_REMOTE_PORT"`
	PrivateKeyFile    string `name:"DEFAULT_PRIVATE_KEY_FILE" ini:"defaults.private_key_file" env:"ANSIBLE_PRIVATE_KEY_FILE" kind:"path"`
	HostKeyChecking   bool   `name:"HOST_KEY_CHECKING" ini:"defaults.host_key_checking,ssh_connection.host_key_checking" env:"ANSIBLE_HOST_KEY_CHECKING,ANSIBLE_SSH_HOST_KEY_CHECKING" default:"true"`
	Timeout           int    `name:"DEFAULT_TIMEOUT" ini:"defaults.timeout,ssh_connection.timeout" env:"ANSIBLE_TIMEOUT,ANSIBLE_SSH_TIMEOUT" default:"10"`
	SSHArgs           string `ini:"ssh_connection.ssh_args" env:"ANSIBLE_SSH_ARGS"`
	SSHCommonArgs     string `ini:"ssh_connection.ssh_common_args" env:"ANSIBLE_SSH_COMMON_ARGS"`
	SSHExtraArgs      string `ini:"ssh_connection.ssh_extra_args" env:"ANSIBLE_SSH_EXTRA_ARGS"`
	SSHExecutable     string `ini:"ssh_connection.ssh_executable" env:"ANSIBLE_SSH_EXECUTABLE"`
	SSHRetries        int    `ini:"connection.retries,ssh_connection.retries" env:"ANSIBLE_SSH_RETRIES"`
	RemoteTmp         string `ini:"defaults.remote_tmp" env:"ANSIBLE_REMOTE_TEMP,ANSIBLE_REMOTE_TMP"`
	AsyncDir          string `ini:"defaults.async_dir" env:"ANSIBLE_ASYNC_DIR"`
	Executable        string `name:"DEFAULT_EXECUTABLE" ini:"defaults.executable" env:"ANSIBLE_EXECUTABLE" default:"/bin/sh"`
	PythonOpenFiles   int    `name:"PYTHON_MODULE_RLIMIT_NOFILE" ini:"defaults.python_module_rlimit_nofile" env:"ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE"`
	PythonInterpreter string `name:"INTERPRETER_PYTHON" ini:"defaults.interpreter_python" env:"ANSIBLE_PYTHON_INTERPRETER" default:"auto"`
	AskPass           bool   `name:"DEFAULT_ASK_PASS" ini:"defaults.ask_pass" env:"ANSIBLE_ASK_PASS"`
	PasswordFile      string `name:"CONNECTION_PASSWORD_FILE" ini:"defaults.connection_password_file" env:"ANSIBLE_CONNECTION_PASSWORD_FILE" kind:"path"`

	PrivateKey           string `env:"ANSIBLE_PRIVATE_KEY"`
	PrivateKeyPassphrase string `env:"ANSIBLE_PRIVATE_KEY_PASSPHRASE"`
	PasswordMechanism    string `ini:"ssh_connection.password_mechanism" env:"ANSIBLE_SSH_PASSWORD_MECHANISM" choices:"ssh_askpass,sshpass,disable" default:"ssh_askpass"`
	PKCS11Provider       string `ini:"ssh_connection.pkcs11_provider" env:"ANSIBLE_PKCS11_PROVIDER"`
	SSHPassPrompt        string `ini:"ssh_connection.sshpass_prompt" env:"ANSIBLE_SSHPASS_PROMPT"`
	SSHUseTTY            bool   `ini:"ssh_connection.usetty" env:"ANSIBLE_SSH_USETTY" default:"true"`
	SSHVerbosity         int    `ini:"ssh_connection.verbosity" env:"ANSIBLE_SSH_VERBOSITY"`
	SystemTmp            string `ini:"defaults.system_tmpdirs" env:"ANSIBLE_SYSTEM_TMPDIRS"`

	Become             bool   `name:"DEFAULT_BECOME" ini:"privilege_escalation.become" env:"ANSIBLE_BECOME"`
	BecomeMethod       string `name:"DEFAULT_BECOME_METHOD" ini:"privilege_escalation.become_method" env:"ANSIBLE_BECOME_METHOD" default:"sudo"`
	BecomeUser         string `name:"DEFAULT_BECOME_USER" ini:"privilege_escalation.become_user" env:"ANSIBLE_BECOME_USER" default:"root"`
	BecomeExe          string `name:"DEFAULT_BECOME_EXE" ini:"privilege_escalation.become_exe" env:"ANSIBLE_BECOME_EXE"`
	BecomeFlags        string `name:"DEFAULT_BECOME_FLAGS" ini:"privilege_escalation.become_flags" env:"ANSIBLE_BECOME_FLAGS"`
	BecomePassword     string `env:"ANSIBLE_BECOME_PASS"`
	BecomeSameUser     bool   `name:"BECOME_ALLOW_SAME_USER" ini:"privilege_escalation.become_allow_same_user" env:"ANSIBLE_BECOME_ALLOW_SAME_USER"`
	AskBecomePass      bool   `name:"DEFAULT_BECOME_ASK_PASS" ini:"privilege_escalation.become_ask_pass" env:"ANSIBLE_BECOME_ASK_PASS"`
	BecomePasswordFile string `name:"BECOME_PASSWORD_FILE" ini:"defaults.become_password_file" env:"ANSIBLE_BECOME_PASSWORD_FILE" kind:"path"`

	// Output.

	Verbosity           int      `name:"DEFAULT_VERBOSITY" ini:"defaults.verbosity" env:"ANSIBLE_VERBOSITY"`
	Diff                bool     `name:"DIFF_ALWAYS" ini:"diff.always" env:"ANSIBLE_DIFF_ALWAYS"`
	DiffContext         int      `name:"DIFF_CONTEXT" ini:"diff.context" env:"ANSIBLE_DIFF_CONTEXT" default:"3"`
	StdoutCallback      string   `name:"DEFAULT_STDOUT_CALLBACK" ini:"defaults.stdout_callback" env:"ANSIBLE_STDOUT_CALLBACK" default:"default"`
	Callbacks           []string `name:"CALLBACKS_ENABLED" ini:"defaults.callback_whitelist,defaults.callbacks_enabled" env:"ANSIBLE_CALLBACK_WHITELIST,ANSIBLE_CALLBACKS_ENABLED"`
	ResultFormat        string   `ini:"defaults.callback_result_format" env:"ANSIBLE_CALLBACK_RESULT_FORMAT" choices:"json,yaml" default:"json"`
	FormatPretty        string   `ini:"defaults.callback_format_pretty" env:"ANSIBLE_CALLBACK_FORMAT_PRETTY"`
	ResultIndent        int      `ini:"defaults.callback_result_indentation" env:"ANSIBLE_CALLBACK_RESULT_INDENTATION" default:"4"`
	ShowPerHostStart    bool     `ini:"defaults.show_per_host_start" env:"ANSIBLE_SHOW_PER_HOST_START"`
	AdHocCallbacks      bool     `name:"DEFAULT_LOAD_CALLBACK_PLUGINS" ini:"defaults.bin_ansible_callbacks" env:"ANSIBLE_LOAD_CALLBACK_PLUGINS"`
	DisplayIncluded     bool     `ini:"defaults.display_included_hosts" env:"ANSIBLE_DISPLAY_INCLUDED_HOSTS" default:"true"`
	DisplaySkipped      bool     `name:"DISPLAY_SKIPPED_HOSTS" ini:"defaults.display_skipped_hosts" env:"ANSIBLE_DISPLAY_SKIPPED_HOSTS" default:"true"`
	DisplayOK           bool     `ini:"defaults.display_ok_hosts" env:"ANSIBLE_DISPLAY_OK_HOSTS" default:"true"`
	DisplayFailedStderr bool     `ini:"defaults.display_failed_stderr" env:"ANSIBLE_DISPLAY_FAILED_STDERR"`
	DisplayArgs         bool     `name:"DISPLAY_ARGS_TO_STDOUT" ini:"defaults.display_args_to_stdout" env:"ANSIBLE_DISPLAY_ARGS_TO_STDOUT"`
	ShowCustomStats     bool     `name:"SHOW_CUSTOM_STATS" ini:"defaults.show_custom_stats" env:"ANSIBLE_SHOW_CUSTOM_STATS"`
	ShowPathOnFailure   bool     `ini:"defaults.show_task_path_on_failure" env:"ANSIBLE_SHOW_TASK_PATH_ON_FAILURE"`
	CheckModeMarkers    bool     `ini:"defaults.check_mode_markers" env:"ANSIBLE_CHECK_MODE_MARKERS"`
	LogPath             string   `name:"DEFAULT_LOG_PATH" ini:"defaults.log_path" env:"ANSIBLE_LOG_PATH" kind:"path"`
	NoColor             bool     `name:"ANSIBLE_NOCOLOR" ini:"defaults.nocolor" env:"ANSIBLE_NOCOLOR"`
	ForceColor          bool     `name:"ANSIBLE_FORCE_COLOR" ini:"defaults.force_color" env:"ANSIBLE_FORCE_COLOR"`
	ProfileLimit        string   `ini:"callback_profile_tasks.task_output_limit" env:"PROFILE_TASKS_TASK_OUTPUT_LIMIT" default:"20"`
	ProfileOrder        string   `ini:"callback_profile_tasks.sort_order" env:"PROFILE_TASKS_SORT_ORDER" choices:"descending,ascending,none" default:"descending"`
	ProfileSummaryOnly  bool     `ini:"callback_profile_tasks.summary_only" env:"PROFILE_TASKS_SUMMARY_ONLY"`
	RolesSummaryOnly    bool     `ini:"callback_profile_roles.summary_only" env:"PROFILE_ROLES_SUMMARY_ONLY"`
	JSONIndent          int      `ini:"defaults.json_indent" env:"ANSIBLE_JSON_INDENT" default:"4"`
	TreeDir             string   `ini:"callback_tree.directory" env:"ANSIBLE_CALLBACK_TREE_DIR" kind:"path" default:"~/.ansible/tree"`

	JUnitDir           string `env:"JUNIT_OUTPUT_DIR" kind:"path" default:"~/.ansible.log"`
	JUnitTaskClass     bool   `env:"JUNIT_TASK_CLASS"`
	JUnitRelativePath  string `env:"JUNIT_TASK_RELATIVE_PATH" kind:"path"`
	JUnitOutOfTreePath string `env:"JUNIT_REPLACE_OUT_OF_TREE_PATH"`
	JUnitFailOnChange  bool   `env:"JUNIT_FAIL_ON_CHANGE"`
	JUnitFailOnIgnore  bool   `env:"JUNIT_FAIL_ON_IGNORE"`
	JUnitSetupTasks    bool   `env:"JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT" default:"true"`
	JUnitHideArguments bool   `env:"JUNIT_HIDE_TASK_ARGUMENTS"`
	JUnitCasePrefix    string `env:"JUNIT_TEST_CASE_PREFIX"`

	// The companions: ansible, ansible-inventory and ansible-vault.

	AdHocModule     string `name:"DEFAULT_MODULE_NAME" ini:"defaults.module_name" default:"command"`
	AdHocArgs       string `name:"DEFAULT_MODULE_ARGS" ini:"defaults.module_args" env:"ANSIBLE_MODULE_ARGS"`
	PlaybookDir     string `name:"PLAYBOOK_DIR" ini:"defaults.playbook_dir" env:"ANSIBLE_PLAYBOOK_DIR" kind:"path"`
	InventoryExport bool   `name:"INVENTORY_EXPORT" ini:"inventory.export" env:"ANSIBLE_INVENTORY_EXPORT"`
	EncryptIdentity string `name:"DEFAULT_VAULT_ENCRYPT_IDENTITY" ini:"defaults.vault_encrypt_identity" env:"ANSIBLE_VAULT_ENCRYPT_IDENTITY"`
	Editor          string `name:"EDITOR" ini:"defaults.editor" env:"EDITOR,ANSIBLE_EDITOR" default:"vi"`

	// gplay's own. Those left empty take the value that Strict selects.

	Compat        string   `ini:"gplay.compat" env:"GPLAY_COMPAT"`
	Strict        bool     `ini:"gplay.strict" env:"GPLAY_STRICT"`
	Undefined     string   `ini:"gplay.undefined" env:"GPLAY_UNDEFINED" choices:"safe,strict,lenient"`
	RoleDeps      string   `ini:"gplay.role_deps" env:"GPLAY_ROLE_DEPS" choices:"scoped,always"`
	EmptyArgs     string   `ini:"gplay.empty_args" env:"GPLAY_EMPTY_ARGS" choices:"warn,fail,allow"`
	TeardownNames []string `ini:"gplay.teardown_names" env:"GPLAY_TEARDOWN_NAMES" default:"reset,remove,uninstall,cleanup,teardown"`
	HaltWhen      string   `ini:"gplay.halt_when" env:"GPLAY_HALT_WHEN"`
	FailFast      bool     `ini:"gplay.fail_fast" env:"GPLAY_FAIL_FAST"`
	Pacing        float64  `ini:"gplay.pacing" env:"GPLAY_PACING" default:"1"`
	SendAhead     string   `ini:"gplay.send_ahead" env:"GPLAY_SEND_AHEAD" default:"auto" choices:"auto,always,never"`
	AnsiblePython string   `ini:"gplay.ansible_python" env:"GPLAY_ANSIBLE_PYTHON"`
	PythonModules []string `ini:"gplay.python_modules" env:"GPLAY_PYTHON_MODULES"`
	RunWithout    []string `ini:"gplay.run_without" env:"GPLAY_RUN_WITHOUT"`
	Journal       bool     `ini:"gplay.journal" env:"GPLAY_JOURNAL" default:"true"`
	LiveStatus    bool     `ini:"gplay.live_status" env:"GPLAY_LIVE_STATUS" default:"true"`
	Stream        bool     `ini:"gplay.stream" env:"GPLAY_STREAM"`
	TrustProject  bool     `env:"GPLAY_TRUST_PROJECT"` // no ansible.cfg can set it
	VariableCache bool     `ini:"gplay.variable_cache" env:"GPLAY_VARIABLE_CACHE" default:"true"`
}

// The values of Settings.Undefined, RoleDeps, EmptyArgs and SendAhead.
const (
	UndefinedSafe    = "safe"
	UndefinedStrict  = "strict"
	UndefinedLenient = "lenient"
	RoleDepsScoped   = "scoped"
	RoleDepsAlways   = "always"
	EmptyArgsWarn    = "warn"
	EmptyArgsFail    = "fail"
	EmptyArgsAllow   = "allow"
	SendAheadAlways  = "always"
	SendAheadNever   = "never"
)

// ApplyStrict fills in the settings that Strict stands for, where they were not set themselves.
func (s *Settings) ApplyStrict() {
	fill := func(setting *string, usual, strict string) {
		if *setting == "" && s.Strict {
			*setting = strict
		} else if *setting == "" {
			*setting = usual
		}
	}
	fill(&s.Undefined, UndefinedSafe, UndefinedStrict)
	fill(&s.RoleDeps, RoleDepsScoped, RoleDepsAlways)
	fill(&s.EmptyArgs, EmptyArgsWarn, EmptyArgsAllow)
}
