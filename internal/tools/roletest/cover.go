package roletest

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// Coverage says how much of the content the tests reached.
type Coverage struct {
	Tasks, TasksRun  int
	Sides, SidesSeen int // each condition of a when has two sides
	Gaps             []Note
}

// side is a condition with one of its values.
type side struct {
	at    diag.Pos
	holds bool
}

// cover measures the roles that were found or tested, and all that the tested playbooks lead to.
func cover(trials []*trial, roles []string) *Coverage {
	realPaths := map[string]string{} // one file may be reached by several paths
	located := func(at diag.Pos) diag.Pos {
		if realPaths[at.File] == "" {
			realPaths[at.File] = sys.RealPath(at.File)
		}
		at.File = realPaths[at.File]
		return at
	}
	ran, seen := map[diag.Pos]bool{}, map[side]bool{}
	var contents []*content
	var own *content
	for _, t := range trials {
		if t.plan == nil {
			continue
		}
		for _, s := range t.steps {
			ran[located(s.Task.Task.At)] = ran[located(s.Task.Task.At)] || s.runs > 0
		}
		for s := range t.sides {
			seen[side{located(s.at), s.holds}] = true
		}
		if own == nil {
			own = newContent(t.project, false)
			contents = append(contents, own)
		}
		if t.Playbook != "" {
			contents = append(contents, t.reachable())
		} else if tested := t.testedRole(); tested != nil {
			own.addRole(tested.FullName(), tested.Path)
		}
	}
	if own == nil {
		return nil
	}
	for _, folder := range roles {
		own.addRole(filepath.Base(folder), folder)
	}
	c, tasks, conditions := &Coverage{}, map[diag.Pos]string{}, map[diag.Pos]string{}
	for _, part := range contents {
		for _, task := range part.tasks {
			tasks[located(task.At)] = task.name()
		}
		for _, condition := range part.conditions {
			conditions[located(condition.At)] = value.Str(inert(condition.Value))
		}
		for _, err := range part.unreadable {
			problem := problemOf(err)
			c.Gaps = append(c.Gaps, Note{problem.At, "cannot be read: " + problem.Message})
		}
	}
	for at, name := range tasks {
		c.count(&c.Tasks, &c.TasksRun, ran[at], Note{at, "never ran: " + name})
	}
	for at, text := range conditions {
		c.count(&c.Sides, &c.SidesSeen, seen[side{at, true}], Note{at, "never true: " + text})
		c.count(&c.Sides, &c.SidesSeen, seen[side{at, false}], Note{at, "never false: " + text})
	}
	slices.SortFunc(c.Gaps, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line, cmp.Compare(a.Text, b.Text))
	})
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
