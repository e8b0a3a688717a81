package packages

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type helmArgs struct {
	Name                 string      `arg:"release_name,required,aliases=name" doc:"The release."`
	Namespace            string      `arg:"release_namespace,required,aliases=namespace" doc:"Its namespace."`
	State                string      `arg:"release_state,aliases=state,choices=present|absent,default=present" doc:"Whether it is installed."`
	ChartRef             string      `arg:"chart_ref" doc:"The chart: REPOSITORY/NAME, a path or a URL."`
	ChartRepoURL         string      `arg:"chart_repo_url" doc:"The repository to find the chart in."`
	ChartVersion         string      `arg:"chart_version" doc:"The chart's version; the newest by default."`
	Values               *value.Dict `arg:"release_values,aliases=values" doc:"Values for the chart, which win over values_files."`
	ValuesFiles          []string    `arg:"values_files" doc:"Files of values on the host; a later one wins."`
	SetValues            []any       `arg:"set_values" doc:"Single values, each with value (KEY=VALUE) and value_type (raw, string, json or file)."`
	ResetValues          bool        `arg:"reset_values,default=true" doc:"Start an upgrade from the chart's own values."`
	ReuseValues          bool        `arg:"reuse_values" doc:"Start an upgrade from the release's values. Needs reset_values off."`
	ResetThenReuse       bool        `arg:"reset_then_reuse_values" doc:"Start an upgrade from the chart's values with the release's laid over them."`
	UpdateRepoCache      bool        `arg:"update_repo_cache" doc:"First refresh the repositories' indexes."`
	DependencyUpdate     bool        `arg:"dependency_update,aliases=dep_up" doc:"First fetch the chart's dependencies."`
	CreateNamespace      bool        `arg:"create_namespace" doc:"Create the namespace if it is missing."`
	Atomic               bool        `arg:"atomic" doc:"Undo an install or upgrade that fails."`
	Force                bool        `arg:"force" doc:"Upgrade even if nothing differs, replacing the resources."`
	Replace              bool        `arg:"replace" doc:"Reuse the name of a release that was removed with its history kept."`
	Purge                bool        `arg:"purge,default=true" doc:"Remove the history along with the release."`
	HistoryMax           *int        `arg:"history_max" doc:"How many revisions to keep."`
	DisableHook          bool        `arg:"disable_hook" doc:"Run none of the chart's hooks."`
	SkipCRDs             bool        `arg:"skip_crds" doc:"Leave the chart's custom resource definitions out."`
	SkipSchemaValidation bool        `arg:"skip_schema_validation" doc:"Do not check the values against the chart's schema."`
	TakeOwnership        bool        `arg:"take_ownership" doc:"Adopt resources that exist."`
	PostRenderer         string      `arg:"post_renderer" doc:"A program that the manifests pass through."`
	PlainHTTP            bool        `arg:"plain_http" doc:"Reach an OCI registry without TLS."`
	SkipTLSVerify        bool        `arg:"insecure_skip_tls_verify,aliases=skip_tls_certs_check" doc:"Do not check the certificate of the chart's server."`
	Wait                 bool        `arg:"wait" doc:"Wait until the resources are ready, or gone."`
	Timeout              string      `arg:"timeout" doc:"How long each operation may take, such as 5m."`
	WaitTimeout          string      `arg:"wait_timeout" doc:"An older name for timeout."`
	helmConnection
}

func helmModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "kubernetes.core.helm", Summary: "Installs, upgrades and removes a Helm release.", Returns: kit.WithToolKeys("command", "status"),
		MutuallyExclusive: [][]string{{"context", "ca_cert"}, {"replace", "history_max"}, {"wait_timeout", "timeout"}},
		RequiredIf:        []kit.RequiredIf{{Option: "release_state", Is: "present", Needs: []string{"chart_ref"}}},
		Traits:            spec.TalksToDaemons | spec.FeedsCluster,
	}, helm)
}

func helm(ctx context.Context, t *kit.Task, args *helmArgs) (kit.Result, error) {
	t.Environ = t.Environ.With("HELM_NAMESPACE=" + args.Namespace)
	h, err := args.open(t)
	if err != nil {
		return nil, err
	}
	defer h.close()
	if args.UpdateRepoCache {
		if _, err := h.run(ctx, "", "repo", "update"); err != nil {
			return nil, err
		}
	}
	status, err := h.releaseStatus(ctx, args.Name, false)
	if err != nil {
		return nil, err
	}
	argv := kit.Argv{"uninstall", args.Name}.If(!args.Purge, "--keep-history")
	needed := status != nil && !strings.HasPrefix(status.Text("status"), "uninstall")
	if needed && args.Replace && args.State == "absent" {
		return nil, kit.Failf("replace is not applicable when state is absent")
	}
	if args.State == "present" {
		if argv, err = args.deployCommand(ctx, h, status); err == nil {
			needed, err = args.outdated(ctx, h, argv, status)
		}
		if err != nil {
			return nil, err
		}
	}
	result := kit.Result{"command": h.program, "stdout": "", "stderr": ""}
	if t.Check {
		result["changed"], result["status"] = needed, checkModeStatus(status)
		return result, nil
	}
	if needed && args.Replace && status.Text("status") == "deployed" {
		return nil, kit.Failf("replace cannot reuse the name of the release %s, which is still deployed", args.Name)
	} else if needed {
		argv = argv.If(args.DisableHook, "--no-hooks").If(args.Wait, "--wait").Option("--timeout", cmp.Or(args.Timeout, args.WaitTimeout))
		if result, err = h.run(ctx, "", argv...); err != nil {
			return result, err
		}
		status, err = h.releaseStatus(ctx, args.Name, args.State == "present")
	}
	if result["changed"], result["status"] = needed, nil; status != nil {
		result["status"] = status
	}
	return result, err
}

