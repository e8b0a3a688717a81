package pybridge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// What Ansible's AnsibleModule and its file have, and the stand-in does not.
var (
	lackedMembers = strings.Fields(`add_cleanup_file add_path_info append_to_file atomic_move backup_local bytes_to_human
		check_file_absent_if_check_mode cleanup_files do_cleanup_files error_as_warning fail_on_missing_params find_mount_point
		get_buffer_size get_file_attributes human_to_bytes is_executable is_special_selinux_path preserved_copy pretty_bytes safe_eval
		selinux_context selinux_default_context selinux_enabled selinux_initial_context selinux_mls_enabled
		set_attributes_if_different set_context_if_different set_default_selinux_context set_directory_attributes_if_different
		set_file_attributes_if_different set_group_if_different set_mode_if_different set_owner_if_different user_and_group
		validation_result _symbolic_mode_to_octal _socket_path _remote_tmp _keep_remote_files _load_params _unsafe_writes
		_CHECK_ARGUMENT_TYPES_DISPATCHER`)
	// Other objects have members of these names too.
	lackedCommonMembers = strings.Fields(`md5 cleanup aliases validator bypass_checks mutually_exclusive required_by required_if
		required_one_of required_together _shell`)
	lackedOptions = strings.Fields(`prompt_regex pass_fds before_communicate_callback`)
	lackedNames   = strings.Fields(`AVAILABLE_HASH_ALGORITHMS FILE_COMMON_ARGUMENTS bytes_to_human get_best_parsable_locale
		get_distribution get_distribution_version get_exception get_platform get_platform_subclass heuristic_log_sanitize human_to_bytes
		is_executable jsonify load_platform_subclass remove_values sanitize_keys _load_params errno fcntl grp locale platform pwd
		select stat syslog`)

	namesInCode    = lazy.Regexp(`(\w*\.)?\b(\w+)(\s*=[^=])?`)
	namesOfAModule = lazy.Regexp(`(\w+)\s*=\s*\w*AnsibleModule\(`)
	definitions    = lazy.Regexp(`\b(?:def|class|as) +(\w+)|\b(\w+) *(?::[^=\n]+)?=[^=]|\bimport +(?:\(([^)]*)|(.*))`)
	starImport     = lazy.Regexp(`module_utils\.basic +import +\*`)
)

// Lack says why a module that has a file would fail on any host, or is nil. It starts no Python.
func (m *Modules) Lack(module routing.Module) *routing.Lack {
	var lack routing.Lack
	switch {
	case module.Kind == routing.Unavailable:
		lack.Reason = module.Reason
	case module.Kind != routing.Foreign || module.Plugin != "": // an action need not call its module
		return nil
	default:
		b, err := m.bundleOf(module.Path)
		if err != nil || b.lack == nil { // an earlier task may yet mend the file
			return nil
		}
		lack = *b.lack
	}
	lack.Subject = "the module " + module.FullName
	return &lack
}

// lackOf looks for an import that cannot be met, and for a use of what the stand-in does not have.
func (u *utilities) lackOf(module *wire.Source) *routing.Lack {
	ansible := u.router.Plugins.Ansible
	standsIn := ansible.Package() == ""
	needsCore := func(detail string) *routing.Lack {
		return &routing.Lack{Detail: detail, Reason: "it needs Ansible: " + ansible.Advice("")}
	}
	files, seen := []*utility{newUtility(module.Name, module.Data, false)}, map[string]bool{"": true}
	for i := 0; i < len(files); i++ {
		// With ansible-core, an import in a function may be one that the module never gets to, as under Ansible.
		for _, want := range files[i].neededImports(standsIn) {
			if seen[want.name] {
				continue
			}
			seen[want.name] = true
			file, isCore := u.findBelowParents(want), strings.HasPrefix(want.name, coreUtilities+".")
			switch {
			case file != nil && !file.ofCore:
				files = append(files, file)
			case file != nil || !u.isSurelyAbsent(want, standsIn):
			case isCore && standsIn:
				return needsCore("imports " + want.name)
			default:
				return u.missingImport(want.name)
			}
		}
	}
	if standsIn && !slices.ContainsFunc(files, func(file *utility) bool { return file.source.Name == basic }) {
		if part := lackedPartIn(files); part != "" {
			return needsCore("uses " + part)
		}
	}
	return nil
}

