package indextest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// Start serves an index on loopback until the test ends. The variables that it returns send pip and gplay there, and nowhere else.
func Start(t testing.TB, index http.Handler) sys.Environ {
	server := httptest.NewServer(index)
	t.Cleanup(server.Close)
	return sys.Environ{"PIP_CONFIG_FILE=" + os.DevNull, "PIP_INDEX_URL=" + server.URL + "/simple", "PIP_RETRIES=0", "PIP_NO_CACHE_DIR=1"}
}

// WriteWheel makes a wheel in folder, and returns its path. headers are lines for its METADATA, such as "Requires-Dist: x".
func WriteWheel(t testing.TB, folder, project, version string, files map[string]string, headers ...string) string {
	stem := strings.ReplaceAll(project, "-", "_") + "-" + version
	files = maps.Clone(files)
	files[stem+".dist-info/METADATA"] = fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s\n", project, version, strings.Join(headers, "\n"))
	files[stem+".dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
	files[stem+".dist-info/RECORD"] = strings.Join(slices.Sorted(maps.Keys(files)), ",,\n") + ",,\n"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	path := filepath.Join(folder, stem+"-py3-none-any.whl")
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o644))
	return path
}

// WriteCore makes a wheel that has ansible-core's name and layout, and none of its code.
func WriteCore(t testing.TB, folder, version string, headers ...string) string {
	return WriteWheel(t, folder, "ansible-core", version, map[string]string{
		"ansible/__init__.py": "", "ansible/release.py": "__version__ = '" + version + "'\n",
		"ansible/module_utils/basic.py": "", "ansible/plugins/loader.py": "", "ansible_test/__init__.py": "",
	}, headers...)
}
