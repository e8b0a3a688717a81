package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// steps returns the plan's subcommands. Installs precede upgrades, so that a missing package stops the task early.
func (p *dnfPlan) steps() (steps []kit.Argv) {
	for _, verb := range []string{"remove", "downgrade", "install", "upgrade"} {
		if operands, asked := p.operands[verb]; asked && (len(operands) > 0 || verb == "upgrade") {
			steps = append(steps, p.subcommand(verb).With(operands...))
		}
	}
	if p.Autoremove {
		steps = append(steps, kit.Argv{"autoremove"})
	}
	return steps
}

// transaction is what the tool does, or would do.
type transaction struct {
	arriving, leaving []rpmPackage
	streamsChange     bool
}

// carryOut runs the steps. What changed is read from rpm's database, or from the tool's own table
// when nothing is really installed.
func (p *dnfPlan) carryOut(ctx context.Context) (kit.Result, error) {
	var done transaction
	steps := p.steps()
	for _, step := range steps {
		outcome, err := p.invoke(ctx, kit.Argv{kit.Pick(p.Check, "--assumeno", "-y")}.With(step...))
		if err != nil {
			return nil, err
		}
		if p.failed(step[0], outcome) {
			return dnfFailure(outcome)
		}
		if step[0] == "install" && p.flavour == dnf4 { // what skip_broken has left out
			p.notes = append(p.notes, unavailable(outcome)...)
		}
		done.read(outcome.Stdout, p.installed)
	}
	if p.DownloadOnly && p.State != "absent" {
		done.leaving = nil
	} else if !p.Check && len(steps) > 0 {
		now, err := p.query(ctx, "-a")
		if err != nil {
			return nil, err
		}
		done.arriving, done.leaving = without(now, p.installed), without(p.installed, now)
	}
	// A stream that stayed enabled would hide the packages of the others.
	if len(p.streams) > 0 && len(done.leaving) > 0 && !p.Check {
		if _, err := p.mustInvoke(ctx, kit.Argv{"-y", "module", "reset"}.With(p.streams...)); err != nil {
			return nil, err
		}
	}
	p.noteTransaction(ctx, done)
	return p.report(done), nil
}

// failed judges a step, whose status alone misleads in both directions.
func (p *dnfPlan) failed(verb string, outcome sys.Outcome) bool {
	says := func(words string) bool { return strings.Contains(outcome.Stdout+outcome.Stderr, words) }
	upgrade := strings.HasPrefix(verb, "upgrade")
	switch {
	case upgrade && says("No match for argument: "): // the status is 0 if another argument matched
		return !p.SkipBroken
	case outcome.Status == 0:
		return false
	case upgrade && says("There are no enabled repositories"), p.flavour == yum3 && says("does not have any packages to install"):
		return false
	}
	declined := p.Check && says("Transaction Summary")
	return !declined
}

func (d *dnfRun) report(done transaction) kit.Result {
	results := []string{}
	for label, packages := range map[string][]rpmPackage{kit.Pick(d.DownloadOnly, "Downloaded", "Installed"): done.arriving, "Removed": done.leaving} {
		for _, p := range packages {
			results = append(results, label+": "+p.String())
		}
	}
	slices.Sort(results)
	changed := len(results) > 0 || done.streamsChange
	result := kit.Result{"changed": changed, "msg": "", "rc": 0, "results": append(slices.Compact(results), d.notes...)}
	if !changed {
		result["msg"] = "Nothing to do"
	} else if d.Check {
		result["msg"] = "Check mode: No changes made, but would have if not in check mode"
	}
	return result
}

func without(packages, others []rpmPackage) []rpmPackage {
	return slices.DeleteFunc(slices.Clone(packages), func(p rpmPackage) bool { return slices.Contains(others, p) })
}

// read adds the table that yum, dnf and dnf5 print before they ask to go on.
func (t *transaction) read(output string, installed []rpmPackage) {
	output, _, _ = strings.Cut(output, "Transaction Summary")
	var verb string
	var row []string
	for _, line := range kit.Lines(output) {
		fields := strings.Fields(line)
		switch {
		case !strings.HasPrefix(line, " "):
			heading := strings.ToLower(strings.TrimSpace(line))
			t.streamsChange = t.streamsChange || strings.HasSuffix(heading, " module streams:")
			verb, _, _ = strings.Cut(strings.TrimSuffix(heading, ":"), " ")
			if row = nil; !strings.HasSuffix(heading, ":") || strings.HasSuffix(heading, " groups:") || strings.Contains(heading, "module profiles") {
				verb = ""
			}
		case len(fields) > 1 && fields[0] == "replacing":
			t.leaving = append(t.leaving, value.Filter(installed, func(p rpmPackage) bool {
				return (fields[1] == p.name || fields[1] == p.name+"."+p.arch) && strings.Contains(line, p.version)
			})...)
		default:
			// A long name pushes the rest of its row (arch, version, repository, size, unit) to the next line.
			if row = append(row, fields...); len(row) >= 5 {
				t.add(verb, newRPMPackage(row[0], row[2], row[1]), installed)
				row = nil
			}
		}
	}
}

func (t *transaction) add(verb string, p rpmPackage, installed []rpmPackage) {
	switch verb {
	case "removing":
		t.leaving = append(t.leaving, p)
	case "installing", "reinstalling":
		t.arriving = append(t.arriving, p)
	case "upgrading", "updating", "downgrading":
		t.arriving = append(t.arriving, p)
		t.leaving = append(t.leaving, value.Filter(installed, p.replaces)...)
	}
}

// unavailable has a sentence for each package that the tool did not find.
func unavailable(outcome sys.Outcome) []string {
	failures := []string{}
	for _, line := range kit.Lines(outcome.Stdout + outcome.Stderr) {
		// The line starts with "No match" or "All matches were filtered out by ...".
		if _, name, found := strings.Cut(line, " for argument: "); found {
			failures = append(failures, "No package "+name+" available.")
		} else if strings.HasPrefix(line, "No package ") {
			failures = append(failures, line)
		}
	}
	return failures
}

func dnfFailure(outcome sys.Outcome) (kit.Result, error) {
	failures := unavailable(outcome)
	result, reason := kit.Result{"failures": failures, "results": []string{}}, strings.TrimSpace(outcome.Stderr)
	switch {
	case len(failures) > 0:
		reason = "Failed to install some of the specified packages"
	case strings.Contains(reason, "Problem"):
		reason = "Depsolve Error occurred: " + reason
	case strings.Contains(reason, "GPG check FAILED"):
		reason = "Failed to validate GPG signature: " + reason
	}
	return result, kit.ToolFailf(outcome, "%s", reason)
}
