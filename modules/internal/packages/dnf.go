package packages

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/pyre"
	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type dnfArgs struct {
	Name              []string `arg:"name,aliases=pkg" doc:"Packages, each a name, NAME-VERSION, \"NAME >= VERSION\", something provided, an @group, or an .rpm file or URL. With latest, * is everything."`
	State             string   `arg:"state,choices=absent|installed|latest|present|removed" doc:"present by default, or absent with autoremove. latest also upgrades."`
	List              string   `arg:"list" doc:"List packages instead: installed, updates, available, repos, or those that match a name."`
	UpdateCache       bool     `arg:"update_cache,aliases=expire-cache" doc:"First refresh the metadata."`
	CacheOnly         bool     `arg:"cacheonly" doc:"Use only what is cached."`
	UpdateOnly        bool     `arg:"update_only" doc:"Leave out the packages that are not installed."`
	Security          bool     `arg:"security" doc:"Take only security upgrades."`
	Bugfix            bool     `arg:"bugfix" doc:"Take only upgrades that fix bugs."`
	AllowDowngrade    bool     `arg:"allow_downgrade" doc:"Let an older version replace a newer one."`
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
		Returns:           kit.WithToolKeys("results", "failures"),
		MutuallyExclusive: [][]string{{"name", "list"}, {"best", "nobest"}},
		Untested:          "the dnf5 and yum 3 programs; dnf 4 is tested for real",
	}, func(ctx context.Context, t *kit.Task, args *dnfArgs) (kit.Result, error) {
		preferred := kit.Pick(name == "dnf5" || args.UseBackend == "dnf5", "dnf5", "dnf")
		program := cmp.Or(t.Which(preferred), t.Which("dnf"), t.Which("dnf5"), t.Which("yum"))
		if program == "" {
			return nil, kit.Failf("Could not detect which major revision of dnf is in use, which is required to determine module backend.")
		}
		return (&dnfRun{Task: t, dnfArgs: args, program: program, flavour: filepath.Base(sys.RealPath(program))}).run(ctx)
	})
}

// dnfRun is one task's work with dnf.
type dnfRun struct {
	*kit.Task
	*dnfArgs
	program   string
	flavour   string // the program's real name: yum, dnf5, or another for dnf 4
	installed []rpmPackage
	notes     []string // lines for the results that tell of no change
}

func (d *dnfRun) run(ctx context.Context) (result kit.Result, err error) {
	switch d.State {
	case "installed":
		d.State = "present"
	case "removed":
		d.State = "absent"
	case "":
		d.State = kit.Pick(d.Autoremove, "absent", "present")
	}
	if d.UpdateCache && !d.Check {
		if _, err := d.mustInvoke(ctx, kit.Argv{"clean", "expire-cache"}); err != nil {
			return nil, err
		}
	}
	switch {
	case d.List != "":
		return d.list(ctx)
	case len(d.Name) == 0 && d.UpdateCache && !d.Autoremove:
		if !d.Check {
			_, err = d.mustInvoke(ctx, kit.Argv{"-y", "makecache"})
		}
		return kit.Result{"msg": "Cache updated", "rc": 0, "results": []string{}}, err
	}
	if d.installed, err = d.query(ctx, "-a"); err != nil {
		return nil, err
	}
	steps, discard, err := d.plan(ctx)
	defer discard()
	if err != nil {
		return nil, err
	}
	return d.carryOut(ctx, steps)
}

func (d *dnfRun) query(ctx context.Context, options ...string) ([]rpmPackage, error) {
	return queryRPM(ctx, d.Task, kit.Argv{}.If(d.InstallRoot != "/", "--root", d.InstallRoot).With(options...)...)
}

// command returns the program with the options that every subcommand takes.
func (d *dnfRun) command() kit.Argv {
	argv := kit.Argv{d.program}.Option("-c", d.ConfFile).Option("--releasever", d.ReleaseVer).If(d.CacheOnly, "-C").
		If(d.InstallRoot != "/", "--installroot", d.InstallRoot).If(!d.SSLVerify, "--setopt=sslverify=0").
		If(d.DisableGPGCheck, "--nogpgcheck").If(!d.DisableGPGCheck, "--setopt=localpkg_gpgcheck=1").
		If(d.DisableExcludes != "", kit.Pick(d.flavour == "dnf5", "--setopt=disable_excludes=", "--disableexcludes=")+d.DisableExcludes)
	for _, option := range []struct {
		flag  string
		names []string
	}{
		{"--disablerepo", d.DisableRepo}, {"--enablerepo", d.EnableRepo}, {"--exclude", d.Exclude},
		{"--disableplugin", d.DisablePlugin}, {"--enableplugin", d.EnablePlugin},
	} {
		list := strings.ReplaceAll(strings.Join(option.names, ","), " ", "")
		argv = argv.If(list != "", option.flag+"="+list)
	}
	if d.NoBest != nil {
		d.Best = new(!*d.NoBest)
	}
	if d.Best != nil {
		argv = argv.With("--setopt=best=" + kit.Pick(*d.Best, "1", "0"))
	}
	return argv.If(!d.InstallWeakDeps, "--setopt=install_weak_deps=0").With("--setopt=clean_requirements_on_remove=" + kit.Pick(d.Autoremove, "1", "0"))
}

