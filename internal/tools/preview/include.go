package preview

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// target is something that an include may come to, with the cases in which it does.
type target struct {
	expand.Inclusion
	cases []Case
	// speculative says that no run need ask for it, so it is no fault if it is missing.
	speculative bool
	tasks       []*expand.Task // once it is loaded
	actors      []actor
}

func (t *target) key() string {
	return t.Target + "\x00" + t.Args.Text("tasks_from") + "\x00" + t.Args.Text("vars_from")
}

// include walks each target once, however many items lead to it.
func (w *Walker) include(v *Visit, actors []actor) {
	if v.Reach == Never && !w.Everything {
		return
	}
	var targets []*target
	followed := v.Reach == Never
	for _, c := range v.Cases {
		for _, found := range w.targets(v.Task, c) {
			var err error
			if found.Apply, err = w.call(v.Task, c).Applied(); err != nil { // a run that fails on it includes nothing
				found.cases[0].Reach = min(found.cases[0].Reach, Maybe)
			}
			followed = followed || c.Reach != Never
			if i := slices.IndexFunc(targets, func(t *target) bool {
				return t.Target == found.Target && value.Equal(t.Args, found.Args) && value.Equal(t.Apply.Clone(), found.Apply.Clone())
			}); i < 0 {
				targets = append(targets, found)
			} else {
				targets[i].cases, targets[i].speculative = append(targets[i].cases, found.cases...), targets[i].speculative && found.speculative
			}
		}
	}
	if !followed {
		if w.loseSight(); w.Unfollowed != nil {
			w.Unfollowed(v.Task)
		}
	}
	// As in a run, all are loaded before any is entered, since each may add to the play's roles.
	for _, t := range targets {
		if known, recurs := w.including[t.key()]; !recurs {
			w.load(v, t, actors)
		} else if v.Reach != Never {
			w.forgetSince(known)
		}
	}
	for _, t := range targets {
		if t.tasks != nil {
			w.enter(v, t)
		}
	}
}

func (w *Walker) load(v *Visit, t *target, actors []actor) {
	live := slices.DeleteFunc(slices.Clone(t.cases), func(c Case) bool { return c.Reach == Never })
	if len(live) == 0 && !w.Everything {
		return
	} else if len(live) == 0 && v.Task.Is(spec.OfRole) {
		t.Args.Set("public", false) // what no host includes must not change the play's variables
	}
	t.Loop = append(live, t.cases...)[0].loop
	if slices.ContainsFunc(live, func(c Case) bool { return !value.Equal(c.loop.Vars.Clone(), t.Loop.Vars.Clone()) }) {
		t.Loop = vars.Layer{Vars: value.MapLeaves(t.Loop.Vars, func(any) any { return nil }).(*value.Dict), Taint: vars.Untrusted}
	}
	t.actors = limited(actors, Never)
	for i, a := range actors {
		for _, c := range live {
			if c.loop.Taint != 0 { // the loop may have no items, or fail
				c.Reach = Maybe
			}
			if c.Host == a.Host {
				t.actors[i].reach = max(t.actors[i].reach, c.Reach)
			}
		}
	}
	// One host loads it for all that are in step with it.
	sure := len(slices.DeleteFunc(slices.Clone(t.actors), func(a actor) bool { return a.reach != Sure }))
	w.live.Unsure = v.Rescued || sure == 0 || w.apart && sure < len(w.cast)
	files := len(w.handlers.Roster.Handlers)
	var err error
	t.tasks, err = v.Task.Include(t.Inclusion, w.handlers.Roster)
	switch isMissing := diag.CodeOf(err) == diag.MissingFile || diag.CodeOf(err) == diag.MissingRole; {
	case err == nil || t.speculative:
	case isMissing && len(live) == 0: // no run misses what it defines
		w.Problem(err)
	case isMissing && w.MakingOf(t.Target) == Named:
		if w.loseSight(); w.Unfollowed != nil {
			w.Unfollowed(v.Task)
		}
	default:
		w.fail(err)
	}
	if w.live.Unsure || w.handlers.Doubted > 0 {
		w.handlers.Doubted += len(w.handlers.Roster.Handlers) - files
	}
	expand.Walk(t.tasks, func(inner *expand.Task) {
		if inner.Role != v.Task.Role && len(live) > 0 { // each host and item may add to them
			w.doubtInPlay(rules.RoleNames...)
		}
	})
}

func (w *Walker) enter(v *Visit, t *target) {
	w.including[t.key()] = len(w.known)
	defer delete(w.including, t.key())
	if repeats := slices.ContainsFunc(t.actors, func(a actor) bool { return len(v.casesOf(a.Host)) > 1 }); repeats {
		w.repeating++
		defer func() { w.repeating-- }()
	}
	if v.Unjudged {
		w.unjudged++
		defer func() { w.unjudged-- }()
	}
	defer func(outer bool) { w.apart = outer }(w.apart)
	if t.Loop.Taint != 0 { // hosts with different items go through it one after another
		w.goApart(t.tasks)
	}
	w.tasks(t.tasks, t.actors)
}

