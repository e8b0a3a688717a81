package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// runSynchronize starts rsync on the delegate, or else on the controller, with the task's own
// host as the other side.
func runSynchronize(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Args.Text("src") == "" || t.Args.Text("dest") == "" {
		return reported("synchronize requires both src and dest parameters are set")
	}
	runner, target, err := t.Connection()
	if err != nil {
		return nil, err
	}
	delegate, host, err := t.Delegation()
	if err != nil {
		return nil, err
	}
	if program, found, err := t.Var("ansible_rsync_path"); err != nil {
		return nil, err
	} else if found {
		t.Args.Set("_local_rsync_path", program)
	}
	here, there := "src", "dest"
	if t.Args.Text("mode") == "pull" {
		here, there = there, here
	}
	oneMachine := host.Local || delegate == t.Host || delegate != "" && host.Login == target.Login
	onController := delegate == "" || target.Local
	t.settlePath(here, onController)
	if oneMachine {
		t.settlePath(there, onController)
	}
	switch {
	case host.Local && !target.Local:
		return nil, errors.New("synchronize cannot reach a host with a local connection from a delegate")
	case oneMachine:
		return t.sendWith(ctx)
	case host.Container.Kind != "" && onController:
		return t.synchronizeContainer(ctx, runner, host)
	case host.Container.Kind != "":
		return nil, errors.New("synchronize cannot reach a container from a delegate")
	}
	t.setPeer(host.Login)
	if err := t.pinHostKeys(ctx, runner, host.Login); err != nil {
		return nil, err
	}
	if delegate != "" {
		return t.sendWith(ctx)
	}
	if become := host.Become; become.Method != "" && t.Args.Text("rsync_path") == "" {
		if become.Method != "sudo" && become.Method != "doas" && become.Method != "dzdo" {
			return nil, errors.New("synchronize cannot become with " + become.Method + ": set rsync_path")
		}
		t.Args.Set("rsync_path", shlex.Join([]string{cmp.Or(become.Executable, become.Method), "-u", cmp.Or(become.User, "root"), "rsync"}))
	}
	return runner.Run(ctx, remote.Target{Login: remote.Login{Local: true}}, t.NewCall(t.Name, t.Args))
}

// synchronizeContainer gives rsync the container's own program in the place of ssh.
func (t *Task) synchronizeContainer(ctx context.Context, runner remote.Runner, host remote.Target) (*value.Dict, error) {
	if kind := host.Container.Kind; kind != transport.Docker && kind != transport.Podman && kind != transport.Buildah {
		return nil, fmt.Errorf("synchronize needs ssh, docker, podman or buildah, and cannot use the connection %s", kind)
	}
	if host.Become.Method != "" { // which then needs no sudo in the container
		host.User = cmp.Or(host.Become.User, "root")
	}
	entry, err := host.Entry()
	if err != nil {
		return nil, err
	}
	// rsync adds the host's name, and then words that are meant for a shell.
	shell := shlex.Join([]string{"/bin/sh", "-c", "exec " + shlex.Join(append(entry, host.Container.Shell, "-c")) + ` "$*"`})
	t.Args.Update(value.DictOf("_peer", host.Address, "_shell", shell))
	return runner.Run(ctx, remote.Target{Login: remote.Login{Local: true}}, t.NewCall(t.Name, t.Args))
}

// pinHostKeys holds rsync's ssh to the keys that the controller knows for the host. Without
// verify_host it would hand the files, and the password, to any key.
func (t *Task) pinHostKeys(ctx context.Context, runner remote.Runner, login remote.Login) error {
	if !login.HostKeyChecking || t.switchOr("verify_host", false) {
		return nil
	}
	peer := login
	peer.Port, _ = strconv.Atoi(value.Str(t.Args.Get("dest_port"))) // the module refuses what is no number
	keys := peer.KnownKeys()
	if keys == "" && login.Password != "" {
		// gplay's own login checks a new key, and puts it on record.
		if _, err := runner.Raw(ctx, remote.Target{Login: login}, "true"); err != nil {
			return err
		}
		keys = peer.KnownKeys()
	}
	if keys != "" {
		t.Args.Set("_host_keys", keys)
	}
	return nil
}

// settlePath takes the quotes off a path on rsync's side. On the controller, a relative one starts
// at the role or playbook.
func (t *Task) settlePath(option string, onController bool) {
	path := t.Args.Text(option)
	if strings.Contains(path, ":") {
		return
	}
	if last := len(path) - 1; last > 1 && path[0] == path[last] && strings.ContainsAny(path[:1], `'"`) {
		path = path[1:last]
		t.Args.Set(option, path)
	}
	if !onController || strings.ContainsAny(path[:1], "/~") {
		return
	}
	found, err := t.FindFile("files", path)
	if err != nil {
		found = sys.Join(t.BaseDir(), path)
	}
	t.Args.Set(option, found)
}

func (t *Task) setPeer(login remote.Login) {
	peer := login.Address
	if strings.Contains(peer, ":") {
		peer = "[" + peer + "]"
	}
	if login.User != "" && t.switchOr("set_remote_user", true) {
		peer = login.User + "@" + peer
	}
	t.Args.Update(value.DictOf("_peer", peer, "_password", login.Password))
	if t.Args.Get("dest_port") == nil {
		t.Args.Set("dest_port", login.Port)
	}
	if t.Args.Get("private_key") == nil {
		t.Args.Set("private_key", login.KeyFile)
	}
	if t.switchOr("use_ssh_args", false) {
		t.Args.Set("_ssh_args", strings.TrimSpace(login.FirstSSHArgs+" "+login.SSHArgs))
	}
}
