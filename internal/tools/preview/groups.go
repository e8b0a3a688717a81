package preview

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/state"
)

// join carries out group_by or add_host if its outcome is certain, and otherwise doubts all that it could change.
func (w *Walker) join(t *expand.Task, a actor, c Case) {
	effects, outcome := w.run(t, c)
	m := effects.Membership
	// A new host counts among the play's, and one that leaves ungrouped changes their order.
	w.doubtInPlay(append([]string{"ansible_play_hosts_all"}, rules.RemainingHosts...)...)
	// The hosts like it have their own values, and so may have other keys.
	differs := len(a.like) > 0 && t.Is(spec.JoinsGroup) && t.LoopKey == "" && expand.HasTemplate(t.Args)
	// The inventory would hold a secret with no mark that it is one.
	if outcome.Settled() && !isSecret(t, outcome) && c.Reach == Sure && w.rescuable == 0 && t.Keyword(expand.RunOnce) == nil {
		w.joining = append(w.joining, m)
		for i := 0; i < len(a.like) && t.Is(spec.JoinsGroup); i++ {
			w.joining = append(w.joining, &action.Membership{Host: a.like[i].Name, Groups: m.Groups, Parents: m.Parents})
		}
		w.regrouped = w.regrouped || differs
		return
	}
	w.regrouped, w.Open = true, w.Open || t.Is(spec.JoinsGroup)
	w.doubt("groups", "group_names")
	if t.Is(spec.AddsHost) {
		w.doubt("hostvars")
		w.doubt(t.Args.Names()...)
	}
	var globs []string
	for _, option := range []string{"key", "parents", "groups", "group", "groupname"} {
		for _, written := range value.FlatStrings(t.Args.Get(option)) {
			globs = append(globs, strings.FieldsFunc(globOf(c, written, 2), func(r rune) bool { return r == ',' })...)
		}
	}
	w.doubtGroups(t.Context.Vars.Play.BaseDir, globs)
}

// enrol adds the hosts that a task has put in groups, in the order in which they run.
func (w *Walker) enrol(t *expand.Task) {
	if len(w.joining) == 0 {
		return
	} else if t.Is(spec.JoinsGroup) {
		slices.SortStableFunc(w.joining, func(a, b *action.Membership) int { return w.order[a.Host] - w.order[b.Host] })
	}
	w.state.Apply(state.Join{Memberships: w.joining, At: t.At})
	if w.joining = nil; w.state.Fault() != nil {
		w.fail(diag.Locate(w.state.Fault(), t.At))
	}
}

func (w *Walker) doubt(names ...string) {
	for _, name := range names {
		w.project.Vars.Doubted[name], w.doubtedForGood[name] = true, true
	}
	w.project.Vars.InventoryChanged()
}

// doubtInPlay is doubt until the end of the play.
func (w *Walker) doubtInPlay(names ...string) {
	for _, name := range names {
		w.project.Vars.Doubted[name] = true
	}
}

// doubtGroups doubts the variables of the groups that match, and of those above them.
func (w *Walker) doubtGroups(playbookDir string, globs []string) {
	inv := w.project.Inventory
	var mayJoin func(group string) bool
	mayJoin = func(group string) bool {
		_, children := inv.Outline(group)
		matches := func(glob string) bool {
			return re.Fnmatch(group, strings.ReplaceAll(strings.TrimSpace(glob), " ", "-"))
		}
		return group != "all" && (slices.ContainsFunc(globs, matches) || slices.ContainsFunc(children, mayJoin))
	}
	for group := range inv.Groups().All() {
		if mayJoin(group) {
			variables, _ := inv.GroupVars(group, playbookDir)
			w.doubt(variables.Names()...)
		}
	}
	for _, file := range w.InventoryFiles(playbookDir) {
		if file.Kind == "group_vars" && mayJoin(file.Owner) {
			loaded, _ := w.project.Files.LoadVars(file.Path) // a run reports it if a host joins
			w.doubt(loaded.Names()...)
		}
	}
}
