package expand

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/py/re"
)

// survey is what can be told of a role's tasks without running them.
type survey struct {
	context  Context
	handlers []*Task // those that a task may notify
	brief    bool    // it leaves out the needs, and ends at the first task that does more than install

	installs footprint
	doesMore bool     // a task neither reads nor installs, or cannot be seen into
	content  []string // the variables that installed files are made from
	sets     []string // the variables that its tasks set, as names or patterns
	needs    needs    // of all its tasks
	guards   needs    // of fail and assert alone

	visited  map[diag.Pos]bool
	surveyed map[*Task]bool // of the handlers
	includes []*Task        // the dynamic includes that lead to the task at hand
}

func (c Context) survey(use *RoleUse, step *Step, handlers []*Task, brief bool) (*survey, error) {
	s := &survey{context: c.scratch().enter(use), handlers: handlers, brief: brief, visited: map[diag.Pos]bool{}, surveyed: map[*Task]bool{}}
	tasks, err := s.context.ownTasks(use, step)
	Walk(tasks, s.task)
	return s, err
}

// handlersWith returns the play's handlers so far, and those that roles are about to add.
func (c Context) handlersWith(roles []*RoleUse, step *Step) []*Task {
	for outer := c.Role; outer != nil; outer = outer.Parent { // theirs come only after their imports'
		roles = append(outer.withDependencies(), roles...)
	}
	scratch, handlers := c.scratch(), c.roster.AllHandlers()
	for _, role := range roles {
		file, _ := scratch.enter(role).ownHandlers(role, step) // expanding the role reports it
		Walk(file, func(t *Task) { handlers = append(handlers, t) })
	}
	return handlers
}

// scratch returns a context in which looking leaves no trace in the play, such as an imported role's handlers.
func (c Context) scratch() Context {
	c.Vars.Play = c.roster.vars.Copy()
	c.roster = &Roster{planner: c.roster.planner, vars: c.Vars.Play}
	c.When, c.Environment = nil, nil
	return c
}

// onlyInstalls reports whether the role installs something, and otherwise only reads.
func (s *survey) onlyInstalls(setByTasks []string, isImport bool) bool {
	if s.doesMore || s.installs.isEmpty() {
		return false
	}
	return !slices.ContainsFunc(s.content, func(name string) bool {
		return re.FnmatchAny(name, setByTasks) || s.mayBeResult(name, isImport)
	})
}

// mayBeResult reports whether a task before the role may have set a variable. An import is expanded
// before those tasks run, so any name that nothing defines yet may be theirs.
func (s *survey) mayBeResult(name string, isImport bool) bool {
	manager := s.context.Play.planner.Vars
	defined := strings.HasPrefix(name, "ansible_") || name == "item"
	for _, host := range manager.Inventory.Hosts() {
		scope, err := manager.Scope(host, &s.context.Vars)
		if err != nil {
			return true
		}
		binding, bound := scope.Binding(name)
		if binding.Source == vars.SourceRegistered || binding.Source == vars.SourceSetFact || binding.Taint&vars.Untrusted != 0 && !defined {
			return true
		}
		defined = defined || bound
	}
	return isImport && !defined
}

func (s *survey) task(t *Task) {
	if t.Implicit || s.brief && s.doesMore {
		return
	}
	view := newStaticView(t, s.sets)
	var own needs
	if !s.brief {
		own = readsOf(view)
	}
	s.sets = append(s.sets, t.RegisteredNames()...)
	switch {
	case t.Is(spec.Includes):
		s.include(t)
	case t.Is(spec.Guard):
		s.doesMore = s.doesMore || len(s.includes) > 0 // leaving out the include would drop the guard
		s.guards.add(own)
	case t.Is(spec.SetsVariables):
		s.sets = append(s.sets, t.Args.Names()...)
		if len(t.ArgsTemplates) > 0 || slices.ContainsFunc(t.Args.Names(), value.HasTemplateSyntax) {
			s.sets = append(s.sets, "*")
		}
	case t.Is(spec.LoadsVariables):
		own.words = append(own.words, wordsOf(s.textsOf(view))...)
		s.includeVars(t)
	case t.Is(spec.AddsHost | spec.JoinsGroup | spec.Prompts): // later plays, or the user, count on these
		s.doesMore = true
		own.add(s.usesOf(view))
	case t.Is(spec.ControllerOnly):
	case t.Is(spec.ReadOnly):
		own.add(s.usesOf(view))
		s.noteReader(t)
	default:
		own.add(s.usesOf(view))
		source := view.source()
		own.variables = append(own.variables, source.names...)
		s.content = append(s.content, source.names...)
		s.doesMore = !s.installs.add(view) || source.looksUp || s.doesMore
	}
	s.needs.add(own)
	s.notified(view)
}

