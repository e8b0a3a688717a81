// Package httpclient makes the HTTP requests of modules and of the url lookup, with the behaviour and the
// messages of Ansible's. Proxies and CA roots come from the caller's environment and are read anew each time.
package httpclient

import (
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
)

const mostRedirects = 10

// Caller is the task or the lookup that makes a request.
type Caller interface {
	Environment() sys.Environ
	Path(name string) string // where a file's name in an option leads
	Given(option string) bool
	Warnf(format string, args ...any)
}

// Options are the options that get_url and uri share. Embed it in an argument struct.
type Options struct {
	Headers             *value.Dict `arg:"headers" doc:"More request headers. Those that carry a login, such as Authorization, Cookie and X-API-Key, do not follow a redirect to another host, or from https to http."`
	UnredirectedHeaders []string    `arg:"unredirected_headers" doc:"Headers that are not sent on after a redirect."`
	HTTPAgent           string      `arg:"http_agent,default=ansible-httpget" doc:"The User-Agent header."`
	Username            string      `arg:"url_username,aliases=username|user" doc:"The user for basic or digest authentication. A redirect does not take it to another host, or from https to http."`
	Password            string      `arg:"url_password,aliases=password,nolog" doc:"That user's password."`
	ForceBasicAuth      bool        `arg:"force_basic_auth" doc:"Send the password at once, and do not wait for a challenge."`
	UseNetrc            bool        `arg:"use_netrc,default=true" doc:"Take credentials from ~/.netrc if the task has none."`
	UseGSSAPI           bool        `arg:"use_gssapi" doc:"Kerberos, which gplay refuses."`
	UseProxy            bool        `arg:"use_proxy,default=true" doc:"Heed http_proxy, https_proxy and no_proxy."`
	ValidateCerts       bool        `arg:"validate_certs,default=true" doc:"Check the server's certificate."`
	ClientCert          string      `arg:"client_cert" doc:"A PEM file with the client's certificate, and perhaps its key."`
	ClientKey           string      `arg:"client_key" doc:"A PEM file with the client's key."`
	Ciphers             []string    `arg:"ciphers" doc:"The cipher suites to offer up to TLS 1.2, by OpenSSL's names."`
	Decompress          bool        `arg:"decompress,default=true" doc:"Unpack a reply that is encoded with gzip."`
}

// Defaults returns the Options of a task that sets none.
func Defaults() Options {
	return Options{HTTPAgent: "ansible-httpget", UseNetrc: true, UseProxy: true, ValidateCerts: true, Decompress: true}
}

// Request is one request, with the redirects and challenges that follow from it.
type Request struct {
	Options
	Method          string // empty means GET
	URL             string // http, https or file
	Body            *io.SectionReader
	ContentType     string        // unless Headers has one
	Timeout         time.Duration // the longest silence; zero means none
	NoCache         bool
	ModifiedSince   time.Time // ignored if zero, or with NoCache
	FollowRedirects string    // all, safe, none or, by default, urllib2
	CAPath          string    // a file or folder of roots, in place of the system's
	UnixSocket      string
}

// Reply is a server's last answer, whatever its status. The caller must close Body.
type Reply struct {
	Status  int
	Msg     string // "OK (5 bytes)" or "HTTP Error 404: Not Found"
	URL     string // after redirects
	Header  http.Header
	Cookies []*http.Cookie // all that were set on the way
	Body    io.ReadCloser
}

// FileName returns the name that the server or the address gives the content. It has no folder in it.
func (r *Reply) FileName() string {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	for _, name := range []string{parameters["filename"], URLPath(r.URL)} {
		if _, name = path.Split(name); strings.Trim(name, ".") != "" {
			return name
		}
	}
	return "index.html"
}

// URLPath returns the path in an address, as it is written there.
func URLPath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.EscapedPath()
}

// Get returns the content at an address. Any status but 200 is an error.
func Get(ctx context.Context, t Caller, address string, validateCerts bool) (io.ReadCloser, error) {
	request := Request{Options: Defaults(), URL: address, Timeout: 10 * time.Second}
	request.ValidateCerts = validateCerts
	reply, err := request.Do(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("Failure downloading %s, %w", address, err)
	}
	if reply.Status != http.StatusOK {
		reply.Body.Close()
		return nil, fmt.Errorf("Failure downloading %s, %s", address, reply.Msg)
	}
	return reply.Body, nil
}

