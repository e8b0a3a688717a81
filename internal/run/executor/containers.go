package executor

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// containerKinds gives the kind for each name that ansible_connection may have.
var containerKinds = map[string]transport.ContainerKind{
	"docker": transport.Docker, string(transport.Docker): transport.Docker, "community.general.docker": transport.Docker,
	"podman": transport.Podman, string(transport.Podman): transport.Podman,
	"buildah": transport.Buildah, string(transport.Buildah): transport.Buildah,
	"kubectl": transport.Kubectl, string(transport.Kubectl): transport.Kubectl, "community.kubernetes.kubectl": transport.Kubectl,
	"chroot": transport.Chroot, string(transport.Chroot): transport.Chroot,
	"incus": transport.Incus, string(transport.Incus): transport.Incus,
	"lxd": transport.LXD, string(transport.LXD): transport.LXD,
}

// containerOptions reads the options of a container's connection plugin into a login.
type containerOptions struct {
	*targetOptions
	remote.Login
	err error // the first fault in an option's value
}

func (o *targetOptions) containerLogin(connection, host string) (remote.Login, error) {
	s, kind := o.settings, containerKinds[connection]
	c := &containerOptions{targetOptions: o, Login: remote.Login{
		Address:   o.text(host, "ansible_host"),
		User:      o.textOrKeyword(expand.RemoteUser, s.RemoteUser, "ansible_user"),
		Timeout:   time.Duration(s.Timeout) * time.Second,
		RemoteTmp: o.text(s.RemoteTmp, "ansible_remote_tmp"),
		SystemTmp: o.lines(s.SystemTmp, "ansible_system_tmpdirs"),
		Traced:    s.Verbosity >= loginVerbosity,
		Container: transport.Container{Kind: kind, Shell: o.text(s.Executable, "ansible_executable", "ansible_shell_executable")},
	}}
	switch kind {
	case transport.Docker:
		c.docker()
	case transport.Podman:
		c.podman()
	case transport.Buildah:
		c.buildah()
	case transport.Kubectl:
		c.kubectl()
	case transport.Chroot:
		c.chroot()
	case transport.Incus:
		c.instance("incus", "incus", "default")
	case transport.LXD:
		c.instance("lxd", "lxc", "")
	default:
		c.err = &remote.UnsupportedError{Message: "gplay does not implement the connection '" + connection +
			"'; it has ssh, local, docker, podman, buildah, kubectl, chroot, incus and lxd"}
	}
	return c.Login, c.err
}

// given returns the last of an option's variables that is set, or else its setting, or nil.
func (c *containerOptions) given(setting string, variables ...string) *value.Entry {
	return cmp.Or(c.variable(variables...), c.plugin(setting))
}

func (c *containerOptions) option(otherwise, setting string, variables ...string) string {
	return c.variables.Text(c.given(setting, variables...), otherwise)
}

// pairs returns a variable that holds a mapping as NAME=value.
func (c *containerOptions) pairs(name string) (pairs []string) {
	set := c.variable(name)
	if set == nil {
		return nil
	}
	given := c.variables.Value(set)
	mapping, isMapping := given.(*value.Dict)
	if !isMapping && value.Truthy(given) {
		c.err = cmp.Or(c.err, fmt.Errorf("%s must be a mapping of names to values", name))
	}
	for key, v := range mapping.All() {
		pairs = append(pairs, key+"="+value.Str(v))
	}
	return pairs
}

func (c *containerOptions) addEnvironment(name string) {
	for _, pair := range c.pairs(name) {
		c.Container.ExecFlags.Add("--env", pair)
	}
}

func (c *containerOptions) docker() {
	c.Address = c.text(c.Address, "ansible_docker_host")
	c.User = c.text(c.User, "ansible_docker_user")
	c.Timeout = time.Duration(c.variables.Int(c.given("docker_connection.timeout", "ansible_docker_timeout"), c.settings.Timeout)) * time.Second
	c.Container.Program = "docker"
	c.Container.Flags.Add(strings.Fields(c.option("", "docker_connection.extra_cli_args", "ansible_docker_extra_args"))...)
	c.addEnvironment("ansible_docker_extra_env")
	c.Container.ExecFlags.AddFlag("--workdir", c.option("", "docker_connection.working_dir", "ansible_docker_working_dir"))
	if c.variables.Bool(c.given("docker_connection.privileged", "ansible_docker_privileged"), false) {
		c.Container.ExecFlags.Add("--privileged")
	}
}

