package archive_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
	"github.com/gplay-project/gplay/internal/tools/galaxy/galaxytest"
)

type member = galaxytest.Member

func unpackCollection(t *testing.T, folder string, members []member) error {
	file := filepath.Join(t.TempDir(), "x.tar.gz")
	require.NoError(t, galaxytest.WriteTar(file, members...))
	artifact, err := archive.OpenArtifact(t.Context(), file)
	if err != nil {
		return err
	}
	return artifact.Unpack(t.Context(), folder)
}

func unpackRole(t *testing.T, folder string, members []member) error {
	file := filepath.Join(t.TempDir(), "x.tar.gz")
	require.NoError(t, galaxytest.WriteTar(file, append(members, member{Name: "meta/main.yml"})...))
	return archive.UnpackRole(t.Context(), file, folder)
}

func TestNothingLeavesItsFolder(t *testing.T) {
	home := t.TempDir()
	neighbour, folder := filepath.Join(home, "neighbour"), filepath.Join(home, "target")
	require.NoError(t, os.WriteFile(neighbour, []byte("safe"), 0o644))
	for name, members := range map[string][]member{
		"a parent":                   {{Name: "../neighbour", Content: "x"}},
		"a parent, further in":       {{Name: "a/../../neighbour", Content: "x"}},
		"an absolute name":           {{Name: neighbour, Content: "x"}},
		"a link to a parent":         {{Name: "link", Link: "../neighbour", Content: "safe"}},
		"an absolute link":           {{Name: "link", Link: neighbour, Content: "safe"}},
		"a link out and back in":     {{Name: "file"}, {Name: "link", Link: "../target/file"}},
		"a link by way of a link":    {{Name: "a/here", Link: ".."}, {Name: "a/link", Link: "here/.."}},
		"a dangling link":            {{Name: "here", Link: "."}, {Name: "link", Link: "here/absent/../../new"}},
		"a file through a link":      {{Name: "up", Link: ".."}, {Name: "up/neighbour", Content: "x"}},
		"a link through a link":      {{Name: "a/up", Link: ".."}, {Name: "a/up/out", Link: "../.."}},
		"a file in a link's place":   {{Name: "link", Link: "../neighbour"}, {Name: "link", Content: "x"}},
		"a hard link":                {{Name: "link", Link: "../neighbour", Content: "safe", IsHard: true}},
		"a hard link by way of link": {{Name: "up", Link: ".."}, {Name: "link", Link: "up/neighbour", Content: "safe", IsHard: true}},
		"a loop":                     {{Name: "a", Link: "b"}, {Name: "b", Link: "a"}},
	} {
		assert.Error(t, unpackRole(t, folder, members), "a role with %s", name)
		require.NoError(t, os.RemoveAll(folder))
		assert.Error(t, unpackCollection(t, folder, galaxytest.Described("a.b", "1.0.0", nil, members...)), "a collection with %s", name)
		require.NoError(t, os.RemoveAll(folder))
		entries, _ := os.ReadDir(home)
		content, _ := os.ReadFile(neighbour)
		require.Len(t, entries, 1, name)
		require.Equal(t, "safe", string(content), name)
	}
}

func TestEveryChecksumCounts(t *testing.T) {
	sound := galaxytest.Described("a.b", "1.0.0", nil, member{Name: "x", Content: "x"}, member{Name: "copy", Content: "x", Link: "x", IsHard: true})
	other := galaxytest.Described("a.b", "1.0.0", nil, member{Name: "x", Content: "y"})
	for want, members := range map[string][]member{
		"":                                   sound,
		"Checksum mismatch for 'x'":          append(slices.Clone(sound), other[2]),
		"Checksum mismatch for 'FILES.json'": {sound[0], other[1], other[2]},
		"does not contain 'copy'":            sound[:3],
		"not a built collection":             sound[1:],
	} {
		err := unpackCollection(t, filepath.Join(t.TempDir(), "c"), members)
		if want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
	assert.NoError(t, unpackCollection(t, filepath.Join(t.TempDir(), "c"), slices.Concat(sound[2:], sound[:2])), "the manifest may come last")
}

func TestACutArchiveIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "x.tar.gz")
	require.NoError(t, galaxytest.WriteTar(file, member{Name: "meta/main.yml"}, member{Name: "big", Content: strings.Repeat("0123456789", 1e5)}))
	info, _ := os.Stat(file)
	require.NoError(t, os.Truncate(file, info.Size()/2))
	assert.ErrorContains(t, archive.UnpackRole(t.Context(), file, filepath.Join(t.TempDir(), "r")), "not a whole tar archive")
}

// The expected names are those that ansible-galaxy 2.20 built, with distlib.
func TestManifestDirectives(t *testing.T) {
	folder := t.TempDir()
	for name := range strings.FieldsSeq("README.md notes.org meta/runtime.yml plugins/top.py plugins/modules/a.py plugins/modules/a.pyc plugins/filter/f.yml " +
		"roles/r/tasks/main.yml roles/r/files/run.sh roles/r/.hidden.yml tests/unit/t.py tests/output/log docs/a.rst docs/b.png") {
		require.NoError(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o644))
	}
	for manifest, want := range map[string]string{
		"null": "README.md docs/a.rst meta/runtime.yml plugins/filter/f.yml plugins/modules/a.py roles/r/tasks/main.yml tests/unit/t.py",
		"{directives: [recursive-include roles/*/files **, prune tests, global-exclude *.yml]}": "README.md docs/a.rst plugins/modules/a.py roles/r/files/run.sh",
		"{directives: [graft docs, include *.org], omit_default_directives: true}":              "docs/a.rst docs/b.png notes.org",
	} {
		settings := "{namespace: a, name: b, version: 1.0.0, readme: README.md, authors: [], manifest: " + manifest + "}"
		require.NoError(t, os.WriteFile(filepath.Join(folder, "galaxy.yml"), []byte(settings), 0o644))
		source, err := archive.OpenSource(folder, func(w *diag.Error) { t.Error(w) })
		require.NoError(t, err)
		file, err := os.Create(filepath.Join(t.TempDir(), "built"))
		require.NoError(t, err)
		require.NoError(t, source.Build(file))
		require.NoError(t, file.Close())
		artifact, err := archive.OpenArtifact(t.Context(), file.Name())
		require.NoError(t, err)
		missing, err := artifact.Changes(t.TempDir())
		require.NoError(t, err)
		var names []string
		for _, change := range missing {
			names = append(names, change.Name)
		}
		assert.Equal(t, "FILES.json MANIFEST.json "+want, strings.Join(names, " "), manifest)
	}
}
