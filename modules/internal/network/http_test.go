package network

import (
	"compress/gzip"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

// direct keeps a proxy of the machine that runs the tests out of them.
var direct = mt.Env("http_proxy=", "https_proxy=", "no_proxy=")

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func TestFailedDownloadLeavesThePreviousFile(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		status  int
		msg     string
	}{
		"no reply":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, -1, "Connection failure"},
		"not found": {http.NotFound, 404, "Request failed"},
		"wrong sum": {says("other"), 200, "did not match"},
		"cut midway": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9")
			fmt.Fprint(w, "half")
		}, 200, "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			dest := mt.WriteFile(t, t.TempDir()+"/f", "previous")
			result := mt.Fails(t, getURLModule(), mt.Args{"url": testbed.Serve(t, c.handler), "dest": dest, "checksum": "md5:00"}, c.msg, direct)
			assert.Equal(t, c.status, result.Get("status_code"))
			assert.Equal(t, "previous", mt.ReadFile(t, dest))
			entries, _ := os.ReadDir(filepath.Dir(dest))
			assert.Len(t, entries, 1)
		})
	}
}

func TestAnAcceptedErrorKeepsItsBody(t *testing.T) {
	result := mt.OK(t, uriModule(), mt.Args{"url": testbed.Serve(t, http.NotFound), "status_code": 404}, direct)
	assert.Equal(t, "404 page not found\n", result.Get("body"))
}

func TestAChallengeNeedsAPassword(t *testing.T) {
	site := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, _, ok := r.BasicAuth(); !ok {
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mt.Fails(t, uriModule(), mt.Args{"url": site, "url_username": "me"}, "401", direct)
	mt.OK(t, uriModule(), mt.Args{"url": site, "url_username": "me", "url_password": ""}, direct)
}

func TestServerCannotChooseTheFolder(t *testing.T) {
	dir := t.TempDir()
	site := testbed.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../tool"`)
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, "plain")
		packer.Close()
	})
	mt.OK(t, getURLModule(), mt.Args{"url": site, "dest": dir, "tmp_dest": t.TempDir()}, direct)
	assert.Equal(t, "plain", mt.ReadFile(t, dir+"/tool"))
}

func TestProxyComesFromTheTask(t *testing.T) {
	site, proxy := testbed.Serve(t, says("site")), testbed.Serve(t, says("proxy"))
	answer := func(useProxy bool, env ...string) string {
		return mt.OK(t, uriModule(), mt.Args{"url": site, "return_content": true, "use_proxy": useProxy}, direct, mt.Env(env...)).Text("content")
	}
	assert.Equal(t, "proxy", answer(true, "http_proxy="+proxy))
	assert.Equal(t, "site", answer(false, "http_proxy="+proxy))
	assert.Equal(t, "site", answer(true, "http_proxy="+proxy, "no_proxy=other, 127.0.0.1"))
}

func TestCertificates(t *testing.T) {
	server := httptest.NewTLSServer(says("secure"))
	defer server.Close()
	authority := mt.WriteFile(t, t.TempDir()+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	mt.Fails(t, uriModule(), mt.Args{"url": server.URL}, "CERTIFICATE_VERIFY_FAILED", direct)
	mt.OK(t, uriModule(), mt.Args{"url": server.URL, "validate_certs": false, "ciphers": "ECDHE-RSA-AES128-GCM-SHA256"}, direct)
	mt.OK(t, uriModule(), mt.Args{"url": server.URL, "ca_path": authority}, direct)
	mt.OK(t, uriModule(), mt.Args{"url": server.URL}, direct, mt.Env("SSL_CERT_FILE="+authority))
}

func TestPasswordStaysWithItsHost(t *testing.T) {
	echo := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	sent := func(to string) string {
		site := testbed.Serve(t, http.RedirectHandler(to, http.StatusFound).ServeHTTP)
		netrc := mt.WriteFile(t, t.TempDir()+"/netrc", "machine other login x password y\nmachine 127.0.0.1 login ann password pw\n")
		return mt.OK(t, uriModule(), mt.Args{"url": site, "return_content": true}, direct, mt.Env("NETRC="+netrc)).Text("content")
	}
	assert.Equal(t, "Basic YW5uOnB3", sent(echo))
	assert.Empty(t, sent(strings.Replace(echo, "127.0.0.1", "localhost", 1)))
}

func TestRedirectsKeepCredentialsFromOthers(t *testing.T) {
	echo := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		for _, name := range []string{"Authorization", "Cookie", "Private-Token", "Accept"} {
			fmt.Fprint(w, r.Header.Get(name))
		}
	})
	secure := httptest.NewTLSServer(http.RedirectHandler(echo, http.StatusFound))
	defer secure.Close()
	elsewhere := testbed.Serve(t, http.RedirectHandler(strings.Replace(echo, "127.0.0.1", "localhost", 1), http.StatusFound).ServeHTTP)
	sameHost := testbed.Serve(t, http.RedirectHandler(echo, http.StatusFound).ServeHTTP)
	sent := func(site string, args mt.Args) string {
		args["url"], args["return_content"], args["validate_certs"] = site, true, false
		return mt.OK(t, uriModule(), args, direct).Text("content")
	}
	headers := map[string]any{"authorization": "a", "Cookie": "b", "PRIVATE-TOKEN": "c", "Accept": "d"}
	assert.Equal(t, "abcd", sent(sameHost, mt.Args{"headers": headers}))
	for _, site := range []string{elsewhere, secure.URL} {
		assert.Equal(t, "d", sent(site, mt.Args{"headers": headers}))
		assert.Empty(t, sent(site, mt.Args{"user": "ann", "password": "pw", "force_basic_auth": true}))
	}
}

