package overlay

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"unique"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// Task says what a view is for.
type Task struct {
	// Name stands for the task in doubts, as in "whether /etc/app exists after NAME".
	Name string
	// Check says that the task would itself run in check mode, and so leaves nothing.
	Check bool
	// Unsure, if set, is the unknown on which it depends whether the task runs at all.
	Unsure string
	// Sketchy, if set, is the unknown for which a placeholder stands in the content that it writes.
	Sketchy string
	// Tolerant says that the run goes on if the task fails, so that after a doubt it may have done nothing.
	Tolerant bool
}

// View is a state during one run of a module. The methods that a module calls do nothing on a nil View,
// which stands for the real machine.
type View struct {
	state   *State
	task    Task
	account sys.Account
	groups  []int
	dir     string // where relative paths start

	fog, wild string // the causes of those that were there before the task

	report  Report
	changes []change
	undo    journal
	touched map[string]*touched
	order   []string
	made    map[string]string    // the contents that are new
	wanted  []string             // those that the controller has yet to send
	names   map[[2]int][2]string // of users and groups, by their numbers
}

// begin opens a view for this process's account.
func (s *State) begin(task Task) *View {
	groups, _ := os.Getgroups()
	dir, _ := os.Getwd()
	return s.beginAs(task, sys.Real.Account(), groups, dir)
}

func (s *State) beginAs(task Task, account sys.Account, groups []int, dir string) *View {
	return &View{
		state: s, task: task, account: account, groups: groups, dir: dir, fog: s.fog.cause, wild: s.wild.cause,
		touched: map[string]*touched{}, made: map[string]string{}, names: map[[2]int][2]string{},
	}
}

func (v *View) change(c change) {
	if v.state.bare { // which has no replica, and takes nothing back
		v.state.apply(c, nil)
		return
	}
	v.state.apply(c, &v.undo)
	v.changes = append(v.changes, c)
}

func (v *View) keep(sum, content string) {
	if v.state.blobs[sum] = unique.Make(content); !v.state.bare {
		v.made[sum] = content
	}
}

// Disk returns the view's files.
func (v *View) Disk() sys.Disk {
	if v == nil {
		return sys.Real
	}
	return sys.Disk{FS: files{v, false}}
}

// Quietly returns the same files for work on the side, such as a backup. It raises no doubt, and is not reported.
func (v *View) Quietly() sys.Disk {
	if v == nil {
		return sys.Real
	}
	return sys.Disk{FS: files{v, true}}
}

// IsBare reports whether there is no machine beneath, so that no program can be asked anything.
func (v *View) IsBare() bool { return v != nil && v.state.bare }

// Acts reports whether the module is to leave here what it would do.
func (v *View) Acts() bool { return v != nil && !v.task.Check }

// Keeps reports whether content of a size is kept.
func (v *View) Keeps(size int64) bool { return v == nil || v.state.bare || size <= LargestKept }

// Doubt notes an unknown on which the module's outcome depends, unless cause is empty.
func (v *View) Doubt(cause string) {
	if v != nil {
		v.report.Doubt = cmp.Or(v.report.Doubt, cause)
	}
}

// Doubted returns the first of those so far, or nothing.
func (v *View) Doubted() string {
	if v == nil {
		return ""
	}
	return v.report.Doubt
}

// Decline notes that the module leaves its work undone, as it cannot be done here.
func (v *View) Decline() {
	if v != nil {
		v.report.Declined = true
	}
}

// Guess notes that part of the result is unknown although the outcome is not.
func (v *View) Guess(cause string) {
	if v != nil {
		v.report.Guess = cmp.Or(v.report.Guess, cause)
	}
}

// Outcome names what the view's own task comes to, as the cause of a doubt.
func (v *View) Outcome() string { return "the outcome of " + v.task.Name }

// TaskName returns the Name of the view's task.
func (v *View) TaskName() string { return v.task.Name }

// mist returns the latest earlier task that may have made something of a kind unseen, or nothing.
func (v *View) mist(kind Kind) string {
	switch {
	case v == nil:
		return ""
	case kind == Packages:
		return v.wild
	}
	return v.fog
}

