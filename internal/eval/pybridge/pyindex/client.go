package pyindex

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
)

const maxWheelSize = 256 << 20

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
	if err := c.store(ctx, wheel, path); err != nil {
		return "", fmt.Errorf("cannot download a wheel: %w", err)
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
	return sys.Digest(path, sha256.New())
}

func (c *Client) store(ctx context.Context, wheel Wheel, path string) error {
	if wheel.address.Scheme != "file" {
		_, err := c.reaching(wheel.source).Download(ctx, wheel.address.String(), path, func(_, _ int64) {})
		return err
	}
	file, err := os.Open(wheel.address.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	return sys.Fill(path, os.O_TRUNC, 0o666, file)
}

// reaching returns a client for what a source leads to. Like pip, it also waits for a server that is down.
func (c *Client) reaching(source *url.URL) *web.Client {
	mayPass := func(err error) bool {
		return web.MayPass(err) || web.HasStatus(err, http.StatusInternalServerError) || errors.Is(err, syscall.ECONNREFUSED)
	}
	return &web.Client{Options: web.Options{UserAgent: "gplay"}, Transport: hop{c, source}, Retries: c.settings.Retries, LargestFile: maxWheelSize, MayPass: mayPass}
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
		return nil, fmt.Errorf("%s is reached by plain HTTP: use HTTPS, or name it in PIP_TRUSTED_HOST", address.Host)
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
