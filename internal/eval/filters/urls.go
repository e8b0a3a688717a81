package filters

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

func (l library) addURLs() {
	l.AddFilter("urlsplit", urlsplit)
	l.AddFilter("urldecode", urldecode)
	l.AddTest("uri", urlTest(func(splitURL) bool { return true }), jinja.InspectsType)
	l.AddTest("url", urlTest(func(u splitURL) bool { return u.netloc != "" || u.scheme == "file" }), jinja.InspectsType)
	l.AddTest("urn", urlTest(func(u splitURL) bool { return u.scheme == "urn" }), jinja.InspectsType)
}

type splitURL struct{ scheme, netloc, path, query, fragment string }

// splitParts is RFC 3986's division of a reference, which accepts any text and decodes nothing.
func splitParts(text string) splitURL {
	const pattern = `(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?`
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeft(text, " "))
	parts := re.MustCompile(pattern, 0).Match(text).Groups()
	return splitURL{strings.ToLower(parts[0]), parts[1], parts[2], parts[3], parts[4]}
}

func urlsplit(c *jinja.Call, in any) (any, error) {
	var part any
	if !value.Truthy(in) && !jinja.IsContainer(in) {
		in = ""
	}
	text, err := stringOf(c, in, "query?", &part)
	if err != nil {
		return nil, err
	}
	u := splitParts(text)
	parts := value.DictOf("fragment", u.fragment, "hostname", nil, "netloc", u.netloc, "password", nil,
		"path", u.path, "port", nil, "query", u.query, "scheme", u.scheme, "username", nil)
	at := strings.LastIndexByte(u.netloc, '@')
	if at >= 0 {
		user, password, hasPassword := strings.Cut(u.netloc[:at], ":")
		if parts.Set("username", user); hasPassword {
			parts.Set("password", password)
		}
	}
	host, port, _ := strings.Cut(u.netloc[at+1:], ":")
	if bracketed, ok := strings.CutPrefix(u.netloc[at+1:], "["); ok {
		host, port, _ = strings.Cut(bracketed, "]")
		port = strings.TrimPrefix(port, ":")
	}
	if host != "" {
		parts.Set("hostname", strings.ToLower(host))
	}
	if port != "" {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("%s: the port is not a number from 0 to 65535", c.Name)
		}
		parts.Set("port", int(n))
	}
	if !value.Truthy(part) {
		return parts, nil
	}
	if err := checkKeys(c, part); err != nil {
		return nil, err
	}
	query := value.Str(part)
	if !parts.Has(query) {
		return nil, fmt.Errorf("%s: unknown URL component: %s. Use one of %s", c.Name, query, strings.Join(parts.Names(), ", "))
	}
	return parts.Get(query), nil
}

// urldecode leaves a malformed escape as it is.
func urldecode(c *jinja.Call, in any) (any, error) {
	encoding, handling := "utf-8", "replace"
	text, err := stringOf(c, in, "encoding?", &encoding, "errors?", &handling)
	if err != nil {
		return nil, err
	}
	text = escapedBytes().ReplaceAllStringFunc(strings.ReplaceAll(text, "+", " "), func(run string) string {
		data, _ := hex.DecodeString(strings.ReplaceAll(run, "%", ""))
		decoded, problem := jinja.DecodeBytes(value.Bytes(data), encoding, handling)
		err = cmp.Or(err, problem)
		return decoded
	})
	return text, err
}

var escapedBytes = lazy.Regexp(`(%[0-9a-fA-F]{2})+`)

func urlTest(accept func(splitURL) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		var schemes any
		err := c.Bind("schemes?", &schemes)
		text, isText := in.(string)
		if jinja.IsUndefined(in) || !isText && value.Truthy(in) || templating.IsOpaque(in, c.Env()) { // Python cannot parse these.
			return false, err
		}
		u := splitParts(text)
		listed, failure := c.Contains(schemes, u.scheme)
		listed = listed && failure == nil
		return (!value.Truthy(schemes) || listed) && accept(u), err
	}
}