// checkModeStatus has the shape that Ansible's status takes in check mode.
func checkModeStatus(status *value.Dict) *value.Dict {
	values := value.DictOf("current", status.Dict("values").Clone(), "declared", status.Clone())
	return value.DictOf("values", values, "release_values", values)
}

// releaseStatus returns a release's line of "helm list" with its values, or nil.
func (h *helmTool) releaseStatus(ctx context.Context, name string, justDeployed bool) (*value.Dict, error) {
	askValues := sync.OnceValues(func() (any, error) { return h.ask(ctx, "get", "values", name) })
	if justDeployed { // so the values are there, and no two helms will renew one login at once
		var asking sync.WaitGroup
		asking.Go(func() { _, _ = askValues() })
		defer asking.Wait()
	}
	listing, err := h.ask(ctx, "list", "--deployed", "--failed", "--pending", "--uninstalled", "--uninstalling", "--filter", "^"+regexp.QuoteMeta(name)+"$")
	status := named(listing, name)
	if status == nil {
		return nil, err
	}
	values, err := askValues()
	given, _ := values.(*value.Dict)
	status.Set("values", given.Clone())
	status.Set("release_values", given.Clone())
	return status, err
}

func (args *helmArgs) deployCommand(ctx context.Context, h *helmTool, status *value.Dict) (kit.Argv, error) {
	chart := h.Environ.ExpandPath(args.ChartRef)
	if args.DependencyUpdate && sys.IsDir(h.Abs(chart)) && !h.Check {
		if _, err := h.run(ctx, "", "dependency", "update", chart); err != nil {
			return nil, err
		}
	}
	argv := kit.Argv{"upgrade", "--install"}.If(args.ResetValues && !args.ResetThenReuse, "--reset-values").If(args.ReuseValues, "--reuse-values").
		If(args.ResetThenReuse, "--reset-then-reuse-values").If(args.Force, "--force").Option("--history-max", args.HistoryMax)
	if args.Replace && status.Text("status") != "deployed" {
		argv = kit.Argv{"install", "--replace"}
	}
	argv = argv.With(args.Name, chart).Option("--version", args.ChartVersion).Option("--repo", args.ChartRepoURL).
		If(args.DependencyUpdate, "--dependency-update").If(args.CreateNamespace, "--create-namespace").If(args.Atomic, "--atomic").
		If(args.SkipCRDs, "--skip-crds").If(args.SkipSchemaValidation, "--skip-schema-validation").If(args.TakeOwnership, "--take-ownership").
		If(args.PlainHTTP, "--plain-http").If(args.SkipTLSVerify, "--insecure-skip-tls-verify").Option("--post-renderer", args.PostRenderer)
	for _, path := range args.ValuesFiles {
		argv = argv.With("--values", path)
	}
	if args.Values.Len() > 0 {
		path, err := h.document(args.Values)
		if err != nil {
			return nil, err
		}
		argv = argv.With("--values", path)
	}
	for _, item := range args.SetValues {
		setting, _ := item.(*value.Dict)
		flag, known := map[string]string{"": "--set", "raw": "--set", "string": "--set-string", "json": "--set-json", "file": "--set-file"}[setting.Text("value_type")]
		if !known || !setting.Has("value") {
			return nil, kit.Failf("each item of set_values needs value, and a value_type of raw, string, json or file")
		}
		argv = argv.With(flag, setting.Text("value"))
	}
	return argv, nil
}

// checkChart fails for a chart that cannot be found, in check mode. A real run finds that out by itself.
func (args *helmArgs) checkChart(ctx context.Context, h *helmTool) error {
	if !h.Check {
		return nil
	}
	argv := kit.Argv{"show", "chart", h.Environ.ExpandPath(args.ChartRef)}.Option("--version", args.ChartVersion).Option("--repo", args.ChartRepoURL)
	_, err := h.run(ctx, "", argv.If(args.PlainHTTP, "--plain-http").If(args.SkipTLSVerify, "--insecure-skip-tls-verify")...)
	return err
}

// outdated has helm rehearse the upgrade, which tells the chart and the merged values that it would use.
func (args *helmArgs) outdated(ctx context.Context, h *helmTool, argv kit.Argv, status *value.Dict) (bool, error) {
	if status.Text("status") != "deployed" || args.Force {
		return true, args.checkChart(ctx, h)
	}
	answer, err := h.ask(ctx, argv.With("--dry-run")...)
	next, _ := answer.(*value.Dict)
	chart := next.Dict("chart").Dict("metadata")
	return status.Text("chart") != chart.Text("name")+"-"+chart.Text("version") || status.Text("app_version") != chart.Text("appVersion") ||
		!value.Equal(status.Get("values"), next.Dict("config").Clone()), err
}
