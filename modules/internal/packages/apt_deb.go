package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// debFile is a package file on the host.
type debFile struct {
	path    string
	control stanza
}

func pathsOf(files []debFile) []string {
	return value.Map(files, func(file debFile) string { return file.path })
}

// installFiles installs the deb option's files with dpkg, after apt has brought what they depend on. Given the
// files themselves, apt would remove whatever is in their way, and take a repository's copy of the same version.
func (a aptRun) installFiles(ctx context.Context) (kit.Result, error) {
	if a.State != "present" {
		return nil, kit.Failf("deb only supports state=present")
	}
	db, err := readDpkg()
	if err != nil {
		return nil, err
	}
	var needed []debFile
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
		control := stanza(text)
		current := db[control.field("Package")+":"+control.field("Architecture")]
		switch order := compareDebianVersions(control.field("Version"), current.field("Version")); {
		case current.installed() && order == 0:
		case current.onDisk() && order < 0 && !a.Force && !a.AllowDowngrade:
			return nil, kit.Failf("A later version is already installed")
		default:
			if a.OnlyUpgrade && !current.onDisk() {
				a.Warnf("only_upgrade does not apply to deb, so %s is installed", control.field("Package"))
			}
			needed = append(needed, debFile{path, control})
		}
	}
	if len(needed) == 0 {
		return kit.Result{"stdout": "", "stderr": "", "diff": ""}, nil
	}
	before, err := a.installDependencies(ctx, db, needed)
	if err != nil {
		return nil, err
	}
	outcome, err := a.dpkg(ctx, kit.Argv{"-i"}.If(a.Force, "--force-all").With(pathsOf(needed)...)...)
	if err != nil {
		return nil, err
	}
	output := before.Stdout + outcome.Stdout
	return kit.Result{"changed": true, "stdout": output, "stderr": before.Stderr + outcome.Stderr, "diff": map[string]any{"prepared": output}}, nil
}

func (a aptRun) installDependencies(ctx context.Context, db dpkgDatabase, files []debFile) (sys.Outcome, error) {
	missing, err := a.missingDependencies(ctx, files)
	if err != nil || len(missing) == 0 {
		return sys.Outcome{}, err
	}
	a.Autoremove = false
	_, outcome, err := a.change(ctx, a.installOptions().With("install", "--").With(value.Map(missing, aptSpec.String)...))
	var fresh []string
	for _, spec := range missing {
		fresh = kit.Argv(fresh).If(!db[spec.name].onDisk(), spec.name)
	}
	if err == nil && len(fresh) > 0 && !a.Check && a.Level.DebNeedsAreAutomatic {
		_, err = a.MustTool(ctx, append([]string{"apt-mark", "auto"}, fresh...)...)
	}
	return outcome, err
}

// missingDependencies asks apt what the files need. It fails if they would displace a package that they do not replace.
func (a aptRun) missingDependencies(ctx context.Context, files []debFile) ([]aptSpec, error) {
	var own, replaced []string
	for _, file := range files {
		own = append(own, file.control.field("Package"))
		replaced = append(replaced, file.control.related("Replaces")...)
	}
	among := func(names []string, name string) bool {
		bare, _, _ := strings.Cut(name, ":")
		return slices.Contains(names, bare)
	}
	arriving, leaving, err := a.simulate(ctx, pathsOf(files))
	if a.Force && err != nil {
		return nil, ctx.Err() // dpkg is told to overlook it
	} else if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(arriving, func(spec aptSpec) bool { return among(own, spec.name) })
	leaving = slices.DeleteFunc(leaving, func(name string) bool { return among(replaced, name) })
	if len(leaving) > 0 && len(missing) > 0 {
		// What a dependency displaces is a matter for apt, and for fail_on_autoremove.
		_, displaced, err := a.simulate(ctx, value.Map(missing, aptSpec.String))
		if err != nil {
			return nil, err
		}
		leaving = slices.DeleteFunc(leaving, func(name string) bool { return slices.Contains(displaced, name) })
	}
	if len(leaving) > 0 && !a.Force {
		return nil, kit.Failf("Breaks existing package '%s': installing %s would remove %s", leaving[0], strings.Join(own, ", "), strings.Join(leaving, ", "))
	}
	return missing, nil
}

// simulate returns what apt would install and remove for the operands.
func (a aptRun) simulate(ctx context.Context, operands []string) (arriving []aptSpec, leaving []string, err error) {
	recommends := a.InstallRecommends != nil && *a.InstallRecommends
	outcome, err := aptGet(ctx, a.Task, a.LockTimeout, kit.Argv{
		"--simulate", "-y", "--allow-downgrades", "--allow-change-held-packages", "--allow-unauthenticated", "--no-auto-remove",
		"-o", "APT::Install-Recommends=" + kit.Pick(recommends, "yes", "no"),
	}.Option("-t", a.DefaultRelease).With("install", "--").With(operands...)...)
	if err == nil && outcome.Status != 0 {
		_, unmet, _ := strings.Cut(outcome.Stdout, "unmet dependencies:\n")
		err = kit.ToolFailf(outcome, "Dependency is not satisfiable: %s", strings.TrimSpace(unmet+outcome.Stderr))
	}
	for _, step := range simulatedStep().FindAllStringSubmatch(outcome.Stdout, -1) {
		if step[1] == "Inst" {
			arriving = append(arriving, aptSpec{step[2], "=", step[4]})
		} else {
			leaving = append(leaving, step[2])
		}
	}
	return arriving, leaving, err
}
