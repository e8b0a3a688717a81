package expand

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/content/config"
)

// Teardown describes an entry point such as reset, which does not install the role's dependencies.
type Teardown struct {
	Role, EntryPoint string
	At               diag.Pos
	LeftOut          []*RoleUse
}

// IsTeardown reports whether an entry point's name is one of names, alone or followed by _ or -.
func IsTeardown(entryPoint string, names []string) bool {
	stem := strings.TrimSuffix(filepath.Base(entryPoint), filepath.Ext(entryPoint))
	return slices.ContainsFunc(names, func(name string) bool {
		rest, starts := strings.CutPrefix(stem, name)
		return starts && (rest == "" || rest[0] == '_' || rest[0] == '-')
	})
}

// scopeDependencies marks the dependencies that a teardown entry point leaves out: those that
// only install something, of which nothing that runs makes use. Where in doubt, a dependency stays.
func (c Context) scopeDependencies(use *RoleUse, mode string, isImport bool, step *Step) error {
	settings := c.Play.planner.Settings
	switch mode {
	case "":
		mode = settings.RoleDeps
	case config.RoleDepsScoped, config.RoleDepsAlways:
	default:
		return diag.Errorf(step.At, "%s must be scoped or always, not '%s'", RoleDepsVariable, mode)
	}
	if mode == config.RoleDepsAlways || len(use.dependencies) == 0 || !IsTeardown(use.request.tasksFrom, settings.TeardownNames) {
		return nil
	}
	all := use.withDependencies()
	handlers := c.handlersWith(all, step)
	// Most dependencies do more than install, which their first tasks show. The whole survey takes far longer.
	if !slices.ContainsFunc(all[:len(all)-1], func(role *RoleUse) bool {
		s, err := c.survey(role, step, handlers, true)
		return err != nil || !s.doesMore && !s.installs.isEmpty()
	}) {
		return nil
	}
	surveys := make([]*survey, len(all))
	var setByTasks []string
	for i, role := range all {
		s, err := c.survey(role, step, handlers, false)
		if err != nil {
			return err
		}
		surveys[i], setByTasks = s, append(setByTasks, s.sets...)
	}
	// A dependency comes before what needs it, so going backwards meets each need before its source.
	needs := surveys[len(all)-1].needs
	teardown := &Teardown{Role: use.FullName(), EntryPoint: use.request.tasksFrom, At: step.At}
	for i, s := range slices.Backward(surveys[:len(all)-1]) {
		if s.onlyInstalls(setByTasks, isImport) && !needs.isMetBy(s) && !s.guards.isMetBy(s) {
			all[i].leftOut = true
			teardown.LeftOut = slices.Insert(teardown.LeftOut, 0, all[i])
			needs.add(s.guards)
		} else {
			needs.add(s.needs)
		}
	}
	if len(teardown.LeftOut) > 0 {
		use.teardown = teardown
	}
	return nil
}

// IsLeftOut reports whether the task is skipped as part of an installation that a teardown does not need.
// A guard never is.
func (t *Task) IsLeftOut() bool { return t.LeftOut && !t.Is(spec.Guard) }
