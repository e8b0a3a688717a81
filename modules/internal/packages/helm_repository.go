package packages

import (
	"cmp"
	"context"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

type helmRepositoryArgs struct {
	Name            string `arg:"repo_name,required,aliases=name" doc:"The repository's name."`
	URL             string `arg:"repo_url,aliases=url" doc:"Its address."`
	State           string `arg:"repo_state,aliases=state,choices=present|absent,default=present" doc:"Whether helm knows it."`
	Username        string `arg:"repo_username,aliases=username" doc:"The user to log in as."`
	Password        string `arg:"repo_password,aliases=password,nolog" doc:"That user's password."`
	PassCredentials bool   `arg:"pass_credentials" doc:"Send the password to every host that serves its charts."`
	ForceUpdate     bool   `arg:"force_update,aliases=force" doc:"Replace a repository of the same name."`
	SkipTLSVerify   bool   `arg:"insecure_skip_tls_verify,aliases=skip_tls_certs_check" doc:"Do not check the repository's certificate."`
	helmConnection
}

func helmRepositoryModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "kubernetes.core.helm_repository", Summary: "Adds or removes a repository of Helm charts.", Returns: kit.WithToolKeys("command", "repo_name", "repo_url"),
		MutuallyExclusive: [][]string{{"context", "ca_cert"}, {"context", "validate_certs"}},
		RequiredTogether:  [][]string{{"repo_username", "repo_password"}},
		RequiredIf:        []kit.RequiredIf{{Option: "repo_state", Is: "present", Needs: []string{"repo_url"}}},
	}, helmRepository)
}

func helmRepository(ctx context.Context, t *kit.Task, args *helmRepositoryArgs) (kit.Result, error) {
	h, err := args.open(t)
	if err != nil {
		return nil, err
	}
	defer h.close()
	add := kit.Argv{"repo", "add", args.Name, args.URL}.If(args.Username != "", "--username", args.Username, "--password-stdin").
		If(args.PassCredentials, "--pass-credentials").If(args.ForceUpdate, "--force-update").If(args.SkipTLSVerify, "--insecure-skip-tls-verify")
	// Helm is slow to start, so it is not asked what its own file has told. It would refuse a name that it knows after all.
	var tried kit.Result
	var refusal error
	if args.State == "present" && !t.Check && args.BinaryPath == "" && helmLacksRepository(t, args.Name) {
		tried, refusal = h.run(ctx, args.Password, add...)
		if tried["changed"] = refusal == nil; refusal == nil && !strings.Contains(tried["stdout"].(string), "already exists") {
			return tried, nil
		}
	}
	listing, err := h.ask(ctx, "repo", "list")
	if err != nil && !strings.Contains(err.Error(), "no repositories to show") {
		return nil, err
	}
	unchanged := kit.Result{}
	if !t.Check {
		unchanged = kit.Result{"repo_name": args.Name, "repo_url": kit.Pick[any](args.URL == "", nil, args.URL)}
	}
	argv := kit.Argv{"repo", "remove", args.Name}
	switch current := named(listing, args.Name); {
	case args.State == "absent" && current == nil:
		return unchanged, nil
	case args.State == "absent":
	case refusal != nil && (current == nil || args.ForceUpdate):
		return tried, refusal
	case current == nil || args.ForceUpdate:
		argv = add
	case strings.TrimRight(current.Text("url"), "/") != strings.TrimRight(args.URL, "/"):
		return nil, kit.Failf("Repository already have a repository named %s", args.Name)
	default:
		return unchanged, nil
	}
	if t.Check {
		return kit.Result{"changed": true}, nil
	}
	result, err := h.run(ctx, args.Password, argv...)
	result["changed"] = err == nil
	return result, err
}

// helmLacksRepository reports whether Helm's list of repositories can be read, and has no mention of a name.
func helmLacksRepository(t *kit.Task, name string) bool {
	env := t.Environ.Get
	folder := cmp.Or(env("HELM_CONFIG_HOME"), cmp.Or(env("XDG_CONFIG_HOME"), env("HOME")+"/.config")+"/helm")
	listed, _ := kit.ReadConfig(t.Abs(cmp.Or(env("HELM_REPOSITORY_CONFIG"), folder+"/repositories.yaml")))
	return listed != "" && !strings.Contains(listed, name)
}
