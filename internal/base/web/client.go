package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	// Connections is how many requests one server gets at a time.
	Connections = 8

	longestPause  = time.Minute
	mostRedirects = 10
	largestAnswer = 64 << 20
)

// passingStatuses are worth another try. 520 is how Galaxy's proxy limits the rate.
var passingStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, 520}

// Options say how to connect.
type Options struct {
	Timeout     time.Duration // for each silence
	IgnoreCerts bool
	UserAgent   string
	Environ     sys.Environ
	// Retrying is told of each failure after which a request is sent again.
	Retrying func(err error, pause time.Duration)
}

// A Client makes requests, and tries again after a failure that may pass. It is safe for concurrent use.
type Client struct {
	Options
	Transport   http.RoundTripper
	Retries     int
	LargestFile int64
	// MayPass reports whether a failure is worth another try.
	MayPass func(error) bool
	// Authorize adds a login to a request. It may be nil.
	Authorize func(*http.Request) error
	netrc     string
}

// NewClient returns a client with no login but those in addresses and in ~/.netrc.
func NewClient(o Options) *Client {
	netrc, _ := os.ReadFile(o.Environ.ExpandUser(cmp.Or(o.Environ.Get("NETRC"), "~/.netrc"))) // It need not exist.
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: Dialer("", o.Timeout),
		TLSClientConfig: &tls.Config{InsecureSkipVerify: o.IgnoreCerts},
		MaxConnsPerHost: Connections, MaxIdleConnsPerHost: Connections,
	}
	return &Client{Options: o, Transport: Transport{transport}, Retries: 6, LargestFile: 2 << 30, MayPass: MayPass, netrc: string(netrc)}
}

// checkRedirect keeps a login to the very server that it was sent to. Galaxy redirects downloads to a file store.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; first.Host != next.URL.Host || !SameParty(first, next.URL) {
		if via[0].Method != http.MethodGet {
			return errors.New("a login is not sent on to another server")
		}
		DropCredentials(next.Header)
	}
	next.Header.Del("Referer")
	if len(via) > mostRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

// A StatusError is a server's refusal.
type StatusError struct {
	Status     int
	detail     string
	retryAfter string
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", e.Status, http.StatusText(e.Status), e.detail), ": ")
}

// HasStatus reports whether an error is a server's answer with one of some statuses.
func HasStatus(err error, statuses ...int) bool {
	refusal, isRefusal := errors.AsType[*StatusError](err)
	return isRefusal && slices.Contains(statuses, refusal.Status)
}

func refusalIn(response *http.Response) error {
	var body struct {
		Detail      string
		Description string `json:"error_description"`
		Errors      []struct{ Detail, Title string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) // It need not be JSON.
	detail := cmp.Or(body.Detail, body.Description)
	if len(body.Errors) > 0 {
		detail = cmp.Or(body.Errors[0].Detail, body.Errors[0].Title)
	}
	return &StatusError{Status: response.StatusCode, detail: detail, retryAfter: response.Header.Get("Retry-After")}
}

// A Call is a request.
type Call struct {
	Address string
	Form    url.Values // posted, if it is not nil
	Accept  string
	isFile  bool
}

// do gives a good answer to read, which may be called again after a failure.
func (c *Client) do(ctx context.Context, call Call, read func(*http.Response) error) error {
	for retries := 0; ; retries++ {
		err := c.once(ctx, call, read)
		if err == nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if wrapped, isWrapped := errors.AsType[*url.Error](err); isWrapped {
			err = wrapped.Err // without the address in full
		}
		err = fmt.Errorf("%s: %w", Shown(call.Address), err)
		if retries == c.Retries || !c.MayPass(err) {
			return err
		}
		pause := pauseAfter(err, retries)
		if c.Retrying != nil {
			c.Retrying(err, pause)
		}
		if err := sys.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// MayPass reports whether a failure is a timeout, a cut connection or a busy server's answer.
func MayPass(err error) bool {
	network, isNetwork := errors.AsType[net.Error](err)
	return HasStatus(err, passingStatuses...) || isNetwork && network.Timeout() ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}

func pauseAfter(err error, retries int) time.Duration {
	if refusal, isRefusal := errors.AsType[*StatusError](err); isRefusal {
		if seconds, err := strconv.ParseUint(refusal.retryAfter, 10, 16); err == nil {
			return min(time.Duration(seconds)*time.Second, longestPause)
		}
	}
	pause := time.Second / 2 << min(retries, 5)
	return pause + rand.N(pause)
}

func (c *Client) once(ctx context.Context, call Call, read func(*http.Response) error) error {
	method := http.MethodGet
	if call.Form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, call.Address, strings.NewReader(call.Form.Encode()))
	if err != nil {
		return errors.New(ParseProblem(call.Address, err))
	}
	request.Header.Set("User-Agent", c.UserAgent)
	request.Header.Set("Accept", cmp.Or(call.Accept, "*/*"))
	if call.Form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if call.isFile { // Some servers call a .tar.gz gzip-encoded, and Go would then unpack it.
		request.Header.Set("Accept-Encoding", "identity")
	}
	if user, password := NetrcLogin(c.netrc, request.URL.Hostname()); user != "" && request.URL.User == nil && call.Form == nil {
		request.SetBasicAuth(user, password)
	}
	if c.Authorize != nil {
		if err := c.Authorize(request); err != nil {
			return err
		}
	}
	response, err := (&http.Client{Transport: c.Transport, CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalIn(response)
	}
	return read(response)
}

func copyAtMost(to io.Writer, response *http.Response, limit int64) error {
	size := response.ContentLength
	var err error
	if size <= limit {
		size, err = io.Copy(to, io.LimitReader(response.Body, limit+1))
	}
	if size > limit {
		return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return err
}

// A Page is a server's answer.
type Page struct {
	Text, ContentType string
	Address           *url.URL // after any redirects
}

// Page makes a call whose answer is text.
func (c *Client) Page(ctx context.Context, call Call) (page Page, err error) {
	err = c.do(ctx, call, func(response *http.Response) error {
		var body strings.Builder
		err := copyAtMost(&body, response, largestAnswer)
		page = Page{body.String(), response.Header.Get("Content-Type"), response.Request.URL}
		return err
	})
	return page, err
}

// Download writes what is at an address to a file, and returns its SHA-256. progress is told how many bytes have
// come, and of how many, which is negative if the server does not say.
func (c *Client) Download(ctx context.Context, address, path string, progress func(done, size int64)) (sum string, err error) {
	err = c.do(ctx, Call{Address: address, isFile: true}, func(response *http.Response) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		hash := sha256.New()
		counter := &counter{size: response.ContentLength, progress: progress}
		err = copyAtMost(io.MultiWriter(file, hash, counter), response, c.LargestFile)
		sum = hex.EncodeToString(hash.Sum(nil))
		return cmp.Or(err, file.Close())
	})
	return sum, err
}

type counter struct {
	done, size int64
	progress   func(done, size int64)
}

func (c *counter) Write(data []byte) (int, error) {
	c.done += int64(len(data))
	c.progress(c.done, c.size)
	return len(data), nil
}