func TestAServerWithOtherCiphers(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}}
	server.StartTLS()
	defer server.Close()
	mt.Fails(t, uriModule(), mt.Args{"url": server.URL, "validate_certs": false}, "python_modules", direct)
	mt.OK(t, uriModule(), mt.Args{"url": server.URL, "validate_certs": false, "ciphers": "AES128-GCM-SHA256"}, direct)
}

func TestDigestChallengeResendsTheBody(t *testing.T) {
	site := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		// The example of RFC 2069, with its erratum.
		if !strings.Contains(r.Header.Get("Authorization"), `response="1949323746fe6a43ef61f9606e7febea"`) {
			w.Header().Set("WWW-Authenticate", `Digest realm="testrealm@host.com", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.Copy(w, r.Body)
	})
	args := mt.Args{"url": site + "/dir/index.html", "user": "Mufasa", "password": "CircleOfLife", "src": "f", "return_content": true}
	result := mt.OK(t, uriModule(), args, direct, func(call *wire.Call) { call.Files = []wire.File{wire.FileOf("f", []byte("body"))} })
	assert.Equal(t, "body", result.Text("content"))
}

func TestMultipartOverAUnixSocket(t *testing.T) {
	socket := t.TempDir() + "/s"
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	defer listener.Close()
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // ends with the listener
		w.Header().Set("Failed", "true")
		if file, header, err := r.FormFile("upload"); err == nil {
			content, _ := io.ReadAll(file)
			fmt.Fprint(w, r.FormValue("note"), " ", header.Filename, " ", string(content))
		}
	}))
	upload := mt.Args{"filename": mt.WriteFile(t, t.TempDir()+"/a.txt", "data"), "multipart_encoding": "7or8bit"}
	result := mt.OK(t, uriModule(), mt.Args{
		"url": "http://localhost/", "unix_socket": socket, "method": "POST", "return_content": true,
		"body_format": "form-multipart", "body": mt.Args{"note": "hello", "upload": upload},
	})
	assert.Equal(t, "hello a.txt data", result.Text("content"))
}

func TestFindChecksum(t *testing.T) {
	for _, list := range []string{"abc\ttool", "SHA256(tool)= abc", "abc\n", "0 other\nabc  tool\n", "abc *./tool", "SHA256 (tool.sig) = 0\nSHA256 (tool) = abc\n"} {
		assert.Equal(t, "abc", findChecksum(list, "tool"), list)
	}
}

func TestCertificateForAnotherHost(t *testing.T) {
	server := httptest.NewTLSServer(says("secure"))
	defer server.Close()
	address := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	mt.Fails(t, uriModule(), mt.Args{"url": address}, "Hostname mismatch, certificate is not valid for 'localhost'", direct)
}

func TestCredentialsWinOverAHeader(t *testing.T) {
	site := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	netrc := mt.Env("NETRC=" + mt.WriteFile(t, t.TempDir()+"/netrc", "machine 127.0.0.1 login ann password pw\n"))
	for useNetrc, want := range map[bool]string{true: "Basic YW5uOnB3", false: "Bearer t"} {
		args := mt.Args{"url": site, "return_content": true, "use_netrc": useNetrc, "headers": mt.Args{"Authorization": "Bearer t"}}
		assert.Equal(t, want, mt.OK(t, uriModule(), args, direct, netrc).Text("content"))
	}
}

func TestPasswordIsMaskedInTheKeysOfAReply(t *testing.T) {
	site := testbed.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `[{"key-xyzzy": "value-xyzzy"}]`)
	})
	result := mt.OK(t, uriModule(), mt.Args{"url": site, "user": "ann", "password": "xyzzy"}, direct)
	assert.Equal(t, "[{'key-********': 'value-********'}]", value.Repr(result.Get("json")))
}

func TestFTPIsLeftToTheBridge(t *testing.T) {
	mt.Fails(t, getURLModule(), mt.Args{"url": "ftp://127.0.0.1/f", "dest": t.TempDir()}, "gplay does not support ftp")
}
