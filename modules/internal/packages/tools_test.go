package packages

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

// program writes a shell script that stands for one of a host's tools.
func program(t *testing.T, path, script string) string {
	require.NoError(t, os.Chmod(moduletest.WriteFile(t, path, "#!/bin/sh\n"+script), 0o755))
	return path
}

func TestPipOfAPythonThatHasNone(t *testing.T) {
	bin := t.TempDir()
	pip3 := program(t, bin+"/pip3", "echo Successfully installed toy")
	for script, want := range map[string][]string{
		"exit 1": {pip3, "install", "toy"},
		"exit 0": {bin + "/python", "-m", "pip.__main__", "install", "toy"},
	} {
		result := moduletest.OK(t, pipModule(), args{"name": "toy", "_python": program(t, bin+"/python", script)}, moduletest.Env("PATH="+bin))
		assert.Equal(t, want, value.Strings(result.Get("cmd")))
	}
}

func TestDebconfMultiselect(t *testing.T) {
	bin := t.TempDir()
	program(t, bin+"/debconf-show", "echo '* toy/colours: red, blue'")
	choose := func(answer any) args {
		return args{"name": "toy", "question": "toy/colours", "vtype": "multiselect", "value": answer}
	}
	path := moduletest.Env("PATH=" + bin)
	for _, c := range []struct {
		answer  any
		changed bool
	}{{[]any{"blue", "red"}, false}, {[]any{"blue"}, true}, {"red, blue", false}, {"blue, red", true}} {
		assert.Equal(t, c.changed, moduletest.OK(t, debconfModule(), choose(c.answer), path, moduletest.Check).Flag("changed"), c.answer)
	}
	moduletest.Fails(t, debconfModule(), choose([]any{"red", 1}), "Invalid value provided", path, moduletest.Check)
}

func TestLocalCopyHasTheSuffix(t *testing.T) {
	task := kit.NewTask(&wire.Call{})
	for _, name := range []string{"toy.deb", "download"} {
		source := moduletest.WriteFile(t, t.TempDir()+"/"+name, "content")
		path, discard, err := localCopy(t.Context(), task, source, ".deb", true)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(path, "/") && strings.HasSuffix(path, ".deb"), path)
		assert.Equal(t, "content", moduletest.ReadFile(t, path))
		discard()
		assert.FileExists(t, source)
	}
}

func TestAptSpecs(t *testing.T) {
	for _, c := range []struct {
		spec, version string
		want          bool
	}{
		{"toy", "1.0", true}, {" toy=1.0 ", "1.0", true}, {"toy=1.0", "1.0-1", false}, {"toy=1.0*", "1.0-1", true},
		{"toy>=1.9", "1.10", true}, {"toy>=1.0", "1.0~rc1", false}, {"toy>=2", "1:1", true},
	} {
		spec := parseAptSpec(c.spec)
		assert.Equal(t, "toy", spec.name)
		assert.Equal(t, c.want, spec.accepts(c.version), "%v", c)
	}
}

func TestAptChoosesAVersion(t *testing.T) {
	bin := t.TempDir()
	program(t, bin+"/apt-cache", `case $* in
*"-t backports policy -- toy") printf 'toy:\n  Installed: (none)\n  Candidate: 2.0\n' ;;
*"policy -- toy"*) printf 'toy:\n  Installed: (none)\n  Candidate: 1.5\n' ;;
"madison toy") printf ' toy | %s | repo\n' 2.0 1.5 1.10 ;;
esac`)
	task := kit.NewTask(&wire.Call{Env: []string{"PATH=" + bin}})
	db := parseDpkg("Package: dpkg\nArchitecture: amd64\n")
	for _, c := range []struct{ spec, release, want string }{
		{"toy=1.0", "", "toy=1.0"}, {"toy=1.*", "", "toy=1.10"}, {"toy=3*", "", ""}, {"toy:amd64", "", "toy:amd64"}, {"toy-", "", ""},
		{"toy>=1.0", "", "toy=1.5"}, {"toy>=2", "", ""}, {"toy>=2", "backports", "toy=2.0"}, {"other>=1", "", ""},
	} {
		wanted, err := aptRun{task, &aptArgs{DefaultRelease: c.release}}.outstanding(t.Context(), db, []aptSpec{parseAptSpec(c.spec)})
		assert.Equal(t, c.want, strings.Join(value.Map(wanted, aptSpec.String), " "), "%v", c)
		assert.Equal(t, c.want == "", err != nil, "%v", c)
	}
}

