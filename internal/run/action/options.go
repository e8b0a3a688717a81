package action

import "github.com/gplay-project/gplay/internal/content/playbook"

// Option describes an argument of an action that has no module, and so no argument struct.
type Option struct {
	Name, Type, Default, Doc string
	Aliases                  []string
	Required                 bool
}

// AnyName is the Name of an Option that stands for every name that is not listed.
const AnyName = "*"

// accepted lists the names that options allow, or nil if they allow any.
func accepted(options []Option) (names []string) {
	for _, option := range options {
		if option.Name == AnyName {
			return nil
		}
		names = append(append(names, option.Name), option.Aliases...)
	}
	return names
}

// describedOptions holds the options of each action that has no module of its name.
func describedOptions() map[string][]Option {
	return map[string][]Option{
		"add_host": {
			{Name: "name", Aliases: []string{"host", "hostname"}, Type: "str", Required: true, Doc: "The host, which may be followed by a colon and its port."},
			{Name: "groups", Aliases: []string{"group", "groupname"}, Type: "list", Doc: "The groups that it joins. They are made if need be."},
			{Name: AnyName, Type: "raw", Doc: "Becomes a variable of the host."},
		},
		"assert": {
			{Name: "that", Type: "list", Required: true, Doc: "Conditions, written as for when. The first that is false fails the task."},
			{Name: "fail_msg", Aliases: []string{"msg"}, Type: "raw", Default: "Assertion failed", Doc: "The message if one is false."},
			{Name: "success_msg", Type: "raw", Default: "All assertions passed", Doc: "The message if all hold."},
			{Name: "quiet", Type: "bool", Default: "false", Doc: "Print no more than any other task does."},
		},
		"debug": {
			{Name: "msg", Type: "raw", Default: "Hello world!", Doc: "What to print. It excludes var."},
			{Name: "var", Type: "str", Doc: "An expression, without braces, to print with its value. An undefined one does not fail the task."},
			{Name: "verbosity", Type: "int", Default: "0", Doc: "Skip the task unless -v is given at least this many times."},
		},
		"fail": {
			{Name: "msg", Type: "raw", Default: "Failed as requested from task", Doc: "The reason to report."},
		},
		"gather_facts": {
			{Name: "parallel", Type: "bool", Doc: "Run the modules at once, each for at most gather_timeout seconds. It is the default where there are several."},
			{Name: AnyName, Type: "raw", Doc: "Is passed on to setup."},
		},
		"group_by": {
			{Name: "key", Type: "str", Required: true, Doc: "The group's name. Blanks become dashes."},
			{Name: "parents", Type: "list", Default: "all", Doc: "The groups that it is a child of."},
		},
		"include_vars": {
			{Name: playbook.RawParams, Type: "str", Doc: "The same as file."},
			{Name: "file", Type: "str", Doc: "The file to load. A relative name is looked for in the role's vars folder first."},
			{Name: "dir", Type: "str", Doc: "A folder whose files are all loaded, in the order of their names. It excludes file."},
			{Name: "name", Type: "str", Doc: "Put what is loaded into one dictionary of this name."},
			{Name: "depth", Type: "int", Default: "0", Doc: "How many levels of dir to read; 0 means all."},
			{Name: "files_matching", Type: "str", Doc: "Load only the files of dir whose names match this regular expression."},
			{Name: "ignore_files", Type: "list", Doc: "Leave out the files of dir whose names end in a match of one of these regular expressions."},
			{Name: "extensions", Type: "list", Default: "yaml,yml,json", Doc: "The extensions that the files of dir may have."},
			{Name: "ignore_unknown_extensions", Type: "bool", Default: "false", Doc: "Pass over a file with another extension instead of failing."},
			{Name: "hash_behaviour", Type: "str", Doc: "With merge, a dictionary is merged into the variable of its name instead of replacing it."},
		},
		"pause": {
			{Name: "seconds", Type: "int", Doc: "How long to wait. With neither this nor minutes, the task waits for Enter."},
			{Name: "minutes", Type: "int", Doc: "The same in minutes. It excludes seconds."},
			{Name: "prompt", Type: "str", Doc: "The text to show. The answer is returned as user_input."},
			{Name: "echo", Type: "bool", Default: "true", Doc: "Show the answer as it is typed."},
		},
		"raw": {
			{Name: playbook.RawParams, Type: "str", Required: true, Doc: "The command."},
			{Name: "executable", Type: "str", Doc: "A shell to run it with, instead of the login shell."},
			{Name: AnyName, Type: "raw", Doc: "Has no effect, and draws a warning. Playbooks give raw the options of command, such as creates."},
		},
		"reboot": {
			{Name: "msg", Type: "str", Default: "Reboot initiated by Ansible", Doc: "What users who are logged in are told."},
			{Name: "pre_reboot_delay", Type: "int", Default: "0", Doc: "Seconds until the reboot, rounded down to whole minutes."},
			{Name: "post_reboot_delay", Type: "int", Default: "0", Doc: "Seconds to wait before the first attempt to log in again."},
			{Name: "reboot_timeout", Aliases: []string{"reboot_timeout_sec"}, Type: "int", Default: "600",
				Doc: "Seconds to wait for a new boot, and again for test_command to succeed."},
			{Name: "connect_timeout", Aliases: []string{"connect_timeout_sec"}, Type: "int", Doc: "Seconds to allow each attempt to connect, instead of the connection's own limit."},
			{Name: "test_command", Type: "str", Default: "whoami", Doc: "A command that succeeds once the host is ready."},
			{Name: "boot_time_command", Type: "str", Default: "cat /proc/sys/kernel/random/boot_id", Doc: "A command whose output differs after every boot."},
			{Name: "reboot_command", Type: "str", Doc: "The command that reboots, instead of shutdown. msg and pre_reboot_delay then have no effect."},
			{Name: "search_paths", Type: "list", Default: "/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin", Doc: "The folders in which that command is looked for."},
		},
		"set_fact": {
			{Name: AnyName, Type: "raw", Doc: "A variable to set. Its value is evaluated once, by this task."},
			{Name: "cacheable", Type: "bool", Default: "false", Doc: "Also store the variables as facts, and so in the fact cache."},
		},
		"set_stats": {
			{Name: "data", Type: "dict", Doc: "The figures, by name."},
			{Name: "per_host", Type: "bool", Default: "false", Doc: "Keep them for each host, not for the run as a whole."},
			{Name: "aggregate", Type: "bool", Default: "true", Doc: "Add to an earlier value instead of replacing it."},
		},
		"validate_argument_spec": {
			{Name: "argument_spec", Type: "dict", Required: true, Doc: "The options, as in a role's argument_specs. Each is checked against the variable of its name."},
			{Name: "provided_arguments", Type: "dict", Doc: "Values to check in place of those variables."},
			{Name: "validate_args_context", Type: "dict", Doc: "Is copied to the result, to say what was checked."},
		},
		"wait_for_connection": {
			{Name: "delay", Type: "int", Default: "0", Doc: "Seconds to wait before the first attempt."},
			{Name: "sleep", Type: "int", Default: "1", Doc: "Seconds between attempts."},
			{Name: "timeout", Type: "int", Default: "600", Doc: "Seconds after which the task fails."},
			{Name: "connect_timeout", Type: "int", Default: "5", Doc: "Seconds to allow each attempt."},
		},
	}
}
