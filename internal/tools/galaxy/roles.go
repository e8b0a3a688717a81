package galaxy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A role is one that is asked for or depended on, with what has been found out about it.
type role struct {
	requirements.LockedRole
	asked  requirements.Role
	parent *role // the role that depends on it, if it was not asked for

	file         string // its archive, once it is fetched
	target       string // set if it is to be installed
	dependencies []requirements.Role
}

func newRole(asked requirements.Role, parent *role) *role {
	r := &role{asked: asked, parent: parent}
	r.Name, r.Origin = asked.Name, requirements.Origin{Type: asked.SCM, Requested: asked.Version}
	if asked.Src != asked.Name {
		r.Source = web.Recorded(asked.Src)
	}
	return r
}

func roleTitle(name, version string) string {
	if version == "" {
		return name
	}
	return name + " (" + version + ")"
}

// prepareRoles takes the roles that were asked for, then those that they depend on, and so on. The first of a name wins.
func (in *installer) prepareRoles() error {
	var wave []*role
	known := map[string]*role{}
	add := func(asked requirements.Role, parent *role) {
		r := newRole(asked, parent)
		if first := known[r.Name]; first == nil {
			known[r.Name], wave = r, append(wave, r)
		} else if r.Requested != "" && r.Requested != first.Requested && r.Requested != first.Version {
			in.warnf("%s is also wanted in version %s, but the first entry for it counts", r.Name, r.Requested)
		}
	}
	for _, asked := range in.Wanted.Roles {
		if in.Roles && (len(in.OnlyRoles) == 0 || slices.Contains(in.OnlyRoles, asked.Name)) {
			add(asked, nil)
		}
	}
	for _, name := range in.OnlyRoles {
		if known[name] == nil {
			in.warnf("%s does not list the role %s", in.Wanted.Path, name)
		}
	}
	for len(wave) > 0 {
		current := wave
		wave = nil
		for i, err := range each(current, in.prepareRole) {
			r := current[i]
			if err != nil {
				if err := in.tolerate(r.failure(err)); err != nil {
					return err
				}
				continue
			}
			in.roles = append(in.roles, r)
			for _, dependency := range r.dependencies {
				add(dependency, r)
			}
		}
	}
	return nil
}

func (r *role) failure(err error) error {
	if r.parent != nil {
		return about(r.Name+", which "+r.parent.Name+" depends on, was NOT installed successfully", diag.Pos{}, err)
	}
	return about(r.Name+" was NOT installed successfully", r.asked.At, err)
}

// checkRoleName keeps a role inside the folder of roles. Only the user may put one in a subfolder, which could be another role's.
func checkRoleName(name string, isUsers bool) error {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." || slices.Contains(strings.Split(name, "/"), "..") || !isUsers && strings.Contains(name, "/") {
		return diag.Errorf(diag.Pos{}, "'%s' cannot be the name of a role's folder", name).WithHint("Give it a name: SOURCE,VERSION,NAME, or the key 'name'.")
	}
	return nil
}

func (in *installer) prepareRole(r *role) error {
	if err := checkRoleName(r.Name, r.parent == nil); err != nil {
		return err
	}
	isPinned := false
	for _, pin := range in.pins.Roles {
		if pin.Name == r.Name && pin.Origin == r.Origin && in.follows() {
			r.LockedRole, isPinned = pin, true
		}
	}
	if !isPinned && in.Locking == Locked {
		return in.staleLock("it does not have this role as it is asked for")
	}
	root := in.rootFor(r.Name)
	target := filepath.Join(root, r.Name)
	version, isInstalled := installedVersion(target)
	if !isInstalled || in.forces(r.parent == nil) {
		return in.stageRole(r, root)
	}
	if in.Locking != Locked && !in.Upgrade {
		return in.keepRole(r, target, version)
	}
	if !isPinned {
		if _, err := in.inspectRole(r); err != nil {
			return err
		}
	}
	if version != r.Version || !archive.HasSum(target, r.SHA256) {
		return in.stageRole(r, root)
	}
	in.say("- %s is already installed, skipping.", roleTitle(r.Name, version))
	return in.readDependencies(r, target)
}

// rootFor returns the folder of roles that has a role or is to get it.
func (in *installer) rootFor(name string) string {
	for _, root := range in.RolesPath {
		existing := root
		for !sys.Exists(existing) && existing != filepath.Dir(existing) {
			existing = filepath.Dir(existing)
		}
		if sys.Exists(filepath.Join(root, name, archive.InstallInfo)) || unix.Access(existing, unix.W_OK) == nil {
			return root
		}
	}
	return in.RolesPath[0]
}

// installedVersion returns the version that an installer has noted in a role, if one has.
func installedVersion(folder string) (version string, isInstalled bool) {
	text, err := os.ReadFile(filepath.Join(folder, archive.InstallInfo))
	parsed, _ := yaml.LoadData(text, archive.InstallInfo)
	info, _ := parsed.(*value.Dict)
	return info.Text("version"), err == nil
}