// podmanOrBuildah reads the options that the two have alike.
func (c *containerOptions) podmanOrBuildah(tool string) {
	variable, setting := "ansible_"+tool+"_", "defaults."+tool+"_"
	c.Address = c.text(c.Address, variable+"host")
	c.Container.Program = c.option(tool, setting+"executable", variable+"executable")
	c.Container.Limit = time.Duration(c.variables.Int(c.given(setting+"timeout", variable+"timeout"), 0)) * time.Second
	flags, err := shlex.Split(c.option("", setting+"extra_args", variable+"extra_args"))
	if err != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("%sextra_args cannot be split into words: %w", variable, err))
	}
	c.Container.Flags.Add(flags...)
	c.addEnvironment(variable + "extra_env")
}

func (c *containerOptions) podman() {
	c.podmanOrBuildah("podman")
	c.Container.ExecFlags.AddFlag("--workdir", c.text("", "ansible_podman_working_directory"))
	switch method := c.text("auto", "ansible_podman_privilege_escalation"); method {
	case "sudo":
		c.Container.Through.Add("sudo", "-n")
	case "su":
		c.Container.Through.Add("su", "-c")
	case "auto", "none":
	default:
		c.err = cmp.Or(c.err, fmt.Errorf("ansible_podman_privilege_escalation must be auto, sudo, su or none, not %q", method))
	}
}

func (c *containerOptions) buildah() {
	c.podmanOrBuildah("buildah")
	c.Container.ExecFlags.AddFlag("--workingdir", c.option("", "ANSIBLE_BUILDAH_WORKING_DIRECTORY", "ansible_buildah_working_directory"))
	if c.variables.Bool(c.variable("ansible_buildah_auto_commit"), false) {
		c.err = &remote.UnsupportedError{Message: "gplay does not implement ansible_buildah_auto_commit; run buildah commit in a task"}
	}
}

func (c *containerOptions) kubectl() {
	given := func(setting string, names ...string) *value.Entry {
		for i := range names {
			names[i] = "ansible_kubectl_" + names[i]
		}
		return c.given("K8S_AUTH_"+setting, names...)
	}
	text := func(setting string, names ...string) string { return c.variables.Text(given(setting, names...), "") }
	c.Address = cmp.Or(text("POD", "pod"), c.Address)
	c.Container.Program = "kubectl"
	c.Container.ExecFlags.AddFlag("--container", text("CONTAINER", "container"))
	c.Container.Environ.Add(c.pairs("ansible_kubectl_local_env_vars")...)

	flags := &c.Container.Flags
	flags.AddFlag("--namespace", text("NAMESPACE", "namespace"))
	if set := given("KUBECONFIG", "kubeconfig", "config"); set != nil {
		if inline, isInline := c.variables.Value(set).(*value.Dict); isInline {
			c.Container.Kubeconfig = value.JSON(inline, value.JSONStyle{})
		} else {
			flags.AddFlag("--kubeconfig", c.variables.Text(set, ""))
		}
	}
	flags.AddFlag("--context", text("CONTEXT", "context"))
	flags.AddFlag("--server", cmp.Or(text("SERVER", "host", "server"), text("HOST")))
	flags.AddFlag("--username", text("USERNAME", "username", "user"))
	c.Password, c.Key = text("PASSWORD", "password"), cmp.Or(text("API_KEY", "token", "api_key"), text("TOKEN"))
	flags.AddFlag("--password", c.Password)
	flags.AddFlag("--token", c.Key)
	flags.AddFlag("--client-certificate", text("CERT_FILE", "cert_file", "client_cert"))
	flags.AddFlag("--client-key", text("KEY_FILE", "key_file", "client_key"))
	flags.AddFlag("--certificate-authority", text("SSL_CA_CERT", "ssl_ca_cert", "ca_cert"))
	if set := given("VERIFY_SSL", "verify_ssl", "validate_certs"); c.variables.Text(set, "") != "" {
		flags.Add("--insecure-skip-tls-verify=" + strconv.FormatBool(!c.variables.Bool(set, true)))
	}
	flags.Add(strings.Fields(text("EXTRA_ARGS", "extra_args"))...)
}

func (c *containerOptions) chroot() {
	c.User = "root"
	c.Container.Program = c.option("chroot", "chroot_connection.exe", "ansible_chroot_exe")
	c.Container.NeedsRoot = !c.variables.Bool(c.given("chroot_connection.disable_root_check", "ansible_chroot_disable_root_check"), false)
}

// instance reads the options that incus and lxd have alike.
func (c *containerOptions) instance(plugin, program, project string) {
	variable := "ansible_" + plugin + "_"
	name, _, _ := strings.Cut(c.text(c.Address, variable+"host"), ".") // it may be given with its domain
	c.Address = c.text("local", variable+"remote") + ":" + name
	c.Container.Program = program
	c.Container.Shell = c.text(c.Container.Shell, variable+"executable")
	c.Container.Flags.AddFlag("--project", c.text(project, variable+"project"))
	if c.User = cmp.Or(c.User, "root"); c.User != "root" {
		c.Container.Through.Add(c.text("/bin/su", plugin+"_become_method"), c.User, "-c")
	}
}
