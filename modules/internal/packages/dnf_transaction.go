package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// carryOut runs the steps. What changed is read from rpm's database, or from the tool's own table
// when nothing is really installed.
func (d *dnfRun) carryOut(ctx context.Context, steps []kit.Argv) (kit.Result, error) {
	var arriving, leaving []rpmPackage
	for _, step := range steps {
		outcome, err := d.invoke(ctx, kit.Argv{kit.Pick(d.Check, "--assumeno", "-y")}.With(step...))
		if err != nil {
			return nil, err
		}
		in, out := parseTransaction(outcome.Stdout)
		declined := d.Check && strings.Contains(outcome.Stdout, "Transaction Summary")
		if outcome.Status != 0 && !declined {
			return dnfFailure(outcome)
		}
		arriving, leaving = append(arriving, in...), append(leaving, out...)
	}
	if d.Check || d.DownloadOnly {
		for _, p := range d.installed {
			if !d.DownloadOnly && slices.ContainsFunc(arriving, func(q rpmPackage) bool { return q.name == p.name && q.arch == p.arch }) {
				leaving = append(leaving, p)
			}
		}
	} else if len(steps) > 0 {
		now, err := d.query(ctx, "-a")
		if err != nil {
			return nil, err
		}
		arriving, leaving = without(now, d.installed), without(d.installed, now)
	}
	results := []string{}
	for label, packages := range map[string][]rpmPackage{kit.Pick(d.DownloadOnly, "Downloaded", "Installed"): arriving, "Removed": leaving} {
		for _, p := range packages {
			results = append(results, label+": "+p.String())
		}
	}
	slices.Sort(results)
	result := kit.Result{"changed": len(results) > 0, "msg": "", "rc": 0, "results": append(slices.Compact(results), d.notes...)}
	if len(results) == 0 {
		result["msg"] = "Nothing to do"
	} else if d.Check {
		result["msg"] = "Check mode: No changes made, but would have if not in check mode"
	}
	return result, nil
}

func without(packages, others []rpmPackage) []rpmPackage {
	return slices.DeleteFunc(slices.Clone(packages), func(p rpmPackage) bool { return slices.Contains(others, p) })
}

// parseTransaction reads the table that yum, dnf and dnf5 print before they ask to go on.
func parseTransaction(output string) (arriving, leaving []rpmPackage) {
	output, _, _ = strings.Cut(output, "Transaction Summary")
	var section *[]rpmPackage
	var row []string
	for _, line := range kit.Lines(output) {
		if !strings.HasPrefix(line, " ") {
			switch verb, _, _ := strings.Cut(strings.TrimSuffix(line, ":"), " "); {
			case !strings.HasSuffix(line, ":") || strings.HasSuffix(strings.ToLower(line), " groups:") || strings.Contains(line, "module profiles"):
				section = nil
			case verb == "Removing":
				section = &leaving
			case slices.Contains([]string{"Installing", "Upgrading", "Updating", "Downgrading", "Reinstalling"}, verb):
				section = &arriving
			default:
				section = nil
			}
			row = nil
			continue
		}
		// A long name pushes the rest of its row (arch, version, repository, size, unit) to the next line.
		if fields := strings.Fields(line); section != nil && len(fields) > 0 && fields[0] != "replacing" {
			if row = append(row, fields...); len(row) >= 5 {
				*section, row = append(*section, rpmPackage{row[0], strings.TrimPrefix(row[2], "0:"), row[1]}), nil
			}
		}
	}
	return arriving, leaving
}

func dnfFailure(outcome sys.Outcome) (kit.Result, error) {
	failures := []string{}
	for _, line := range kit.Lines(outcome.Stdout + outcome.Stderr) {
		if name, found := strings.CutPrefix(line, "No match for argument: "); found {
			failures = append(failures, "No package "+name+" available.")
		} else if strings.HasPrefix(line, "No package ") {
			failures = append(failures, line)
		}
	}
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

func (d *dnfRun) list(ctx context.Context) (kit.Result, error) {
	results := []map[string]string{}
	if d.List == "repos" || d.List == "repositories" {
		text, err := d.mustInvoke(ctx, kit.Argv{"-q", "repolist"})
		for _, line := range kit.Lines(text) {
			if id, _, _ := strings.Cut(line, " "); id != "repo" && id != "" {
				results = append(results, map[string]string{"repoid": id, "state": "enabled"})
			}
		}
		return kit.Result{"msg": "", "results": results}, err
	}
	if d.flavour == "yum" {
		return nil, kit.Failf("gplay does not implement the option list for yum 3")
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
