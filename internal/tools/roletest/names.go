package roletest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// A name that matches nothing would make never_ran pass for ever, so every name is looked up.

// reachable returns all that the test's role or playbook can lead to.
func (t *trial) reachable() *content {
	if t.content == nil {
		t.content = newContent(t.project, true)
		t.content.addPlaybook(t.plan)
		for _, s := range t.steps {
			if role := s.Task.Task.Role; role != nil {
				t.content.addRole(role.FullName(), role.Path)
			}
		}
	}
	return t.content
}

// resolveModules works out which module each name in the mocks and expectations stands for.
func (t *trial) resolveModules() error {
	named := map[string]diag.Pos{}
	for _, m := range t.Mocks {
		named[m.Module] = m.pos("module")
	}
	for _, e := range t.expect {
		if s := e.subject(); s != nil {
			named[s.Module] = s.pos("module")
		}
	}
	delete(named, "")
	for _, name := range slices.Sorted(maps.Keys(named)) {
		module, err := t.project.Router.Resolve(name, nil, named[name])
		if err != nil {
			return err
		}
		t.moduleKeys[name] = moduleKey(module)
	}
	return nil
}

// stepsOf returns the steps of the tasks that a subject names, once the run has ended.
func (t *trial) stepsOf(sub *subject, handlersOnly bool) (found []step) {
	if t.named == nil {
		t.named = map[string][]int{}
		for i, s := range t.steps {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(append(s.names(), "")))) {
				t.named[name] = append(t.named[name], i)
			}
		}
	}
	for _, i := range t.named[sub.Task] {
		if s := t.steps[i]; (sub.Module == "" || t.moduleKeys[sub.Module] == moduleKey(s.Module)) && (s.Task.Task.Handler || !handlersOnly) {
			found = append(found, s)
		}
	}
	return found
}

// modulesOf returns the modules of the tasks that a subject names, and an error if it names none.
func (t *trial) modulesOf(sub *subject, handlersOnly bool) (found []routing.Module, err error) {
	for _, s := range t.stepsOf(sub, handlersOnly) {
		if !slices.Contains(found, s.Module) {
			found = append(found, s.Module)
		}
	}
	if found != nil {
		return found, nil
	}
	var names []string
	for _, task := range t.reachable().tasks {
		if handlersOnly && !task.handler {
			continue
		}
		if names = append(names, task.name()); sub.Task != "" && !task.isNamed(sub.Task) {
			continue
		}
		module, _ := t.project.Router.Resolve(task.Action, nil, task.At)
		if sub.Module == "" || t.moduleKeys[sub.Module] == moduleKey(module) {
			found = append(found, module)
		}
	}
	if found != nil {
		return found, nil
	}
	if sub.Task == "" {
		// "No task uses shell" is worth saying of content in which none does, if there is such a module.
		if module, _ := t.project.Router.Resolve(sub.Module, nil, sub.at); module.Kind != routing.Unavailable {
			return []routing.Module{module}, nil
		}
		return nil, diag.Errorf(sub.at, "no task in the content uses the module %s", sub.Module)
	}
	kind := map[bool]string{false: "task", true: "handler"}[handlersOnly]
	if sub.Module != "" {
		kind = sub.Module + " task"
	}
	hint := cmp.Or(diag.DidYouMean(sub.Task, names), "Use the name as it is written, of a task rather than of a block or an import.")
	return nil, diag.Errorf(sub.at, "no %s in the content is named '%s'", kind, sub.Task).WithHint(hint)
}

// checkNames refuses a task, an argument or a delegate that does not exist.
func (t *trial) checkNames(sub *subject, sel *selection, handlersOnly bool) error {
	found, err := t.modulesOf(sub, handlersOnly)
	if err != nil {
		return err
	}
	if sel.RunsOn != "" && t.project.Inventory.Host(sel.RunsOn) == nil && !slices.ContainsFunc(t.steps, func(s step) bool { return s.Delegate == sel.RunsOn }) {
		return diag.Errorf(sub.at, "there is no host '%s'", sel.RunsOn)
	}
	known := map[string]string{}
	for _, module := range found {
		options := optionNames(module)
		if options == nil {
			return nil
		}
		maps.Copy(known, options)
	}
	for _, a := range sel.Args {
		if known[a.name] == "" {
			options := slices.DeleteFunc(slices.Collect(maps.Keys(known)), func(name string) bool { return strings.HasPrefix(name, "_") })
			return diag.Errorf(a.at, "%s has no option '%s'", found[0].Name, a.name).WithHint(diag.DidYouMean(a.name, options))
		}
	}
	return nil
}

// unusedMock explains a mock that answered nothing.
func (t *trial) unusedMock(m *mock) Problem {
	problem := Problem{At: m.at, Message: "this mock never matched"}
	if m.Lookup != "" {
		return problem
	}
	sub := &subject{placed: m.placed, Task: m.Task, Module: m.Module}
	_, err := t.hostsNamed(m.Hosts, m.pos("hosts"))
	if err == nil && m.Task+m.Module != "" {
		err = t.checkNames(sub, &m.selection, false)
	}
	if err != nil {
		return problemOf(err)
	}
	hosts, _ := t.hostsNamed(m.Hosts, m.at)
	if m.Task+m.Module == "" {
		return problem
	}
	for _, s := range t.stepsOf(sub, false) {
		switch differs := m.differs(s); {
		case !m.answersIn(ownRun):
			problem.note(s, "the mock is for another run")
		case s.runs == 0:
			problem.note(s, "")
		case hosts != nil && !slices.Contains(hosts, s.Host):
			problem.note(s, "it ran for another host")
		case differs != "":
			problem.note(s, differs)
		default:
			problem.note(s, "an earlier mock answered it, or it never leaves the controller")
		}
	}
	return problem
}
