package packages

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// dnfPlan is what a task asks of the tool, by subcommand.
//
// What a spec stands for depends on the repositories: "runc" is a package if they have one of that name, and
// otherwise whatever provides it. So rpm's database settles only the specs that can have one meaning, which keeps
// a re-run fast, and the tool is asked about the rest.
type dnfPlan struct {
	*dnfRun
	operands  map[string][]string
	streams   []string // the modules to reset once their packages are gone
	downloads []func()
}

func (p *dnfPlan) ask(verb string, operands ...string) {
	p.operands[verb] = append(p.operands[verb], operands...)
}

// discard removes the files that were downloaded for the plan.
func (p *dnfPlan) discard() {
	for _, remove := range p.downloads {
		remove()
	}
}

func (p *dnfPlan) add(ctx context.Context, specs []string) error {
	if p.State == "latest" && slices.Equal(specs, []string{"*"}) {
		p.operands["upgrade"] = []string{}
		return nil
	}
	p.noteUnprovided(ctx, specs)
	var doubtful []string
	for _, spec := range specs {
		var err error
		settled := true
		switch {
		case strings.HasSuffix(spec, ".rpm") || isURL(spec):
			err = p.addFile(ctx, spec)
		case strings.HasPrefix(spec, "@"):
			err = p.addGroup(ctx, spec)
		default:
			if p.flavour == yum3 {
				spec = epochFirst().ReplaceAllString(spec, "$2$1$3")
			}
			settled, err = p.addIfPlain(ctx, spec)
		}
		if err != nil {
			return err
		}
		if !settled {
			doubtful = append(doubtful, spec)
		}
	}
	return p.addDoubtful(ctx, doubtful)
}

// addIfPlain settles a spec if the repositories could not change its meaning.
func (p *dnfPlan) addIfPlain(ctx context.Context, spec string) (settled bool, err error) {
	if _, isRange := parseRPMRange(spec); isRange && p.flavour == dnf4 && !strings.Contains(spec, " ") {
		p.addMissing(spec) // without blanks around its operator, dnf takes it for a name
		return true, nil
	}
	if len(p.Exclude) > 0 || re.HasGlob(spec) {
		return false, nil
	}
	related := value.Filter(p.installed, func(q rpmPackage) bool { return strings.HasPrefix(spec, q.name) })
	// Only a whole name is sure enough to remove a package by.
	sure := value.Filter(related, func(q rpmPackage) bool { return q.name == spec || p.State != "absent" && q.isSurely(spec) })
	if len(sure) > 0 {
		p.addInstalled(spec, sure)
		return true, nil
	}
	_, isRange := parseRPMRange(spec)
	if isRange || len(bestRPMMatches(related, spec)) > 0 || slices.ContainsFunc(related, func(q rpmPackage) bool { return q.mayBeVersionedBy(spec) }) {
		return false, nil
	}
	providers, err := p.providers(ctx, spec)
	if err != nil || len(providers) > 0 {
		return false, err
	}
	p.addMissing(spec)
	return true, nil
}

func (p *dnfPlan) addDoubtful(ctx context.Context, specs []string) error {
	visible, offered, err := p.lookUp(ctx, specs)
	if err != nil {
		return err
	}
	for _, spec := range specs {
		named := bestRPMMatches(slices.Concat(visible, offered), spec)
		present := value.Filter(named, func(q rpmPackage) bool { return slices.Contains(visible, q) })
		if len(named) == 0 && len(bestRPMMatches(p.installed, spec)) == 0 { // else it is installed, but excluded
			if present, err = p.providers(ctx, spec); err != nil {
				return err
			}
		}
		switch {
		case p.State != "absent" && re.HasGlob(spec):
			p.addPattern(spec, named, present)
		case len(present) > 0:
			p.addInstalled(spec, present)
		case p.State != "absent" && !p.UpdateOnly && p.wouldDowngrade(spec, named):
			p.addOlder(spec)
		default:
			p.addMissing(spec)
		}
	}
	return nil
}

// addInstalled handles a spec that stands for these installed packages.
func (p *dnfPlan) addInstalled(spec string, packages []rpmPackage) {
	if p.State == "absent" {
		// The tool's remove does not read the repositories, so it would take the spec in another sense.
		p.ask("remove", value.Map(packages, rpmPackage.String)...)
	} else if p.upgrades() {
		p.ask("upgrade", spec)
	}
}

// upgrades reports whether what is installed is to be brought up to date.
func (p *dnfPlan) upgrades() bool {
	return p.State == "latest" || p.UpdateOnly && p.flavour == dnf4
}

