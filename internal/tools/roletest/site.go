package roletest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
)

// defaultHost is the host of a test that names none.
const defaultHost = "host-1"

// projectFolder returns the folder whose ansible.cfg, pin and roles the test uses.
func (t *trial) projectFolder() (string, error) {
	if named := cmp.Or(t.options.Project, t.file.Project); named != "" {
		folder, at := loader.Resolve(t.folder(), named), t.file.pos("project")
		if t.options.Project != "" {
			folder, at = loader.Resolve("", named), diag.Pos{File: "--project"}
		}
		if !sys.IsDir(folder) {
			return "", diag.Errorf(at, "the project's folder %s does not exist", folder)
		}
		return folder, nil
	}
	for folder := t.folder(); folder != filepath.Dir(folder) && !isShared(folder); folder = filepath.Dir(folder) {
		if loader.IsLoadable(filepath.Join(folder, "ansible.cfg")) || sys.IsDir(filepath.Join(folder, "roles")) {
			return folder, nil
		} else if sys.Exists(filepath.Join(folder, ".git")) {
			break
		}
	}
	return t.folder(), nil
}

// isShared reports whether a folder is one like /tmp, whose ansible.cfg may be anyone's.
func isShared(folder string) bool {
	info, err := os.Stat(folder)
	return err != nil || info.Mode()&os.ModeSticky != 0
}

func (t *trial) loadSettings(root string) (*config.Settings, error) {
	file := filepath.Join(root, "ansible.cfg")
	if !loader.IsLoadable(file) {
		file = ""
	}
	s, err := config.LoadFile(file, t.options.Environ, func(*diag.Error) {})
	if err != nil {
		return nil, err
	}
	if !t.options.TrustProject {
		s, _ = s.WithoutProjectsPrograms()
	}
	// Nothing is written, and nothing is read that an earlier run left.
	s.FactCache, s.RetryFiles, s.LogPath = "memory", false, ""
	s.Inventory, s.AnyUnparsedFails = nil, true
	for _, source := range t.Inventory {
		s.Inventory = append(s.Inventory, loader.Resolve(root, source))
	}
	s.Tags, s.SkipTags = listOr(t.Tags, s.Tags), listOr(t.SkipTags, s.SkipTags)
	chosen := t.Settings.within(t.options.Settings).within(Settings{s.Compat, &s.Strict, s.Undefined, s.RoleDeps, s.EmptyArgs, s.HaltWhen, &s.FailFast})
	s.Compat, s.Strict, s.Undefined, s.RoleDeps = chosen.Compat, *chosen.Strict, chosen.Undefined, chosen.RoleDeps
	s.EmptyArgs, s.HaltWhen, s.FailFast = chosen.EmptyArgs, chosen.HaltWhen, *chosen.FailFast
	return s, nil
}

// open reads the project and plans what the test runs.
func (t *trial) open() error {
	root, err := t.projectFolder()
	if err != nil {
		return err
	}
	settings, err := t.loadSettings(root)
	if err != nil {
		return err
	}
	base, role := root, t.Role
	if t.Playbook != "" {
		base = filepath.Dir(loader.Resolve(root, t.Playbook))
	} else if role == "" {
		if role = t.ownRole(root, settings); role == "" {
			return diag.Errorf(t.at, "this test names no role or playbook, and is not in a role's tests folder")
		}
	}
	t.project, err = session.Open(session.Options{
		Settings: settings, BaseDir: base, Limit: t.Limit, Check: isOn(t.CheckMode), Keyring: t.options.Keyring,
		Warn: t.warn, Sealed: !t.options.TrustProject, MoreHosts: t.addHosts, LookupGuard: t.guardLookup,
		ReviseDocument: t.mutant.reviseDocument, ReviseTemplate: t.reviseTemplate,
	})
	if err != nil {
		return diag.Locate(err, t.pos("inventory"))
	}
	t.root, t.project.Vars.Inputs = root, chance{trial: t}
	for _, name := range t.ExtraVarsFiles {
		more, err := t.project.Files.LoadVars(loader.Resolve(root, name))
		if err != nil {
			return diag.Locate(err, t.pos("extra_vars_files"))
		}
		t.project.Vars.Extra = t.project.Files.Combine(t.project.Vars.Extra, more)
	}
	t.project.Vars.Extra = t.project.Files.Combine(t.project.Vars.Extra, t.ExtraVars)
	if err := t.project.CheckInventory(); err != nil {
		return diag.Locate(err, t.pos("limit"))
	}
	if t.Playbook != "" {
		t.plan, err = t.project.Planner.Playbook(loader.Resolve(root, t.Playbook))
		return diag.Locate(err, t.pos("playbook"))
	}
	t.plan = &expand.Playbook{Path: t.at.File}
	t.plan.Plays, err = t.project.Planner.Plays(t.playFor(role), filepath.Join(root, filepath.Base(t.at.File)), "", nil)
	return diag.Locate(err, t.pos("role"))
}

