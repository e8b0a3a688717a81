package packages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/pyre"
	"github.com/gplay-project/gplay/internal/sys"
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
	return s.relation == "" || pyre.Fnmatch(version, s.version)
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
		if !pyre.HasGlob(spec.name) {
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
			if strings.Contains(name, ":") == strings.Contains(spec.name, ":") && pyre.Fnmatch(name, spec.name) {
				specs = append(specs, aptSpec{name, spec.relation, spec.version})
			}
		}
		if len(specs) == before && a.State != "absent" {
			return nil, kit.Failf("No package(s) matching '%s' available", spec.name)
		}
	}
	return specs, nil
}

func (a aptRun) install(ctx context.Context, db dpkgDatabase, specs []aptSpec) (kit.Result, error) {
	var wanted, present []string
	for _, spec := range specs {
		switch current := db[spec.name]; {
		case a.State == "build-dep":
			wanted = append(wanted, spec.String())
		case a.OnlyUpgrade && !current.installed():
		case spec.satisfiedBy(current) && (a.State != "latest" && !a.OnlyUpgrade || spec.relation == "=" && !pyre.HasGlob(spec.version)):
			present = append(present, spec.name)
		default:
			if err := a.needLists(ctx); err != nil {
				return nil, err
			}
			operand, err := a.choose(ctx, spec)
			if err != nil {
				return nil, err
			}
			wanted = append(wanted, operand)
		}
	}
	result := kit.Result{}
	if len(wanted) > 0 || a.State == "fixed" {
		argv := a.installOptions().If(a.OnlyUpgrade, "--only-upgrade").If(a.State == "fixed", "--fix-broken").
			With(kit.Pick(a.State == "build-dep", "build-dep", "install"), "--").With(wanted...)
		changes, outcome, err := a.change(ctx, argv)
		if err != nil {
			return nil, explainAptFailure(outcome, err)
		}
		if changes["changed"] == true {
			result = changes
		}
	}
	return result, a.markManual(ctx, present)
}

// needLists fetches the package lists on a host that has none, such as a new container. Playbooks
// count on that, since Ansible does it there in order to install its own dependency.
func (a aptRun) needLists(ctx context.Context) error {
	if a.Check || !a.InstallModuleDeps || a.Given("update_cache") || len(pyre.Glob("/var/lib/apt/lists/*Packages*")) > 0 {
		return nil
	}
	_, err := aptGet(ctx, a.Task, a.LockTimeout, "-q", "update")
	return err
}

// choose returns apt-get's operand for a spec.
func (a aptRun) choose(ctx context.Context, spec aptSpec) (string, error) {
	offered := a.allVersions
	if spec.relation == ">=" {
		offered = a.candidate // a least version overrules no pin, and draws nothing from backports
	} else if !pyre.HasGlob(spec.version) {
		return spec.String(), nil
	}
	versions, err := offered(ctx, spec.name)
	if err != nil {
		return "", err
	}
	if versions = slices.DeleteFunc(versions, func(version string) bool { return !spec.accepts(version) }); len(versions) == 0 {
		return "", kit.Failf("no available installation candidate for %s", spec)
	}
	return spec.name + "=" + slices.MaxFunc(versions, compareDebianVersions), nil
}

// candidate returns the version of a package that apt prefers, if there is one.
func (a aptRun) candidate(ctx context.Context, name string) ([]string, error) {
	policy, err := a.MustTool(ctx, kit.Argv{"apt-cache"}.Option("-t", a.DefaultRelease).With("policy", name)...)
	version := stanza(policy).field("  Candidate")
	return kit.Argv{}.If(version != "" && version != "(none)", version), err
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

func (a aptRun) installFile(ctx context.Context) (kit.Result, error) {
	if a.State != "present" {
		return nil, kit.Failf("deb only supports state=present")
	}
	db, err := readDpkg()
	if err != nil {
		return nil, err
	}
	var needed []string
	for source := range strings.SplitSeq(a.Deb, ",") {
		path, discard, err := localCopy(ctx, a.Task, source, ".deb", true)
		if err != nil {
			return nil, err
		}
		defer discard()
		text, err := a.MustTool(ctx, "dpkg-deb", "--field", path)
		if err != nil {
			return nil, kit.Failf("Unable to install package: %v", err)
		}
		control, order := stanza(text), 1
		if current := db[control.field("Package")+":"+control.field("Architecture")]; current.installed() {
			order = compareDebianVersions(control.field("Version"), current.field("Version"))
		} else if a.OnlyUpgrade {
			continue
		}
		if order < 0 && !a.Force && !a.AllowDowngrade {
			return nil, kit.Failf("A later version is already installed")
		}
		if order != 0 {
			needed = append(needed, path)
		}
	}
	if len(needed) == 0 {
		return kit.Result{"stdout": "", "stderr": "", "diff": ""}, nil
	}
	result, _, err := a.change(ctx, a.installOptions().With("install").With(needed...))
	return result, err
}