func (p *dnfPlan) addMissing(spec string) {
	switch {
	case p.State == "absent" && p.Level.DnfNamesUnmatched:
		p.notes = append(p.notes, "No match for argument: "+spec)
	case p.State == "absent":
		p.notes = kit.Argv(p.notes).If(strings.Contains(spec, "*"), spec+" is not installed")
	case p.UpdateOnly:
		p.notes = append(p.notes, "Packages providing "+spec+" not installed due to update_only specified")
	default:
		p.ask("install", spec)
	}
}

// addOlder handles a spec of which a newer version is installed.
func (p *dnfPlan) addOlder(operand string) {
	if p.AllowDowngrade {
		p.ask(kit.Pick(p.flavour == yum3, "downgrade", "install"), operand)
	}
}

func (p *dnfPlan) addPattern(spec string, named, present []rpmPackage) {
	lacking := slices.ContainsFunc(named, func(q rpmPackage) bool { return len(withRPMName(present, q.name)) == 0 })
	switch {
	case p.UpdateOnly && len(present) == 0:
		p.addMissing(spec)
	case p.UpdateOnly, p.guardsOpenSpecs() && !lacking && len(present) > 0:
		p.addInstalled(spec, present)
	case p.guardsOpenSpecs() && p.wouldDowngrade(spec, named):
		p.addOlder(spec)
	default:
		p.ask("install", spec)
		if len(present) > 0 {
			p.addInstalled(spec, present)
		}
	}
}

// guardsOpenSpecs reports whether allow_downgrade also governs patterns and ranges, which otherwise go straight to the tool.
func (p *dnfPlan) guardsOpenSpecs() bool {
	return !p.Level.DnfTakesOpenSpecs || p.flavour == yum3
}

// wouldDowngrade reports whether a package that a spec names is installed only in versions above those that it allows.
func (p *dnfPlan) wouldDowngrade(spec string, named []rpmPackage) bool {
	if wanted, isRange := parseRPMRange(spec); isRange {
		return p.guardsOpenSpecs() && slices.ContainsFunc(withRPMName(p.installed, wanted.name), wanted.isBelow)
	}
	return slices.ContainsFunc(named, func(q rpmPackage) bool {
		best := slices.MaxFunc(withRPMName(named, q.name), compareRPMs)
		rivals := value.Filter(p.installed, best.replaces)
		return len(rivals) > 0 && compareRPMs(slices.MinFunc(rivals, compareRPMs), best) > 0
	})
}

func (p *dnfPlan) addFile(ctx context.Context, source string) error {
	if p.State == "absent" && p.flavour != yum3 {
		return kit.Failf("Cannot remove paths -- please specify package name.")
	}
	path, remove, err := localCopy(ctx, p.downloader(), source, ".rpm", p.ValidateCerts)
	if err != nil {
		return err
	}
	p.downloads = append(p.downloads, remove)
	inside, err := queryRPM(ctx, p.Task, "--nosignature", "-p", path)
	if err != nil || len(inside) != 1 {
		return kit.Failf("Could not open %s: %v", source, err)
	}
	file := inside[0]
	rivals := value.Filter(p.installed, file.replaces)
	if p.State == "absent" {
		p.addInstalled(source, value.Filter(rivals, func(q rpmPackage) bool { return q == file }))
		return nil
	}
	p.notes = append(p.notes, "Installed "+path)
	switch {
	case slices.Contains(rivals, file), p.UpdateOnly && len(rivals) == 0:
	case len(rivals) > 0 && compareRPMs(slices.MaxFunc(rivals, compareRPMs), file) > 0:
		p.addOlder(path)
	default:
		p.ask("install", path)
	}
	return nil
}

// addGroup handles a group, an environment or a module.
func (p *dnfPlan) addGroup(ctx context.Context, spec string) (err error) {
	module, enabled := p.enabledModule(spec)
	switch {
	case p.State == "absent":
		p.ask("remove", spec)
		if enabled {
			p.streams = append(p.streams, module)
		}
	case p.State == "present":
		p.ask("install", spec)
	case p.flavour == yum3:
		p.ask("upgrade", spec) // which also installs
	default:
		if !enabled {
			enabled, err = p.hasGroup(ctx, spec)
		}
		if enabled {
			p.ask("upgrade", spec)
		} else if !p.UpdateOnly {
			p.ask("install", spec)
		}
	}
	return err
}

// enabledModule reports whether @NAME[:STREAM][/PROFILE] is a module whose stream is enabled.
func (p *dnfPlan) enabledModule(spec string) (name string, enabled bool) {
	spec, _, _ = strings.Cut(spec[1:], "/")
	name, stream, _ := strings.Cut(strings.TrimSpace(spec), ":")
	stream, _, _ = strings.Cut(stream, ":")
	text, _ := os.ReadFile(sys.Join(p.InstallRoot, "etc/dnf/modules.d/"+name+".module"))
	lines := kit.Lines(string(text))
	return name, slices.Contains(lines, "state=enabled") && (stream == "" || slices.Contains(lines, "stream="+stream))
}
