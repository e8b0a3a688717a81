package modules

import (
	"archive/zip"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
)

var overlayScenarios = flag.Int("overlay-count", 60, "how many generated scenarios to hold an overlay to")

func callOf(module string, args ...any) *wire.Call {
	return &wire.Call{Module: module, Args: value.DictOf(args...), Level: compat.Default()}
}

// randomCall returns a call of a file module, with ROOT for the folder that it works in.
func randomCall(r *rand.Rand) *wire.Call {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	path := func() string {
		return "ROOT/" + pick("a", "b", "d", "e", "d/a", "d/b", "d/e", "d/e/a", "e/a", "d/", "d/../b")
	}
	line := func() string { return pick("x = 1", "x = 2", "y = 1") }
	call := []func() *wire.Call{
		func() *wire.Call {
			return callOf("file", "path", path(), "state", pick("directory", "directory", "absent", "touch", "file"))
		},
		func() *wire.Call { return callOf("file", "path", path(), "state", "directory", "recurse", true) },
		func() *wire.Call {
			return callOf("file", "path", path(), "src", pick(path(), "a", "../b"), "state", "link", "force", r.IntN(2) == 0, "follow", r.IntN(2) == 0)
		},
		func() *wire.Call {
			return callOf("file", "path", path(), "src", path(), "state", "hard", "force", r.IntN(2) == 0)
		},
		func() *wire.Call {
			return callOf("copy", "dest", path(), "content", line()+"\n", "force", r.IntN(4) > 0, "follow", r.IntN(2) == 0)
		},
		func() *wire.Call { return callOf("copy", "dest", path(), "src", path(), "remote_src", true) },
		func() *wire.Call {
			return callOf("lineinfile", "path", path(), "regexp", "^x", "line", line(), "create", r.IntN(2) == 0)
		},
		func() *wire.Call { return callOf("blockinfile", "path", path(), "block", line(), "create", true) },
		func() *wire.Call { return callOf("replace", "path", path(), "regexp", "1", "replace", "3") },
		func() *wire.Call {
			return callOf("ini_file", "path", path(), "section", "s", "option", "o", "value", pick("1", "2"))
		},
		func() *wire.Call { return callOf("assemble", "src", path(), "dest", path()) },
		func() *wire.Call { return callOf("slurp", "src", path()) },
	}[r.IntN(12)]()
	if Find(call.Module).Option("mode") != nil && r.IntN(3) == 0 {
		call.Args.Set("mode", pick("0700", "0755", "02770", "g+w", "u=rwX,go="))
	}
	return call
}

func within(root string, call *wire.Call) *wire.Call {
	placed := *call
	placed.Args = value.MapTexts(call.Args, strings.NewReplacer("ROOT", root).Replace)
	return &placed
}

func treeOf(t *testing.T, disk sys.Disk, root string) (lines []string) {
	require.NoError(t, disk.Walk(root, func(path string, info fs.FileInfo) error {
		line := fmt.Sprintf("%s %s %o", path, info.Mode().Type(), sys.Permissions(info))
		if target, err := disk.Readlink(path); err == nil {
			line += " -> " + target
		} else if !info.IsDir() {
			content, _ := disk.ReadFile(path)
			line += fmt.Sprintf(" %d %q", info.Sys().(*syscall.Stat_t).Nlink, content)
		}
		lines = append(lines, line)
		return nil
	}))
	return lines
}

