package system

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

type args = moduletest.Args

func TestEditsOfFiles(t *testing.T) {
	for _, test := range []struct {
		name          string
		module        *kit.Module
		option        string // the one that names the file
		args          args
		before, after string
	}{
		{"sysctl evens the file out", sysctlModule(), "sysctl_file", args{"name": "x.b", "value": "yes", "reload": false},
			"# c\nx.a = 2\nx.b=0\nx.b=3\n", "# c\nx.a=2\nx.b=1\n"},
		{"sysctl removes", sysctlModule(), "sysctl_file", args{"name": "x.b", "state": "absent", "reload": false}, "x.b=0\n;x.b=1\n", ";x.b=1\n"},
		{"mount escapes", mountModule(), "fstab", args{"path": "/my disk", "src": "a", "fstype": "xfs", "boot": false, "state": "present"},
			"b   /  ext4 ro", "b   /  ext4 ro\na /my\\040disk xfs defaults,noauto 0 0\n"},
		{"mount tells swap areas apart", mountModule(), "fstab", args{"path": "none", "src": "b", "state": "absent_from_fstab"},
			"a none swap sw 0 0\nb none swap sw 0 0\n", "a none swap sw 0 0\n"},
		{"mount completes a short line", mountModule(), "fstab", args{"path": "/a", "src": "a", "fstype": "xfs", "opts": "ro", "state": "present"},
			"a /a xfs ro\r\n", "a /a xfs ro 0 0\n"},
		{"mount leaves a line with a comment", mountModule(), "fstab", args{"path": "/a", "state": "absent_from_fstab"},
			"a /a xfs ro 0 0\nb /a xfs ro 0 0 # mine", "b /a xfs ro 0 0 # mine"},
		{"cron replaces by name", cronModule(), "cron_file", args{"name": "n", "job": "new", "user": "u", "hour": 2},
			"#Ansible: n\n* * * * * u old\n# end\n", "#Ansible: n\n* 2 * * * u new\n# end\n"},
		{"cron removes every copy", cronModule(), "cron_file", args{"name": "n", "state": "absent"}, "#Ansible: n\na\nA=1\n#Ansible: n\nb\n", "A=1\n"},
		{"cron adopts", cronModule(), "cron_file", args{"name": "n", "job": "j", "user": "u", "special_time": "daily"}, "@daily u j\n", "#Ansible: n\n@daily u j\n"},
		{"cron places a variable", cronModule(), "cron_file", args{"name": "B", "job": "2", "env": true, "insertafter": "A"}, "A=1\nC=3\n", "A=1\nB=\"2\"\nC=3\n"},
		{"pam_limits keeps the comment", pamLimitsModule(), "dest", args{"domain": "*", "limit_type": "-", "limit_item": "core", "value": 5, "use_min": true},
			"* - core unlimited #why\n", "*\t-\tcore\t5\t#why\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := moduletest.WriteFile(t, t.TempDir()+"/file", test.before)
			test.args[test.option] = path
			moduletest.Converges(t, test.module, test.args)
			assert.Equal(t, test.after, moduletest.ReadFile(t, path))
		})
	}
}

func TestAnEphemeralMountReadsNoTable(t *testing.T) {
	ephemeral := args{"path": t.TempDir(), "src": "tmpfs", "fstype": "tmpfs", "state": "ephemeral", "fstab": t.TempDir()}
	assert.True(t, moduletest.OK(t, mountModule(), ephemeral, moduletest.Check).Flag("changed"))
}

func TestSysctlNeedsAValue(t *testing.T) {
	file := t.TempDir() + "/file"
	moduletest.Fails(t, sysctlModule(), args{"name": "x.b", "sysctl_file": file}, "following are missing: value")
	moduletest.Fails(t, sysctlModule(), args{"name": "x.b", "sysctl_file": file, "value": nil}, "value cannot be None")
	moduletest.Fails(t, sysctlModule(), args{"name": "x.b", "sysctl_file": file, "value": ""}, "value cannot be blank")
}

func TestSysctlPath(t *testing.T) {
	assert.Equal(t, "/proc/sys/net/eth0.5/mtu", sysctlPath("net.eth0/5.mtu"))
	assert.Equal(t, "/proc/sys/net/eth0.5/mtu", sysctlPath("net/eth0.5/mtu"))
}

func TestRuleWords(t *testing.T) {
	for want, rule := range map[string]ruleArgs{
		"-p tcp ! -s a -j LOG --log-prefix !x  -m conntrack --ctstate NEW,RELATED": {Protocol: "tcp", Source: "! a", Jump: "LOG", LogPrefix: "!x ", CTState: []string{"NEW", "RELATED"}},
		"-m state --state NEW":                               {Match: []string{"state"}, CTState: []string{"NEW"}, Gateway: "only for TEE"},
		"-m set --match-set s src -j REJECT --reject-with r": {MatchSet: "s", MatchSetFlags: "src", RejectWith: "r"},
		"--tcp-flags SYN,ACK SYN -j DSCP --set-dscp 8":       {TCPFlags: value.DictOf("flags", []string{"SYN", "ACK"}, "flags_set", []string{"SYN"}), DSCPMark: "8"},
	} {
		rule.Syn = "ignore"
		assert.Equal(t, want, strings.Join(rule.words(false), " "))
	}
}