// keepRole leaves an installed role as it is. It fetches a copy only to learn what the lock file must say.
func (in *installer) keepRole(r *role, folder, version string) error {
	isOther := r.Requested != "" && r.Requested != version
	if isOther {
		in.warnf("- %s (%s) is already installed - use --force to change version to %s", r.Name, cmp.Or(version, "unspecified"), r.Requested)
	} else {
		in.say("- %s is already installed, skipping.", roleTitle(r.Name, version))
	}
	if !in.locks {
		return nil
	}
	if archive.HasSum(folder, r.SHA256) {
		return in.readDependencies(r, folder)
	}
	if r.SHA256 == "" && r.Requested == "" && r.isOnServer() {
		r.Version = version
	}
	published, err := in.inspectRole(r)
	if err != nil {
		in.cannotLock(about("the installed role "+r.Name+" cannot be compared with its source", diag.Pos{}, err))
		return nil
	}
	if !isOther && !archive.HasSum(folder, r.SHA256) {
		in.warnf("the installed %s is not the one in %s: --locked or --force replaces it", r.Name, in.lockPath)
	}
	return in.readDependencies(r, published)
}

// inspectRole unpacks a role out of the way, to learn its version and checksum.
func (in *installer) inspectRole(r *role) (folder string, err error) {
	if folder, err = in.scratchPath(); err != nil {
		return "", err
	}
	return folder, in.unpackRole(r, folder)
}

func (in *installer) stageRole(r *role, root string) error {
	target := filepath.Join(root, r.Name)
	if err := cmp.Or(checkApart(target, r.localPath()), in.checkReplaceable(r, target)); err != nil {
		return err
	}
	staged, err := in.changes.stage(root)
	if err != nil {
		return err
	}
	if err := in.unpackRole(r, staged); err != nil {
		return err
	}
	if err := in.readDependencies(r, staged); err != nil {
		return err
	}
	var version any = r.Version
	if r.Version == r.Requested {
		version = r.asked.Recorded
	}
	info := yaml.Dump(value.DictOf("install_date", time.Now().UTC().Format(time.ANSIC), "version", version), yaml.Style{})
	// O_EXCL, so that this is written through no link.
	if err := sys.Fill(filepath.Join(staged, archive.InstallInfo), os.O_EXCL, 0o666, strings.NewReader(info)); err != nil {
		return err
	}
	r.target = target
	in.changes.put(move{staged, target})
	return nil
}

// checkReplaceable protects what no installer has put there, and a clone that somebody may be working in.
func (in *installer) checkReplaceable(r *role, target string) error {
	_, isInstalled := installedVersion(target)
	isForced := in.forces(r.parent == nil)
	switch {
	case !isPresent(target), isInstalled && (isForced || !isWorkingCopy(target)):
		return nil
	case requirements.MetaFile(target, "main") == "":
		return fmt.Errorf("%s does not appear to contain a role: remove it yourself if the role is to go there", target)
	case !isForced || r.parent != nil && !isInstalled:
		return diag.Errorf(diag.Pos{}, "%s already exists", target).WithHint("Use --force to replace it.")
	}
	return nil
}

func isWorkingCopy(folder string) bool {
	return sys.IsLink(folder) || isPresent(filepath.Join(folder, ".git"))
}

// unpackRole fetches a role unless it has been, unpacks it, and holds it to the checksum that is known.
func (in *installer) unpackRole(r *role, folder string) (err error) {
	if r.file == "" {
		if err := in.fetchRole(r); err != nil {
			return err
		}
	}
	if err := archive.UnpackRole(in.ctx, r.file, folder); err != nil {
		return err
	}
	sum, err := archive.SumOfRole(folder)
	// A clone has files that an export leaves out, and the project's own archive changes when its user wants.
	mayDiffer := in.KeepSCM && r.Commit != "" || in.Locking != Locked && r.asked.SCM == "" && r.localPath() != ""
	if err == nil && r.SHA256 != "" && r.SHA256 != sum && !mayDiffer {
		return differsFromLock(r.SHA256, sum)
	}
	r.SHA256 = sum
	return err
}

func (in *installer) readDependencies(r *role, folder string) (err error) {
	if r.dependencies, err = requirements.OfRole(folder); err != nil {
		// The file is a temporary one, so the place is given in words.
		problem := diag.Of(err)
		return fmt.Errorf("its meta/%s, line %d: %s", filepath.Base(problem.At.File), problem.At.Line, problem.Msg)
	} else if in.NoDeps {
		r.dependencies = nil
	}
	for i := range r.dependencies {
		r.dependencies[i].At = diag.Pos{}
	}
	return nil
}

func (in *installer) reportRoles() {
	for _, r := range in.roles {
		if r.target != "" {
			in.say("- extracting %s to %s\n- %s was installed successfully", r.Name, r.target, roleTitle(r.Name, r.Version))
		}
	}
}
