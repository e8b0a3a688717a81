package roletest

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// visit is one call to a mock host.
type visit struct {
	ctx     context.Context
	trial   *trial
	x       *exchange
	module  routing.Module // the one that is called, which the task's may only lead to
	args    *value.Dict
	call    *wire.Call // nil for a module that the engine sends no call for
	machine *machine
}

func failedWith(format string, args ...any) *value.Dict {
	return value.DictOf("changed", false, "failed", true, "msg", fmt.Sprintf(format, args...))
}

// carryOut does on the host what can be done there. A result that is final is not the mock's to change.
func (v *visit) carryOut(usual *value.Dict) (result *value.Dict, isFinal bool) {
	result, isFinal = v.treat(usual)
	if !result.Flag("failed") {
		return result, isFinal
	} else if v.x.mock != nil && v.x.mock.Task != "" { // the test has said how this very task ends
		v.x.sending.lack = nil
		return usual, false
	}
	return result, true
}

func (v *visit) treat(usual *value.Dict) (result *value.Dict, isFinal bool) {
	if own := v.module.Spec; own != nil && own.Managers != nil && v.x.Module.Name == v.module.Name && !slices.Contains(own.Managers, v.machine.manager) {
		return failedWith("the module %s needs %s, but this host's package manager is %s", v.module.Name, own.Managers[0], v.machine.manager), true
	}
	if v.module.Is(spec.GathersFacts) && usual.Has("ansible_facts") {
		v.machine.gather(usual.Dict("ansible_facts"))
	}
	if v.module.Is(spec.ReadOnly) && slices.ContainsFunc(v.x.reply.Result.Names(), func(key string) bool { return key != "changed" }) {
		v.believeMock()
		return usual, false
	}
	switch how := imitationOf(v.module, v.args); {
	case how == spec.Repeated || v.call == nil && v.module.Is(commands):
		return usual, false
	case how == spec.AsFetch:
		return v.fetch(usual), false
	case how == spec.AsMount:
		return v.mount(usual), false
	case how == spec.Recalled || how == spec.AsSoleSetting || v.call == nil:
		return v.recall(usual), false
	case how == spec.AsHostname:
		if usual.Set("changed", v.args.Text("name") != cmp.Or(v.machine.hostname, v.x.runsOn())); !v.x.check {
			v.machine.hostname = v.args.Text("name")
		}
		return usual, false
	case how == spec.AsTemporary:
		return v.makeTemporary(usual), false
	case how == spec.AsService:
		v.call = &wire.Call{Module: "service", Level: v.call.Level}
		v.args = value.DictOf("name", v.argument("name"), "state", v.argument("state"), "enabled", v.argument("enabled"))
	}
	return v.runModule(usual)
}

// runModule runs the real module. One that would start a program only tells whether it would.
func (v *visit) runModule(usual *value.Dict) (result *value.Dict, isFinal bool) {
	if v.module.Is(spec.Downloads) {
		v.noteNewChecksum()
	}
	var report overlay.Report
	result = v.assuming(func() (result *value.Dict) {
		result, report = v.send()
		return result
	})
	v.record(report, result)
	switch {
	case result.Flag("failed"):
		return result, true
	case report.Declined && v.module.Is(spec.Unpacks):
		return v.unpack(usual), false
	case report.Declined:
		return usual, false
	case v.module.Is(commands | spec.Unpacks): // creates or removes has made it skip itself
		if !v.x.check && result.Has("cmd") {
			result.Set("msg", strings.Replace(result.Text("msg"), "Would", "Did", 1))
		}
		return result, true
	case v.module.Is(spec.Remembers | spec.Downloads):
		return usual.With(result), false
	}
	return result, false
}

// send runs the call over the overlay, as the user that the task becomes.
func (v *visit) send() (*value.Dict, overlay.Report) {
	user, found := v.user()
	if !found {
		return failedWith("sudo: unknown user %s", v.x.sending.become), overlay.Report{}
	}
	var groups []int
	if user.UID != 0 {
		_, groups = v.machine.groupsOf(user)
	}
	view := v.machine.state.Begin(overlay.Task{Check: v.x.check}, v.account(), groups...)
	call := *v.call
	call.Args, call.Async, call.Dir = v.confined(), 0, cmp.Or(call.Dir, user.Home)
	if !v.machine.disk.IsDir(call.Dir) && v.call.Dir == "" {
		call.Dir = "/"
	}
	result := modules.RunOver(v.ctx, view, &call)
	return value.MapTexts(result, func(text string) string { return strings.TrimPrefix(text, overlay.Unforeseen) }), view.Report()
}

