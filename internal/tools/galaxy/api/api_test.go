package api

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/config"
)

var testOptions = web.Options{Timeout: time.Minute, Environ: sys.Environ{"NETRC=/dev/null"}}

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
			got, err := server.Page(t.Context(), web.Call{Address: address})
			require.NoError(t, err)
			assert.Equal(t, want, got.Text, address)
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
		_, err = server.Page(t.Context(), web.Call{Address: untrusted.URL})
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
