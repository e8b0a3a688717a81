package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// assemble makes the plan from the notes, once the run is over.
func (g *Planner) assemble() *Plan {
	rank := map[string]int{}
	plan := &Plan{Stopped: g.report.Stopped}
	for _, host := range g.taking {
		if _, seen := rank[host]; !seen {
			rank[host], plan.Hosts = len(rank)-len(g.taking), append(plan.Hosts, host) // below zero, so before mere delegates
		}
	}
	var files []noted[File]
	diffs := map[[2]string]string{}
	for _, m := range g.machines {
		files = append(files, m.finalFiles(diffs)...)
	}
	var failures []noted[Failure]
	for _, loss := range g.report.Losses {
		for i, failure := range loss.Failures {
			failures = append(failures, noted[Failure]{i, loss.Host, Failure{Failure: *failure}})
		}
	}
	plan.Failures = group(failures, rank, func(f *Failure) (*[]string, any) { return &f.Hosts, []any{f.Task, f.At, f.Cause, f.Item} })
	plan.Files = group(files, rank, func(f *File) (*[]string, any) {
		return &f.Hosts, []any{f.Path, f.Certainty, f.Action, f.Before, f.After, changedLines(f.Diff), f.Withheld}
	})
	plan.Changes = group(surestChanges(g.notes.changes), rank, func(c *Change) (*[]string, any) { return &c.Hosts, *c })
	plan.Tasks = group(wholeTasks(g.notes.tasks), rank, func(t *Task) (*[]string, any) { return &t.Hosts, *t })
	plan.Risks = group(firstRisks(g.notes.risks), rank, func(r *Risk) (*[]string, any) { return &r.Hosts, *r })
	plan.Gaps = group(g.notes.gaps, rank, func(gap *Gap) (*[]string, any) { return &gap.Hosts, *gap })
	plan.Ran = group(g.notes.ran, rank, func(r *Ran) (*[]string, any) { return &r.Hosts, *r })
	plan.hideNamed(g.session.Vars.Foresight.Named.Hide)
	hideIn(reflect.ValueOf(plan).Elem(), g.session.Files.Secrets.Hide)
	return plan
}

// group makes one entry of those that are alike. parts returns an entry's list of hosts, and what tells it from others.
func group[T any](all []noted[T], rank map[string]int, parts func(*T) (hosts *[]string, key any)) (grouped []T) {
	slices.SortStableFunc(all, func(a, b noted[T]) int {
		return cmp.Or(a.turn-b.turn, rank[a.host]-rank[b.host], cmp.Compare(a.host, b.host))
	})
	index, listed := map[string]int{}, map[[2]string]bool{}
	for _, n := range all {
		_, key := parts(&n.entry)
		text := fmt.Sprintf("%#v", key)
		if _, seen := index[text]; !seen {
			index[text], grouped = len(grouped), append(grouped, n.entry)
		}
		if hosts, _ := parts(&grouped[index[text]]); n.host != "" && !listed[[2]string{text, n.host}] {
			*hosts, listed[[2]string{text, n.host}] = append(*hosts, n.host), true
		}
	}
	return grouped
}

// surestChanges keeps, of the same change on a host, the first that is sure, or else the first.
func surestChanges(all []noted[Change]) (kept []noted[Change]) {
	index := map[[5]string]int{}
	for _, n := range all {
		key := [5]string{n.host, string(n.entry.Kind), n.entry.Name, n.entry.Action, n.entry.Detail}
		if i, seen := index[key]; !seen {
			index[key], kept = len(kept), append(kept, n)
		} else if kept[i].entry.Verdict == May && n.entry.Verdict == Will {
			kept[i] = n
		}
	}
	return kept
}

// firstRisks keeps only the first of a loop's items that may fail.
func firstRisks(all []noted[Risk]) []noted[Risk] {
	seen := map[noted[Step]]bool{}
	return slices.DeleteFunc(all, func(n noted[Risk]) bool {
		key := noted[Step]{n.turn, n.host, n.entry.Step}
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

// wholeTasks joins the items of each loop: those that will report a change, and those that may.
func wholeTasks(all []noted[Task]) (whole []noted[Task]) {
	type key struct {
		turn           int
		host, delegate string
		verdict        Verdict
	}
	index := map[key]int{}
	for _, n := range all {
		k := key{n.turn, n.host, n.entry.Delegate, n.entry.Verdict}
		i, seen := index[k]
		if !seen {
			index[k], whole = len(whole), append(whole, n)
			continue
		}
		task := &whole[i].entry
		task.Commands, task.Subjects = append(task.Commands, n.entry.Commands...), append(task.Subjects, n.entry.Subjects...)
		task.Shown = task.Shown && n.entry.Shown
	}
	return whole
}
