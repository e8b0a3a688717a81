package httpclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
)

func (r Request) transport(t Caller) (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: !r.ValidateCerts}
	if r.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(t.Path(r.ClientCert), t.Path(cmp.Or(r.ClientKey, r.ClientCert)))
		if err != nil {
			return nil, fmt.Errorf("Connection failure: cannot load client_cert: %s", sys.ErrorText(err))
		}
		// Like OpenSSL, offer it whichever authorities the server names.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	var err error
	if config.CipherSuites, err = cipherSuites(r.Ciphers); err != nil {
		return nil, err
	}
	transport := &http.Transport{TLSClientConfig: config, DialContext: web.Dialer("", r.Timeout), DisableKeepAlives: true, DisableCompression: true}
	if r.UnixSocket != "" {
		transport.DialContext = web.Dialer(t.Path(r.UnixSocket), r.Timeout)
	} else if r.UseProxy {
		transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(t.Environment(), request.URL) }
	}
	return transport, nil
}

// proxyFor follows Python, where the lower-case variable wins and loopback is not exempt.
func proxyFor(env sys.Environ, address *url.URL) (*url.URL, error) {
	setting := func(name string) string {
		if v, set := env.Lookup(name); set {
			return v
		}
		return env.Get(strings.ToUpper(name))
	}
	proxy := setting(address.Scheme + "_proxy")
	if proxy == "" {
		return nil, nil
	}
	for exempt := range strings.SplitSeq(strings.ToLower(setting("no_proxy")), ",") {
		exempt = strings.TrimLeft(strings.TrimSpace(exempt), ".")
		for _, host := range []string{address.Hostname(), address.Host} {
			if exempt == "*" || exempt != "" && strings.HasSuffix("."+strings.ToLower(host), "."+exempt) {
				return nil, nil
			}
		}
	}
	if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}
	parsed, err := url.Parse(proxy)
	if err != nil {
		return nil, fmt.Errorf("%s_proxy is not a URL", address.Scheme) // its text may hold a password
	}
	return parsed, nil
}

// loadRoots reads the trusted authorities. Go's own pool is read once for a process's life, and
// from the process's environment. Nil means the system's verifier, on macOS.
func loadRoots(t Caller, caPath string) (*x509.CertPool, error) {
	places := []string{t.Path(caPath)}
	if caPath == "" {
		places = append(filepath.SplitList(t.Environment().Get("SSL_CERT_DIR")), t.Environment().Get("SSL_CERT_FILE"))
		if runtime.GOOS == "darwin" && strings.Join(places, "") == "" {
			return nil, nil
		}
		// Ansible also trusts what lies in these folders, even before update-ca-certificates has run.
		places = append(places, "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/pki/tls/certs",
			"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ansible")
	} else if !sys.Exists(places[0]) {
		return nil, fmt.Errorf("ca_path %s does not exist", places[0])
	}
	roots := x509.NewCertPool()
	for _, place := range places {
		files := []string{place}
		entries, _ := os.ReadDir(place)
		for _, entry := range entries {
			// A link to a neighbour is one of OpenSSL's hashed names.
			if target, err := os.Readlink(sys.Join(place, entry.Name())); err != nil || strings.Contains(target, "/") {
				files = append(files, sys.Join(place, entry.Name()))
			}
		}
		for _, file := range files {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				pem, _ := os.ReadFile(file)
				roots.AppendCertsFromPEM(pem)
			}
		}
	}
	return roots, nil
}

// cipherSuites translates OpenSSL's names, such as ECDHE-RSA-AES128-GCM-SHA256.
func cipherSuites(names []string) (ids []uint16, err error) {
	toOpenSSL := strings.NewReplacer("TLS_RSA_WITH_", "", "TLS_", "", "_WITH", "", "AES_", "AES", "_CBC", "", "POLY1305_SHA256", "POLY1305", "_", "-")
	known := append(tls.CipherSuites(), tls.InsecureCipherSuites()...)
	for _, name := range strings.FieldsFunc(strings.Join(names, ":"), func(r rune) bool { return r == ':' }) {
		at := slices.IndexFunc(known, func(suite *tls.CipherSuite) bool {
			// The suites of TLS 1.3, which have no "WITH", have no other name.
			return suite.Name == name || strings.Contains(suite.Name, "_WITH_") && toOpenSSL.Replace(suite.Name) == name
		})
		if at < 0 {
			return nil, spec.Refusef(spec.Unimplemented, "", "ciphers: gplay does not support %q; name single suites, such as ECDHE-RSA-AES128-GCM-SHA256, or run Ansible's own module: name it in the setting python_modules", name)
		}
		ids = append(ids, known[at].ID)
	}
	return ids, nil
}
