package spec

import (
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

type fileArgs struct {
	FreeForm string `arg:"_raw_params" doc:"The same as file."`
	File     string `arg:"file" doc:"The file of tasks."`
}

type roleArgs struct {
	Name             string `arg:"name,required,fallbacks=role" doc:"The role."`
	TasksFrom        string `arg:"tasks_from,default=main" doc:"The file to run from its tasks folder."`
	VarsFrom         string `arg:"vars_from,default=main" doc:"The file to load from its vars folder."`
	DefaultsFrom     string `arg:"defaults_from,default=main" doc:"The file to load from its defaults folder."`
	HandlersFrom     string `arg:"handlers_from,default=main" doc:"The file to load from its handlers folder."`
	AllowDuplicates  bool   `arg:"allow_duplicates,default=true" doc:"Run the role even if it has run with the same parameters."`
	Public           bool   `arg:"public" doc:"Let the rest of the play see its defaults and vars. An import does so unless private_role_vars is set; an include does not."`
	RolespecValidate bool   `arg:"rolespec_validate,default=true" doc:"Check the variables against its argument_specs first."`
}

type applyArgs struct {
	Apply *value.Dict `arg:"apply" doc:"Keywords, such as become or tags, for the tasks that are included."`
}

type includeTasksArgs struct {
	fileArgs
	applyArgs
}

type includeRoleArgs struct {
	roleArgs
	applyArgs
	Rescuable bool `arg:"rescuable" doc:"Whether a missing role or file fails the task, and not the whole run. From level 2.21 it does by default."`
}

type playbookArgs struct {
	File string `arg:"_raw_params,required" doc:"The file, or the name of a playbook in a collection."`
}

type metaArgs struct {
	Action string `arg:"_raw_params,required,choices=clear_facts|clear_host_errors|end_batch|end_host|end_play|end_role|flush_handlers|noop|refresh_inventory|reset_connection" doc:"What to do."`
}

// Flows returns the flow keywords by their short names. One with no summary has no page in the reference.
var Flows = sync.OnceValue(func() map[string]*Spec {
	info := func(name string, traits Trait, summary string, tolerates ...string) Info {
		return Info{Name: "ansible.builtin." + name, Traits: traits, Summary: summary, Tolerates: tolerates}
	}
	const inherits = " when the playbook is loaded. Each of them inherits the import's keywords."
	flows := map[string]*Spec{}
	for _, flow := range []*Spec{
		Of[playbookArgs](info("import_playbook", Imports|OfPlays, "Adds the plays of another playbook. It stands among plays.")),
		Of[roleArgs](info("import_role", Imports|OfRole, "Adds a role's tasks"+inherits, "rescuable")),
		Of[fileArgs](info("import_tasks", Imports, "Adds a file's tasks"+inherits)),
		Of[includeRoleArgs](info("include_role", Includes|OfRole, "Loads and runs a role when a host gets there.")),
		Of[includeTasksArgs](info("include_tasks", Includes, "Loads and runs a file of tasks when a host gets there.")),
		Of[includeTasksArgs](info("include", Includes|PassesAll|Forwards, "")),
		Of[metaArgs](info("meta", Steers, "Steers the run itself.")),
	} {
		flows[ShortName(flow.Name)] = flow
	}
	return flows
})

// FlowTraits returns the traits of the flow keyword with a short name, or none.
func FlowTraits(name string) Trait {
	if flow := Flows()[name]; flow != nil {
		return flow.Traits
	}
	return 0
}

// MetaActions lists what meta can do.
func MetaActions() []string { return Flows()["meta"].Option(RawParams).Choices }
