package accounts

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestShadowOptions(t *testing.T) {
	locked := parseShadow("root:*:1:0:9:7:::\nann:!$6$old:1:0:9:7::100:\n", "ann")
	require.False(t, locked.missing)
	assert.Equal(t, kit.Argv{"-e", ""}, shadowOptions(&userArgs{Expires: new(-1.0)}, parseShadow("", "ann")))
	for want, args := range map[string]userArgs{
		"":              {Password: new("$6$old"), UpdatePassword: "always", PasswordLock: new(true), Expires: new(100.5 * 86400)},
		"-U":            {Password: new("$6$new"), UpdatePassword: "on_create", PasswordLock: new(false)},
		"-p !$6$new":    {Password: new("$6$new"), UpdatePassword: "always", PasswordLock: new(true)},
		"-e  -f 0":      {Expires: new(-1.0), Inactive: new(0)},
		"-e 1970-01-02": {Expires: new(86400.0)},
	} {
		assert.Equal(t, want, strings.Join(shadowOptions(&args, locked), " "))
	}
}

func TestCreateHome(t *testing.T) {
	skeleton, home := t.TempDir(), t.TempDir()+"/deep/ann"
	moduletest.WriteFile(t, skeleton+"/.config/a", "text")
	require.NoError(t, os.Symlink(".config/a", skeleton+"/link"))
	require.NoError(t, createHome(kit.NewTask(&wire.Call{}), sys.User{Home: home, UID: os.Getuid(), GID: os.Getgid()}, skeleton, ""))
	assert.True(t, sys.IsLink(home+"/link"))
	assert.Equal(t, "text", moduletest.ReadFile(t, home+"/link"))
	for definitions, mode := range map[string]uint32{"UMASK 022\n": 0o750, "UMASK 022\nHOME_MODE 0700\n": 0o700} {
		settings := readDefaults(sys.Real, moduletest.WriteFile(t, t.TempDir()+"/login.defs", definitions))
		assert.Equal(t, mode, homeMode(settings, "027"))
	}
}

func TestAuthorizedKey(t *testing.T) {
	me, found := sys.LookupUID(t.Context(), os.Getuid())
	if !found {
		t.Skip("the test's user has no name")
	}
	path := moduletest.WriteFile(t, t.TempDir()+"/keys", "# kept\nno-pty,command=\"a \\\"b\\\", c\"  ssh-rsa AAAA  ann\n")
	args := func(key string, more moduletest.Args) moduletest.Args {
		maps.Copy(more, moduletest.Args{"user": me.Name, "path": path, "key": key})
		return more
	}
	module := authorizedKeyModule()
	assert.False(t, moduletest.OK(t, module, args("ssh-rsa AAAA ann", moduletest.Args{"key_options": `command="a \"b\", c",no-pty`})).Flag("changed"))
	moduletest.Converges(t, module, args("ssh-ed25519 BBBB bob", moduletest.Args{}))
	moduletest.Converges(t, module, args("ssh-rsa AAAA other", moduletest.Args{"state": "absent"}))
	assert.Equal(t, "# kept\nssh-ed25519 BBBB bob\n", moduletest.ReadFile(t, path))
	moduletest.Converges(t, module, args("ssh-rsa CCCC c", moduletest.Args{"exclusive": true}))
	assert.Equal(t, "ssh-rsa CCCC c\n", moduletest.ReadFile(t, path))
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.Symlink(moduletest.WriteFile(t, path+".other", "secret\nssh-rsa DDDD d\n"), path))
	moduletest.Converges(t, module, args("ssh-rsa CCCC c", moduletest.Args{}))
	assert.Equal(t, "ssh-rsa DDDD d\nssh-rsa CCCC c\n", moduletest.ReadFile(t, path))
	moduletest.Fails(t, module, args("nonsense", moduletest.Args{}), "invalid key specified")
}

func TestLooksHashed(t *testing.T) {
	digest := strings.Repeat("a", 86)
	for text, want := range map[string]bool{
		"!": true, "*": true, "$6$salt$" + digest: true, "$6$rounds=9$salt$" + digest: true, "$y$j9T$salt$Ab./9": true,
		"secret": false, "$6$salt$short": false, "$6$salt$@" + digest[1:]: false, "$6$sa:lt$" + digest: false,
	} {
		assert.Equal(t, want, looksHashed(text), text)
	}
}

func TestBusyBoxIsLeftToTheBridge(t *testing.T) {
	bin := t.TempDir()
	require.NoError(t, os.Chmod(moduletest.WriteFile(t, bin+"/busybox", ""), 0o755))
	task := kit.NewTask(&wire.Call{Check: true, Env: []string{"PATH=" + bin}})
	assert.ErrorContains(t, change(t.Context(), task, kit.Result{}, kit.Argv{"no-such-useradd"}), "gplay does not support")
}

func TestEditKeys(t *testing.T) {
	const one, two = "ssh-rsa ONE ann", `command="a b,c",no-pty ssh-ed25519 TWO`
	for _, c := range []struct {
		key                string
		present, exclusive bool
		want               []string
	}{
		{`no-pty,command="a b,c" ssh-ed25519 TWO`, true, false, []string{"# keys", one, two}},
		{"ssh-rsa ONE bob", true, false, []string{"# keys", two, "ssh-rsa ONE bob"}},
		{one, true, true, []string{one}},
		{"ssh-ed25519 TWO other", false, false, []string{"# keys", one}},
	} {
		key, ok := parseKeyLine(c.key)
		require.True(t, ok, c.key)
		assert.Equal(t, c.want, editKeys([]string{"# keys", one, two}, []keyLine{key}, c.present, c.exclusive), c.key)
	}
}