func TestOnlyAFinishedPackageIsInstalled(t *testing.T) {
	entry := func(state string) string {
		return "Package: toy\nStatus: install ok " + state + "\nArchitecture: all\nVersion: 1\n"
	}
	for _, state := range []string{"half-installed", "unpacked", "half-configured", "triggers-awaited", "triggers-pending"} {
		folder := t.TempDir()
		moduletest.WriteFile(t, folder+"/updates/0000", entry("installed"))
		moduletest.WriteFile(t, folder+"/updates/0001", entry(state))
		toy := parseDpkg(entry("installed") + dpkgJournal(folder))["toy"]
		assert.False(t, toy.installed(), state)
		assert.True(t, toy.onDisk(), state)
	}
}

func TestPolicyOfAKilledTaskIsNotKept(t *testing.T) {
	for _, own := range []string{"the host's own", ""} {
		policy := t.TempDir() + "/policy-rc.d"
		if own != "" {
			moduletest.WriteFile(t, policy, own)
		}
		assert.Panics(t, func() { _ = withPolicyAt(policy, 101, func() error { panic("killed") }) })
		require.NoError(t, withPolicyAt(policy, 101, func() error { return nil }))
		left, _ := os.ReadFile(policy)
		assert.Equal(t, own, string(left))
	}
}

func TestZypperDiff(t *testing.T) {
	changes := zypperChanges{}
	changes.read(`<to-upgrade><solvable type="package" name="a" edition="2-1" edition-old="1-1"/></to-upgrade>` +
		`<to-install><solvable type="package" name="b" edition="1"/><solvable type="package" name="c" edition="1"/></to-install>`)
	assert.Equal(t, "installed: b, c\nupgraded: a (1-1 => 2-1)\n", changes.summary())
}

func TestPipVersionAndEditable(t *testing.T) {
	tool := program(t, t.TempDir()+"/pip", "exit 0")
	moduletest.Fails(t, pipModule(), args{"name": "toy", "version": "1", "state": "latest", "executable": tool}, "incompatible")
	result := moduletest.OK(t, pipModule(), args{"name": "/toy.whl", "version": "1", "editable": true, "executable": tool})
	assert.Equal(t, []string{tool, "install", "-e", "/toy.whl"}, value.Strings(result.Get("cmd")))
}

func TestPackageFactsOfAnEmptyManager(t *testing.T) {
	bin := t.TempDir()
	program(t, bin+"/pacman", "exit 0")
	path := moduletest.Env("PATH=" + bin)
	result := moduletest.OK(t, packageFactsModule(), args{"manager": "pacman"}, path, moduletest.Level("2.17"))
	assert.Zero(t, result.Dict("ansible_facts").Dict("packages").Len())
	moduletest.Fails(t, packageFactsModule(), args{"manager": "pacman"}, "Could not detect", path, moduletest.Level("2.18"))
	moduletest.Fails(t, packageFactsModule(), args{"manager": "dnf"}, "Unsupported", path, moduletest.Level("2.17"))
}

func TestAptRemovesNothingByALeastVersion(t *testing.T) {
	run := aptRun{kit.NewTask(&wire.Call{Env: []string{"PATH=" + t.TempDir()}}), &aptArgs{}}
	db := parseDpkg("Package: toy\nStatus: install ok installed\nArchitecture: all\nVersion: 1.5\n")
	_, err := run.remove(t.Context(), db, []aptSpec{parseAptSpec("toy>=1.2")})
	require.ErrorContains(t, err, "toy>=1.2 cannot be removed")
	_, err = run.remove(t.Context(), db, []aptSpec{parseAptSpec("toy>=2")})
	require.NoError(t, err)
}

func TestHelmLooksForTheChartInCheckMode(t *testing.T) {
	helm := program(t, t.TempDir()+"/helm", `case $* in list*) echo [] ;; "show chart toys/toy") ;; *) echo no such chart >&2; exit 1 ;; esac`)
	release := func(chart string) args {
		return args{"binary_path": helm, "name": "demo", "namespace": "default", "chart_ref": chart}
	}
	assert.True(t, moduletest.OK(t, helmModule(), release("toys/toy"), moduletest.Check).Flag("changed"))
	moduletest.Fails(t, helmModule(), release("toy"), "no such chart", moduletest.Check)
}
