package web

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSameParty(t *testing.T) {
	for pair, want := range map[string]bool{
		"http://a https://A": true, "https://a https://a:8443": true, "https://a http://a": false, "https://a https://b.a": false,
	} {
		from, to, _ := strings.Cut(pair, " ")
		given, _ := url.Parse(from)
		other, _ := url.Parse(to)
		assert.Equal(t, want, SameParty(given, other), pair)
	}
}

func TestCommonName(t *testing.T) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	issue := func(template, parent *x509.Certificate) *x509.Certificate {
		der, err := x509.CreateCertificate(rand.Reader, template, parent, public, key)
		require.NoError(t, err)
		certificate, err := x509.ParseCertificate(der)
		require.NoError(t, err)
		return certificate
	}
	for name, c := range map[string]struct {
		commonName        string
		names, permitted  []string
		expired, stranger bool
		accepted          bool
	}{
		"only a Common Name":    {commonName: "localhost", accepted: true},
		"within the CA's names": {commonName: "localhost", permitted: []string{"localhost"}, accepted: true},
		"beyond the CA's names": {commonName: "localhost", permitted: []string{"example.org"}},
		"another Common Name":   {commonName: "other"},
		"another DNS name":      {commonName: "localhost", names: []string{"other"}},
		"expired":               {commonName: "localhost", expired: true},
		"an unknown CA":         {commonName: "localhost", stranger: true},
	} {
		ca := &x509.Certificate{
			Subject: pkix.Name{CommonName: "CA"}, IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour), PermittedDNSDomains: c.permitted,
		}
		leaf := &x509.Certificate{Subject: pkix.Name{CommonName: c.commonName}, DNSNames: c.names, NotAfter: ca.NotAfter}
		if c.expired {
			leaf.NotAfter = time.Now().Add(-time.Hour)
		}
		roots := x509.NewCertPool()
		if !c.stranger {
			roots.AddCert(issue(ca, ca))
		}
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{issue(leaf, ca).Raw}, PrivateKey: key}}}
		server.StartTLS()
		client := http.Client{Transport: Transport{&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}}
		response, err := client.Post(strings.Replace(server.URL, "127.0.0.1", "localhost", 1), "text/plain", strings.NewReader("body"))
		if assert.Equal(t, c.accepted, err == nil, "%s: %v", name, err) && err == nil {
			echo, _ := io.ReadAll(response.Body)
			assert.Equal(t, "body", string(echo))
			response.Body.Close()
		}
		server.Close()
	}
}