// confined returns the arguments with no ~name left, which a module would look up among this machine's users.
func (v *visit) confined() *value.Dict {
	args := v.args.Clone()
	confine := func(name string) string {
		if len(name) < 2 || name[0] != '~' || name[1] == '/' {
			return name
		} else if name = v.machine.root.ExpandUser(name); name[0] == '~' {
			return "./" + name
		}
		return name
	}
	for name := range v.args.All() {
		if option := v.option(name); option != nil && slices.Contains(pathOptions, option.Name) {
			args.Set(name, value.MapTexts(args.Get(name), confine))
		}
	}
	if v.module.Is(spec.RunsCommand) && !v.module.Is(spec.InShell) {
		args.Set("expand_argument_vars", false)
	}
	return args
}

var pathOptions = strings.Fields("path paths dest src creates removes chdir home skeleton ssh_key_file cron_file sysctl_file reposdir")

func (v *visit) option(name string) *spec.Option {
	if v.module.Spec == nil {
		return nil
	}
	return v.module.Spec.Option(name)
}

func (v *visit) argument(name string) any {
	given, _ := argumentOf(v.module, v.args, name)
	return given
}

func (v *visit) text(name string) string {
	if given := v.argument(name); given != nil {
		return value.Str(given)
	}
	return ""
}

func (v *visit) flag(name string) bool {
	on, _ := value.Bool(v.argument(name))
	return on
}

func (v *visit) user() (sys.User, bool) {
	if name := v.x.sending.become; name != "" && name != "root" {
		return v.machine.user(name)
	}
	return sys.User{Name: "root", Home: "/root"}, true
}

func (v *visit) account() sys.Account {
	user, _ := v.user()
	return sys.Account{UID: user.UID, GID: user.GID, Umask: overlay.Root.Umask}
}

// path returns where an argument leads, or "" if it is not given.
func (v *visit) path(argument string) string {
	name := v.text(argument)
	if name == "" {
		return ""
	}
	user, _ := v.user()
	folder := cmp.Or(user.Home, "/")
	if v.call != nil {
		folder = cmp.Or(v.call.Dir, folder)
	}
	if argument != "chdir" {
		folder = cmp.Or(v.path("chdir"), folder)
	}
	return v.machine.locateFrom(user.Home, folder, name)
}

// target is the path that the module works on, if it has one.
func (v *visit) target() string { return cmp.Or(v.path("path"), v.path("dest")) }

// record keeps what a module's run has shown of the host.
func (v *visit) record(report overlay.Report, result *value.Dict) {
	m := v.machine
	source := v.path("src")
	isSecret := v.x.isSecret() || v.call.NoLog || source != "" && m.secret[m.disk.RealPath(source)]
	for _, touch := range report.Touches {
		if differ := overlay.Differences(touch.Before, touch.After); differ&overlay.Content != 0 {
			delete(m.stubs, touch.Path)
			delete(m.checksums, touch.Path)
			m.secret[touch.Path] = m.secret[touch.Path] || isSecret
		}
		m.seenTo[touch.Path], m.absent[touch.Path] = true, !touch.After.Exists()
	}
	if result.Flag("failed") {
		return
	}
	target := v.target()
	if stat := result.Dict("stat"); stat != nil {
		m.absent[target] = !stat.Flag("exists")
		algorithm, sum, _ := strings.Cut(m.checksums[m.disk.RealPath(target)], ":")
		if stat.Has("checksum") && algorithm == cmp.Or(v.text("checksum_algorithm"), "sha1") && !strings.Contains(sum, "/") {
			stat.Set("checksum", sum)
		}
	} else if target != "" && !v.module.Is(spec.ReadOnly) && !v.x.check {
		m.seenTo[m.place(target)], m.absent[target] = true, v.text("state") == "absent" && v.module.Is(spec.MakesPath)
	}
	if !v.module.Is(spec.Downloads) {
		return
	}
	if dest := m.disk.RealPath(m.locate(result.Text("dest"))); m.root.Peek(dest, false).Vague&overlay.Content != 0 {
		_ = m.disk.Overwrite(dest, []byte("downloaded from "+v.text("url")+"\n"), 0o644) // the module has just made it
		m.checksums[dest] = v.text("checksum")
	}
}

// noteNewChecksum has a file downloaded anew if it came with another checksum.
func (v *visit) noteNewChecksum() {
	if known, wanted := v.machine.checksums[v.machine.disk.RealPath(v.target())], v.text("checksum"); known != "" && wanted != "" && known != wanted {
		v.args = v.args.With(value.DictOf("force", true))
	}
}

// settingArguments say what a call wants of a thing, where the other arguments say which thing.
var settingArguments = []string{"state", "enabled", "value", "version"}

