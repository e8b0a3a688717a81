package packages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type aptArgs struct {
	Name           []string `arg:"name,aliases=package|pkg" doc:"Packages, each NAME, NAME=VERSION or NAME>=VERSION. Names and versions may hold shell patterns."`
	State          string   `arg:"state,choices=absent|build-dep|fixed|latest|present,default=present" doc:"latest also upgrades; build-dep installs what building the package needs; fixed repairs broken dependencies."`
	Deb            string   `arg:"deb" doc:"A .deb file on the host, or its URL. It is refused if it would remove a package that it does not replace."`
	Upgrade        string   `arg:"upgrade,choices=dist|full|no|safe|yes,default=no" doc:"Upgrade every package. dist and full may also remove some."`
	UpdateCache    bool     `arg:"update_cache,aliases=update-cache" doc:"First refresh the package lists."`
	CacheValidTime int      `arg:"cache_valid_time" doc:"First refresh the package lists if they are older than this many seconds."`
	aptRetries
	DefaultRelease       string `arg:"default_release,aliases=default-release" doc:"The release to prefer, as apt-get's -t."`
	InstallRecommends    *bool  `arg:"install_recommends,aliases=install-recommends" doc:"Whether recommended packages come along; the host's setting by default."`
	OnlyUpgrade          bool   `arg:"only_upgrade" doc:"Leave out the packages that are not installed. It takes latest to upgrade the others, and does not apply to deb."`
	Purge                bool   `arg:"purge" doc:"Remove configuration files with a package."`
	Autoremove           bool   `arg:"autoremove" doc:"Remove the dependencies that nothing needs any more."`
	Autoclean            bool   `arg:"autoclean" doc:"Delete downloaded packages that the repositories no longer have."`
	Clean                bool   `arg:"clean" doc:"Delete all downloaded packages."`
	FailOnAutoremove     bool   `arg:"fail_on_autoremove" doc:"Fail rather than remove any package."`
	Force                bool   `arg:"force" doc:"Pass --force-yes, which overrides apt's safety checks."`
	AllowUnauthenticated bool   `arg:"allow_unauthenticated,aliases=allow-unauthenticated" doc:"Install packages whose signatures cannot be checked."`
	AllowDowngrade       bool   `arg:"allow_downgrade,aliases=allow-downgrade|allow_downgrades|allow-downgrades" doc:"Let an older version replace a newer one."`
	AllowChangeHeld      bool   `arg:"allow_change_held_packages" doc:"Change packages that are on hold."`
	DpkgOptions          string `arg:"dpkg_options,default=force-confdef,force-confold" doc:"Long options for dpkg, without their dashes, separated by commas."`
	PolicyRCD            *int   `arg:"policy_rc_d" doc:"The status that policy-rc.d returns meanwhile; 101 keeps services from starting."`
	LockTimeout          int    `arg:"lock_timeout,default=60" doc:"Seconds to wait for another process to release apt's locks."`
	ForceAptGet          bool   `arg:"force_apt_get" doc:"Use apt-get rather than aptitude, as gplay always does."`
	InstallModuleDeps    bool   `arg:"auto_install_module_deps,default=true" doc:"Refresh the package lists in a host's first apt task, unless it has python3-apt, and whenever it has none. gplay needs nothing installed."`
}

func aptModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.apt", Summary: "Installs, upgrades and removes Debian packages.",
		Managers:          aptOnly,
		Returns:           kit.WithToolKeys("cache_updated", "cache_update_time"),
		MutuallyExclusive: [][]string{{"deb", "name", "upgrade"}},
		Traits:            spec.InstallsPackages | spec.SelfContained | spec.Remembers,
		Imitation:         spec.AsPackages,
	}, func(ctx context.Context, t *kit.Task, args *aptArgs) (kit.Result, error) {
		return foreseeApt(ctx, t, args, func() (kit.Result, error) { return apt(ctx, t, args) })
	})
}

// aptRun is one task's work with apt.
type aptRun struct {
	*kit.Task
	*aptArgs
}

func apt(ctx context.Context, t *kit.Task, args *aptArgs) (kit.Result, error) {
	a := aptRun{t, args}
	t.KeepDiff()
	// A star alone means something only with latest. As a pattern it would install, or remove, every package.
	everything := slices.Contains(args.Name, "*") && args.State == "latest"
	goesByName := args.Upgrade == "no" && args.Deb == ""
	onlyCleans := goesByName && len(args.Name) == 0
	args.Name = slices.DeleteFunc(args.Name, func(name string) bool { return name == "*" || strings.TrimSpace(name) == "" })
	nothingNamed := goesByName && len(args.Name) == 0 && !everything
	if args.Clean {
		if cleaned, err := a.clean(ctx); err != nil || onlyCleans {
			return cleaned, err
		}
	}
	cache, err := a.refresh(ctx)
	switch {
	case err != nil:
		return nil, err
	case nothingNamed && (args.UpdateCache || args.CacheValidTime > 0):
		if args.Autoremove || args.Autoclean {
			t.Warnf(autoremoveLeftOut)
		}
		cache["changed"] = cache["cache_updated"]
		return cache, nil
	case everything && len(args.Name) > 0:
		return nil, kit.Failf("unable to install additional packages when upgrading all installed packages")
	case everything || args.Upgrade != "no":
		return a.upgradeAll(ctx)
	case args.Deb != "":
		return a.installFiles(ctx)
	case nothingNamed && args.Autoclean:
		return a.tidy(ctx, "autoclean", "Del ")
	case nothingNamed && args.Autoremove:
		return a.tidy(ctx, "autoremove", "The following packages will be REMOVED")
	}
	db, err := readDpkg()
	if err != nil {
		return nil, err
	}
	specs, err := a.specs(ctx, db)
	if err != nil {
		return nil, err
	}
	if args.State == "absent" {
		return a.remove(ctx, db, specs)
	}
	result, err := a.install(ctx, db, specs)
	maps.Copy(cache, result)
	return cache, err
}