// plan returns the subcommands that may be needed. A task that rpm's database satisfies has none.
func (d *dnfRun) plan(ctx context.Context) (steps []kit.Argv, discard func(), err error) {
	var downloads []func()
	discard = func() {
		for _, remove := range downloads {
			remove()
		}
	}
	operands := map[string][]string{}
	for _, spec := range strings.Split(strings.Join(d.Name, ","), ",") {
		if spec = strings.TrimSpace(spec); spec == "" {
			continue
		}
		operand := spec
		if strings.HasSuffix(spec, ".rpm") || isURL(spec) {
			path, remove, err := localCopy(ctx, d.Task, spec, ".rpm", d.ValidateCerts)
			if err != nil {
				return nil, discard, err
			}
			downloads = append(downloads, remove)
			inside, err := queryRPM(ctx, d.Task, "--nosignature", "-p", path)
			if err != nil || len(inside) != 1 {
				return nil, discard, kit.Failf("Could not open %s: %v", spec, err)
			}
			spec = inside[0].String()
			operand = kit.Pick(d.State == "absent", spec, path)
			d.notes = kit.Argv(d.notes).If(d.State != "absent", "Installed "+path)
		}
		for _, verb := range d.verbsFor(ctx, spec, operand != spec) {
			operands[verb] = append(operands[verb], operand)
		}
	}
	for _, verb := range []string{"remove", "downgrade", "install", "upgrade"} {
		if names := operands[verb]; len(names) > 0 {
			everything := verb == "upgrade" && slices.Contains(names, "*")
			steps = append(steps, kit.Argv{verb}.With(d.optionsFor(verb)...).If(!everything, names...))
		}
	}
	if d.Autoremove && d.State == "absent" {
		steps = append(steps, kit.Argv{"autoremove"})
	}
	return steps, discard, nil
}

func (d *dnfRun) verbsFor(ctx context.Context, spec string, isFile bool) []string {
	var satisfied, older, newer bool
	for _, p := range d.installed {
		if order, about := p.compareTo(spec); about {
			satisfied, older, newer = satisfied || order == 0, older || order < 0, newer || order > 0
		}
	}
	// Only the repositories know all that a group or a pattern stands for.
	open := strings.HasPrefix(spec, "@") || pyre.HasGlob(spec) && !strings.ContainsAny(spec, "0123456789")
	if !satisfied && !older && !newer && !open && !isFile {
		_, err := d.query(ctx, "--whatprovides", spec)
		satisfied = err == nil
	}
	latest := d.State == "latest"
	switch {
	case d.State == "absent" && (satisfied || spec[0] == '@'):
		return []string{"remove"}
	case d.State == "absent":
		d.notes = append(d.notes, "No match for argument: "+spec)
		return nil
	case open:
		return kit.Argv{}.If(spec != "*" && !d.UpdateOnly, "install").If(latest && (satisfied || spec[0] == '@'), "upgrade")
	case satisfied:
		return kit.Argv{}.If(latest && !isFile, "upgrade")
	case newer:
		return kit.Argv{}.If(d.AllowDowngrade, kit.Pick(d.flavour == "yum", "downgrade", "install"))
	case d.UpdateOnly && !older:
		d.notes = append(d.notes, "Packages providing "+spec+" not installed due to update_only specified")
		return nil
	}
	return []string{"install"}
}

func (d *dnfRun) optionsFor(verb string) kit.Argv {
	if verb == "remove" {
		return nil
	}
	return kit.Argv{}.If(d.AllowErasing && d.flavour != "yum", "--allowerasing").
		If(d.SkipBroken, kit.Pick(d.flavour == "dnf5", "--skip-unavailable", "--skip-broken")).
		If(d.SkipBroken && d.flavour == "dnf5" && verb == "install", "--skip-broken").
		If(d.flavour == "yum" && !d.SkipBroken, "--setopt=skip_missing_names_on_install=0").
		If(verb == "upgrade" && d.Security, "--security").If(verb == "upgrade" && d.Bugfix, "--bugfix").
		If(d.DownloadOnly, "--downloadonly").
		If(d.DownloadOnly && d.DownloadDir != "", kit.Pick(d.flavour == "dnf5", "--destdir=", "--downloaddir=")+d.DownloadDir)
}
