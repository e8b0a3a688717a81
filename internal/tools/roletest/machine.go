package roletest

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/configparser"
	"github.com/gplay-project/gplay/modules"
)

// machine is a mock host: an overlay with nothing beneath it, and what is known of the tasks that were not carried out.
type machine struct {
	start sync.Once
	mu    sync.Mutex

	state   *overlay.State
	root    *overlay.View // for looking, as root
	disk    sys.Disk
	level   compat.Level
	manager string // of packages

	unseen    bool              // something has run that may have made files and accounts
	absent    map[string]bool   // the paths that are known to be missing in spite of that
	stubs     map[string]bool   // the empty files that stand for something of an unknown kind
	settled   map[string]string // the state that each call which was not carried out has asked for
	checksums map[string]string // of downloads, by path, as get_url was given them
	seenTo    map[string]bool   // the paths that a task has written, or has found as it wants them
	secret    map[string]bool
	hostname  string // if a task has set it
}

// machine returns a host, which is in the test's starting state when it is first asked for.
func (t *trial) machine(name string) *machine {
	_, listed := t.ranks[name]
	if !listed && (name == "127.0.0.1" || name == "::1") {
		name = "localhost"
	}
	t.mu.Lock()
	if t.machines[name] == nil {
		t.machines[name] = &machine{}
	}
	m := t.machines[name]
	t.mu.Unlock()
	m.start.Do(func() {
		m.install(t.factsOf(name), t.project.Level)
		m.unseen = !listed || name == "localhost" // such as the controller, which has the project and whatever else
		given := t.state
		for _, g := range t.groupsByDepth() {
			if !g.isEmpty() && t.isAmong(name, g.name) {
				given = g.over(given)
			}
		}
		if own := t.ownHosts[name]; own != nil {
			given = own.over(given)
		}
		if refusal := m.add(&given, t.at); refusal != nil {
			_ = t.refuse(refusal)
		}
	})
	return m
}

// do runs a native module as root.
func (m *machine) do(module string, args ...any) *value.Dict {
	given := value.DictOf(args...)
	for _, name := range given.Names() {
		if v := given.Get(name); v == nil || v == "" {
			given.Delete(name)
		}
	}
	return modules.RunOver(context.Background(), m.state.Begin(overlay.Task{}, overlay.Root), &wire.Call{Module: module, Args: given, Level: m.level})
}

func refusalOf(result *value.Dict, at diag.Pos) *diag.Error {
	if !result.Flag("failed") {
		return nil
	}
	return diag.Errorf(at, "a host cannot be given this: %s", result.Text("msg"))
}

// add brings a state about. at is for those of its parts that have no position.
func (m *machine) add(s *state, at diag.Pos) (refusal *diag.Error) {
	for _, name := range s.UserGroups {
		refusal = cmp.Or(refusal, refusalOf(m.do("group", "name", name), at))
	}
	for _, u := range s.Users {
		refusal = cmp.Or(refusal, m.addUser(u))
	}
	if s.Packages != nil {
		refusal = cmp.Or(refusal, refusalOf(m.do("apt", "name", s.Packages), at)) // all managers share one memory
		m.doUnseen()
	}
	for _, service := range s.Services {
		enabled := cmp.Or(service.Enabled, new(service.State != "stopped"))
		refusal = cmp.Or(refusal, refusalOf(m.do("service", "name", service.name, "state", cmp.Or(service.State, "started"), "enabled", *enabled), service.at))
	}
	for _, f := range s.Files {
		refusal = cmp.Or(refusal, m.addFile(f))
	}
	return refusal
}

func (m *machine) addUser(u *userState) *diag.Error {
	for _, name := range u.MemberOf {
		m.do("group", "name", name) // the user's failure says what is wrong with it
	}
	var uid, primary any
	if u.UID != nil {
		uid = *u.UID
	}
	if m.hasGroup(u.name) {
		primary = u.name
	}
	groups := strings.Join(u.MemberOf, ",")
	return refusalOf(m.do("user", "name", u.name, "uid", uid, "home", u.Home, "shell", u.Shell, "group", primary, "groups", groups), u.at)
}

func (m *machine) addFile(f *fileState) *diag.Error {
	if !strings.HasPrefix(f.name, "/") && !strings.HasPrefix(f.name, "~") {
		return diag.Errorf(f.at, "the path %s must start with / or ~", f.name)
	}
	name, isFolder := m.locate(f.name), f.State == "directory" || strings.HasSuffix(f.name, "/")
	if isFolder && (f.Content.given || f.Src+f.Target != "") {
		return diag.Errorf(f.at, "a path that ends in a slash is a folder, which has no content or target")
	}
	text, err := f.text()
	switch {
	case err != nil:
	case f.State == "absent":
		m.absent[name], err = true, m.disk.RemoveAll(name)
	case isFolder:
		err = m.makeFolder(name, overlay.Root)
	case f.Target != "":
		_ = m.disk.Remove(name) // what an outer setup has put there
		err = cmp.Or(m.makeFolder(path.Dir(name), overlay.Root), m.disk.Symlink(f.Target, name))
	default:
		delete(m.stubs, name)
		err = cmp.Or(m.makeFolder(path.Dir(name), overlay.Root), m.disk.Overwrite(name, text, 0o644))
	}
	if err != nil {
		return diag.Errorf(f.at, "a host cannot be given this: %w", err)
	} else if !f.Mode.given && f.Owner+f.Group == "" {
		return nil
	}
	return refusalOf(m.do("file", "path", name, "mode", f.Mode.value, "owner", f.Owner, "group", f.Group, "follow", false), f.at)
}

