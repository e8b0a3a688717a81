package packages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// aptSpec is a package with the versions that will do.
type aptSpec struct{ name, relation, version string }

func parseAptSpec(text string) aptSpec {
	name, version, pinned := strings.Cut(strings.TrimSpace(text), "=")
	if bare, atLeast := strings.CutSuffix(name, ">"); pinned && atLeast {
		return aptSpec{bare, ">=", version}
	}
	return aptSpec{name, kit.Pick(pinned, "=", ""), version}
}

func (s aptSpec) String() string { return s.name + s.relation + s.version }

func (s aptSpec) accepts(version string) bool {
	if s.relation == ">=" {
		return compareDebianVersions(version, s.version) >= 0
	}
	return s.relation == "" || re.Fnmatch(version, s.version)
}

func (s aptSpec) satisfiedBy(known stanza) bool {
	return known.installed() && s.accepts(known.field("Version"))
}

// specs reads the name option, and expands the patterns in it.
func (a aptRun) specs(ctx context.Context, db dpkgDatabase) ([]aptSpec, error) {
	var specs []aptSpec
	var known []string
	for _, text := range a.Name {
		spec := parseAptSpec(text)
		if strings.Contains(spec.version, "=") {
			return nil, kit.Failf("invalid package spec: %s", text)
		}
		if !re.HasGlob(spec.name) {
			specs = append(specs, spec)
			continue
		}
		if known == nil {
			available, err := a.MustTool(ctx, "apt-cache", "pkgnames")
			if err != nil {
				return nil, err
			}
			known = slices.AppendSeq(strings.Fields(available), maps.Keys(db))
			slices.Sort(known)
			known = slices.Compact(known)
		}
		before := len(specs)
		for _, name := range known {
			if strings.Contains(name, ":") == strings.Contains(spec.name, ":") && re.Fnmatch(name, spec.name) {
				specs = append(specs, aptSpec{name, spec.relation, spec.version})
			}
		}
		if len(specs) == before && a.State != "absent" {
			return nil, kit.Failf("No package(s) matching '%s' available", spec.name)
		}
	}
	return specs, nil
}

func (a aptRun) install(ctx context.Context, db dpkgDatabase, specs []aptSpec) (result kit.Result, err error) {
	wanted := specs
	if a.State != "build-dep" {
		if wanted, err = a.outstanding(ctx, db, specs); err != nil {
			return nil, err
		}
	}
	if len(wanted) > 0 || a.State == "fixed" {
		// A repair that names no package to install is no licence to remove any.
		a.Autoremove = a.Autoremove && len(wanted) > 0
		argv := a.installOptions().If(a.OnlyUpgrade, "--only-upgrade").If(a.State == "fixed", "--fix-broken").If(len(wanted) == 0, "--no-remove").
			With(kit.Pick(a.State == "build-dep", "build-dep", "install"), "--").With(value.Map(wanted, aptSpec.String)...)
		changes, outcome, err := a.change(ctx, argv)
		if err != nil {
			_ = a.markPresent(ctx, db, specs) // so that autoremove spares them; apt-get's failure is the one to report
			return nil, explainAptFailure(outcome, err)
		}
		if unfinished := unfinishedAmong(db, wanted); len(unfinished) > 0 && a.State != "build-dep" {
			if err := a.finish(ctx, unfinished); err != nil {
				return nil, err
			}
			changes["changed"] = true
		}
		if changes["changed"] == true {
			result = changes
		}
	}
	return result, a.markPresent(ctx, db, specs)
}

// markPresent marks the named packages that were installed already as wanted for their own sake.
func (a aptRun) markPresent(ctx context.Context, db dpkgDatabase, specs []aptSpec) error {
	if a.State == "build-dep" {
		return nil
	}
	var present []string
	for _, spec := range specs {
		present = kit.Argv(present).If(db[spec.name].installed(), spec.name)
	}
	return a.markManual(ctx, present)
}

func unfinishedAmong(db dpkgDatabase, specs []aptSpec) []aptSpec {
	return slices.DeleteFunc(slices.Clone(specs), func(spec aptSpec) bool { return !db[spec.name].onDisk() || db[spec.name].installed() })
}