// ownRole returns the name of the role whose tests folder holds the file, and sees that it can be found.
func (t *trial) ownRole(root string, settings *config.Settings) string {
	for folder := t.folder(); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		role := filepath.Dir(folder)
		if filepath.Base(folder) != "tests" || !sys.IsDir(role+"/tasks") && !sys.IsDir(role+"/meta") && !sys.IsDir(role+"/defaults") {
			continue
		}
		for _, roles := range append([]string{filepath.Join(root, "roles")}, settings.RolesPath...) {
			if name, err := filepath.Rel(roles, role); err == nil && filepath.IsLocal(name) {
				return name
			}
		}
		settings.RolesPath = slices.Insert(settings.RolesPath, 0, filepath.Dir(role))
		return filepath.Base(role)
	}
	return ""
}

// playFor writes the playbook that runs a role. Its parts have the positions of the test's keys.
func (t *trial) playFor(role string) *value.List {
	entry := func(key string, v any, writtenAs string) value.Entry {
		at := t.pos(writtenAs)
		return value.Entry{Key: key, Value: v, At: &at}
	}
	args, task := value.DictOf("name", role, "public", true), value.NewDict(1)
	if t.TasksFrom != "" {
		args.Set("tasks_from", t.TasksFrom)
	}
	task.Put(entry("ansible.builtin.import_role", args, "role"))
	play := value.DictOf("name", t.name, "hosts", "all", "gather_facts", false)
	play.Put(entry("roles", value.From(t.RolesBefore), "roles_before"))
	play.Put(entry("tasks", value.NewList(task), "role"))
	return value.NewList(play)
}

// addHosts lays the test's hosts, groups and variables over those of its inventory files.
func (t *trial) addHosts(b *inventory.Builder) error {
	b.SetSource(t.at.File)
	for _, h := range t.Hosts {
		b.Host(h.name)
	}
	for _, g := range t.Groups {
		group := b.Group(g.name)
		for _, name := range g.Hosts {
			b.Join(group, b.Host(name))
		}
		for _, name := range g.Children {
			if err := b.Nest(group, b.Group(name), g.at); err != nil {
				return err
			}
		}
	}
	if len(b.Hosts()) == 0 {
		b.Host(defaultHost)
	}
	if err := b.SetGroupVars(b.Group("all"), t.Vars); err != nil {
		return err
	}
	for _, g := range t.Groups {
		if err := b.SetGroupVars(b.Group(g.name), g.Vars); err != nil {
			return err
		}
	}
	views, err := b.Views()
	if err != nil {
		return err
	}
	// The test's values are also set on each host, where no group_vars file can hide them.
	groups := t.groupsByDepth()
	for i, host := range b.Hosts() {
		own, memberOf := t.Vars.Clone(), append(value.Strings(views[i].GroupNames), "all")
		for _, g := range groups {
			if slices.Contains(memberOf, g.name) {
				own.Update(g.Vars)
			}
		}
		own.Delete("ansible_group_priority")
		b.SetHostVars(host, own)
	}
	for _, h := range t.Hosts {
		b.SetHostVars(b.Host(h.name), h.Vars)
	}
	return nil
}

// groupsByDepth sorts the test's groups as Ansible does: parents first, and then by name.
func (t *trial) groupsByDepth() []*group {
	depth := map[string]int{"all": -1}
	for range t.Groups {
		for _, g := range t.Groups {
			for _, child := range g.Children {
				depth[child] = max(depth[child], depth[g.name]+1)
			}
		}
	}
	return slices.SortedFunc(slices.Values(t.Groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(depth[a.name], depth[b.name]), cmp.Compare(a.name, b.name))
	})
}

// isAmong reports whether a host is named, or is in a group that is, as the inventory stands now.
func (t *trial) isAmong(host string, names ...string) bool {
	groups := t.project.Inventory.Groups()
	return slices.ContainsFunc(names, func(name string) bool {
		members, isGroup := groups.Get(name).(*value.List)
		if !isGroup || t.project.Inventory.Host(name) != nil {
			return name == host
		}
		found, known := members.HasName(host)
		return found || !known && slices.Contains(value.Strings(members), host)
	})
}

// hostsNamed expands the names of hosts and groups.
func (t *trial) hostsNamed(names []string, at diag.Pos) (hosts []string, err error) {
	groups := t.project.Inventory.Groups()
	for _, name := range names {
		switch members := value.Strings(groups.Get(name)); {
		case t.project.Inventory.Host(name) != nil:
			hosts = append(hosts, name)
		case members != nil:
			hosts = append(hosts, members...)
		case groups.Has(name):
			err = diag.Errorf(at, "the group '%s' has no hosts", name)
		default:
			known := append(inventory.Names(t.project.Inventory.Hosts()), groups.Names()...)
			err = diag.Errorf(at, "there is no host or group '%s'", name).WithHint(diag.DidYouMean(name, known))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts))), err
}