// change runs an apt-get command that changes packages, or simulates it in check mode.
func (a aptRun) change(ctx context.Context, args kit.Argv) (result kit.Result, outcome sys.Outcome, err error) {
	// Pattern-Only keeps apt from reading an unknown name as a regular expression.
	argv := kit.Argv{"-y", "-o", "APT::Cmd::Pattern-Only=true"}
	for option := range strings.SplitSeq(a.DpkgOptions, ",") {
		argv = argv.If(option != "", "-o", "Dpkg::Options::=--"+option)
	}
	argv = argv.If(a.Check, "--simulate").If(a.Force, "--force-yes").If(a.AllowChangeHeld, "--allow-change-held-packages").With(args...)
	err = a.withPolicy(func() (err error) {
		outcome, err = aptGet(ctx, a.Task, a.LockTimeout, argv...)
		return err
	})
	if err == nil && outcome.Status != 0 {
		err = kit.ToolFailf(outcome, "'%s %s' failed: %s", a.Which("apt-get"), strings.Join(argv, " "), outcome.Stderr)
	}
	if err != nil {
		return nil, outcome, err
	}
	if a.Over != nil {
		a.noteSimulated(ctx, outcome.Stdout)
	}
	diff := map[string]any{}
	if a.Diff {
		diff["prepared"] = aptSummary(outcome.Stdout)
	}
	return kit.Result{"changed": !aptDidNothing(outcome.Stdout), "stdout": outcome.Stdout, "stderr": outcome.Stderr, "diff": diff}, outcome, nil
}

// installOptions are those of every command that may bring packages in.
func (a aptRun) installOptions() kit.Argv {
	argv := kit.Argv{}.If(a.Autoremove, "--auto-remove").If(a.FailOnAutoremove, "--no-remove").
		If(a.AllowUnauthenticated, "--allow-unauthenticated").If(a.AllowDowngrade, "--allow-downgrades").Option("-t", a.DefaultRelease)
	if a.InstallRecommends != nil {
		argv = argv.With("-o", "APT::Install-Recommends="+kit.Pick(*a.InstallRecommends, "yes", "no"))
	}
	return argv
}

func (a aptRun) upgradeAll(ctx context.Context) (kit.Result, error) {
	command := []string{"upgrade", "--with-new-pkgs"}
	if a.Upgrade == "dist" || a.Upgrade == "full" {
		command = []string{"dist-upgrade"}
	}
	result, outcome, err := a.change(ctx, a.installOptions().With(command...))
	if err == nil {
		if result["msg"] = outcome.Stdout; result["changed"] == false {
			delete(result, "diff")
		}
	}
	return result, err
}

func (a aptRun) tidy(ctx context.Context, command, signOfChange string) (kit.Result, error) {
	result, outcome, err := a.change(ctx, kit.Argv{}.If(a.Purge, "--purge").With(command))
	if err == nil {
		result["changed"] = strings.Contains(outcome.Stdout, signOfChange)
	}
	return result, err
}

func (a aptRun) clean(ctx context.Context) (kit.Result, error) {
	output, err := a.MustTool(ctx, kit.Argv{"apt-get", "clean"}.If(a.Check, "--simulate")...)
	return kit.Result{"changed": err == nil, "msg": output, "stdout": output, "stderr": ""}, err
}

func (a aptRun) remove(ctx context.Context, db dpkgDatabase, specs []aptSpec) (kit.Result, error) {
	var names []string
	for _, spec := range specs {
		known := db[spec.name]
		_, state := known.status()
		isMeant := spec.accepts(known.field("Version")) || a.Purge && spec.relation == ">="
		if known.onDisk() && isMeant || a.Purge && state == "config-files" {
			if spec.relation == ">=" { // apt-get refuses it under Ansible, which so removes nothing
				return nil, kit.Failf("%s cannot be removed by a least version. Give its name alone, or its exact version.", spec)
			}
			names = append(names, spec.name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	result, _, err := a.change(ctx, kit.Argv{"-q"}.If(a.Purge, "--purge").If(a.Autoremove, "--auto-remove").With("remove", "--").With(names...))
	return result, err
}
