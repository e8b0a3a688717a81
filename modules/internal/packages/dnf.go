package packages

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type dnfArgs struct {
	Name              []string `arg:"name,aliases=pkg" doc:"Packages, each a name, NAME-VERSION, \"NAME >= VERSION\", something provided, an @group, or an .rpm file or URL. With latest, * is everything."`
	State             string   `arg:"state,choices=absent|installed|latest|present|removed" doc:"present by default, or absent with autoremove. latest also upgrades."`
	List              string   `arg:"list" doc:"List packages instead: installed, updates, available, repos, or those that match a name."`
	UpdateCache       bool     `arg:"update_cache,aliases=expire-cache" doc:"First refresh the metadata."`
	CacheOnly         bool     `arg:"cacheonly" doc:"Use only what is cached."`
	UpdateOnly        bool     `arg:"update_only" doc:"Upgrade the packages that are installed, and leave out the others."`
	Security          bool     `arg:"security" doc:"Take only security upgrades."`
	Bugfix            bool     `arg:"bugfix" doc:"Take only upgrades that fix bugs."`
	AllowDowngrade    bool     `arg:"allow_downgrade" doc:"Let an older version replace a newer one. From level 2.19 a pattern or a range of versions may do so anyway."`
	AllowErasing      bool     `arg:"allowerasing" doc:"Remove packages that are in the way."`
	Autoremove        bool     `arg:"autoremove" doc:"Remove the dependencies that nothing needs any more."`
	Best              *bool    `arg:"best" doc:"Fail unless the newest version can be installed."`
	NoBest            *bool    `arg:"nobest" doc:"The opposite of best."`
	SkipBroken        bool     `arg:"skip_broken" doc:"Leave out packages that are missing or cannot be installed."`
	InstallWeakDeps   bool     `arg:"install_weak_deps,default=true" doc:"Whether recommended packages come along."`
	Exclude           []string `arg:"exclude" doc:"Packages to leave alone."`
	DisableExcludes   string   `arg:"disable_excludes" doc:"Overlook the configured exclusions: all, main, or a repository's."`
	EnableRepo        []string `arg:"enablerepo" doc:"Repositories to use for this task."`
	DisableRepo       []string `arg:"disablerepo" doc:"Repositories not to use for this task."`
	EnablePlugin      []string `arg:"enable_plugin" doc:"Plugins to use for this task."`
	DisablePlugin     []string `arg:"disable_plugin" doc:"Plugins not to use for this task."`
	DisableGPGCheck   bool     `arg:"disable_gpg_check" doc:"Install packages without checking their signatures."`
	SSLVerify         bool     `arg:"sslverify,default=true" doc:"Check the certificates of repositories."`
	ValidateCerts     bool     `arg:"validate_certs,default=true" doc:"Check the certificate of a package's URL."`
	DownloadOnly      bool     `arg:"download_only" doc:"Download the packages and stop."`
	DownloadDir       string   `arg:"download_dir" doc:"Where download_only puts them."`
	ConfFile          string   `arg:"conf_file" doc:"The configuration file."`
	InstallRoot       string   `arg:"installroot,default=/" doc:"The root of the system to change."`
	ReleaseVer        string   `arg:"releasever" doc:"The release to take packages for."`
	LockTimeout       *int     `arg:"lock_timeout" doc:"Seconds to wait for another process to release the lock. By default the tool decides: dnf 4 and yum wait for as long as it takes."`
	UseBackend        string   `arg:"use_backend,choices=auto|dnf|dnf4|dnf5|yum|yum4,default=auto" doc:"The tool to run; whichever the host has by default."`
	InstallRepoquery  bool     `arg:"install_repoquery,default=true" doc:"Install what the module needs, which in gplay is nothing."`
	InstallModuleDeps bool     `arg:"auto_install_module_deps,default=true" doc:"The same as install_repoquery."`
}