// DoubtAbsence raises a doubt if an earlier task may have made something of a kind, and reports whether.
func (v *View) DoubtAbsence(kind Kind, question string) bool {
	task := v.mist(kind)
	if task != "" {
		v.Doubt(question + " after " + task)
	}
	return task != ""
}

// Fog notes that the task may make any file, account or service, and with packages any of those.
func (v *View) Fog(packages bool) {
	if !v.Acts() || v.state.bare {
		return
	}
	c := change{operation: fog, cause: v.task.Name}
	if packages {
		c.operation = wild
	}
	v.change(c)
}

// Blur notes that the task may do anything at or below a path.
func (v *View) Blur(path string) {
	if v.Acts() && !v.state.bare {
		v.blur(path, v.task.Name)
	}
}

func (v *View) blur(path, cause string) {
	disk := v.Quietly()
	path = v.ExpandUser(path)
	for _, resolved := range slices.Compact([]string{disk.RealPath(sys.Dir(path)) + "/" + path[strings.LastIndexByte(path, '/')+1:], disk.RealPath(path)}) {
		v.change(change{operation: blur, path: resolved, cause: cause})
	}
}

// Name notes that the task may do anything to the package, service or account of a name.
func (v *View) Name(word string) {
	if v.Acts() && !v.state.bare {
		v.change(change{operation: name, path: word, cause: v.task.Name})
	}
}

// Recall returns what earlier tasks have left in a setting, or else actual. The setting of a package, a service or
// an account has its name, perhaps followed by a blank and an aspect. It raises a doubt if the value is unsure.
func (v *View) Recall(kind Kind, name, actual string) string {
	if v == nil {
		return actual
	}
	s, remembered := v.state.settings[key{kind, name}]
	subject, _, _ := strings.Cut(name, " ")
	if named := v.state.words[subject]; named.at > s.at {
		v.Doubt("what " + named.cause + " does to the " + string(kind) + " " + subject)
	}
	if !remembered {
		return actual
	}
	v.report.Foreseen = true
	v.Doubt(s.cause)
	return s.value
}

// Recollect returns every setting of a kind that earlier tasks have left, by name.
func (v *View) Recollect(kind Kind) map[string]string {
	if v == nil {
		return nil
	}
	all := map[string]string{}
	for k := range maps.Keys(v.state.settings) {
		if k.kind == kind {
			all[k.name] = v.Recall(kind, k.name, "")
		}
	}
	return all
}

// Remember leaves a setting for later tasks.
func (v *View) Remember(kind Kind, name, value string) {
	if v.Acts() {
		v.change(change{operation: remember, kind: kind, path: name, value: value, cause: cmp.Or(v.task.Unsure, v.task.Sketchy)})
	}
}

// Note reports something that the task would do, other than to files.
func (v *View) Note(effect Effect) {
	if v.Acts() {
		v.report.Effects = append(v.report.Effects, effect)
	}
}

// Noted counts the effects so far.
func (v *View) Noted() int { return len(v.report.Effects) }

// Accounts returns the machine's users and groups, whose files may have been changed here.
func (v *View) Accounts() sys.Accounts {
	if v == nil {
		return sys.FindEntry
	}
	return func(ctx context.Context, database string, field int, key string) []string {
		text, _ := v.Quietly().ReadFile("/etc/" + database)
		if fields := sys.ScanEntries(string(text), field, key); fields != nil || v.state.bare {
			return fields
		}
		if actual, _ := os.ReadFile("/etc/" + database); sys.ScanEntries(string(actual), field, key) != nil {
			return nil // an earlier task would have removed it
		}
		return sys.FindEntry(ctx, database, field, key)
	}
}

// ExpandUser replaces a leading ~name by the home that the account would have.
func (v *View) ExpandUser(path string) string {
	if v == nil || !strings.HasPrefix(path, "~") {
		return path
	}
	user, _, _ := strings.Cut(path[1:], "/")
	if account, found := v.Accounts().LookupUser(context.Background(), user); found {
		return strings.TrimSuffix(account.Home, "/") + path[1+len(user):]
	}
	return path
}
