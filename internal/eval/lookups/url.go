package lookups

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

const urlOptions = "ca_path ciphers follow_redirects force force_basic_auth headers http_agent password split_lines " +
	"timeout unix_socket unredirected_headers use_gssapi use_netrc use_proxy username validate_certs"

// A fetcher gets URLs as the options of one call say.
type fetcher struct {
	client             http.Client
	header             http.Header
	username, password string
	eagerLogin         bool
	hasPassword        bool
	netrc              string // the text of that file, if it is to be used
}

// withURLSettings returns the options of a call over those that variables and the environment set.
func (c *call) withURLSettings() (*value.Dict, error) {
	options := c.options.Clone()
	for option := range strings.FieldsSeq("ca_path ciphers follow_redirects force force_basic_auth http_agent timeout unix_socket unredirected_headers use_gssapi use_netrc") {
		if options.Has(option) {
			continue
		}
		name := "ansible_lookup_url_" + strings.NewReplacer("http_", "", "unredirected", "unredir").Replace(option)
		if v, found, err := c.env.Get(name); err != nil {
			return nil, err
		} else if found {
			options.Set(option, v)
		} else if text, isSet := c.environ().Lookup(strings.ToUpper(name)); isSet && option == "unredirected_headers" {
			options.Set(option, value.From(strings.Fields(strings.ReplaceAll(text, ",", " "))))
		} else if isSet {
			options.Set(option, text)
		}
	}
	return options, nil
}

func fetchURLs(c *call) (_ []any, err error) {
	if c.options, err = c.withURLSettings(); err != nil {
		return nil, err
	}
	splitLines := true
	if err := errors.Join(readOptions(c.options, "split_lines", &splitLines), refuseOptions(c.options, "ciphers", "use_gssapi")); err != nil {
		return nil, err
	}
	f, err := newFetcher(c.options, c.environ())
	if err != nil {
		return nil, err
	}
	defer f.client.CloseIdleConnections()
	return c.each(func(address string) ([]any, error) {
		body, err := f.get(c.context(), address, f.eagerLogin)
		if splitLines && err == nil {
			lines, err := jinja.SplitLines(body, false)
			return texts(lines), err
		}
		return []any{body}, err
	})
}

func newFetcher(options *value.Dict, env sys.Environ) (*fetcher, error) {
	const mostRedirects = 10
	f := &fetcher{header: http.Header{}, hasPassword: options.Get("password") != nil}
	agent, force, useNetrc := "ansible-httpget", false, true
	err := readOptions(options, "username", &f.username, "password", &f.password, "force_basic_auth", &f.eagerLogin, "http_agent", &agent, "force", &force, "use_netrc", &useNetrc)
	if err != nil {
		return nil, err
	}
	if useNetrc && f.username == "" {
		text, _ := os.ReadFile(env.ExpandUser(cmp.Or(env.Get("NETRC"), "~/.netrc"))) // It need not exist.
		f.netrc = string(text)
	}
	if f.header.Set("User-Agent", agent); force {
		f.header.Set("Cache-Control", "no-cache")
	}
	for name, v := range options.Dict("headers").All() {
		f.header.Set(name, value.Str(v))
	}
	follow := !slices.Contains([]string{"none", "no", "false"}, strings.ToLower(options.Text("follow_redirects")))
	f.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if !follow || len(via) > mostRedirects || next.URL.Scheme == "file" {
			return http.ErrUseLastResponse
		}
		if !web.SameParty(via[0].URL, next.URL) {
			web.DropCredentials(next.Header)
		}
		if f.header.Get("Referer") == "" {
			next.Header.Del("Referer") // Go adds one, which would pass on a token in the query
		}
		for _, name := range value.Strings(options.Get("unredirected_headers")) {
			next.Header.Del(name)
		}
		return nil
	}
	transport, err := newTransport(options)
	f.client.Transport = web.Transport{Transport: transport}
	return f, err
}

func newTransport(options *value.Dict) (*http.Transport, error) {
	verify, useProxy, seconds := true, true, 10.0
	if err := readOptions(options, "validate_certs", &verify, "use_proxy", &useProxy, "timeout", &seconds); err != nil {
		return nil, err
	}
	timeout := time.Duration(seconds * float64(time.Second))
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: !verify}}
	transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	transport.DialContext = web.Dialer(options.Text("unix_socket"), timeout)
	if useProxy {
		transport.Proxy = http.ProxyFromEnvironment
	}
	if path := options.Text("ca_path"); path != "" {
		bundle, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("%s holds no certificate", path)
		}
	}
	return transport, nil
}

// get sends the login at once, or else only when the server asks for it.
func (f *fetcher) get(ctx context.Context, address string, login bool) (string, error) {
	if _, err := url.Parse(address); err != nil {
		return "", fmt.Errorf("invalid url: %s", web.ParseProblem(address, err))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	if request.Header = f.header.Clone(); login && f.username != "" {
		request.SetBasicAuth(f.username, f.password)
	} else if user, password := web.NetrcLogin(f.netrc, request.URL.Hostname()); user != "" && password != "" && request.URL.User == nil {
		request.SetBasicAuth(user, password)
	}
	response, err := f.client.Do(request)
	if err != nil && web.LacksCommonTLS(err) {
		return "", fmt.Errorf("%w; %s. Fetch it with the pipe lookup and curl", err, web.NoCommonTLS)
	} else if err != nil {
		return "", err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized && !login && f.username != "" && f.hasPassword:
		return f.get(ctx, address, true)
	case response.StatusCode >= http.StatusMultipleChoices:
		return "", fmt.Errorf("Received HTTP error for %s : HTTP Error %s", request.URL.Redacted(), response.Status)
	}
	body, err := sys.ReadAllInput(response.Body)
	return string(body), err
}
