package packages

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestRPMSpecs(t *testing.T) {
	toy, toy2 := rpmPackage{"toy", "2:1.5-3.el9", "noarch"}, rpmPackage{"toy-1.5", "1-1", "noarch"}
	for spec, want := range map[string][]rpmPackage{
		"toy": {toy}, "toy.noarch": {toy}, "to*": {toy, toy2}, "toy-2:1.5-3.el9.noarch": {toy}, "toy-1.5-3.el9": {toy}, "toy-2:1.*": {toy},
		"toy-1.5": {toy2}, "toy-1.*": {toy2}, "toy-0:1.5": nil, "Toy": nil, "toy-libs": nil, "*el9": nil,
	} {
		assert.Equal(t, want, bestRPMMatches([]rpmPackage{toy, toy2}, spec), spec)
	}
	for spec, want := range map[string]bool{
		"toy": true, "toy.noarch": true, "toy-2:1.5-3.el9": true, "toy >= 9": true, "toy < 2": false, "toy = 2:1.5": true, "toy-1.6": false, "toys": false,
	} {
		assert.Equal(t, want, toy.isSurely(spec), spec)
	}
	assert.False(t, rpmPackage{"cuda", "12-4", "noarch"}.isSurely("cuda-12-4"))
}

func TestReadTransaction(t *testing.T) {
	installed := []rpmPackage{{"toy", "1.0-1", "noarch"}, {"old", "1-1", "noarch"}, {"a-long-name", "1-1", "x86_64"}}
	var done transaction
	done.read(` Package Arch Version Repository Size
Upgrading:
 toy  noarch 0:2.0-1 toys 6.0 KiB
   replacing old noarch 0:1-1 toys 6.0 KiB
Installing for dependencies:
 a-long-name
      x86_64 3:1.0-1 toys 6 k
Installing Groups:
 Tools for all of us
Removing unused dependencies:
 base noarch 1.0-1 @toys 0

Transaction Summary:
`, installed)
	assert.Equal(t, []rpmPackage{{"toy", "2.0-1", "noarch"}, {"a-long-name", "3:1.0-1", "x86_64"}}, done.arriving)
	assert.Equal(t, []rpmPackage{installed[0], installed[1], {"base", "1.0-1", "noarch"}}, done.leaving)
}

// rpmHost has toy 2.0 installed, and a tool that offers older versions. calls returns the tool's command lines.
func rpmHost(t *testing.T, tool string) (path moduletest.Setting, calls func() string) {
	bin := t.TempDir()
	program(t, bin+"/rpm", `case $* in
*" -a") echo toy 2.0-1 noarch ;;
*" -p /toy-3.rpm") echo toy 3.0-1 noarch ;;
*" -p /toy-1.rpm") echo toy 1.0-1 noarch ;;
*" -p "*) echo new 1-1 noarch ;;
*) exit 1 ;;
esac`)
	program(t, bin+"/"+tool, `echo "$*" >>"$0.calls"
case $* in *" list "*) printf 'Installed Packages\ntoy.noarch 2.0-1 @toys\nAvailable Packages\ntoy.noarch\n   1.0-1 toys\n' ;; esac`)
	moduletest.WriteFile(t, bin+"/"+tool+".calls", "")
	return moduletest.Env("PATH=" + bin), func() string { return moduletest.ReadFile(t, bin+"/"+tool+".calls") }
}

func TestDnfIsNotStartedForWhatIsPlain(t *testing.T) {
	path, calls := rpmHost(t, "dnf")
	moduletest.OK(t, dnfModule("dnf"), args{"name": "toy,toy-2.0,toy-0:2.0-1.noarch,toy >= 1", "enablerepo": "epel"}, path)
	moduletest.OK(t, dnfModule("dnf"), args{"name": "other", "state": "absent"}, path)
	assert.Empty(t, calls())
}