func (file *utility) neededImports(inFunctions bool) []imported {
	inPackage := file.source.Name
	if !file.source.Package {
		inPackage = parentOf(inPackage)
	}
	return importsOf(unguarded(file.code(), inFunctions), inPackage)
}

// findBelowParents reads a name's packages first, as find counts on.
func (u *utilities) findBelowParents(want imported) *utility {
	if parent := parentOf(want.name); parent != "" {
		u.findBelowParents(imported{name: parent})
	}
	return u.find(want)
}

// isSurelyAbsent reports whether a name that is no file cannot be something else that its parent makes, as six makes six.moves.
func (u *utilities) isSurelyAbsent(want imported, standsIn bool) bool {
	if !strings.HasPrefix(want.name, coreUtilities+".") && !strings.HasPrefix(want.name, "ansible_collections.") {
		return false
	}
	below := want.name
	for u.byName[parentOf(below)] == nil {
		below = parentOf(below)
	}
	parent := u.byName[parentOf(below)]
	if parent.ofCore && standsIn {
		return !definedIn(parent.code())[below[len(parent.source.Name)+1:]]
	}
	return strings.Trim(parent.code(), "\"\r\n\t ") == ""
}

func (u *utilities) missingImport(name string) *routing.Lack {
	lack := &routing.Lack{Detail: "imports " + name, Reason: "it may be meant for another ansible-core, or for a module_utils folder that is missing"}
	if inside, inCollection := strings.CutPrefix(name, "ansible_collections."); inCollection {
		collection, rest := routing.SplitName(inside)
		if lack.Reason = "it needs another version of " + collection; u.router.Plugins.CollectionDir(collection) == "" {
			lack.Reason = u.router.WhyMissing(routing.ModuleUtils, collection+"."+rest)
		}
	}
	return lack
}

var words = lazy.Regexp(`\w+`)

// definedIn lists the names that code defines, assigns or imports, in any scope.
func definedIn(code string) map[string]bool {
	names := map[string]bool{}
	for _, match := range definitions().FindAllStringSubmatch(code, -1) {
		for _, name := range words().FindAllString(strings.Join(match[1:], " "), -1) {
			names[name] = true
		}
	}
	return names
}

// lackedPartIn names the first thing that files use of ansible.module_utils.basic and that the stand-in does not have.
func lackedPartIn(files []*utility) string {
	var all strings.Builder
	for _, file := range files {
		all.WriteString(file.code() + "\n")
	}
	code := all.String()
	defined, importsAll, holders := definedIn(code), starImport().MatchString(code), "module"
	for _, match := range namesOfAModule().FindAllStringSubmatch(code, -1) {
		holders += "|^" + match[1]
	}
	holdsModule := regexp.MustCompile(`(?i)(` + holders + `)\.$`)
	for _, match := range namesInCode().FindAllStringSubmatch(code, -1) {
		owner, name, isSet := match[1], match[2], match[3] != ""
		switch {
		case isSet && owner == "" && slices.Contains(lackedOptions, name) && strings.Contains(code, ".run_command("):
			return "the option " + name + " of AnsibleModule.run_command"
		case isSet:
		case (owner == "basic." || owner == "" && importsAll && !defined[name]) && slices.Contains(lackedNames, name):
			return basic + "." + name
		case slices.Contains(lackedMembers, name) && owner != "" && !defined[name],
			(slices.Contains(lackedMembers, name) || slices.Contains(lackedCommonMembers, name)) && holdsModule.MatchString(owner):
			return "AnsibleModule." + name
		}
	}
	return ""
}
