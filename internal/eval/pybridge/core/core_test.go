package core

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex/indextest"
)

// newMachine has an empty cache and no Python.
func newMachine(t *testing.T, pip sys.Environ) Options {
	return Options{Level: compat.Default(), Environ: pip.With("HOME="+t.TempDir(), "PATH="+t.TempDir())}
}

var offline = sys.Environ{"PIP_CONFIG_FILE=" + os.DevNull, "PIP_NO_INDEX=1"}

func releases(t *testing.T) string {
	folder := t.TempDir()
	for version := range strings.FieldsSeq("2.13.2 2.17.6 2.17.9 2.17.10 2.20.1 2.20.3 2.20.5rc1 2.21.0b1") {
		indextest.WriteCore(t, folder, version)
	}
	require.NoError(t, os.WriteFile(indextest.WriteCore(t, folder, "2.20.4")+".yanked", []byte("it is broken"), 0o644))
	return folder
}

func TestChoiceOfRelease(t *testing.T) {
	folder := releases(t)
	for _, onlyHTML := range []bool{false, true} {
		pip := indextest.Start(t, indextest.Index{Folder: folder, OnlyHTML: onlyHTML})
		for level, want := range map[compat.Level]string{
			compat.Default(): "2.20.3", compat.MustParse("2.17"): "2.17.10", compat.MustParse("2.17.6"): "2.17.6",
			compat.MustParse("2.9"): "2.13.2", compat.MustParse("2.21"): "2.21.0b1",
		} {
			o := newMachine(t, pip)
			o.Level = level
			r, err := Fetch(t.Context(), o)
			require.NoError(t, err)
			assert.Equal(t, want, r.Version)
			assert.Equal(t, r.Pin, Find(o.Environ, level, Pin{}).Pin)
			assert.NoDirExists(t, r.Site()+"/ansible_test")
		}
		o := newMachine(t, pip)
		o.Level = compat.MustParse("2.18")
		_, err := Fetch(t.Context(), o)
		assert.ErrorContains(t, err, "cannot fetch ansible-core 2.18: there is no wheel of it in http://127.0.0.1")

		var warnings []string
		o.Pin, o.Warn = Pin{Version: "2.20.4"}, func(w *diag.Error) { warnings = append(warnings, w.Msg) }
		_, err = Fetch(t.Context(), o)
		require.NoError(t, err)
		assert.Equal(t, []string{"ansible-core 2.20.4 is pinned, but its index has withdrawn it: it is broken"}, warnings)
	}
}

func pythonWithPip(t *testing.T) string {
	path, err := exec.Command("python3", "-c", "import pip, sys, venv; print(sys.executable)").Output()
	if err != nil || testing.Short() {
		t.Skip("needs python3 with pip")
	}
	return strings.TrimSpace(string(path))
}

func TestPipChoosesTheSame(t *testing.T) {
	python, folder := pythonWithPip(t), releases(t)
	for _, onlyHTML := range []bool{false, true} {
		o, dest := newMachine(t, indextest.Start(t, indextest.Index{Folder: folder, OnlyHTML: onlyHTML})), t.TempDir()
		require.NoError(t, runPip(t.Context(), o, python, "download", "--dest", dest, "ansible-core==2.20.*"))
		r, err := Fetch(t.Context(), o)
		require.NoError(t, err)
		assert.FileExists(t, filepath.Join(dest, r.File))
	}
}

func TestCacheIsAskedFirst(t *testing.T) {
	folder := t.TempDir()
	indextest.WriteCore(t, folder, "2.20.1")
	o := newMachine(t, offline.With("PIP_FIND_LINKS="+folder))
	var fetchers sync.WaitGroup
	for range 4 {
		fetchers.Go(func() {
			_, err := Fetch(t.Context(), o)
			assert.NoError(t, err)
		})
	}
	fetchers.Wait()
	indextest.WriteCore(t, folder, "2.20.2")
	old, err := Fetch(t.Context(), o)
	require.NoError(t, err)
	assert.Equal(t, []any{"2.20.1", false}, []any{old.Version, old.Fresh})

	o.Upgrade = true
	newer, err := Fetch(t.Context(), o)
	require.NoError(t, err)
	assert.Equal(t, []any{"2.20.2", true}, []any{newer.Version, newer.Fresh})
	assert.Equal(t, old.Pin, Find(o.Environ, o.Level, old.Pin).Pin)

	require.NoError(t, os.RemoveAll(newer.Site()))
	mended, err := Fetch(t.Context(), o)
	require.NoError(t, err)
	assert.True(t, IsIn(mended.Site()))
}

