package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type zypperArgs struct {
	Name              []string `arg:"name,required,aliases=pkg" doc:"Packages, each a name, perhaps with a version (NAME>=1.2), or an .rpm file or URL. A leading - or + removes or installs that one. With latest or dist-upgrade, * is everything."`
	State             string   `arg:"state,choices=present|latest|absent|dist-upgrade|installed|removed,default=present" doc:"latest also upgrades; dist-upgrade moves to the repositories' versions."`
	Type              string   `arg:"type,choices=package|patch|pattern|product|srcpackage|application,default=package" doc:"What the names stand for."`
	UpdateCache       bool     `arg:"update_cache,aliases=refresh" doc:"First refresh the metadata."`
	AutoImportKeys    bool     `arg:"auto_import_keys" doc:"Refresh the metadata, trusting new signing keys."`
	DisableGPGCheck   bool     `arg:"disable_gpg_check" doc:"Install packages without checking their signatures."`
	DisableRecommends bool     `arg:"disable_recommends,default=true" doc:"Leave recommended packages out."`
	Force             bool     `arg:"force" doc:"Install even if that downgrades or changes vendor or architecture."`
	ForceResolution   bool     `arg:"force_resolution" doc:"Let zypper settle conflicts."`
	OldPackage        bool     `arg:"oldpackage" doc:"Allow downgrades. Implied by a version."`
	AllowVendorChange bool     `arg:"allow_vendor_change" doc:"Let dist-upgrade change a package's vendor."`
	ReplaceFiles      bool     `arg:"replacefiles" doc:"Overwrite files of other packages."`
	CleanDeps         bool     `arg:"clean_deps" doc:"Remove the dependencies that nothing needs any more."`
	SkipPostErrors    bool     `arg:"skip_post_errors" doc:"Overlook the failure of a package's scripts."`
	SimpleErrors      bool     `arg:"simple_errors" doc:"On failure, return zypper's messages in place of its XML."`
	Quiet             bool     `arg:"quiet,default=true" doc:"Run zypper with --quiet."`
	ExtraArgs         string   `arg:"extra_args" doc:"More options for the subcommand."`
	ExtraPrecommand   string   `arg:"extra_args_precommand" doc:"More global options."`
}

func zypperModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.zypper", Summary: "Installs, upgrades and removes packages on SUSE.",
		Managers:  []string{"zypper"},
		Returns:   kit.WithToolKeys("name", "state", "update_cache"),
		Traits:    spec.InstallsPackages | spec.SelfContained | spec.Remembers,
		Imitation: spec.AsPackages,
	}, func(ctx context.Context, t *kit.Task, args *zypperArgs) (kit.Result, error) {
		return foresight{t: t, names: &args.Name, state: args.State, refresh: args.UpdateCache}.run(ctx, func() (kit.Result, error) { return zypper(ctx, t, args) })
	})
}

// The statuses of zypper that need care.
const (
	zypperRebootNeeded  = 102
	zypperRestartNeeded = 103
	zypperNotFound      = 104
	zypperScriptFailed  = 107
)

var (
	zypperSolvable = lazy.Regexp(`<to-([a-z-]+)>|<solvable [^>]*\bname="([^"]*)"[^>]*`)
	zypperEdition  = lazy.Regexp(` (edition(?:-old)?)="([^"]*)"`)
	zypperMessage  = lazy.Regexp(`(?s)<message [^>]*>(.*?)</message>`)
)

func zypper(ctx context.Context, t *kit.Task, args *zypperArgs) (kit.Result, error) {
	global, err := splitOption("extra_args_precommand", args.ExtraPrecommand)
	if err != nil {
		return nil, err
	}
	tool := kit.Argv{"zypper"}.If(args.Quiet, "--quiet").With("--non-interactive", "--xmlout").With(global...).If(args.DisableGPGCheck, "--no-gpg-checks")
	if (args.UpdateCache || args.AutoImportKeys) && !t.Check {
		if _, err := t.MustTool(ctx, tool.If(args.AutoImportKeys, "--gpg-auto-import-keys").With("refresh")...); err != nil {
			return nil, err
		}
	}
	result := kit.Result{"name": args.Name, "state": args.State, "update_cache": args.UpdateCache, "rc": 0}
	step, err := args.plan(ctx, t, tool)
	if err != nil || step == nil {
		return result, err
	}
	changes := zypperChanges{}
	// zypper stops after upgrading itself, and is then run again for the rest.
	for attempt, status := 0, zypperRestartNeeded; status == zypperRestartNeeded && attempt < 2; attempt++ {
		outcome, err := t.Tool(ctx, tool.With(step...)...)
		if err != nil {
			return nil, err
		}
		status, result["cmd"], result["rc"] = outcome.Status, tool.With(step...), outcome.Status
		tolerated := []int{0, zypperRebootNeeded, zypperRestartNeeded}
		if !slices.Contains(tolerated, status) && (status != zypperScriptFailed || !args.SkipPostErrors) {
			return nil, args.failure(outcome)
		}
		changes.read(outcome.Stdout)
	}
	result["changed"], result["diff"] = len(changes) > 0, map[string]any{"prepared": changes.summary()}
	return result, nil
}

// zypperChanges lists packages by what zypper did with them, such as "install".
type zypperChanges map[string][]string

func (c zypperChanges) read(xml string) {
	var verb string
	for _, m := range zypperSolvable().FindAllStringSubmatch(xml, -1) {
		name := m[2]
		if verb = cmp.Or(m[1], verb); name == "" {
			continue
		}
		if verb == "upgrade" {
			editions := map[string]string{}
			for _, attribute := range zypperEdition().FindAllStringSubmatch(m[0], -1) {
				editions[attribute[1]] = attribute[2]
			}
			name += " (" + editions["edition-old"] + " => " + editions["edition"] + ")"
		}
		c[verb] = append(c[verb], name)
	}
}