func TestOpenSpecsDowngradeOnlyFromLevel19(t *testing.T) {
	for level, downgrades := range map[string]bool{"2.17": false, "2.20": true} {
		for _, spec := range []string{"toy-1.*", "toy < 2"} {
			path, calls := rpmHost(t, "dnf")
			moduletest.OK(t, dnfModule("dnf"), args{"name": []any{spec}}, path, moduletest.Level(level))
			assert.Equal(t, downgrades, strings.Contains(calls(), " install "), "%s at %s", spec, level)
		}
	}
}

func TestDnf5DownloadsToAFolder(t *testing.T) {
	path, calls := rpmHost(t, "dnf5")
	moduletest.OK(t, dnfModule("dnf5"), args{"name": "new", "download_only": true, "download_dir": "/srv"}, path)
	assert.Contains(t, calls(), " install --downloadonly --setopt=destdir=/srv new\n")
}

func TestYumFetchesThroughItsProxyAndKeepsItsOwnGPGSettings(t *testing.T) {
	var asked string
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked = r.URL.String() + " " + r.Header.Get("Proxy-Authorization")
	}))
	defer proxy.Close()
	conf := moduletest.WriteFile(t, t.TempDir()+"/yum.conf", "[main]\nproxy="+proxy.URL+"\nproxy_username=me\nproxy_password=pw\n")
	path, calls := rpmHost(t, "yum")
	moduletest.OK(t, dnfModule("yum"), args{"name": proxy.URL + "/new.rpm", "conf_file": conf}, path, moduletest.Env("no_proxy="))
	assert.Equal(t, proxy.URL+"/new.rpm Basic bWU6cHc=", asked)
	assert.Contains(t, calls(), " install ")
	assert.NotContains(t, calls(), "gpgcheck")
}

func TestUpdateOnlyTakesAFileOnlyOverAnOlderPackage(t *testing.T) {
	for file, installs := range map[string]bool{"/toy-3.rpm": true, "/toy-1.rpm": false, "/new.rpm": false} {
		path, calls := rpmHost(t, "dnf")
		moduletest.OK(t, dnfModule("dnf"), args{"name": file, "update_only": true}, path)
		assert.Equal(t, installs, strings.Contains(calls(), " install "), file)
	}
}

func TestRemovalNamesTheVeryPackage(t *testing.T) {
	for _, spec := range []string{"toy", "toy.noarch", "toy-2.0", "t?y", "toy > 1", "0:toy-2.0-1.noarch"} {
		path, calls := rpmHost(t, "yum")
		moduletest.OK(t, dnfModule("yum"), args{"name": []any{spec}, "state": "absent"}, path)
		assert.Contains(t, calls(), " remove toy-2.0-1.noarch\n", spec)
	}
}

func TestRPMIsAskedAboutEachNameOnlyIfOneIsProvided(t *testing.T) {
	for missing, wantQuestions := range map[string]int{"3": 1, "2": 4} {
		bin := t.TempDir()
		program(t, bin+"/rpm", `case $* in
*"--whatprovides a b c") echo >>"$0.asked"; exit `+missing+` ;;
*--whatprovides*) echo >>"$0.asked"; exit 1 ;;
esac`)
		program(t, bin+"/dnf", "exit 0")
		moduletest.OK(t, dnfModule("dnf"), args{"name": "a,b,c", "state": "absent"}, moduletest.Env("PATH="+bin))
		assert.Len(t, moduletest.ReadFile(t, bin+"/rpm.asked"), wantQuestions)
	}
}

func TestSkipBrokenNamesWhatItLeftOut(t *testing.T) {
	bin := t.TempDir()
	program(t, bin+"/rpm", `case $* in *" -a") ;; *) exit 1 ;; esac`)
	program(t, bin+"/dnf", "echo 'No match for argument: none'")
	result := moduletest.OK(t, dnfModule("dnf"), args{"name": "none", "skip_broken": true}, moduletest.Env("PATH="+bin))
	assert.Equal(t, []string{"No package none available."}, value.Strings(result.Get("results")))
}
