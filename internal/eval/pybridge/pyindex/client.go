package pyindex

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
)

const (
	maxWheelSize = 256 << 20
	firstPause   = 250 * time.Millisecond
	longestPause = 8 * time.Second
)

// Client reads from the places that its settings name. It must be closed.
type Client struct {
	settings           Settings
	checking, trusting *http.Transport
}

// NewClient reads the certificates that the settings name.
func NewClient(s Settings) (*Client, error) {
	config := &tls.Config{}
	var err error
	if s.Cert != "" {
		if config.RootCAs, err = readAuthorities(s.Cert); err != nil {
			return nil, err
		}
	}
	if s.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(s.ClientCert, s.ClientCert)
		if err != nil {
			return nil, fmt.Errorf("cannot use pip's client-cert, %s: %w", s.ClientCert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	checking := &http.Transport{TLSClientConfig: config, DialContext: web.Dialer("", s.Timeout), Proxy: http.ProxyFromEnvironment}
	if s.Proxy != "" {
		if !strings.Contains(s.Proxy, "://") {
			s.Proxy = "http://" + s.Proxy
		}
		proxy, err := addressOf(s.Proxy)
		if err != nil {
			return nil, err
		}
		checking.Proxy = http.ProxyURL(proxy)
	}
	trusting := checking.Clone()
	trusting.TLSClientConfig.InsecureSkipVerify = true // which is what trusted-host asks for
	return &Client{s, checking, trusting}, nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	files, pool, found := []string{path}, x509.NewCertPool(), false
	if sys.IsDir(path) {
		files, _ = filepath.Glob(filepath.Join(path, "*"))
	}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		found = pool.AppendCertsFromPEM(text) || found
	}
	if !found {
		return nil, fmt.Errorf("pip's cert is %s, from which no certificate can be read", path)
	}
	return pool, nil
}

// Close drops idle connections.
func (c *Client) Close() {
	c.checking.CloseIdleConnections()
	c.trusting.CloseIdleConnections()
}

// Download writes a wheel to path and returns its SHA-256. It fails unless the file has the hashes that its source gave.
func (c *Client) Download(ctx context.Context, wheel Wheel, path string) (string, error) {
	digest := sha256.New()
	err := c.get(ctx, wheel.address, wheel.source, "*/*", func(d document) error {
		file, err := os.Create(path)
		if err != nil {
			return permanent{err}
		}
		digest.Reset()
		size, err := io.Copy(io.MultiWriter(file, digest), io.LimitReader(d.body, maxWheelSize+1))
		if size > maxWheelSize {
			err = permanent{fmt.Errorf("it is larger than the limit of %d MiB", maxWheelSize>>20)}
		}
		return errors.Join(err, file.Close())
	})
	if err != nil {
		return "", fmt.Errorf("cannot download %s: %w", shown(wheel.address), err)
	}
	for algorithm, promised := range wheel.Hashes {
		if hash := sys.NewHash(algorithm); hash == nil {
			continue
		} else if found, err := sys.Digest(path, hash); err != nil {
			return "", err
		} else if !strings.EqualFold(found, promised) {
			return "", fmt.Errorf("%s has the %s hash %s, but its index gives %s", shown(wheel.address), algorithm, found, promised)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

// A document is a page or a file that is being read.
type document struct {
	address     *url.URL // after any redirects
	contentType string
	body        io.Reader
}

// permanent marks a failure that another try would not mend.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// notFound is a server's way to say fs.ErrNotExist.
type notFound struct{ error }

func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// get calls read, and does so again if a download breaks off.
func (c *Client) get(ctx context.Context, address, source *url.URL, accept string, read func(document) error) error {
	if address.Scheme == "file" {
		file, err := os.Open(address.Path)
		if err != nil {
			return errors.Unwrap(err)
		}
		defer file.Close()
		return read(document{address: address, body: file})
	}
	for try, pause := 0, firstPause; ; try, pause = try+1, min(2*pause, longestPause) {
		err := c.request(ctx, address, source, accept, read)
		if err == nil || try == c.settings.Retries || isPermanent(err) || sys.Sleep(ctx, pause) != nil {
			return err
		}
	}
}

func isPermanent(err error) bool {
	unknownHost, _ := errors.AsType[*net.DNSError](err)
	return errors.As(err, new(permanent)) || errors.As(err, new(*tls.CertificateVerificationError)) || unknownHost != nil && unknownHost.IsNotFound
}

func (c *Client) request(ctx context.Context, address, source *url.URL, accept string, read func(document) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return permanent{errors.Unwrap(err)}
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "gplay")
	response, err := (&http.Client{Transport: hop{c, source}}).Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the address, which may hold a token
	}
	defer response.Body.Close()
	refusal := errors.New("the server answered " + response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return read(document{response.Request.URL, response.Header.Get("Content-Type"), response.Body})
	case status == http.StatusNotFound:
		return permanent{notFound{refusal}}
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return refusal
	}
	return permanent{refusal}
}

// hop decides on trust and on credentials for each request, so also after a redirect.
type hop struct {
	*Client
	source *url.URL
}

func (h hop) RoundTrip(request *http.Request) (*http.Response, error) {
	address, transport := request.URL, h.checking
	if slices.ContainsFunc(h.settings.TrustedHosts, func(host string) bool {
		return strings.EqualFold(host, address.Host) || strings.EqualFold(strings.Trim(host, "[]"), address.Hostname())
	}) {
		transport = h.trusting
	} else if address.Scheme == "http" && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback() {
		return nil, permanent{fmt.Errorf("%s is reached by plain HTTP: use HTTPS, or name it in PIP_TRUSTED_HOST", address.Host)}
	}
	if user, password := h.login(address); user != "" && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(user, password)
	}
	return web.Transport{Transport: transport}.RoundTrip(request)
}

func (h hop) login(address *url.URL) (user, password string) {
	if h.source.User != nil && web.SameParty(h.source, address) {
		password, _ = h.source.User.Password()
		return h.source.User.Username(), password
	}
	netrc, _ := os.ReadFile(h.settings.Netrc)
	return web.NetrcLogin(string(netrc), address.Hostname())
}
