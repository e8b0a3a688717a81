package web

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
)

// Transport is an http.Transport that checks a server's name as OpenSSL does, which falls back on the Common Name
// of a certificate that lists no DNS name.
type Transport struct{ *http.Transport }

// RoundTrip tries Go's own check first. A certificate that fails it does so before any of the request is sent.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	host := request.URL.Hostname()
	mismatch, isMismatch := errors.AsType[x509.HostnameError](err)
	if !isMismatch || mismatch.Host != host || net.ParseIP(host) != nil || withCommonName(mismatch.Certificate).VerifyHostname(host) != nil {
		return response, err
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	lenient := t.Clone()
	lenient.DisableKeepAlives = true
	config := lenient.TLSClientConfig
	config.InsecureSkipVerify = true // VerifyConnection takes its place
	config.VerifyConnection = func(state tls.ConnectionState) error { return verifyByCommonName(state, config.RootCAs) }
	return lenient.RoundTrip(again)
}

// withCommonName returns a certificate whose DNS names are its own, or else its Common Name.
func withCommonName(certificate *x509.Certificate) *x509.Certificate {
	named := *certificate
	if len(named.DNSNames) == 0 {
		named.DNSNames = []string{named.Subject.CommonName}
	}
	return &named
}

func verifyByCommonName(state tls.ConnectionState, roots *x509.CertPool) error {
	leaf := state.PeerCertificates[0]
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chains, err := leaf.Verify(options)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(chains, func(chain []*x509.Certificate) bool { return permits(chain, state.ServerName) }) {
		return x509.CertificateInvalidError{Cert: leaf, Reason: x509.CANotAuthorizedForThisName, Detail: state.ServerName}
	}
	return withCommonName(leaf).VerifyHostname(state.ServerName)
}

// permits applies a chain's name constraints, which Go does not hold a Common Name to.
func permits(chain []*x509.Certificate, host string) bool {
	covers := func(domain string) bool {
		return domain == "" || strings.HasSuffix(strings.ToLower("."+host), strings.ToLower("."+strings.TrimPrefix(domain, ".")))
	}
	return !slices.ContainsFunc(chain, func(authority *x509.Certificate) bool {
		return slices.ContainsFunc(authority.ExcludedDNSDomains, covers) ||
			len(authority.PermittedDNSDomains) > 0 && !slices.ContainsFunc(authority.PermittedDNSDomains, covers)
	})
}

// NoCommonTLS is the start of the message for a handshake that ended for want of a cipher suite or a version.
const NoCommonTLS = "the server may need a TLS version or cipher suite that gplay does not offer: it has TLS 1.2 and 1.3, and no DHE, CCM or CBC-SHA384 suites"

// LacksCommonTLS reports whether an error may mean that the two sides share no cipher suite or version.
// crypto/tls has no types for these.
func LacksCommonTLS(err error) bool {
	return slices.ContainsFunc([]string{
		"tls: handshake failure", "tls: protocol version not supported", "tls: insufficient security level",
		"tls: server selected unsupported", "tls: server chose an unconfigured cipher suite",
	}, func(words string) bool { return strings.Contains(err.Error(), words) })
}