func (c zypperChanges) summary() string {
	var lines []string
	for _, verb := range []string{"install", "remove", "upgrade"} {
		if names := c[verb]; len(names) > 0 {
			lines = append(lines, strings.TrimSuffix(verb, "e")+"ed: "+strings.Join(names, ", "))
		}
	}
	return kit.JoinLines(lines)
}

func (args *zypperArgs) failure(outcome sys.Outcome) error {
	unescape := strings.NewReplacer("&apos;", "'", "&quot;", `"`, "&lt;", "<", "&gt;", ">", "&amp;", "&").Replace
	messages := value.Map(zypperMessage().FindAllStringSubmatch(outcome.Stdout, -1), func(m []string) string { return unescape(m[1]) })
	if args.SimpleErrors {
		outcome.Stdout = kit.JoinLines(messages)
	}
	if outcome.Status == zypperNotFound && len(messages) > 0 {
		return kit.ToolFailf(outcome, "%s", messages[len(messages)-1])
	}
	return kit.ToolFailf(outcome, "Zypper run command failed with return code %d.", outcome.Status)
}

// plan returns zypper's subcommand with its arguments, or nil if there is nothing to do.
func (args *zypperArgs) plan(ctx context.Context, t *kit.Task, tool kit.Argv) (kit.Argv, error) {
	extra, err := splitOption("extra_args", args.ExtraArgs)
	if err != nil {
		return nil, err
	}
	absent, everything := args.State == "absent" || args.State == "removed", slices.Equal(args.Name, []string{"*"})
	common := kit.Argv{}.If(t.Check, "--dry-run").With(extra...)
	installing := common.With("--auto-agree-with-licenses").If(args.DisableRecommends, "--no-recommends").If(args.Force, "--force").
		If(args.ForceResolution, "--force-resolution").If(args.ReplaceFiles, "--replacefiles").If(args.OldPackage, "--oldpackage")
	switch {
	case everything && args.State == "dist-upgrade":
		return kit.Argv{"dist-upgrade"}.If(args.AllowVendorChange, "--allow-vendor-change").With(installing...), nil
	case everything && args.State == "latest" && args.Type == "patch":
		return kit.Argv{"patch"}.With(installing...), nil
	case everything && args.State == "latest":
		return kit.Argv{"update", "--type", args.Type}.With(installing...), nil
	case args.State == "dist-upgrade":
		return nil, kit.Failf("Can not dist-upgrade specific packages.")
	case absent && args.Type == "patch":
		return nil, kit.Failf("Can not remove patches.")
	}
	operands, err := args.operands(ctx, t, tool, absent)
	if err != nil {
		return nil, err
	}
	switch {
	case len(operands) == 0:
		return nil, nil
	case absent:
		return kit.Argv{"remove", "--type", args.Type}.If(args.CleanDeps, "--clean-deps").With(common...).With("--").With(operands...), nil
	}
	versioned := strings.ContainsAny(strings.Join(operands, ""), "<=>")
	return kit.Argv{"install", "--type", args.Type}.With(installing...).If(versioned && !args.OldPackage, "--oldpackage").With("--").With(operands...), nil
}

// operands returns the names that zypper has to see. A package is removed only if one of exactly that name is
// installed, since zypper would otherwise remove whatever provides the name.
func (args *zypperArgs) operands(ctx context.Context, t *kit.Task, tool kit.Argv, absent bool) (operands []string, err error) {
	installed, err := args.installed(ctx, t, tool)
	if err != nil {
		return nil, err
	}
	for _, given := range args.Name {
		spec := strings.TrimLeft(given, "+-~")
		wanted, isRange := parseRPMRange(spec)
		namesakes := withRPMName(installed, cmp.Or(wanted.name, spec))
		isFile := isURL(given) || strings.HasSuffix(given, ".rpm")
		removing := absent || strings.HasPrefix(given, "-") || strings.HasPrefix(given, "~")
		switch {
		case spec == "":
		case absent && isFile:
			return nil, kit.Failf("Can not remove via URL.")
		case absent && strings.HasPrefix(given, "+"):
			return nil, kit.Failf("Can not combine '+' prefix with state=remove/absent.")
		case isFile:
			operands = append(operands, given)
		case removing && re.HasGlob(spec):
			t.Warnf("Nothing is removed for %s: as in Ansible, only whole names count.", spec)
		case removing && len(namesakes) > 0:
			operands = append(operands, kit.Pick(absent, "", "-")+spec)
		case removing:
		case args.State == "latest", len(namesakes) == 0, isRange && (wanted.relation != "=" || !slices.ContainsFunc(namesakes, wanted.holds)):
			operands = append(operands, "+"+spec)
		}
	}
	return operands, nil
}

// installed lists what is installed of the task's type. rpm is quicker, but knows only the running system's packages.
func (args *zypperArgs) installed(ctx context.Context, t *kit.Task, tool kit.Argv) (installed []rpmPackage, err error) {
	if args.Type == "package" && args.ExtraPrecommand == "" {
		return queryRPM(ctx, t, "--nosignature", "--nodigest", "-a")
	}
	outcome, err := t.Tool(ctx, tool.With("--disable-repositories", "search", "--type", args.Type, "--installed-only")...)
	if err == nil && outcome.Status != 0 && outcome.Status != zypperNotFound {
		err = args.failure(outcome)
	}
	for _, m := range zypperSolvable().FindAllStringSubmatch(outcome.Stdout, -1) {
		installed = append(installed, rpmPackage{name: m[2]})
	}
	return installed, err
}
