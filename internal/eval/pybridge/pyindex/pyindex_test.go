package pyindex_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex/indextest"
)

func TestSettingsRankAsPips(t *testing.T) {
	home := t.TempDir()
	testbed.WriteFile(t, home+"/.pip/pip.conf", "[install]\nindex_url = http://127.0.0.1/install\n[global]\ntimeout = 3\n")
	testbed.WriteFile(t, home+"/.config/pip/pip.conf", "\ufeff[global]\r\nindex-url = http://127.0.0.1/global\r\nfind-links =\r\n  ~/a\r\n  /b\r\n")
	named := testbed.WriteFile(t, home+"/named.conf", "[global]\nno-index = true\nfind-links = /c\n")
	read := func(more ...string) pyindex.Settings {
		s, err := pyindex.ReadSettings(append(sys.Environ{"HOME=" + home}, more...))
		require.NoError(t, err)
		return s
	}
	assert.Equal(t, "http://127.0.0.1/install", read().Indexes[0])
	assert.Equal(t, []string{home + "/a", "/b"}, read("PIP_FIND_LINKS=").FindLinks)
	assert.Equal(t, []string{"/x", "/y", "/z"}, read("PIP_INDEX_URL=/x", "PIP_EXTRA_INDEX_URL=/y /z").Indexes)
	assert.Equal(t, "7s", read("PIP_DEFAULT_TIMEOUT=7").Timeout.String())
	assert.Empty(t, read("PIP_CONFIG_FILE="+named).Indexes)
	assert.Empty(t, read("PIP_CONFIG_FILE="+os.DevNull).FindLinks)

	for text, want := range map[string]string{"[global]\n\nno-index = maybe\n": "bad.conf:3", "index-url = /x\n": "bad.conf:1"} {
		_, err := pyindex.ReadSettings(sys.Environ{"HOME=" + home, "PIP_CONFIG_FILE=" + testbed.WriteFile(t, home+"/bad.conf", text)})
		assert.ErrorContains(t, err, want)
	}
}

func wheelsAt(t *testing.T, s pyindex.Settings) (*pyindex.Client, []pyindex.Wheel, error) {
	client, err := pyindex.NewClient(s)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	wheels, err := client.Wheels(t.Context(), "Ansible.Core")
	return client, wheels, err
}

func TestPagesAsTheyAreWritten(t *testing.T) {
	address := testbed.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<BASE href="/x/"><A HREF=ansible_core-2.17.1-py3-none-any.whl#md5=00 data-yanked>a</A>
<a href='ansible_core-2.17.2%2Bown-1-py2.py3-none-any.whl' data-requires-python="&gt;=3.10">b</a>
<!-- <a href="ansible_core-2.17.3-py3-none-any.whl"> --><a href="ansible_core-2.17.4.tar.gz"><a href="ansible_lint-2.17.5-py3-none-any.whl">
<a href="ansible_core-2.17.6-cp312-cp312-win32.whl"><a href="file:///ansible_core-2.17.7-py3-none-any.whl">`)
	})
	_, wheels, err := wheelsAt(t, pyindex.Settings{Indexes: []string{address}})
	require.NoError(t, err)
	require.Len(t, wheels, 2)
	assert.Equal(t, []any{true, "00"}, []any{wheels[0].Yanked, wheels[0].Hashes["md5"]})
	assert.Equal(t, []any{false, "2.17.2+own", ">=3.10"}, []any{wheels[1].Yanked, wheels[1].Version.Text, wheels[1].RequiresPython})
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	folder := t.TempDir()
	indextest.WriteCore(t, folder, "2.17.1")
	index := indextest.Index{Folder: folder}
	store := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		index.ServeHTTP(w, r)
	})
	failures := 1
	address := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if failures--; failures >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if strings.HasPrefix(r.URL.Path, "/files/") {
			http.Redirect(w, r, strings.Replace(store, "127.0.0.1", "localhost", 1)+r.URL.Path, http.StatusFound)
		} else {
			index.ServeHTTP(w, r)
		}
	}) + "/simple"
	as := func(login string) []string { return []string{strings.Replace(address, "//", "//"+login+"@", 1)} }
	netrc := testbed.WriteFile(t, folder+"/netrc", "machine 127.0.0.1 login me password s3cret\n")
	for _, s := range []pyindex.Settings{{Indexes: as("me:s3cret"), Retries: 1}, {Indexes: []string{address}, Netrc: netrc}} {
		client, wheels, err := wheelsAt(t, s)
		require.NoError(t, err)
		digest, err := client.Download(t.Context(), wheels[0], t.TempDir()+"/wheel")
		require.NoError(t, err)
		assert.Equal(t, wheels[0].Hashes["sha256"], digest)
	}
	_, _, err := wheelsAt(t, pyindex.Settings{Indexes: as("t0ken")})
	require.ErrorContains(t, err, "401")
	assert.NotContains(t, err.Error(), "t0ken")
}

func TestTrust(t *testing.T) {
	folder := t.TempDir()
	indextest.WriteCore(t, folder, "2.17.1")
	index := indextest.Index{Folder: folder}
	server := httptest.NewTLSServer(index)
	defer server.Close()
	cert := testbed.WriteFile(t, folder+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	secure := []string{server.URL + "/simple"}
	// The proxy is the index itself, so this name is never looked up.
	plain, proxy := []string{"http://index.invalid/simple"}, testbed.Serve(t, index.ServeHTTP)
	for _, trial := range []struct {
		settings pyindex.Settings
		refusal  string
	}{
		{pyindex.Settings{Indexes: secure}, "certificate"},
		{pyindex.Settings{Indexes: secure, Cert: cert}, ""},
		{pyindex.Settings{Indexes: secure, TrustedHosts: []string{"127.0.0.1"}}, ""},
		{pyindex.Settings{Indexes: plain, Proxy: proxy}, "PIP_TRUSTED_HOST"},
		{pyindex.Settings{Indexes: plain, Proxy: proxy, TrustedHosts: []string{"index.invalid"}}, ""},
	} {
		if _, wheels, err := wheelsAt(t, trial.settings); trial.refusal != "" {
			assert.ErrorContains(t, err, trial.refusal)
		} else {
			assert.Len(t, wheels, 1, "%v", err)
		}
	}
}
