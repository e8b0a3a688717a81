package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// query asks rpm's database. Checking each header's signature would take most of the time.
func (d *dnfRun) query(ctx context.Context, options ...string) ([]rpmPackage, error) {
	return queryRPM(ctx, d.Task, d.databaseOptions().With(options...)...)
}

func (d *dnfRun) databaseOptions() kit.Argv {
	return kit.Argv{"--nosignature", "--nodigest"}.If(d.InstallRoot != "/", "--root", d.InstallRoot)
}

// noteUnprovided saves starting rpm for each name that is not installed, if nothing provides any of them.
func (d *dnfRun) noteUnprovided(ctx context.Context, specs []string) {
	names := value.Filter(specs, func(spec string) bool {
		return !strings.ContainsAny(spec, "@/<=>") && !re.HasGlob(spec) &&
			!slices.ContainsFunc(d.installed, func(p rpmPackage) bool { return p.isSurely(spec) })
	})
	if len(names) < 2 {
		return
	}
	// rpm's status counts the names that it did not find.
	outcome, err := d.Tool(ctx, slices.Concat([]string{"rpm", "-q"}, d.databaseOptions(), []string{"--whatprovides"}, names)...)
	if err == nil && outcome.Status == len(names) {
		d.unprovided = names
	}
}

// providers returns the installed packages that provide a name, a file, a pattern or a range of versions.
func (d *dnfRun) providers(ctx context.Context, spec string) ([]rpmPackage, error) {
	wanted, isRange := parseRPMRange(spec)
	switch {
	case slices.Contains(d.unprovided, spec):
		return nil, nil
	case !isRange && !re.HasGlob(spec):
		packages, _ := d.query(ctx, "--whatprovides", spec) // having none is an error to rpm
		return packages, ctx.Err()
	case d.flavour == yum3: // it has no repoquery
		return value.Filter(d.installed, wanted.holds), nil
	}
	text, err := d.mustInvoke(ctx, kit.Argv{"-q", "repoquery", "--installed", "--whatprovides", spec, "--qf", "%{name} %{evr} %{arch}\n"})
	return parseRPMs(text), err
}

// lookUp returns the packages, installed and in the repositories, whose names and versions match any of the specs.
// Those that are excluded are in neither list.
func (d *dnfRun) lookUp(ctx context.Context, specs []string) (installed, offered []rpmPackage, err error) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return strings.ContainsAny(spec, "<=>/") })
	if len(specs) == 0 {
		return nil, nil, nil
	}
	// -y lets the tool import the key of a repository's metadata, as an install would.
	outcome, err := d.invoke(ctx, kit.Argv{"-y", "-q", "list", "--showduplicates"}.With(specs...))
	if err != nil {
		return nil, nil, err
	}
	if outcome.Status != 0 && !strings.Contains(strings.ToLower(outcome.Stdout+outcome.Stderr), "no match") {
		return nil, nil, kit.ToolFailure([]string{d.program, "list"}, outcome)
	}
	installed, offered = parseListing(outcome.Stdout)
	return installed, offered, nil
}

// parseListing reads the output of the list subcommand, whose rows start with NAME.ARCH and the version.
func parseListing(output string) (installed, offered []rpmPackage) {
	var section *[]rpmPackage
	// A long name pushes the rest of its row to the next line.
	for line := range strings.Lines(strings.ReplaceAll(output, "\n ", " ")) {
		fields := strings.Fields(line)
		switch heading := strings.ToLower(line); {
		case strings.HasPrefix(heading, "installed packages"):
			section = &installed
		case strings.HasPrefix(heading, "available packages"):
			section = &offered
		case section != nil && len(fields) >= 2:
			if dot := strings.LastIndexByte(fields[0], '.'); dot > 0 && fields[0][dot+1:] != "src" {
				*section = append(*section, newRPMPackage(fields[0][:dot], fields[1], fields[0][dot+1:]))
			}
		}
	}
	return installed, offered
}

// hasGroup reports whether a group or an environment is installed, going by what an upgrade of it would do.
func (d *dnfRun) hasGroup(ctx context.Context, spec string) (bool, error) {
	outcome, err := d.invoke(ctx, kit.Argv{"--assumeno", "upgrade", spec})
	return slices.ContainsFunc(kit.Lines(strings.ToLower(outcome.Stdout)), func(line string) bool {
		return strings.HasPrefix(line, "upgrading ") && strings.HasSuffix(strings.TrimSpace(line), " groups:")
	}), err
}

// repositories returns the IDs of the enabled repositories, or with --all of every one.
func (d *dnfRun) repositories(ctx context.Context, options ...string) (ids []string, err error) {
	text, err := d.mustInvoke(ctx, kit.Argv{"-q", "repolist"}.With(options...))
	for _, line := range kit.Lines(text) {
		if id, _, _ := strings.Cut(line, " "); id != "repo" && id != "" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// dropUnknownRepositories keeps the tool from refusing a repository that the host lacks. Playbooks name those of
// several distributions at once, such as powertools and crb.
func (d *dnfRun) dropUnknownRepositories(ctx context.Context) error {
	if d.repositoriesKnown || d.flavour == yum3 || len(d.EnableRepo)+len(d.DisableRepo) == 0 {
		return nil
	}
	enable, disable := d.EnableRepo, d.DisableRepo
	d.repositoriesKnown, d.EnableRepo, d.DisableRepo = true, nil, nil
	ids, err := d.repositories(ctx, "--all")
	unknown := func(pattern string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return re.Fnmatch(id, pattern) })
	}
	d.EnableRepo, d.DisableRepo = slices.DeleteFunc(enable, unknown), slices.DeleteFunc(disable, unknown)
	return err
}

func (d *dnfRun) list(ctx context.Context) (kit.Result, error) {
	results := []map[string]string{}
	if d.List == "repos" || d.List == "repositories" {
		ids, err := d.repositories(ctx)
		for _, id := range ids {
			results = append(results, map[string]string{"repoid": id, "state": "enabled"})
		}
		return kit.Result{"msg": "", "results": results}, err
	}
	if d.flavour == yum3 {
		return nil, kit.Unimplementedf("gplay does not implement the option list for yum 3")
	}
	selections, known := map[string][][]string{
		"installed": {{"--installed"}}, "available": {{"--available"}}, "updates": {{"--upgrades"}}, "upgrades": {{"--upgrades"}},
	}[d.List]
	if !known {
		selections = [][]string{{"--installed", d.List}, {"--available", d.List}}
	}
	for _, selection := range selections {
		text, err := d.mustInvoke(ctx, kit.Argv{"-q", "repoquery", "--qf", "%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n"}.With(selection...))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			if f := strings.Fields(line); len(f) == 6 {
				nevra := f[1] + ":" + rpmPackage{f[0], f[2] + "-" + f[3], f[4]}.String()
				results = append(results, map[string]string{
					"name": f[0], "epoch": f[1], "version": f[2], "release": f[3], "arch": f[4], "repo": f[5], "nevra": nevra, "envra": nevra,
					"yumstate": kit.Pick(selection[0] == "--installed", "installed", "available"),
				})
			}
		}
	}
	return kit.Result{"msg": "", "results": results}, nil
}