// dnfModule makes dnf, dnf5 or yum. They differ only in the tool that they look for first.
func dnfModule(name string) *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin." + name, Summary: "Installs, upgrades and removes RPM packages, with dnf, dnf5 or yum.",
		Managers:          dnfAndKin,
		Returns:           kit.WithToolKeys("results", "failures"),
		MutuallyExclusive: [][]string{{"name", "list"}, {"best", "nobest"}},
		Untested:          "the dnf5 and yum 3 programs; dnf 4 is tested for real",
		Traits:            spec.InstallsPackages | spec.SelfContained | spec.Remembers,
		Imitation:         spec.AsPackages,
		LoggedAs:          kit.Pick(name == "dnf5", "", "ansible.legacy.dnf"),
	}, func(ctx context.Context, t *kit.Task, args *dnfArgs) (kit.Result, error) {
		state := cmp.Or(args.State, kit.Pick(args.Autoremove, "absent", "present"))
		return foresight{t: t, names: &args.Name, state: state, refresh: args.UpdateCache}.run(ctx, func() (kit.Result, error) { return dnf(ctx, t, args, name) })
	})
}

func dnf(ctx context.Context, t *kit.Task, args *dnfArgs, name string) (kit.Result, error) {
	preferred := kit.Pick(name == "dnf5" || args.UseBackend == "dnf5", "dnf5", "dnf")
	program := cmp.Or(t.Which(preferred), t.Which("dnf"), t.Which("dnf5"), t.Which("yum"))
	if program == "" {
		return nil, kit.Failf("Could not detect which major revision of dnf is in use, which is required to determine module backend.")
	}
	return (&dnfRun{Task: t, dnfArgs: args, program: program, flavour: flavourOf(program)}).run(ctx)
}

// dnfFlavour tells apart the three programs, which take nearly the same command line.
type dnfFlavour int

const (
	dnf4 dnfFlavour = iota
	dnf5
	yum3
)

func flavourOf(program string) dnfFlavour {
	return map[string]dnfFlavour{"dnf5": dnf5, "yum": yum3}[filepath.Base(sys.RealPath(program))]
}

// dnfRun is one task's work with dnf.
type dnfRun struct {
	*kit.Task
	*dnfArgs
	program           string
	flavour           dnfFlavour
	installed         []rpmPackage
	unprovided        []string // names that no installed package is known by
	notes             []string // lines for the results that tell of no change
	repositoriesKnown bool     // enablerepo and disablerepo hold only what the host has
}

// normalise gives the options one spelling, and refuses those that make no sense.
func (args *dnfArgs) normalise() error {
	switch args.State {
	case "installed":
		args.State = "present"
	case "removed":
		args.State = "absent"
	case "":
		args.State = kit.Pick(args.Autoremove, "absent", "present")
	}
	if args.NoBest != nil {
		args.Best = new(!*args.NoBest)
	}
	for _, list := range []*[]string{&args.Name, &args.Exclude, &args.EnableRepo, &args.DisableRepo, &args.EnablePlugin, &args.DisablePlugin} {
		*list = kit.SplitAtCommas(*list)
	}
	for _, name := range args.Name {
		if strings.Contains(name, " ") && !strings.ContainsAny(name, "@<=>") {
			return kit.Failf("It appears that a space separated string of packages was passed in as an argument: %q. Give a list, or use commas.", name)
		}
		if strings.HasPrefix(name, "-") {
			return kit.Failf("The name of a package cannot start with a dash: %s", name)
		}
	}
	if args.Autoremove && args.State != "absent" {
		return kit.Failf("Autoremove should be used alone or with state=absent")
	}
	return nil
}

func (d *dnfRun) run(ctx context.Context) (result kit.Result, err error) {
	if err := d.normalise(); err != nil {
		return nil, err
	}
	if d.UpdateCache && !d.Check {
		if _, err := d.mustInvoke(ctx, kit.Argv{"clean", "expire-cache"}); err != nil {
			return nil, err
		}
	}
	switch {
	case d.List != "":
		return d.list(ctx)
	case len(d.Name) == 0 && d.UpdateCache:
		if d.Autoremove {
			d.Warnf(autoremoveLeftOut)
		}
		if !d.Check {
			_, err = d.mustInvoke(ctx, kit.Argv{"-y", "makecache"})
		}
		return kit.Result{"msg": "Cache updated", "rc": 0, "results": []string{}}, err
	}
	if d.installed, err = d.query(ctx, "-a"); err != nil {
		return nil, err
	}
	plan := &dnfPlan{dnfRun: d, operands: map[string][]string{}}
	defer plan.discard()
	if err := plan.add(ctx, d.Name); err != nil {
		return nil, err
	}
	return plan.carryOut(ctx)
}
