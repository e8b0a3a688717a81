package secret

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A shorter piece of base64 or hex would turn up by chance.
const shortestEncoded = 6

// forms lists the ways in which a text commonly shows: as it is, inside the quotes of JSON, Python,
// YAML or a shell, in a URL, and in hex or base64.
func forms(text string) []string {
	all := []string{text}
	if url.QueryEscape(text) != text { // nothing escapes what a URL does not
		all = append(all, escapedForms(text)...)
	}
	encoded := append(base64Forms(text), hex.EncodeToString([]byte(text)))
	return append(all, value.Filter(encoded, func(form string) bool { return len(form) >= shortestEncoded })...)
}

var asPath = strings.NewReplacer("+", "%20", "%2F", "/")

func escapedForms(text string) []string {
	return append(jsonForms(text),
		unquoted(value.Repr(text)),
		strings.ReplaceAll(text, "'", "''"),
		strings.ReplaceAll(text, "'", `'"'"'`),
		url.QueryEscape(text),
		asPath.Replace(url.QueryEscape(text)),
	)
}

func unquoted(quoted string) string { return quoted[1 : len(quoted)-1] }

func jsonForms(text string) []string {
	return []string{unquoted(value.JSON(text, value.JSONStyle{})), unquoted(value.JSON(text, value.JSONStyle{ASCII: true}))}
}

// base64Forms gives the text's own base64, and the characters that it alone decides in that of a
// longer text. Those depend on where in a group of three bytes it starts.
func base64Forms(text string) []string {
	all := []string{base64.StdEncoding.EncodeToString([]byte(text))}
	for before := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, before), text...))
		first, end := (before*8+5)/6, (before+len(text))*8/6
		all = append(all, encoded[first:end])
	}
	return all
}
