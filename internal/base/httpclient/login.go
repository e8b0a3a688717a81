package httpclient

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
)

// login is the credentials for one host. The zero value has none.
type login struct {
	address        *url.URL
	user, password string
	eager          bool // sent without a challenge
}

func (r Request) loginFor(t Caller, address *url.URL) login {
	l := login{address, r.Username, r.Password, r.ForceBasicAuth}
	if l.user != "" && l.password == "" && !l.eager && !t.Given("url_password") {
		return login{} // as in Ansible, a challenge is met only with a password, if only an empty one
	}
	if l.user == "" && address.User != nil {
		l.user = address.User.Username()
		l.password, _ = address.User.Password()
	}
	if l.user == "" && r.UseNetrc {
		text, _ := os.ReadFile(t.Path(cmp.Or(t.Environment().Get("NETRC"), "~/.netrc")))
		l.user, l.password = web.NetrcLogin(string(text), address.Hostname())
		l.eager = true
	}
	return l
}

// isFor reports whether an address may have the login. As in Ansible, one that waits for a challenge is for one port alone.
func (l login) isFor(address *url.URL) bool {
	return l.user != "" && web.SameParty(l.address, address) && (l.eager || portOf(address) == portOf(l.address))
}

// portOf is empty for a scheme's own port, so that a login follows a site's redirect from http to https.
func portOf(address *url.URL) string {
	if address.Port() == map[string]string{"http": "80", "https": "443"}[address.Scheme] {
		return ""
	}
	return address.Port()
}

func (l login) basic() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.user+":"+l.password))
}

// upFront returns the Authorization header of a first request, or "".
func (l login) upFront(address *url.URL) string {
	if l.eager && l.isFor(address) {
		return l.basic()
	}
	return ""
}

// answer returns the Authorization header that meets a response's challenge, or "".
func (l login) answer(response *http.Response) string {
	if response.StatusCode != http.StatusUnauthorized || l.eager || !l.isFor(response.Request.URL) {
		return ""
	}
	challenges := response.Header.Values("WWW-Authenticate")
	for _, challenge := range challenges {
		if scheme, parameters, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "digest") {
			return l.digest(parameters, response.Request)
		}
	}
	if strings.Contains(strings.ToLower(strings.Join(challenges, ",")), "basic") {
		return l.basic()
	}
	return ""
}

// digest answers a challenge of RFC 7616.
func (l login) digest(parameters string, request *http.Request) string {
	given := map[string]string{}
	for _, pair := range regexp.MustCompile(`(\w+)=(?:"([^"]*)"|([^,\s]*))`).FindAllStringSubmatch(parameters, -1) {
		given[strings.ToLower(pair[1])] = pair[2] + pair[3]
	}
	algorithm := cmp.Or(given["algorithm"], "MD5")
	h := sys.NewHash(strings.ToLower(strings.ReplaceAll(algorithm, "-", "")))
	if h == nil {
		return ""
	}
	sum := func(parts ...string) string {
		h.Reset()
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	uri, nonce := request.URL.RequestURI(), given["nonce"]
	header := fmt.Sprintf(`Digest username=%q, realm=%q, nonce=%q, uri=%q, algorithm=%s`, l.user, given["realm"], nonce, uri, algorithm)
	if opaque, has := given["opaque"]; has {
		header += fmt.Sprintf(`, opaque=%q`, opaque)
	}
	if given["qop"] != "" {
		own := rand.Text()
		header += fmt.Sprintf(`, qop=auth, nc=00000001, cnonce=%q`, own)
		nonce += ":00000001:" + own + ":auth"
	}
	return header + fmt.Sprintf(`, response=%q`, sum(sum(l.user, given["realm"], l.password), nonce, sum(request.Method, uri)))
}