// finish completes the packages that apt-get passes over with success: those that were cut short while being
// unpacked, and those whose triggers have not run.
func (a aptRun) finish(ctx context.Context, specs []aptSpec) error {
	if a.Check {
		return nil
	}
	db, err := readDpkg()
	if err != nil {
		return err
	}
	for _, spec := range unfinishedAmong(db, specs) {
		if _, state := db[spec.name].status(); strings.HasPrefix(state, "triggers-") {
			_, err = a.dpkg(ctx, "--triggers-only", "--pending")
		} else {
			_, _, err = a.change(ctx, a.installOptions().With("install", "--reinstall", "--", spec.String()))
		}
		if err != nil {
			return err
		}
	}
	db, err = readDpkg()
	if left := unfinishedAmong(db, specs); len(left) > 0 {
		_, state := db[left[0].name].status()
		return kit.Failf("%s is still %s, and apt-get cannot install it again", left[0].name, state)
	}
	return err
}

// outstanding returns the specs that apt-get has to act on, each with no pattern in its version. apt is asked only about
// those that dpkg's database does not settle.
func (a aptRun) outstanding(ctx context.Context, db dpkgDatabase, specs []aptSpec) (wanted []aptSpec, err error) {
	open := slices.DeleteFunc(slices.Clone(specs), func(spec aptSpec) bool {
		return spec.satisfiedBy(db[spec.name]) && !re.HasGlob(spec.version) && (a.State != "latest" || spec.relation == "=")
	})
	if len(open) == 0 {
		return nil, nil
	}
	if err := a.needLists(ctx); err != nil {
		return nil, err
	}
	candidates, err := a.candidates(ctx, open)
	if err != nil {
		return nil, err
	}
	for _, spec := range open {
		candidate, known := candidates.of(spec.name, db)
		if !known {
			// apt-get would read more into it: "toy-" removes toy.
			return nil, kit.Failf("No package matching '%s' is available", spec.name)
		}
		current := db[spec.name]
		if a.OnlyUpgrade && !current.onDisk() {
			continue
		}
		if candidate == "" && spec.relation == "" && !current.onDisk() {
			if provider := a.soleProvider(ctx, spec.name); db[provider].installed() {
				more, err := a.outstanding(ctx, db, []aptSpec{{name: provider}})
				if err != nil {
					return nil, err
				}
				wanted = append(wanted, more...)
				continue
			}
		}
		version, err := a.choose(ctx, spec, candidate)
		switch {
		case err != nil:
			return nil, err
		case spec.satisfiedBy(current) && (version == "" || version == current.field("Version")):
		case spec.satisfiedBy(current) && spec.relation == "=" && compareDebianVersions(version, current.field("Version")) < 0: // newer than the repositories'
		case spec.relation == "":
			wanted = append(wanted, spec)
		case version == "":
			return nil, kit.Failf("no available installation candidate for %s", spec)
		default:
			wanted = append(wanted, aptSpec{spec.name, "=", version})
		}
	}
	return wanted, nil
}

// choose returns the version to install for a spec, or "" if none will do.
func (a aptRun) choose(ctx context.Context, spec aptSpec, candidate string) (string, error) {
	switch {
	case spec.relation != "=": // a least version overrules no pin, and draws nothing from backports
		return kit.Pick(candidate != "" && spec.accepts(candidate), candidate, ""), nil
	case a.DefaultRelease != "" && a.releaseHas(ctx, spec): // Ansible then lets the release choose among its versions
		return kit.Pick(spec.accepts(candidate), candidate, ""), nil
	case !re.HasGlob(spec.version):
		return spec.version, nil
	}
	versions, err := a.allVersions(ctx, spec.name)
	if versions = slices.DeleteFunc(versions, func(version string) bool { return !spec.accepts(version) }); len(versions) == 0 {
		return "", err
	}
	return slices.MaxFunc(versions, compareDebianVersions), err
}

// releaseHas reports whether default_release has a version that a spec accepts.
func (a aptRun) releaseHas(ctx context.Context, spec aptSpec) bool {
	const priorityOfRelease = "990"
	policy, _ := a.MustTool(ctx, "apt-cache", "-t", a.DefaultRelease, "policy", "--", spec.name)
	return slices.ContainsFunc(kit.Lines(policy), func(line string) bool {
		fields := strings.Fields(strings.TrimPrefix(line, " ***"))
		return len(fields) == 2 && fields[1] == priorityOfRelease && spec.accepts(fields[0])
	})
}

