package reference

import (
	"slices"

	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/action"
)

// flowModules describes the actions that the planner and the scheduler carry out.
func flowModules() []Module {
	apply := action.Option{Name: "apply", Type: "dict", Doc: "Keywords, such as become or tags, for the tasks that are included."}
	file := []action.Option{
		{Name: playbook.RawParams, Type: "str", Doc: "The same as file."},
		{Name: "file", Type: "str", Doc: "The file of tasks."},
	}
	role := []action.Option{
		{Name: "name", Aliases: []string{"role"}, Type: "str", Required: true, Doc: "The role."},
		{Name: "tasks_from", Type: "str", Default: "main", Doc: "The file to run from its tasks folder."},
		{Name: "vars_from", Type: "str", Default: "main", Doc: "The file to load from its vars folder."},
		{Name: "defaults_from", Type: "str", Default: "main", Doc: "The file to load from its defaults folder."},
		{Name: "handlers_from", Type: "str", Default: "main", Doc: "The file to load from its handlers folder."},
		{Name: "allow_duplicates", Type: "bool", Default: "true", Doc: "Run the role even if it has run with the same parameters."},
		{Name: "public", Type: "bool", Doc: "Let the rest of the play see its defaults and vars. An import does so unless private_role_vars is set; an include does not."},
		{Name: "rolespec_validate", Type: "bool", Default: "true", Doc: "Check the variables against its argument_specs first."},
	}
	rescuable := action.Option{Name: "rescuable", Type: "bool", Doc: "Whether a missing role or file fails the task, and not the whole run. From level 2.21 it does by default."}
	flow := func(name, summary string, options ...action.Option) Module {
		return ofAction(name, action.Action{Summary: summary, Described: options})
	}
	meta := flow("meta", "Steers the run itself.", action.Option{Name: playbook.RawParams, Type: "str", Required: true, Doc: "What to do."})
	meta.Options[0].Choices = expand.MetaActions
	return []Module{
		flow("import_playbook", "Adds the plays of another playbook. It stands among plays.",
			action.Option{Name: playbook.RawParams, Type: "str", Required: true, Doc: "The file, or the name of a playbook in a collection."}),
		flow("import_role", "Adds a role's tasks when the playbook is loaded. Each of them inherits the import's keywords.", role...),
		flow("import_tasks", "Adds a file's tasks when the playbook is loaded. Each of them inherits the import's keywords.", file...),
		flow("include_role", "Loads and runs a role when a host gets there.", append(slices.Clip(role), apply, rescuable)...),
		flow("include_tasks", "Loads and runs a file of tasks when a host gets there.", append(slices.Clip(file), apply)...),
		meta,
	}
}
