package lookups

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

const urlOptions = "ca_path ciphers follow_redirects force force_basic_auth headers http_agent password split_lines " +
	"timeout unix_socket unredirected_headers use_gssapi use_netrc use_proxy username validate_certs"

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

// requester is a call as an httpclient.Caller.
type requester struct{ *call }

func (r requester) Environment() sys.Environ { return r.environ() }
func (r requester) Path(name string) string  { return r.environ().ExpandUser(name) }
func (r requester) Given(option string) bool {
	return r.options.Get(strings.TrimPrefix(option, "url_")) != nil
}

func (r requester) Warnf(format string, args ...any) {
	r.env.Warn(diag.Errorf(diag.Pos{}, format, args...))
}

func fetchURLs(c *call) (_ []any, err error) {
	if c.options, err = c.withURLSettings(); err != nil {
		return nil, err
	}
	r, splitLines, seconds := httpclient.Request{Options: httpclient.Defaults()}, true, 10.0
	err = readOptions(c.options, "split_lines", &splitLines, "timeout", &seconds, "force", &r.NoCache, "http_agent", &r.HTTPAgent,
		"username", &r.Username, "password", &r.Password, "force_basic_auth", &r.ForceBasicAuth, "use_netrc", &r.UseNetrc,
		"validate_certs", &r.ValidateCerts, "ca_path", &r.CAPath, "use_proxy", &r.UseProxy, "unix_socket", &r.UnixSocket)
	if err = errors.Join(err, refuseOptions(c.options, "use_gssapi")); err != nil {
		return nil, err
	}
	r.Headers, r.UnredirectedHeaders = c.options.Dict("headers"), value.Strings(c.options.Get("unredirected_headers"))
	r.Ciphers, r.Timeout = value.Strings(c.options.Get("ciphers")), time.Duration(seconds*float64(time.Second))
	if follow := strings.ToLower(c.options.Text("follow_redirects")); slices.Contains([]string{"none", "no", "false"}, follow) {
		r.FollowRedirects = "none"
	}
	return c.each(func(address string) ([]any, error) {
		r.URL = address
		body, err := requester{c}.get(r)
		if splitLines && err == nil {
			lines, err := jinja.SplitLines(body, false)
			return texts(lines), err
		}
		return []any{body}, err
	})
}

func (r requester) get(request httpclient.Request) (string, error) {
	shown, err := url.Parse(request.URL)
	if err != nil { // so there is no telling where its password ends
		return "", fmt.Errorf("invalid url: %s", web.ParseProblem(request.URL, err))
	}
	shown.User = nil
	reply, err := request.Do(r.context(), r)
	if err != nil {
		return "", fmt.Errorf("Failed lookup url for %s : %s", shown, err.Error())
	}
	defer reply.Body.Close()
	if reply.Status >= http.StatusMultipleChoices {
		return "", fmt.Errorf("Received HTTP error for %s : %s", shown, reply.Msg)
	}
	body, err := sys.ReadAllInput(reply.Body)
	return string(body), err
}