// aptCandidates holds the version that apt prefers of each package that it knows. A virtual package has "".
type aptCandidates map[string]string

func (c aptCandidates) of(name string, db dpkgDatabase) (version string, known bool) {
	// apt names the host's own architecture only by leaving it out.
	for _, own := range []string{db["dpkg"].field("Architecture"), "all", "any", "native"} {
		name = strings.TrimSuffix(name, ":"+own)
	}
	if version, known = c[name]; known {
		return version, true
	}
	for other, version := range c {
		if strings.HasPrefix(other, name+":") { // it exists only for another architecture
			return version, true
		}
	}
	return "", false
}

func (a aptRun) candidates(ctx context.Context, specs []aptSpec) (aptCandidates, error) {
	argv := kit.Argv{"apt-cache", "-o", "APT::Cmd::Pattern-Only=true"}.Option("-t", a.DefaultRelease).With("policy", "--")
	for _, spec := range specs {
		argv = append(argv, spec.name)
	}
	policy, err := a.MustTool(ctx, argv...)
	candidates, name := aptCandidates{}, ""
	for _, line := range kit.Lines(policy) {
		if version, found := strings.CutPrefix(line, "  Candidate: "); found {
			candidates[name] = strings.TrimPrefix(version, "(none)")
		} else if !strings.HasPrefix(line, " ") {
			name = strings.TrimSuffix(line, ":")
		}
	}
	return candidates, err
}

// soleProvider returns the package that a virtual one stands for, or "" if there are several or none.
func (a aptRun) soleProvider(ctx context.Context, name string) (provider string) {
	description, _ := a.MustTool(ctx, "apt-cache", "showpkg", "--", name)
	_, listing, _ := strings.Cut(description, "\nReverse Provides: \n")
	for _, line := range kit.Lines(listing) {
		other, _, _ := strings.Cut(line, " ")
		if provider != "" && other != provider {
			return ""
		}
		provider = other
	}
	return kit.Pick(provider == name, "", provider)
}

func (a aptRun) allVersions(ctx context.Context, name string) (versions []string, err error) {
	listing, err := a.MustTool(ctx, "apt-cache", "madison", name)
	for line := range strings.Lines(listing) {
		if columns := strings.Split(line, "|"); len(columns) == 3 {
			versions = append(versions, strings.TrimSpace(columns[1]))
		}
	}
	return versions, err
}

// explainAptFailure gives the messages that playbooks look for when a package is not to be had.
func explainAptFailure(outcome sys.Outcome, err error) error {
	for line := range strings.Lines(outcome.Stderr) {
		quoted := strings.Split(line, "'")
		if name, found := strings.CutPrefix(line, "E: Unable to locate package "); found {
			return kit.Failf("No package matching '%s' is available", strings.TrimSpace(name))
		} else if strings.HasPrefix(line, "E: Version '") && len(quoted) == 5 {
			return kit.Failf("no available installation candidate for %s=%s", quoted[3], quoted[1])
		} else if strings.HasSuffix(line, "' has no installation candidate\n") && !strings.Contains(outcome.Stdout, "is a virtual package") {
			return kit.Failf("No package matching '%s' is available", quoted[1])
		}
	}
	return err
}

// markManual keeps autoremove from taking packages that were asked for but came as dependencies.
func (a aptRun) markManual(ctx context.Context, names []string) error {
	if len(names) == 0 || a.Check {
		return nil
	}
	states, err := kit.ReadConfig("/var/lib/apt/extended_states")
	var automatic []string
	for s := range stanzas(states) {
		for _, name := range []string{s.field("Package"), s.field("Package") + ":" + s.field("Architecture")} {
			if slices.Contains(names, name) && s.field("Auto-Installed") == "1" {
				automatic = append(automatic, name)
			}
		}
	}
	if len(automatic) > 0 {
		_, err = a.MustTool(ctx, append([]string{"apt-mark", "manual"}, automatic...)...)
	}
	return err
}
