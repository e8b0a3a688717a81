package packages

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

type args = moduletest.Args

func TestVersionOrders(t *testing.T) {
	for ascending, compare := range map[string]func(a, b string) int{
		"1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0-2 1.0a 1.0+x 1.0.1 1.02 1.10 1:0.1": compareDebianVersions,
		"1.0~rc1 1.0 1.0^git 1.0a 1.0.1 1.02 1.10-2 1.10-10":                      compareRPMVersions,
	} {
		versions := strings.Fields(ascending)
		for i, a := range versions {
			for j, b := range versions {
				assert.Equal(t, cmp.Compare(i, j), compare(a, b), "%s and %s", a, b)
			}
		}
	}
}

func TestDpkgDatabase(t *testing.T) {
	entry := func(name, status, architecture string) string {
		return "Package: " + name + "\nStatus: " + status + "\nArchitecture: " + architecture + "\nVersion: 1.5-1\nDescription: d\n Version: 9\n\n"
	}
	db := parseDpkg(entry("dpkg", "install ok installed", "amd64") + entry("lib", "hold ok installed", "i386") + entry("old", "deinstall ok config-files", "all"))
	for text, want := range map[string]bool{
		"dpkg": true, "dpkg:amd64": true, "dpkg=1.5*": true, "dpkg=1.5": false, "dpkg>=1.5": true, "dpkg>=1.10": false, "lib": false, "lib:i386": true, "old": false,
	} {
		spec := parseAptSpec(text)
		assert.Equal(t, want, spec.satisfiedBy(db[spec.name]), text)
	}
	var names []any
	for _, listed := range listDebs(db, t.TempDir()) {
		names = append(names, listed["name"])
	}
	assert.ElementsMatch(t, []any{"dpkg", "lib:i386"}, names)
}

func TestFingerprints(t *testing.T) {
	armored := moduletest.ReadFile(t, "testdata/key.asc")
	want := []fingerprint{"20C3EE8134D03FEC1E2D149BD44F3003E8A27183", "6F1974B56EF84DCB3CB4044B130F2BA0E454882E"}
	assert.Equal(t, want, fingerprints(armored))
	assert.True(t, want[0].is("E8A27183"))
	binary := string(dearmor(armored))
	for end := range len(binary) + 1 {
		assert.Subset(t, want, fingerprints(binary[:end]), "cut at %d", end)
	}
}

// The IDs are those that GnuPG lists as usable. Of the two subkeys, one has an expiry date of its own.
func TestExpiredKeysAreNotTrusted(t *testing.T) {
	const id = "ACFE784CF39E8A6F"
	ids, trusted := trustedKeys("testdata/expired.asc", id)
	assert.False(t, trusted)
	assert.Empty(t, ids)
	ids, trusted = trustedKeys("testdata/renewed.asc", id)
	assert.True(t, trusted)
	assert.Equal(t, []string{id, "B7A56BDA9ED82F8D"}, ids)
}

func TestAptRepository(t *testing.T) {
	etc := t.TempDir()
	module := kit.Define(aptRepositoryModule().Info, func(ctx context.Context, task *kit.Task, args *aptRepositoryArgs) (kit.Result, error) {
		return aptRepository(ctx, task, args, etc)
	})
	main := moduletest.WriteFile(t, etc+"/sources.list", "# note\n# deb  http://a b c # why\n")
	moduletest.Converges(t, module, args{"repo": "deb http://a b c", "update_cache": false})
	assert.Equal(t, "# note\ndeb  http://a b c # why\n", moduletest.ReadFile(t, main))
	const source = "deb [arch=amd64 signed-by=/k] https://me@x.example/linux/ b c"
	moduletest.Converges(t, module, args{"repo": source, "update_cache": false})
	assert.Equal(t, source+"\n", moduletest.ReadFile(t, etc+"/sources.list.d/x_example_linux.list"))
	moduletest.Converges(t, module, args{"repo": source, "update_cache": false, "state": "absent"})
	assert.NoFileExists(t, etc+"/sources.list.d/x_example_linux.list")
}

func TestYumRepository(t *testing.T) {
	folder := t.TempDir()
	const other = "# note\n[other]\nname=Other\n"
	path := moduletest.WriteFile(t, folder+"/a.repo", "[a]\nname=A\nbaseurl=x\n")
	assert.False(t, moduletest.OK(t, yumRepositoryModule(), args{"reposdir": folder, "name": "a", "description": "A", "baseurl": "x"}).Flag("changed"))
	moduletest.WriteFile(t, path, other)
	moduletest.Converges(t, yumRepositoryModule(), args{"reposdir": folder, "name": "a", "description": "A", "baseurl": "x,y", "enabled": false})
	assert.Equal(t, other+"[a]\nbaseurl = x\n\ty\nenabled = 0\nname = A\n\n", moduletest.ReadFile(t, path))
	moduletest.Converges(t, yumRepositoryModule(), args{"reposdir": folder, "name": "a", "state": "absent"})
	assert.Equal(t, other, moduletest.ReadFile(t, path))
	moduletest.WriteFile(t, path, "")
	assert.False(t, moduletest.OK(t, yumRepositoryModule(), args{"reposdir": folder, "name": "a", "state": "absent"}).Flag("changed"))
	assert.FileExists(t, path)
}

func TestPipSpecs(t *testing.T) {
	specs, err := pipSpecs(nil, strings.Split("a>1,<2,b[x,y],~/c", ","), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"a>1,<2", "b[x,y]", "~/c"}, specs)
	for spec, want := range map[string]bool{
		"my-toy": true, "My.Toy[x]==1.2": true, "my-toy==1.*": true, "my-toy~=1.1": true, "my-toy>1,<1.10": true,
		"my-toy~=1.1.0": false, "my-toy!=1.2": false, "toy": false,
	} {
		assert.Equal(t, want, pipSatisfies("My_Toy==1.2.0\n", spec), spec)
	}
}

func TestOtherManagers(t *testing.T) {
	assert.Equal(t, []installedPackage{{"name": "musl", "version": "1.2.5", "release": "r0"}}, listAPKs("C:x\nP:musl\nV:1.2.5-r0\n\n"))
	assert.Equal(t, []installedPackage{{"name": "acl", "version": "2:2.3-1", "arch": "x86_64", "provides": []string{"libacl.so"}}},
		listPacman("Name : acl\nVersion : 2:2.3-1\nArchitecture : x86_64\nProvides : libacl.so=1-64\n\n"))
}
