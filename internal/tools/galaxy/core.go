package galaxy

import (
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/eval/pybridge/core"
)

// coreOptions asks for the ansible-core in the lock file, or else for that of the project's level. wheels is as in core.Options.
func (in *installer) coreOptions(wheels string) (core.Options, error) {
	level, _, err := in.Settings.Level(filepath.Dir(in.Wanted.Path))
	o := core.Options{Level: level, Upgrade: in.Upgrade, Wheels: wheels, Environ: in.Settings.Environ, Warn: in.warn}
	switch pin := core.Pin(in.pins.Core); {
	case err != nil || pin.Version == "":
	case wheels != "", in.follows() && core.Serves(pin.Version, level):
		o.Pin = pin
	case in.Locking == Locked:
		err = in.staleLock("it has ansible-core " + pin.Version + ", and the project is at " + core.Line(level))
	}
	return o, err
}

// prepareCore fetches the ansible-core that Python content runs with. Native modules need none, so a failure is only
// a warning unless it is locked, or is all that is asked for.
func (in *installer) prepareCore(wheels string) error {
	isUnlocked := in.Locking == Locked && in.pins.Core.Version == ""
	if in.NoCore || in.Offline || isUnlocked || in.Settings.AnsiblePython != "" {
		return nil
	}
	o, err := in.coreOptions(wheels)
	if err != nil {
		return err
	}
	release, err := in.fetchCore(o)
	isAllThatIsAsked := in.Wanted.Path == "" && len(in.Wanted.Roles)+len(in.Wanted.Collections) == 0
	if err != nil && (in.Locking == Locked || isAllThatIsAsked) {
		return err
	} else if err != nil {
		in.warn(diag.Of(err).WithHint("Modules and plugins of collections will need an Ansible that is installed. PIP_INDEX_URL names another index, and --no-core skips this."))
	} else if _, err := release.PreparePlugins(in.ctx, o); err != nil {
		in.warn(diag.Of(err))
	}
	return nil
}

func (in *installer) fetchCore(o core.Options) (*core.Release, error) {
	_, done := in.Output.Transfer("ansible-core")
	defer done()
	release, err := core.Fetch(in.ctx, o)
	if err != nil {
		return nil, err
	}
	if in.core = requirements.LockedCore(release.Pin); release.Fresh {
		in.say("Fetched ansible-core %s, for modules and plugins in Python", release.Version)
	}
	return release, nil
}
