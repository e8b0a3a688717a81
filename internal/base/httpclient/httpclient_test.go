package httpclient

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
)

func TestProxyFor(t *testing.T) {
	for _, c := range []struct {
		address string
		env     sys.Environ
		want    string
	}{
		{"https://a.example", sys.Environ{"http_proxy=p:1"}, ""},
		{"https://a.example", sys.Environ{"HTTPS_PROXY=p:1"}, "http://p:1"},
		{"https://a.example", sys.Environ{"https_proxy=", "HTTPS_PROXY=p:1"}, ""},
		{"http://a.example", sys.Environ{"http_proxy=p:1", "no_proxy=.example"}, ""},
		{"http://anexample", sys.Environ{"http_proxy=p:1", "no_proxy=example"}, "http://p:1"},
		{"http://a:81", sys.Environ{"http_proxy=p:1", "NO_PROXY=b, a:81"}, ""},
		{"http://a", sys.Environ{"http_proxy=p:1", "no_proxy=*"}, ""},
	} {
		address, _ := url.Parse(c.address)
		proxy, err := proxyFor(c.env, address)
		require.NoError(t, err)
		var got string
		if proxy != nil {
			got = proxy.String()
		}
		assert.Equal(t, c.want, got, "%s with %v", c.address, c.env)
	}
}

func TestWhichRedirectsAreFollowed(t *testing.T) {
	for _, c := range []struct {
		policy, method string
		status         int
		want           bool
	}{
		{"safe", "GET", 302, true}, {"safe", "POST", 302, false}, {"all", "PUT", 307, true}, {"all", "GET", 304, false},
		{"none", "GET", 301, false}, {"urllib2", "POST", 303, true}, {"urllib2", "POST", 307, false},
	} {
		e := exchange{Request: Request{FollowRedirects: c.policy, Method: c.method}}
		assert.Equal(t, c.want, e.follows(c.status), "%v", c)
	}
}

func TestFileName(t *testing.T) {
	for _, c := range []struct{ address, disposition, want string }{
		{"http://h/a/tool.tgz?v=1", "", "tool.tgz"},
		{"http://h/a/", "", "index.html"},
		{"http://h/get", `attachment; filename="/etc/real"`, "real"},
		{"http://h/get", `attachment; filename=".."`, "get"},
	} {
		reply := Reply{URL: c.address, Header: http.Header{"Content-Disposition": {c.disposition}}}
		assert.Equal(t, c.want, reply.FileName())
	}
}

func TestCipherSuites(t *testing.T) {
	suites, err := cipherSuites([]string{"ECDHE-RSA-AES128-SHA256:ECDHE-ECDSA-CHACHA20-POLY1305"})
	require.NoError(t, err)
	assert.Equal(t, []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256}, suites)
	_, err = cipherSuites([]string{"HIGH"})
	assert.ErrorContains(t, err, `gplay does not support "HIGH"`)
}

func TestWhereAChallengeIsMet(t *testing.T) {
	parsed := func(text string) *url.URL {
		address, err := url.Parse(text)
		require.NoError(t, err)
		return address
	}
	for redirect, isMet := range map[[2]string]bool{
		{"http://site/", "https://site/"}:      true,
		{"http://site/", "http://site:80/"}:    true,
		{"http://site/", "https://site:8443/"}: false,
		{"http://site/", "https://other/"}:     false,
		{"https://site/", "http://site/"}:      false,
	} {
		assert.Equal(t, isMet, login{address: parsed(redirect[0]), user: "ann"}.isFor(parsed(redirect[1])), redirect)
	}
}
