package roletest

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// Coverage says how much of the content the tests reached.
type Coverage struct {
	Share
	Roles []Share // by name. The one with no name is the playbooks' own tasks
	Gaps  []Note
}

// Share is the coverage of one role, or of everything.
type Share struct {
	Role             string
	Tasks, TasksRun  int
	Sides, SidesSeen int // each condition of a when has two sides
}

// side is a condition with one of its values.
type side struct {
	at    diag.Pos
	holds bool
}

// realPaths gives one name to a file that is reached by several paths.
type realPaths map[string]string

func (r realPaths) of(at diag.Pos) diag.Pos {
	if r[at.File] == "" {
		r[at.File] = sys.RealPath(at.File)
	}
	at.File = r[at.File]
	return at
}

// testedContent returns the roles that were tested, those in some more folders, and all that the tested playbooks lead to.
func testedContent(trials []*trial, roles []string) (contents []*content) {
	var own *content
	for _, t := range trials {
		if t.plan == nil {
			continue
		}
		if own == nil {
			own = newContent(t.project, false)
			contents = append(contents, own)
		}
		if t.Playbook == "" {
			if tested := t.testedRole(); tested != nil {
				own.addRole(tested.FullName(), tested.Path)
			}
		} else {
			contents = append(contents, t.reachable())
		}
	}
	if own != nil {
		for _, folder := range roles {
			own.addRole(filepath.Base(folder), folder)
		}
	}
	return contents
}

func cover(trials []*trial, roles []string) *Coverage {
	contents := testedContent(trials, roles)
	if contents == nil {
		return nil
	}
	paths, ran, seen := realPaths{}, map[diag.Pos]bool{}, map[side]bool{}
	for _, t := range trials {
		for _, s := range t.steps {
			if s.runs > 0 {
				ran[paths.of(s.Task.Task.At)] = true
			}
		}
		for s := range t.sides {
			seen[side{paths.of(s.at), s.holds}] = true
		}
	}
	c, tasks, conditions := &Coverage{}, map[diag.Pos]writtenTask{}, map[diag.Pos]writtenCondition{}
	for _, part := range contents {
		for _, task := range part.tasks {
			tasks[paths.of(task.At)] = task
		}
		for _, condition := range part.conditions {
			conditions[paths.of(condition.At)] = condition
		}
		for _, err := range part.unreadable {
			problem := problemOf(err)
			c.Gaps = append(c.Gaps, Note{problem.At, "cannot be read: " + problem.Message})
		}
	}
	shares := map[string]*Share{}
	sharesOf := func(role string) []*Share {
		if shares[role] == nil {
			shares[role] = &Share{Role: role}
		}
		return []*Share{&c.Share, shares[role]}
	}
	for at, task := range tasks {
		for _, s := range sharesOf(task.role) {
			c.count(&s.Tasks, &s.TasksRun, ran[at], Note{at, "never ran: " + task.name()})
		}
	}
	for at, condition := range conditions {
		text := value.Str(inert(condition.Value))
		for _, s := range sharesOf(condition.role) {
			c.count(&s.Sides, &s.SidesSeen, seen[side{at, true}], Note{at, "never true: " + text})
			c.count(&s.Sides, &s.SidesSeen, seen[side{at, false}], Note{at, "never false: " + text})
		}
	}
	for _, role := range slices.Sorted(maps.Keys(shares)) {
		c.Roles = append(c.Roles, *shares[role])
	}
	slices.SortFunc(c.Gaps, compareNotes)
	c.Gaps = slices.Compact(c.Gaps)
	return c
}

func (c *Coverage) count(total, reached *int, isReached bool, gap Note) {
	if *total++; isReached {
		*reached++
	} else {
		c.Gaps = append(c.Gaps, gap)
	}
}

// testedRole returns the role that the test names, which is the last to end.
func (t *trial) testedRole() (tested *expand.RoleUse) {
	t.plan.Plays[0].Walk(func(task *expand.Task) { tested = task.Role })
	for tested != nil && tested.Parent != nil {
		tested = tested.Parent
	}
	return tested
}
