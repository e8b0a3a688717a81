package roletest

import (
	"cmp"
	"path"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// A test cannot know what a package or a command makes. So once one has run on a host, a task that
// fails for want of a folder, a file to edit or an account is given that, and is tried again.

// lack is something that a host does not have.
type lack struct {
	kind lackKind
	name string
}

type lackKind string

const (
	lacksUser   lackKind = "user"
	lacksGroup  lackKind = "group"
	lacksFolder lackKind = "folder"
	lacksFile   lackKind = "file"
)

func (l lack) String() string { return string(l.kind) + " " + l.name }

// key names the key of a test that would supply it.
func (l lack) key() string {
	return cmp.Or(map[lackKind]string{lacksUser: "users", lacksGroup: "user_groups"}[l.kind], "files")
}

// assuming returns the result of try, which is run again after each assumption.
func (v *visit) assuming(try func() *value.Dict) *value.Dict {
	result := try()
	if !result.Flag("failed") {
		return result
	}
	for _, l := range v.needs() {
		if !v.machine.lacks(l) {
			continue
		} else if !v.mayAssume(l) {
			v.x.sending.lack = &l
			break
		}
		v.supply(l)
		if !v.x.isSecret() {
			v.trial.remark(&v.trial.result.Assumed, v.x.Task.Task.At, "there is the "+l.String())
		}
		if v.readsContent(l) {
			v.trial.remark(&v.trial.result.Remarks, v.x.Task.Task.At, "'"+v.x.Task.Name+"' reads a file that is only assumed, and so is empty")
		}
		if result = try(); !result.Flag("failed") {
			break
		}
	}
	return result
}

func (v *visit) mayAssume(l lack) bool {
	m := v.machine
	switch {
	case l.kind == lacksFolder && m.stubs[l.name]:
		return true
	case v.trial.Assume != nil && !*v.trial.Assume:
		return false
	case v.readsContent(l) && v.mayFail(): // the task is there to find out
		return false
	}
	return (m.unseen || v.x.mock != nil) && (l.key() != "files" || !m.isKnownAbsent(l.name))
}

func (v *visit) readsContent(l lack) bool {
	return v.module.Is(spec.ReadOnly) && l.kind == lacksFile && v.call != nil
}

// mayFail reports whether the task provides for its own failure.
func (v *visit) mayFail() bool {
	task := v.x.Task.Task
	return task.Keywords.Has("failed_when") || task.Keyword(expand.IgnoreErrors) != nil
}

func (m *machine) lacks(l lack) bool {
	switch l.kind {
	case lacksUser:
		_, found := m.user(l.name)
		return !found
	case lacksGroup:
		return !m.hasGroup(l.name)
	case lacksFolder:
		return !m.disk.Exists(l.name) || m.stubs[l.name]
	}
	return !m.disk.Exists(l.name)
}

func (v *visit) supply(l lack) {
	m := v.machine
	switch l.kind { // if one of these fails, so does the task
	case lacksUser:
		_ = m.addUser(&userState{placed: placed{name: l.name}})
	case lacksGroup:
		m.do("group", "name", l.name, "system", true)
	case lacksFolder:
		_ = m.makeFolder(l.name, v.account())
	case lacksFile:
		text := ""
		if v.module.Is(spec.WritesSource) { // so that copies of two such files differ
			text = "made at " + l.name + "\n"
		}
		m.makeStub(l.name, text, v.account())
	}
}

// readsSource reports whether src is something that must be on the host.
func (v *visit) readsSource() bool {
	if v.module.Is(spec.MakesPath) {
		return strings.HasPrefix(v.text("src"), "/")
	}
	return len(v.x.sending.files) == 0 && v.text("src") != "" && !v.args.Flag("_tree") && !strings.Contains(v.text("src"), "://")
}

// needs lists what the call may depend on, with the least daring assumption first.
func (v *visit) needs() (needs []lack) {
	need := func(kind lackKind, names ...string) {
		for _, name := range names {
			if name != "" {
				needs = append(needs, lack{kind, name})
			}
		}
	}
	need(lacksUser, v.x.sending.become, v.text("owner"), v.text("user"))
	need(lacksGroup, v.text("group"))
	for _, groups := range value.Strings(v.argument("groups")) {
		need(lacksGroup, strings.Split(groups, ",")...)
	}
	need(lacksFolder, v.path("chdir"))
	if v.readsSource() && (strings.HasSuffix(v.text("src"), "/") || v.option("delimiter") != nil) {
		need(lacksFolder, v.path("src"))
	} else if v.readsSource() {
		need(lacksFile, v.path("src"))
	}
	target, state := v.target(), v.text("state")
	isEdited := v.module.Is(spec.OnlyFiles) && v.path("path") != "" && !v.flag("create") && (!v.module.Is(spec.MakesPath) || state == "" || state == "file")
	switch {
	case target == "" || v.module.Is(spec.ReadOnly):
	case v.module.Is(spec.Unpacks | spec.NoCheckMode), v.machine.stubs[target] && state == "directory":
		need(lacksFolder, target)
	case isEdited:
		need(lacksFile, target)
	case v.module.Is(spec.Downloads) && strings.HasSuffix(v.text("dest"), "/"):
		need(lacksFolder, target)
	default:
		need(lacksFolder, path.Dir(target))
	}
	for folder := path.Dir(target); len(folder) > 1; folder = path.Dir(folder) {
		if v.machine.stubs[folder] {
			needs = append([]lack{{lacksFolder, folder}}, needs...)
		}
	}
	return needs
}
