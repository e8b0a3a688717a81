package secret

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A shorter piece of base64 or hex would turn up by chance.
const shortestEncoded = 6

// usualForms is how many different forms a text has if nothing in it needs escaping.
const usualForms = 6

// forms lists the ways in which a text commonly shows: as it is, inside the quotes of JSON, Python,
// YAML or a shell, in a URL, and in hex or base64.
func forms(text string) []string {
	all := append(make([]string, 0, usualForms+2), text)
	if inQuery := url.QueryEscape(text); inQuery != text { // nothing escapes what a URL does not
		all = append(all, escapedForms(text, inQuery)...)
	}
	for _, encoded := range append(base64Forms(text), hex.EncodeToString([]byte(text))) {
		if len(encoded) >= shortestEncoded {
			all = append(all, encoded)
		}
	}
	return all
}

func escapedForms(text, inQuery string) []string {
	inAddresses := []string{inQuery, strings.ReplaceAll(strings.ReplaceAll(inQuery, "+", "%20"), "%2F", "/")}
	if !strings.ContainsFunc(text, mayNeedQuoting) {
		return inAddresses
	}
	return slices.Concat(inAddresses, jsonForms(text), []string{
		unquoted(value.Repr(text)),
		strings.ReplaceAll(text, "'", "''"),
		strings.ReplaceAll(text, "'", `'"'"'`),
	})
}

func mayNeedQuoting(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\'' || r == '\\' }

func unquoted(quoted string) string { return quoted[1 : len(quoted)-1] }

func jsonForms(text string) []string {
	return []string{unquoted(value.JSON(text, value.JSONStyle{})), unquoted(value.JSON(text, value.JSONStyle{ASCII: true}))}
}

// base64Forms gives the text's own base64, and the characters that it alone decides in that of a
// longer text. Those depend on where in a group of three bytes it starts.
func base64Forms(text string) []string {
	all, shifted := make([]string, 0, usualForms), []byte("\x00\x00"+text)
	for before := range 3 {
		encoded := base64.StdEncoding.EncodeToString(shifted[2-before:])
		if before == 0 {
			all = append(all, encoded)
		}
		first, end := (before*8+5)/6, (before+len(text))*8/6
		all = append(all, encoded[first:end])
	}
	return all
}