// actionStates ask for something to be done, however the thing stands.
var actionStates = []string{"restarted", "reloaded", "remounted", "forcereinstall"}

// recall answers a call that is not carried out: it changes nothing if the last such call wanted the same.
func (v *visit) recall(usual *value.Dict) *value.Dict {
	if !usual.Flag("changed") {
		return usual
	}
	thing, wanted := v.module.Name, ""
	for _, name := range slices.Sorted(slices.Values(v.args.Names())) {
		if pair := " " + name + "=" + value.Repr(v.args.Get(name)); slices.Contains(settingArguments, name) || imitationOf(v.module, v.args) == spec.AsSoleSetting {
			wanted += pair
		} else {
			thing += pair
		}
	}
	for _, file := range v.x.sending.files {
		wanted += " " + file.SHA1
	}
	state := value.Str(v.args.Get("state"))
	before, known := v.machine.settled[thing]
	usual.Set("changed", !known || before != wanted || slices.Contains(actionStates, state) || v.flag("flush"))
	if !v.x.check {
		v.machine.settled[thing] = wanted
	}
	return usual
}

// believeMock puts on the host the file that a mock of stat says is there, so that other modules agree.
func (v *visit) believeMock() {
	stat, target := v.x.reply.Result.Dict("stat"), v.target()
	if !stat.Flag("exists") || target == "" {
		return
	} else if stat.Flag("isdir") {
		_ = v.machine.makeFolder(target, overlay.Root) // the mock has the last word, whatever is in the way
	} else {
		v.machine.makeStub(target, "", overlay.Root)
	}
	v.machine.unseen = true
}

// needSource fails unless src is on the host.
func (v *visit) needSource() *value.Dict {
	return v.assuming(func() *value.Dict {
		if !v.machine.disk.Exists(v.path("src")) {
			return failedWith("Source '%s' does not exist", v.text("src"))
		}
		return nil
	})
}

func (v *visit) fetch(usual *value.Dict) *value.Dict {
	if v.argument("fail_on_missing") != nil && !v.flag("fail_on_missing") && !v.machine.disk.Exists(v.path("src")) {
		return value.DictOf("changed", false, "file", v.text("src"), "msg", "the remote file does not exist, not transferring, ignored")
	} else if failure := v.needSource(); failure != nil {
		return failure
	}
	v.args = v.args.With(value.DictOf("value", v.machine.root.Peek(v.path("src"), true).SHA1))
	return v.recall(usual)
}

// unpack stands in for unarchive, which opens no archive here.
func (v *visit) unpack(usual *value.Dict) *value.Dict {
	if v.readsSource() {
		if failure := v.needSource(); failure != nil {
			return failure
		}
		v.args = v.args.With(value.DictOf("value", v.machine.root.Peek(v.path("src"), true).SHA1))
	}
	return v.recall(usual)
}

// makeTemporary stands in for tempfile, with a name that is the same in every test.
func (v *visit) makeTemporary(usual *value.Dict) *value.Dict {
	m, suffix := v.machine, v.text("suffix")
	stem := strings.TrimSuffix(m.locate(usual.Text("path")), suffix)
	name := stem + suffix
	for n := 2; m.settled[name] != ""; n++ { // a real one never comes twice
		name = fmt.Sprint(stem, n, suffix)
	}
	m.settled[name] = "taken"
	usual.Set("path", name)
	args := value.DictOf("path", name, "state", "touch", "mode", "0600")
	if v.text("state") == "directory" {
		args = value.DictOf("path", name, "state", "directory", "mode", "0700")
	}
	failure := v.assuming(func() *value.Dict {
		if !m.disk.IsDir(path.Dir(name)) {
			return failedWith("No such file or directory: '%s'", name)
		}
		return modules.RunOver(v.ctx, m.state.Begin(overlay.Task{}, v.account()), &wire.Call{Module: "file", Args: args, Level: m.level})
	})
	if failure.Flag("failed") {
		return failure
	}
	return usual
}

// leave puts on the host what a call that did something says that it leaves, and what its mock does.
func (v *visit) leave(result *value.Dict) {
	m := v.machine
	if !v.module.Is(spec.Overlaid | spec.ReadOnly) {
		m.doUnseen()
	}
	if !v.x.reply.isEmpty() {
		if refusal := m.add(&v.x.reply.state, v.x.mock.at); refusal != nil {
			_ = v.trial.refuse(refusal)
		}
	}
	if result.Flag("failed") || !v.module.Is(commands|spec.Unpacks) {
		return
	}
	if creates := v.path("creates"); creates != "" {
		m.makeStub(strings.NewReplacer("*", "x", "?", "x").Replace(creates), "", v.account())
	}
}