func (f *fileState) text() ([]byte, error) {
	if f.Src == "" && f.Content.value == nil {
		return nil, nil
	} else if f.Src == "" {
		return []byte(value.Str(f.Content.value)), nil
	}
	root, err := os.OpenRoot(filepath.Dir(f.at.File)) // which no link leads out of
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.Open(f.Src)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return sys.ReadAllInput(file)
}

// locate makes a path absolute as root would.
func (m *machine) locate(name string) string { return m.locateFrom("/root", "/root", name) }

func (m *machine) locateFrom(home, folder, name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = home + name[1:]
	}
	if name = m.root.ExpandUser(name); path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(folder, name)
}

// makeFolder is mkdir -p, with an account as the owner. A stub that is in the way turns out to have been a folder.
func (m *machine) makeFolder(name string, owner sys.Account) error {
	if m.disk.IsDir(name) {
		return nil
	} else if err := m.makeFolder(path.Dir(name), overlay.Root); err != nil {
		return err
	}
	if m.stubs[name] {
		delete(m.stubs, name)
		_ = m.disk.Remove(name) // or else Mkdir fails
	}
	return cmp.Or(m.disk.Mkdir(name, 0o755), m.disk.Lchown(name, owner.UID, owner.GID))
}

// makeStub sees that there is something at a path.
func (m *machine) makeStub(name, text string, owner sys.Account) {
	if m.root.Peek(name, false).Exists() || m.makeFolder(path.Dir(name), owner) != nil {
		return
	}
	m.stubs[name] = cmp.Or(m.disk.Overwrite(name, []byte(text), 0o644), m.disk.Lchown(name, owner.UID, owner.GID)) == nil
}

// doUnseen notes that something has run whose effects are not known.
func (m *machine) doUnseen() {
	m.unseen = true
	clear(m.absent)
}

func (m *machine) isKnownAbsent(name string) bool {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if m.absent[name] && !m.disk.Exists(name) {
			return true
		}
	}
	return false
}

func (m *machine) user(name string) (sys.User, bool) {
	if uid, err := strconv.Atoi(name); err == nil {
		user, _ := m.root.Accounts().LookupUID(context.Background(), uid)
		user.UID, user.Home = uid, cmp.Or(user.Home, "/")
		return user, true
	}
	return m.root.Accounts().LookupUser(context.Background(), name)
}

func (m *machine) hasGroup(name string) bool {
	_, err := strconv.Atoi(name)
	return err == nil || m.root.Accounts()(context.Background(), "group", 0, name) != nil
}

// groupsOf returns the names and numbers of all of a user's groups.
func (m *machine) groupsOf(user sys.User) (names []string, numbers []int) {
	text, _ := m.disk.ReadFile("/etc/group")
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 4 {
			if gid, _ := strconv.Atoi(fields[2]); gid == user.GID || slices.Contains(strings.Split(fields[3], ","), user.Name) {
				names, numbers = append(names, fields[0]), append(numbers, gid)
			}
		}
	}
	return names, numbers
}

// gather adds to a host's facts those that depend on its state.
func (m *machine) gather(facts *value.Dict) *value.Dict {
	const folder = "/etc/ansible/facts.d/"
	local := value.NewDict(0)
	for _, file := range m.disk.Names(folder) {
		name, isFact := strings.CutSuffix(file, ".fact")
		if isProgram := m.root.Peek(folder+file, true).Mode&0o100 != 0; !isFact || isProgram {
			continue
		}
		text, _ := m.disk.ReadFile(folder + file)
		if data, err := value.ParseJSON(string(text)); err == nil {
			local.Set(name, data)
		} else if sections, valid := configparser.Read(string(text)); valid {
			local.Set(name, sections)
		}
	}
	facts.Set("ansible_local", value.Merge(facts.Dict("ansible_local"), local))
	if short, _, _ := strings.Cut(m.hostname, "."); short != "" {
		facts.Update(value.DictOf("ansible_hostname", short, "ansible_nodename", m.hostname))
	}
	return facts
}

// verifySetting checks a package, a service, a user or a group.
func (t *trial) verifySetting(e *expectation, hosts []string) *Problem {
	either := func(holds bool, yes, no string) string { return map[bool]string{true: yes, false: no}[holds] }
	for _, host := range listOr(hosts, hostsOf(t.steps)) {
		m, want := t.machine(host), cmp.Or(e.State, "present")
		var what, got string
		switch {
		case e.Package != "":
			what, got = "package "+e.Package, either(m.do("package_facts").Dict("ansible_facts").Dict("packages").Has(e.Package), "present", "absent")
		case e.Service != "":
			aspect := func(name string) bool {
				return m.root.Recall(overlay.Services, strings.TrimSuffix(e.Service, ".service")+" "+name, "") == "yes"
			}
			what, want, got = "service "+e.Service, cmp.Or(e.State, "started"), either(aspect("running"), "started", "stopped")
			if e.Enabled != nil && (e.State == "" || want == got) {
				want, got = either(*e.Enabled, "enabled", "disabled"), either(aspect("enabled"), "enabled", "disabled")
			}
		case e.User != "":
			user, exists := m.root.Accounts().LookupUser(context.Background(), e.User)
			what, got = "user "+e.User, either(exists, "present", "absent")
			groups, _ := m.groupsOf(user)
			if i := slices.IndexFunc(e.MemberOf, func(name string) bool { return !slices.Contains(groups, name) }); exists && i >= 0 {
				want, got = "in "+e.MemberOf[i], "in "+strings.Join(groups, ", ")
			}
		default:
			what, got = "group "+e.Group, either(m.hasGroup(e.Group), "present", "absent")
		}
		if got != want {
			return e.unmetf("expected the %s on %s to be %s, but it is %s", what, host, want, got)
		}
	}
	return nil
}
