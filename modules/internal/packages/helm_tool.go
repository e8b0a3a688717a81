package packages

import (
	"cmp"
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// helmConnection holds the options that say which helm to run, and against which cluster.
type helmConnection struct {
	BinaryPath    string `arg:"binary_path" doc:"The helm program."`
	Kubeconfig    any    `arg:"kubeconfig,aliases=kubeconfig_path" doc:"A kubeconfig's path, or its content as a dictionary; K8S_AUTH_KUBECONFIG by default."`
	Context       string `arg:"context,aliases=kube_context" doc:"The context to use; K8S_AUTH_CONTEXT by default."`
	Host          string `arg:"host" doc:"The API server's URL; K8S_AUTH_HOST by default."`
	APIKey        string `arg:"api_key,nolog" doc:"The token to log in with; K8S_AUTH_API_KEY by default."`
	CACert        string `arg:"ca_cert,aliases=ssl_ca_cert" doc:"The API server's certificate authority; K8S_AUTH_SSL_CA_CERT by default."`
	ValidateCerts *bool  `arg:"validate_certs,aliases=verify_ssl" doc:"Check the API server's certificate; K8S_AUTH_VERIFY_SSL or true by default."`
}

// helmTool runs helm for one task.
type helmTool struct {
	*kit.Task
	program  string
	discards []func()
}

// open passes the connection to helm through the task's environment. The caller must close the tool.
func (c helmConnection) open(t *kit.Task) (*helmTool, error) {
	h := &helmTool{Task: t, program: cmp.Or(t.Path(c.BinaryPath), "helm")}
	kubeconfig, _ := c.Kubeconfig.(string)
	if content, inline := c.Kubeconfig.(*value.Dict); inline {
		var err error
		if kubeconfig, err = h.document(content); err != nil {
			return nil, err
		}
	}
	for _, setting := range [][3]string{
		{"KUBECONFIG", t.Path(kubeconfig), "KUBECONFIG"}, {"HELM_KUBECONTEXT", c.Context, "CONTEXT"}, {"HELM_KUBEAPISERVER", c.Host, "HOST"},
		{"HELM_KUBETOKEN", c.APIKey, "API_KEY"}, {"HELM_KUBECAFILE", t.Path(c.CACert), "SSL_CA_CERT"},
	} {
		if text := cmp.Or(setting[1], t.Environ.Get("K8S_AUTH_"+setting[2])); text != "" {
			t.Environ = t.Environ.With(setting[0] + "=" + text)
		}
	}
	verify, set := value.Bool(cmp.Or(value.From(c.ValidateCerts), any(t.Environ.Get("K8S_AUTH_VERIFY_SSL"))))
	if set && !verify {
		t.Environ = t.Environ.With("HELM_KUBEINSECURE_SKIP_TLS_VERIFY=true")
	}
	return h, nil
}

func (h *helmTool) close() {
	for _, discard := range h.discards {
		discard()
	}
}

// document writes data to a private file as JSON, which helm reads as YAML.
func (h *helmTool) document(data *value.Dict) (string, error) {
	path, discard, err := h.ScratchFile("gplay-*.yml", strings.NewReader(value.JSON(data, value.JSONStyle{})))
	if err == nil {
		h.discards = append(h.discards, discard)
	}
	return path, err
}

// run returns the keys of a result that tell of the command.
func (h *helmTool) run(ctx context.Context, input string, words ...string) (kit.Result, error) {
	argv := append([]string{h.program}, words...)
	outcome, err := h.FeedTool(ctx, input, argv...)
	if err == nil && outcome.Status != 0 {
		err = kit.ToolFailf(outcome, "Failure when executing Helm command. Exited %d.\nstdout: %s\nstderr: %s", outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	return kit.Result{"command": shlex.Join(argv), "stdout": outcome.Stdout, "stderr": outcome.Stderr}, err
}

// ask runs a command that can answer in JSON.
func (h *helmTool) ask(ctx context.Context, words ...string) (any, error) {
	result, err := h.run(ctx, "", kit.Argv(words).With("--output=json")...)
	if err != nil {
		return nil, err
	}
	// Pulling from a registry prints its progress first.
	text := "\n" + result["stdout"].(string)
	return value.ParseJSON(text[max(strings.Index(text, "\n{"), 0):])
}

// named returns the entry of a listing that has a name, or nil.
func named(listing any, name string) *value.Dict {
	entries, _ := value.Items(listing)
	for _, entry := range entries {
		if d, _ := entry.(*value.Dict); d.Text("name") == name {
			return d
		}
	}
	return nil
}