func TestBadWheelsLeaveNothing(t *testing.T) {
	good, other, climbing, misnamed := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	indextest.WriteCore(t, good, "2.20.1")
	indextest.WriteCore(t, other, "2.20.1", "Summary: another")
	indextest.WriteWheel(t, climbing, "ansible-core", "2.20.1", map[string]string{"ansible/../../../x": ""})
	require.NoError(t, os.Rename(indextest.WriteCore(t, misnamed, "2.19.0"), misnamed+"/ansible_core-2.20.1-py3-none-any.whl"))
	swapped := http.NewServeMux()
	swapped.Handle("/simple/", indextest.Index{Folder: good})
	swapped.Handle("/files/", indextest.Index{Folder: other})
	for want, trial := range map[string]struct {
		index http.Handler
		pin   Pin
	}{
		"but its index gives": {index: swapped},
		"but is pinned to 00": {indextest.Index{Folder: good}, Pin{"2.20.1", "00"}},
		"outside its folder":  {index: indextest.Index{Folder: climbing}},
		`version "2.19.0"`:    {index: indextest.Index{Folder: misnamed}},
	} {
		o := newMachine(t, indextest.Start(t, trial.index))
		o.Pin = trial.pin
		_, err := Fetch(t.Context(), o)
		assert.ErrorContains(t, err, want)
		cache, _ := cacheFolder(o.Environ)
		left, _ := os.ReadDir(cache)
		assert.Empty(t, left)
	}
}

func TestPluginsNeedPython(t *testing.T) {
	o := newMachine(t, offline.With("PIP_FIND_LINKS="+releases(t)))
	r, err := Fetch(t.Context(), o)
	require.NoError(t, err)
	_, err = r.PreparePlugins(t.Context(), o)
	assert.ErrorContains(t, err, "modules will run, but not their plugins")
	assert.ErrorContains(t, err, "there is no python3 on PATH")
	assert.Nil(t, r.Plugins())
}

func TestEnvironmentAndBundle(t *testing.T) {
	python, folder := pythonWithPip(t), t.TempDir()
	indextest.WriteCore(t, folder, "2.20.1", "Requires-Python: >=3.99")
	indextest.WriteCore(t, folder, "2.19.2", "Requires-Dist: gplay-test-dependency")
	indextest.WriteWheel(t, folder, "gplay-test-dependency", "1.0", map[string]string{"gplay_test_dependency.py": ""})
	indextest.WriteWheel(t, folder, "pip", "1.0", map[string]string{})
	prepare := func(o Options) *Release {
		require.NoError(t, os.Symlink(python, o.Environ.Get("PATH")+"/python3"))
		r, err := Fetch(t.Context(), o)
		require.NoError(t, err)
		plugins, err := r.PreparePlugins(t.Context(), o)
		require.NoError(t, err)
		assert.Equal(t, "2.19.2", plugins.Version)
		assert.Equal(t, plugins, r.Plugins())
		_, err = runPython(t.Context(), o, plugins.Python, "import gplay_test_dependency")
		assert.NoError(t, err)
		return r
	}
	var warnings []string
	online := newMachine(t, indextest.Start(t, indextest.Index{Folder: folder}))
	online.Warn = func(w *diag.Error) { warnings = append(warnings, w.Msg) }
	bundle := filepath.Join(t.TempDir(), "with space")
	require.NoError(t, prepare(online).Bundle(t.Context(), online, bundle))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "will run with ansible-core 2.19.2, because 2.20.1 needs Python >=3.99")

	cutOff := newMachine(t, indextest.Start(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the index was asked") })))
	cutOff.Level, cutOff.Wheels = compat.MustParse("2.19"), bundle
	prepare(cutOff)
}