// Do sends the request. An error means that there was no reply, and is worded as Ansible's.
func (r Request) Do(ctx context.Context, t Caller) (*Reply, error) {
	if r.UseGSSAPI {
		return nil, spec.Refusef(spec.Unimplemented, "", "gplay does not support use_gssapi")
	}
	address, err := url.Parse(strings.TrimSpace(r.URL))
	if err != nil {
		return nil, fmt.Errorf("invalid url: %s", web.ParseProblem(r.URL, err))
	}
	switch address.Scheme {
	case "file":
		return openFile(address)
	case "http", "https":
	case "ftp":
		return nil, spec.Refusef(spec.Unimplemented, "", "gplay does not support ftp addresses, such as '%s'", address.Redacted())
	default:
		return nil, fmt.Errorf("unknown url type: '%s'; gplay supports http, https and file", address.Redacted())
	}
	transport, err := r.transport(t)
	if err != nil {
		return nil, err
	}
	jar, _ := cookiejar.New(nil)
	e := exchange{Request: r, t: t, transport: transport, jar: jar, first: address, address: address, login: r.loginFor(t, address)}
	address.User = nil
	response, err := e.run(ctx)
	if err != nil {
		return nil, describe(err)
	}
	if len(e.withheld) > 0 && response.StatusCode >= http.StatusBadRequest {
		t.Warnf("%s did not follow the redirect to %s://%s. Give that address in the task if it should have them.",
			strings.Join(e.withheld, ", "), e.address.Scheme, e.address.Host)
	}
	return e.reply(response)
}

func openFile(address *url.URL) (*Reply, error) {
	file, err := os.Open(address.Path)
	if err != nil {
		return nil, describe(err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, describe(err)
	}
	size := strconv.FormatInt(info.Size(), 10)
	return &Reply{Status: http.StatusOK, Msg: "OK (" + size + " bytes)", URL: address.String(), Header: http.Header{"Content-Length": {size}}, Body: file}, nil
}

// exchange is a request on its way through redirects and challenges.
type exchange struct {
	Request
	t          Caller
	transport  *http.Transport
	jar        http.CookieJar
	first      *url.URL // the address that the task gave
	address    *url.URL
	login      login
	redirected bool
	cookies    []*http.Cookie
	withheld   []string // the headers that the latest request went without
}

func (e *exchange) run(ctx context.Context) (*http.Response, error) {
	for redirects := 0; ; redirects++ {
		response, err := e.send(ctx, e.login.upFront(e.address))
		if err != nil {
			return nil, err
		}
		if answer := e.login.answer(response); answer != "" {
			response.Body.Close()
			if response, err = e.send(ctx, answer); err != nil {
				return nil, err
			}
		}
		next, err := response.Location()
		if err != nil || redirects == mostRedirects || next.Scheme != "http" && next.Scheme != "https" || !e.follows(response.StatusCode) {
			return response, nil
		}
		response.Body.Close()
		e.address, e.redirected = next, true
		if status := response.StatusCode; status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
			if e.Body = nil; e.Method == http.MethodPost || e.Method != http.MethodHead && status != http.StatusMovedPermanently {
				e.Method = http.MethodGet
			}
		}
	}
}

func (e *exchange) follows(status int) bool {
	changesMethod := status >= http.StatusMovedPermanently && status <= http.StatusSeeOther
	if !changesMethod && status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		return false
	}
	safe := e.Method == "" || e.Method == http.MethodGet || e.Method == http.MethodHead
	switch e.FollowRedirects {
	case "none", "no":
		return false
	case "all", "yes":
		return true
	case "safe":
		return safe
	}
	return safe || changesMethod && e.Method == http.MethodPost
}

