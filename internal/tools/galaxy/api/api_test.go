package api

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/content/config"
)

var testOptions = Options{Timeout: time.Minute, Environ: sys.Environ{"NETRC=/dev/null"}}

// answering serves fixed texts by path and query.
func answering(t *testing.T, answers map[string]string) *Server {
	server, err := NewServer(config.GalaxyServer{URL: testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if answer, has := answers[r.URL.RequestURI()]; has {
			fmt.Fprint(w, strings.ReplaceAll(answer, "HOST", r.Host))
		} else {
			http.NotFound(w, r)
		}
	})}, testOptions)
	require.NoError(t, err)
	return server
}

func TestPassingFailuresAreRetried(t *testing.T) {
	var requests atomic.Int32
	address := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "0")
		switch count := requests.Add(1); {
		case r.URL.Path == "/forbidden":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/busy" || count <= 3:
			w.WriteHeader([]int{429, 502, 520}[count%3])
		default:
			w.Header().Set("Content-Encoding", "gzip") // as some servers say of a .tar.gz
			fmt.Fprint(w, "whole")
		}
	})
	client, file := NewClient(testOptions), filepath.Join(t.TempDir(), "file")
	_, err := client.Download(t.Context(), address, file, func(_, _ int64) {})
	require.NoError(t, err)
	content, _ := os.ReadFile(file)
	assert.Equal(t, "whole", string(content))
	for path, want := range map[string]int32{"/busy": 7, "/forbidden": 1} {
		requests.Store(0)
		_, err = client.Text(t.Context(), strings.Replace(address, "//", "//s3cret@", 1)+path+"?signature=s3cret")
		assert.Equal(t, want, requests.Load(), path)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestACutDownloadStartsAgain(t *testing.T) {
	var requests atomic.Int32
	address := testbed.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
		}
		fmt.Fprint(w, "whole")
	})
	file := filepath.Join(t.TempDir(), "file")
	_, err := NewClient(testOptions).Download(t.Context(), address, file, func(_, _ int64) {})
	require.NoError(t, err)
	content, _ := os.ReadFile(file)
	assert.Equal(t, "whole", string(content))
	assert.EqualValues(t, 2, requests.Load())
}

func TestALoginGoesOnlyToItsServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) }
	store := testbed.Serve(t, echo)
	issuer := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"access_token": "%s/%s%s", "expires_in": 300}`, r.FormValue("client_id"), r.FormValue("refresh_token"), r.FormValue("client_secret"))
	})
	home := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			echo(w, r)
		}
	})
	for want, c := range map[string]config.GalaxyServer{
		"Token t":                 {URL: home, Token: "t"},
		"Basic dTpw":              {URL: home, Username: "u", Password: "p", Token: "t"},
		"Basic dTpx":              {URL: strings.Replace(home, "//", "//u:q@", 1)},
		"Bearer cloud-services/t": {URL: home, Token: "t", AuthURL: issuer},
		"Bearer me/s":             {URL: home, ClientID: "me", ClientSecret: "s", AuthURL: issuer},
	} {
		server, err := NewServer(c, testOptions)
		require.NoError(t, err)
		for address, want := range map[string]string{
			home: want, home + "?to=/moved": want, home + "?to=" + store: "", strings.Replace(store, "127.0.0.1", "localhost", 1): "",
		} {
			got, err := server.Text(t.Context(), address)
			require.NoError(t, err)
			assert.Equal(t, want, got, address)
		}
	}
}

func TestCertificatesAreChecked(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for _, validates := range []bool{true, false} {
		server, err := NewServer(config.GalaxyServer{URL: untrusted.URL, ValidateCerts: validates}, testOptions)
		require.NoError(t, err)
		_, err = server.Text(t.Context(), untrusted.URL)
		assert.Equal(t, validates, err != nil, err)
	}
}

func TestListingsOfOlderServers(t *testing.T) {
	server := answering(t, map[string]string{
		"/":     "<html>",
		"/api/": `{"available_versions": {"v1": "v1/", "v2": "v2/"}}`,

		"/api/v2/collections/a/b/versions/?limit=100": `{"results": [{"version": "1.0.0"}], "next": "http://HOST/page2"}`,
		"/page2": `{"results": [{"version": "2.0.0"}], "next": null}`,

		"/api/v2/collections/a/b/versions/1.0.0/": `{"download_url": "file:///etc/passwd"}`,

		"/api/v1/roles/?name=db&owner__username=acme": `{"results": [{"id": 7, "github_user": "acme", "github_repo": "role-db"}]}`,
		"/api/v1/roles/7/versions/?page_size=50":      `{"results": [{"name": "1.0"}]}`,
	})
	versions, err := server.Versions(t.Context(), "a.b")
	require.NoError(t, err)
	assert.Equal(t, []string{"1.0.0", "2.0.0"}, versions)
	_, err = server.Release(t.Context(), "a.b", "1.0.0")
	assert.ErrorContains(t, err, "not an HTTP address")
	role, err := server.Role(t.Context(), "acme.db")
	require.NoError(t, err)
	address, err := role.Archive("1.0")
	require.NoError(t, err)
	assert.Equal(t, "https://github.com/acme/role-db/archive/1.0.tar.gz", address)
}