// Each scenario is foreseen through two agents in turn, and then run for real in the same folder.
func TestAnOverlayForeseesWhatFileModulesDo(t *testing.T) {
	for seed := range uint64(*overlayScenarios) {
		r, root := rand.New(rand.NewPCG(seed, 0)), sys.RealPath(t.TempDir())
		for range 8 {
			Run(t.Context(), within(root, randomCall(r)))
		}
		calls, outcomes := make([]*wire.Call, 25), make([]string, 25)
		outcome := func(result *value.Dict) string {
			return fmt.Sprint(result.Flag("changed"), result.Flag("failed"), result.Text("content"), result.Text("state"), result.Text("mode"))
		}
		before, machine, agents := treeOf(t, sys.Real, root), overlay.NewMachine(), [2]overlay.Replicas{}
		foresee := func(call *wire.Call, run func(*overlay.View, *wire.Call) *value.Dict) (*value.Dict, overlay.Report) {
			agent := r.IntN(2)
			result, report, err := machine.Run(t.Context(), agent, overlay.Task{}, call, func(_ context.Context, call *wire.Call) (*value.Dict, error) {
				return agents[agent].Serve(call, func(view *overlay.View) *value.Dict { return run(view, call) }), nil
			})
			require.NoError(t, err)
			return result, report
		}
		for i := range calls {
			calls[i] = within(root, randomCall(r))
			result, report := foresee(calls[i], func(view *overlay.View, call *wire.Call) *value.Dict { return RunOver(t.Context(), view, call) })
			outcomes[i] = outcome(result)
			require.Empty(t, report.Doubt, "seed %d", seed)
		}
		var foreseen []string
		foresee(callOf("ping"), func(view *overlay.View, _ *wire.Call) *value.Dict {
			foreseen = treeOf(t, view.Disk(), root)
			return value.NewDict(0)
		})
		require.Equal(t, before, treeOf(t, sys.Real, root), "seed %d changed the real files", seed)
		for i, call := range calls {
			result := Run(t.Context(), call)
			require.Equal(t, outcome(result), outcomes[i], "seed %d, call %d: %s %s: %s", seed, i, call.Module, value.Repr(call.Args), result.Text("msg"))
		}
		require.Equal(t, treeOf(t, sys.Real, root), foreseen, "seed %d", seed)
	}
}

type bareHost struct {
	*overlay.State
	t *testing.T
}

func (h bareHost) as(account sys.Account, module string, args ...any) *value.Dict {
	return RunOver(h.t.Context(), h.Begin(overlay.Task{}, account), callOf(module, args...))
}

// converges runs a call twice, and returns its first result.
func (h bareHost) converges(module string, args ...any) *value.Dict {
	h.t.Helper()
	first, second := h.as(overlay.Root, module, args...), h.as(overlay.Root, module, args...)
	require.True(h.t, first.Flag("changed") && !first.Flag("failed"), value.Repr(first))
	require.False(h.t, second.Flag("changed") || second.Flag("failed"), value.Repr(second))
	return first
}

func (h bareHost) text(path string) string {
	content, err := h.Disk().ReadFile(path)
	require.NoError(h.t, err)
	return string(content)
}

func TestABareOverlayHasAccountsAndPermissions(t *testing.T) {
	h := bareHost{overlay.NewBare(), t}
	assert.Contains(t, h.as(overlay.Root, "file", "path", "/srv", "state", "directory", "owner", "app").Text("msg"), "failed to look up user app")
	assert.Equal(t, 999, h.converges("group", "name", "staff", "system", true).Get("gid"))
	app := h.converges("user", "name", "app", "groups", "staff", "shell", "/bin/bash", "password", "$1$a$0123456789012345678901")
	assert.Equal(t, 1000, app.Get("uid"))
	assert.Contains(t, h.text("/etc/passwd"), "app:x:1000:1000::/home/app:/bin/bash\n")
	assert.Contains(t, h.text("/etc/group"), "staff:x:999:app\n")
	h.converges("user", "name", "app", "password_lock", true, "comment", "The app", "password_expire_max", 30, "expires", 86400*3)
	h.converges("authorized_key", "user", "app", "key", "ssh-ed25519 AAAA one")
	assert.Equal(t, "app", h.as(overlay.Root, "stat", "path", "~app/.ssh/authorized_keys").Dict("stat").Get("pw_name"))
	assert.NotNil(t, h.as(overlay.Root, "getent", "database", "passwd", "key", "app").Dict("ansible_facts").Dict("getent_passwd").Get("app"))

	own := sys.Account{UID: 1000, GID: 1000, Umask: 0o077}
	assert.Contains(t, h.as(own, "copy", "dest", "/etc/motd", "content", "x").Text("msg"), "not writable")
	assert.True(t, h.as(own, "slurp", "src", "/etc/shadow").Flag("failed"))
	assert.True(t, h.as(own, "user", "name", "other").Flag("failed"))
	assert.Equal(t, "0600", h.as(own, "copy", "dest", "~/note", "content", "x").Get("mode"))

	h.converges("user", "name", "app", "state", "absent", "remove", true)
	assert.False(t, h.Disk().Exists("/home/app"))
	assert.Equal(t, "root:x:0:\nstaff:x:999:\n", h.text("/etc/group"))
}