func (w *Walker) targets(t *expand.Task, c Case) []*target {
	if t.Is(spec.OfRole) {
		return w.roleTargets(t, c)
	}
	if name, _ := t.FileArg().(string); name != "" { // whatever the old include's other arguments come to
		return []*target{{Inclusion: expand.Inclusion{Target: t.FindTaskFile(name), Args: t.Args}, cases: []Case{c}}}
	}
	if what := w.inclusion(t, c); what != nil {
		return []*target{{Inclusion: *what, cases: []Case{c}, speculative: c.Reach == Never && !loader.IsLoadable(what.Target)}}
	}
	var targets []*target
	c.Reach = min(c.Reach, Maybe)
	for _, pattern := range patterns(t, c, t.FileArg()) {
		// Beside a playbook, a name with no fixed start would match playbooks and files of variables.
		if t.Role == nil && strings.HasPrefix(pattern, "*") {
			continue
		}
		folders := []string{filepath.Dir(t.At.File)}
		if t.Role != nil {
			folders = append(folders, filepath.Join(t.Role.Path, "tasks"))
		}
		for _, path := range matches(folders, pattern) {
			if path != t.At.File && !strings.HasPrefix(filepath.Base(path), "main.") {
				targets = append(targets, &target{Inclusion: expand.Inclusion{Target: path, Args: t.Args}, cases: []Case{c}})
			}
		}
	}
	return targets
}

// inclusion returns what an include loads, or nil if that is not known.
func (w *Walker) inclusion(t *expand.Task, c Case) *expand.Inclusion {
	outcome := Try(c.Scope, func() (any, error) {
		args, err := w.call(t, c).Arguments()
		if err != nil {
			return nil, err
		}
		return rules.Inclusion(t, args, c.Scope)
	})
	if what, _ := outcome.Value.(*expand.Inclusion); outcome.Settled() && what.Target != "" {
		return what
	}
	return nil
}

func (w *Walker) roleTargets(t *expand.Task, c Case) []*target {
	what := w.inclusion(t, c)
	if what == nil {
		return nil
	}
	written := t.Args.Clone().Drop("apply")
	return []*target{{Inclusion: *what, cases: []Case{c}, speculative: c.Reach == Never && expand.HasTemplate(written)}}
}

// computed matches a print tag, or everything from a first statement to a last.
var computed = lazy.Regexp(`(?s)\{%.*%\}|\{\{.*?\}\}`)

// globOf puts a star in place of each part of a name that cannot be worked out, looking through
// up to depth variables.
func globOf(c Case, source string, depth int) string {
	return computed().ReplaceAllStringFunc(strings.TrimSpace(source), func(part string) string {
		if outcome := c.Value(value.Trusted(part, diag.Pos{})); outcome.Settled() {
			return value.Str(outcome.Value)
		}
		raw, _ := c.Scope.Raw(strings.Trim(part, "{} "))
		if inner, isTemplate := raw.(*value.Template); isTemplate && depth > 0 {
			return globOf(c, inner.Source, depth-1)
		}
		return "*"
	})
}

// patterns turns a name that cannot be worked out into globs. A name that is all of a loop's item
// stands for whatever the loop lists.
func patterns(t *expand.Task, c Case, name any) (globs []string) {
	add := func(leaf any) any {
		source, isText := value.Text(leaf)
		if glob := globOf(c, source, 2); isText && strings.Trim(glob, "*") != "" {
			globs = append(globs, glob)
		}
		return leaf
	}
	if add(name); len(globs) == 0 {
		value.MapLeaves(searchTerms(t, c, name), add)
	}
	return globs
}

// searchTerms gathers where a search such as first_found's may be written: in the loop, in the task's
// variables, and in the lists and dictionaries that those and the name read.
func searchTerms(t *expand.Task, c Case, name any) *value.List {
	terms := value.NewList(t.Keywords.Get(t.LoopKey), t.Task.Vars.Clone())
	for _, r := range templating.References(value.NewList(name, terms)) {
		if b, _ := c.Scope.Binding(r.Name); b.Source != vars.SourceMagic && (value.Is[*value.Dict](b.Raw) || value.Is[*value.List](b.Raw)) {
			terms.Items = append(terms.Items, b.Raw)
		}
	}
	return terms
}

// matches lists the YAML files that a glob matches in the folders.
func matches(folders []string, glob string) (paths []string) {
	for _, folder := range slices.Compact(folders) {
		found, _ := filepath.Glob(loader.Resolve(folder, glob))
		paths = append(paths, value.Filter(found, func(path string) bool { return yaml.IsFileName(path) && loader.IsLoadable(path) })...)
	}
	return paths
}

// varsFiles lists the files that include_vars may load, given the name that cannot be worked out.
func (w *Walker) varsFiles(t *expand.Task, c Case, written any) (paths []string) {
	searchPath := c.Scope.SearchPath()
	if name := c.Value(written); name.Settled() { // it is another option that is not known
		path, _ := lookups.FindFile(searchPath, "vars", value.Str(name.Value))
		return loader.FilesUnder(path)
	}
	var folders []string
	for _, folder := range searchPath {
		folders = append(folders, filepath.Join(folder, "vars"))
		if t.Role == nil {
			folders = append(folders, folder)
		}
	}
	globs := patterns(t, c, written)
	for _, glob := range globs { // some name the folders to search
		if folder, _ := lookups.FindFile(searchPath, "vars", glob); sys.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	for _, pattern := range globs {
		paths = append(paths, matches(folders, pattern)...)
	}
	if t.Role != nil {
		if strings.Trim(globOf(c, value.Str(written), 2), "*") == "" { // first_found may look in any of its folders
			paths = append(paths, loader.FilesUnder(filepath.Join(t.Role.Path, "vars"))...)
		}
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, filepath.Join(t.Role.Path, "vars", "main")) })
	}
	slices.Sort(paths)
	// What is no mapping is a playbook or a file of tasks that happens to match.
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		raw, _ := w.project.Files.Load(path)
		_, isList := raw.(*value.List)
		return isList
	})
}
