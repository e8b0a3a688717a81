package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

// standInProject is a copy of testdata/connections, with the stand-in on PATH under each program's name.
type standInProject struct {
	t   *testing.T
	dir string
	env []string
}

func newStandInProject(t *testing.T) *standInProject {
	if testing.Short() {
		t.Skip("starts agents")
	}
	p := &standInProject{t: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(p.dir, os.DirFS("../../testdata/connections")))
	for _, folder := range []string{"bin", "home"} {
		require.NoError(t, os.Mkdir(filepath.Join(p.dir, folder), 0o755))
	}
	for program := range strings.FieldsSeq("docker podman buildah kubectl chroot incus lxc other") {
		require.NoError(t, os.Symlink("../stand-in", filepath.Join(p.dir, "bin", program)))
	}
	p.env = append(os.Environ(), "HOME="+p.dir+"/home", "CALLS="+p.dir+"/calls", "PATH="+p.dir+"/bin:"+os.Getenv("PATH"))
	return p
}

func (p *standInProject) run(inventory string, args ...string) (string, error) {
	require.NoError(p.t, os.WriteFile(p.dir+"/hosts.ini", []byte(inventory), 0o644))
	cmd := exec.Command("gplay", append(args, "-i", "hosts.ini")...)
	cmd.Dir, cmd.Env = p.dir, p.env
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func (p *standInProject) calls() []string {
	text, _ := os.ReadFile(p.dir + "/calls")
	return slices.Compact(strings.Split(strings.TrimSpace(string(text)), "\n"))
}

// lab/wrappers/containers runs the same playbook against the real programs.
func TestConnectionContract(t *testing.T) {
	for connection := range strings.FieldsSeq("local ssh docker podman buildah kubectl chroot incus lxd") {
		t.Run(connection, func(t *testing.T) {
			t.Parallel()
			p := newStandInProject(t)
			inventory := "box ansible_connection=" + connection + "\n"
			switch connection {
			case "local":
			case "ssh":
				inventory = "box " + sshtest.Start(t, sshtest.Options{}).InventoryVars() + "\n"
			default:
				inventory += "absent ansible_connection=" + connection + "\n[all:vars]\nansible_chroot_disable_root_check=true\n"
			}
			printed, err := p.run(inventory, "contract.yml")
			require.NoError(t, err, printed)
			assert.Regexp(t, `box +: ok=2\d .* failed=0`, printed)
			if slices.Contains([]string{"docker", "podman", "buildah", "chroot"}, connection) {
				left, _ := filepath.Glob(p.dir + "/home/.gplay*")
				assert.Empty(t, left, "nothing may end up in an image")
			}
		})
	}
}

func TestContainerOptions(t *testing.T) {
	for _, c := range []struct{ variables, env, call, failure string }{
		{variables: "ansible_connection=community.docker.docker", call: "docker exec -i box"},
		{
			variables: `ansible_connection=docker ansible_host=no ansible_docker_host=c1 ansible_user=no ansible_docker_user=u ` +
				`ansible_docker_extra_args="--context far" ansible_docker_extra_env="{'A': 'b'}" ansible_docker_privileged=true`,
			env:  "ANSIBLE_DOCKER_WORKING_DIR=/srv",
			call: "docker --context far exec -i --env A=b --workdir /srv --privileged --user u c1",
		},
		{
			variables: `ansible_connection=containers.podman.podman ansible_host=c1 ansible_user=u ansible_podman_working_directory=/srv ` +
				`ansible_podman_extra_env="{'A': 1}" ansible_podman_privilege_escalation=sudo`,
			env:  "ANSIBLE_PODMAN_EXECUTABLE=other ANSIBLE_PODMAN_EXTRA_ARGS=--remote",
			call: "other --remote exec -i --detach-keys= --env A=1 --workdir /srv --user u c1 sudo -n",
		},
		{
			variables: "ansible_connection=buildah ansible_buildah_host=c1 ansible_user=u ansible_buildah_working_directory=/srv",
			call:      "buildah run --workingdir /srv --user u -- c1",
		},
		{
			variables: `ansible_connection=kubernetes.core.kubectl ansible_kubectl_pod=p ansible_kubectl_container=c ansible_kubectl_context=x ` +
				`ansible_kubectl_validate_certs=false ansible_kubectl_token=t ansible_kubectl_local_env_vars="{'STAND_IN_NOTE': 'seen'}"`,
			env:  "K8S_AUTH_NAMESPACE=n K8S_AUTH_CONTEXT=no",
			call: "seen: kubectl --namespace n --context x --token t --insecure-skip-tls-verify=true exec -i p --container c --",
		},
		{variables: `ansible_connection=kubectl ansible_kubectl_kubeconfig="{'kind': 'Config'}"`, call: `kubectl --kubeconfig {"kind": "Config"} exec -i box --`},
		{variables: "ansible_connection=chroot ansible_host=/mnt", env: "ANSIBLE_CHROOT_DISABLE_ROOT_CHECK=1", call: "chroot /mnt"},
		{variables: "ansible_connection=community.general.incus ansible_host=c1.example.org", call: "incus --project default exec local:c1 --"},
		{variables: "ansible_connection=lxd ansible_lxd_remote=far ansible_lxd_project=p ansible_user=u", call: "lxc --project p exec far:box -- /bin/su u"},

		{variables: "ansible_connection=docker ansible_host=absent", failure: "UNREACHABLE(?s).*via docker: it ended with status 1: Error: no such container"},
		{variables: "ansible_connection=docker ansible_host=--privileged", failure: "is not a name that"},
		{variables: "ansible_connection=docker ansible_docker_extra_env=A=b", failure: "ansible_docker_extra_env must be a mapping"},
		{variables: "ansible_connection=podman ansible_podman_executable=no-such-podman", failure: "FAILED(?s).*no-such-podman command not found"},
		{variables: "ansible_connection=podman ansible_podman_timeout=1 pause=20", failure: "Command timeout after 1s"},
		{variables: "ansible_connection=buildah ansible_buildah_auto_commit=true", failure: "does not implement ansible_buildah_auto_commit"},
	} {
		t.Run(c.call+c.failure, func(t *testing.T) {
			t.Parallel()
			p := newStandInProject(t)
			p.env = append(p.env, strings.Fields(c.env)...)
			printed, err := p.run("box "+c.variables, "run", "box", "-m", "raw", "-a", "sleep {{ pause | default(0) }}")
			if c.failure != "" {
				assert.Error(t, err)
				assert.Regexp(t, c.failure, printed)
				return
			}
			require.NoError(t, err, printed)
			assert.Equal(t, []string{c.call}, p.calls())
		})
	}
}

func TestTraceHidesKubectlToken(t *testing.T) {
	printed, err := newStandInProject(t).run("box ansible_connection=kubectl ansible_kubectl_token=swordfish", "run", "box", "-m", "ping", "-vvvv")
	require.NoError(t, err, printed)
	assert.Contains(t, printed, "--token '********' exec")
	assert.NotContains(t, printed, "swordfish")
}