func TestABareOverlayRemembersPackagesServicesAndSettings(t *testing.T) {
	h := bareHost{overlay.NewBare(), t}
	h.converges("apt", "name", "nginx")
	h.converges("package", "name", "curl")
	h.converges("dnf", "name", "nginx", "state", "absent")
	assert.Equal(t, []string{"curl"}, h.as(overlay.Root, "package_facts").Dict("ansible_facts").Dict("packages").Names())
	h.converges("service", "name", "nginx", "state", "started", "enabled", true)
	assert.Equal(t, "running", h.as(overlay.Root, "service_facts").Dict("ansible_facts").Dict("services").Dict("nginx.service").Get("state"))
	h.converges("systemd", "name", "nginx.service", "state", "stopped")
	h.converges("sysctl", "name", "net.ipv4.ip_forward", "value", 1)
	assert.Equal(t, "net.ipv4.ip_forward=1\n", h.text("/etc/sysctl.conf"))
	h.converges("cron", "name", "tidy", "job", "true")
	h.converges("get_url", "url", "http://example.invalid/tool", "dest", "/tmp", "mode", "0755")
}

func TestNoProgramRunsAndNothingIsWrittenOverAnOverlay(t *testing.T) {
	root, agent := t.TempDir(), new(overlay.Replicas)
	require.NoError(t, os.WriteFile(root+"/old", []byte("old\n"), 0o644))
	before, machine := treeOf(t, sys.Real, root), overlay.NewMachine()
	for _, call := range []*wire.Call{
		callOf("copy", "dest", "ROOT/old", "content", "new", "backup", true, "validate", "touch ROOT/validated %s"),
		callOf("lineinfile", "path", "ROOT/old", "line", "new", "unsafe_writes", true, "attributes", "+i"),
		callOf("assemble", "src", "ROOT", "dest", "ROOT/whole", "validate", "touch ROOT/validated %s"),
		callOf("tempfile", "path", "ROOT"),
		callOf("shell", "cmd", "touch ROOT/ran"),
		callOf("archive", "path", "ROOT/old", "remove", true),
		callOf("file", "path", "ROOT", "state", "absent"),
	} {
		result, _, err := machine.Run(t.Context(), 0, overlay.Task{}, within(root, call), func(ctx context.Context, call *wire.Call) (*value.Dict, error) {
			return agent.Serve(call, func(view *overlay.View) *value.Dict { return RunOver(ctx, view, call) }), nil
		})
		require.NoError(t, err)
		assert.False(t, result.Flag("failed"), value.Repr(result))
		assert.Equal(t, before, treeOf(t, sys.Real, root), call.Module)
	}
}

func TestAnOverlayForeseesThatAZipOptionIsRefused(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.Create("member")
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	root, agent := t.TempDir(), new(overlay.Replicas)
	require.NoError(t, os.WriteFile(root+"/a.zip", packed.Bytes(), 0o644))

	call := callOf("unarchive", "src", root+"/a.zip", "dest", root, "remote_src", true, "extra_opts", "--strip-components=1")
	result, _, err := overlay.NewMachine().Run(t.Context(), 0, overlay.Task{}, call, func(ctx context.Context, call *wire.Call) (*value.Dict, error) {
		return agent.Serve(call, func(view *overlay.View) *value.Dict { return RunOver(ctx, view, call) }), nil
	})
	require.NoError(t, err)
	assert.Contains(t, result.Text("msg"), "does not support --strip-components=1")
}