func (e *exchange) send(ctx context.Context, authorization string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, e.Method, e.address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20")
	if e.Body != nil && e.Body.Size() > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(e.Body, 0, e.Body.Size())), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = e.Body.Size()
	}
	e.setHeaders(request, authorization)
	if config := e.transport.TLSClientConfig; e.address.Scheme == "https" && e.ValidateCerts && config.RootCAs == nil {
		if config.RootCAs, err = loadRoots(e.t, e.CAPath); err != nil {
			return nil, err
		}
	}
	response, err := web.Transport{Transport: e.transport}.RoundTrip(request)
	if err == nil {
		e.jar.SetCookies(e.address, response.Cookies())
		e.cookies = append(e.cookies, response.Cookies()...)
	}
	return response, err
}

func (e *exchange) setHeaders(request *http.Request, authorization string) {
	header := request.Header
	header.Set("User-Agent", e.HTTPAgent)
	header.Set("Accept-Encoding", "identity")
	if e.NoCache {
		header.Set("Cache-Control", "no-cache")
	} else if !e.ModifiedSince.IsZero() {
		header.Set("If-Modified-Since", e.ModifiedSince.UTC().Format(http.TimeFormat))
	}
	if e.ContentType != "" {
		header.Set("Content-Type", e.ContentType)
	}
	for name, v := range e.Headers.All() {
		header.Set(name, value.Str(v))
	}
	if e.withheld = nil; !web.SameParty(e.first, e.address) {
		e.withheld = web.DropCredentials(header)
	}
	if authorization != "" {
		header.Set("Authorization", authorization)
	}
	if e.redirected {
		for _, name := range e.UnredirectedHeaders {
			header.Del(name)
		}
		if e.Body == nil {
			header.Del("Content-Type")
		}
	}
	if host := header.Get("Host"); host != "" {
		request.Host = host
	}
	for _, cookie := range e.jar.Cookies(e.address) {
		request.AddCookie(cookie)
	}
}

func (e *exchange) reply(response *http.Response) (*Reply, error) {
	reply := &Reply{Status: response.StatusCode, URL: e.URL, Header: response.Header, Cookies: e.cookies, Body: response.Body}
	if e.redirected {
		reply.URL = e.address.String()
	}
	if location, err := response.Location(); err == nil {
		reply.Header.Set("Location", location.String())
	}
	_, reason, _ := strings.Cut(response.Status, " ")
	switch length := response.Header.Get("Content-Length"); {
	case reply.Status/100 != 2:
		reply.Msg = fmt.Sprintf("HTTP Error %d: %s", reply.Status, reason)
	case length == "":
		reply.Msg = "OK (unknown bytes)"
	default:
		reply.Msg = "OK (" + length + " bytes)"
	}
	if e.Decompress && strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") && response.Body != http.NoBody {
		plain, err := gzip.NewReader(response.Body)
		if err != nil {
			response.Body.Close()
			return nil, fmt.Errorf("Connection failure: the reply is not in gzip: %s", err.Error())
		}
		reply.Body = struct {
			io.Reader
			io.Closer
		}{plain, response.Body}
	}
	return reply, nil
}

// describe words a failure as Python's urllib does, since playbooks match on that.
func describe(err error) error {
	var (
		lookup    *net.DNSError
		operation *net.OpError
		mismatch  x509.HostnameError
		errno     syscall.Errno
	)
	reason := err.Error()
	switch {
	case errors.As(err, &lookup) && lookup.IsNotFound:
		reason = "[Errno -2] Name or service not known"
	case errors.As(err, &lookup):
		reason = "[Errno -3] Temporary failure in name resolution"
	case errors.As(err, &operation) && operation.Timeout() && operation.Op != "read":
		reason = "timed out"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("Connection failure: timed out")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("Connection failure: Remote end closed connection without response")
	case errors.As(err, &mismatch):
		reason = "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: Hostname mismatch, certificate is not valid for '" + mismatch.Host + "'."
	case errors.As(err, new(x509.UnknownAuthorityError)), errors.As(err, new(x509.CertificateInvalidError)):
		reason = "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + reason
	case web.LacksCommonTLS(err):
		reason += "; " + web.NoCommonTLS + ". An RSA key exchange or a CBC-SHA256 suite is offered if ciphers names it. " +
			"For the rest, use curl, or run Ansible's own module: name it in the setting python_modules"
	case errors.As(err, &errno):
		reason = sys.ErrorText(err)
	}
	return fmt.Errorf("Request failed: <urlopen error %s>", reason)
}