// rooted makes a module that works on a scratch tree, whose bin folder is the task's whole PATH.
func rooted[A any](t *testing.T, real *kit.Module, run func(context.Context, *kit.Task, *A, string) (kit.Result, error), files map[string]string) (*kit.Module, string) {
	root := t.TempDir()
	for path, text := range files {
		require.NoError(t, os.Chmod(moduletest.WriteFile(t, root+path, strings.ReplaceAll(text, "ROOT", root)), 0o755))
	}
	return kit.Define(real.Info, func(ctx context.Context, task *kit.Task, args *A) (kit.Result, error) {
		task.Environ = task.Environ.With("PATH=" + root + "/bin")
		return run(ctx, task, args, root)
	}), root
}

func TestModprobe(t *testing.T) {
	module, root := rooted(t, modprobeModule(), modprobe, map[string]string{
		"/proc/modules": "", "/proc/sys/kernel/osrelease": "6\n", "/lib/modules/6/modules.builtin": "kernel/fs/built-in.ko\n",
		"/etc/modprobe.d/old.conf": "options a-b x=0\noptions a-b y=1 z=2\n",
		"/bin/modprobe":            "#!/bin/sh\ncase $1 in -n) ;; -r) : >ROOT/proc/modules;; *) echo \"a_b $*\" >ROOT/proc/modules;; esac\n",
	})
	assert.False(t, moduletest.OK(t, module, args{"name": "built_in"}).Flag("changed"))
	moduletest.Converges(t, module, args{"name": "a-b", "params": "x=1", "persistent": "present"})
	assert.Equal(t, "a_b -- a-b x=1\n", moduletest.ReadFile(t, root+"/proc/modules"))
	assert.Equal(t, "#options a-b x=0\noptions a-b y=1 z=2\n", moduletest.ReadFile(t, root+"/etc/modprobe.d/old.conf"))
	assert.Equal(t, "options a-b x=1\n", moduletest.ReadFile(t, root+"/etc/modprobe.d/a-b.conf"))
	moduletest.Converges(t, module, args{"name": "a-b", "state": "absent", "persistent": "absent"})
	assert.Equal(t, "#a-b\n", moduletest.ReadFile(t, root+"/etc/modules-load.d/a-b.conf"))
}

func TestSELinux(t *testing.T) {
	module, root := rooted(t, selinuxModule(), selinux, map[string]string{selinuxFS + "/enforce": "1", "/config": "SELINUX=enforcing\nSELINUXTYPE=targeted\n"})
	assert.True(t, moduletest.Converges(t, module, args{"state": "disabled", "configfile": root + "/config"}).Flag("reboot_required"))
	assert.Equal(t, "0", moduletest.ReadFile(t, root+selinuxFS+"/enforce"))
	assert.Equal(t, "SELINUX=disabled\nSELINUXTYPE=targeted\n", moduletest.ReadFile(t, root+"/config"))
	moduletest.Fails(t, module, args{"state": "enforcing", "policy": "mls", "configfile": root + "/config"}, "Policy mls does not exist")
}

func TestSEBoolean(t *testing.T) {
	const store = "/var/lib/selinux/targeted/active/booleans.local"
	module, _ := rooted(t, sebooleanModule(), seboolean, map[string]string{
		selinuxFS + "/enforce": "1", selinuxFS + "/booleans/b": "0 0", "/etc/selinux/config": "SELINUXTYPE=targeted\n", store: "b=0\n",
		"/etc/selinux/targeted/booleans.subs_dist": "old_a a\nold_b b\n",
		"/bin/setsebool": "#!/bin/sh\nif [ $1 = -P ]; then shift; echo $1=$2 >ROOT" + store + "; fi; echo $2 $2 >ROOT" + selinuxFS + "/booleans/$1\n",
	})
	moduletest.Converges(t, module, args{"name": "b", "state": true})
	moduletest.Converges(t, module, args{"name": "b", "state": true, "persistent": true})
	moduletest.Fails(t, module, args{"name": "c", "state": true}, "does not exist")
	assert.Equal(t, "old_b", moduletest.Converges(t, module, args{"name": "old_b", "state": false}).Text("name"))
}

func TestRedHatAlternatives(t *testing.T) {
	group := parseAlternatives("java - status is manual.\n link currently points to /a\n/a - family jre priority 18\n follower keytool: /a/k\n follower gone: (null)\n")
	assert.True(t, group.manual)
	assert.Equal(t, "/a", group.current)
	assert.Equal(t, &alternative{18, "jre", map[string]string{"keytool": "/a/k"}}, group.choices["/a"])
}

func TestExpect(t *testing.T) {
	const dialogue = `sh -c 'printf "Name? "; read a; printf "Name? "; read b; echo $a+$b'`
	result := moduletest.OK(t, expectModule(), args{"command": dialogue, "responses": map[string]any{`(?i)name\? `: []string{"ann", "bob"}}})
	assert.Equal(t, "Name? Name? ann+bob", result.Text("stdout"))
	moduletest.Fails(t, expectModule(), args{"command": dialogue, "responses": map[string]any{"Name": []string{"ann"}}}, "No remaining responses for 'Name'")
}