// noteReader records what a task that only reads still does: it may gather facts, or stop its host.
func (s *survey) noteReader(t *Task) {
	switch {
	case t.Module.Kind == routing.Foreign, t.Is(spec.AnyFacts):
		s.sets = append(s.sets, "*")
	case t.Is(spec.GathersFacts):
		s.sets = append(s.sets, "ansible_*", "facter_*", "ohai_*")
	default:
		for _, name := range t.Module.Spec.FactNames(nil) {
			s.sets = append(s.sets, name+"*", "ansible_facts")
		}
	}
	if condition := t.Keywords.Get("failed_when"); condition != nil && condition != false {
		s.doesMore = true
	}
}

// notified takes in the handlers that a task notifies. One that cannot be found may do, and use, anything.
func (s *survey) notified(v staticView) {
	notify := v.Keyword(Notify)
	if notify == nil {
		return
	}
	values, known := v.values(notify.Value)
	for _, topic := range value.FlatStrings(value.NewList(values...)) {
		found := false
		for _, handler := range s.handlers {
			if byName, byTopic := handler.Notifiers(handler.Keywords.Text("name")); !slices.Contains(append(byName, byTopic...), topic) {
				continue
			}
			if found = true; !s.surveyed[handler] {
				s.surveyed[handler] = true
				s.task(handler)
			}
		}
		known = known && found
	}
	if !known {
		s.doesMore, s.needs.anything = true, true
	}
}

// references lists the variables that a task's own text reads.
func (t *Task) references() []templating.Reference {
	references := slices.Concat(templating.References(t.Keywords), templating.References(t.Projections))
	conditions := slices.Concat(t.When, t.Verdicts())
	for name := range t.Args.All() {
		if option := t.Module.Spec.Option(name); option != nil && (option.Conditions || option.Expression) {
			conditions = append(conditions, playbook.ItemsOf(t.Args, name)...)
		}
	}
	for _, condition := range conditions {
		references = append(references, templating.ConditionReferences(condition.Value)...)
	}
	for _, item := range t.Environment {
		references = append(references, templating.References(item.Value)...)
	}
	return references
}

// include follows a dynamic include. One that cannot be followed may do, and use, anything.
func (s *survey) include(t *Task) {
	if s.visited[t.At] {
		return
	}
	s.visited[t.At] = true
	inclusions, complete := t.PossibleInclusions()
	s.includes = append(s.includes, t)
	defer func() { s.includes = s.includes[:len(s.includes)-1] }()
	for _, what := range inclusions {
		tasks, err := t.Include(what, s.context.roster)
		complete = complete && err == nil
		Walk(tasks, s.task)
	}
	if !complete {
		s.doesMore, s.needs.anything = true, true
	}
}

// includeVars takes the task to set whatever any file in the role's vars folder defines, but the one that is always read.
func (s *survey) includeVars(t *Task) {
	if name := t.Args.Text("name"); name != "" {
		s.sets = append(s.sets, name)
		return
	}
	paths, _ := filepath.Glob(filepath.Join(t.Role.Path, "vars", "*"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(filepath.Base(path), "main.") })
	s.doesMore = s.doesMore || len(paths) == 0 || t.Args.Has("dir")
	for _, path := range paths {
		defined, _ := t.Play.planner.Files.LoadVars(path)
		s.sets = append(s.sets, defined.Names()...)
	}
}
