package secret

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

var (
	// A word with one of these endings names a secret, as dbpassword does.
	secretEndings = strings.Fields("passwd password passphrase secret token credential apikey privkey privatekey accesskey secretkey authkey")
	secretWords   = strings.Fields("pass pwd pw psk creds")
	// A name that ends in one of these says something about a secret, as password_file does.
	descriptions = strings.Fields("file path dir directory folder name url uri endpoint id type ttl timeout expiry age days " +
		"length size count enabled required auth authentication policy namespace version algorithm provider")
	// These say only how a value is written, as in tls_key_pem.
	encodings = strings.Fields("data content value pem b64 base base64 hex")
	// A key of one of these kinds is no secret.
	openKeys = strings.Fields("public pub authorized sort cache primary foreign partition lookup group label selector topology")
	// These carry a login in a request's header, although a variable's name may have them and hold none.
	headerParts = strings.Fields("auth cookie session passw jfrogartapi")

	word = lazy.Regexp(`[A-Z]?[a-z]+(?:64)?|[A-Z]+(?:64)?`)
)

// IsName reports whether the name of a variable, key or option says that it holds a secret.
func IsName(name string) bool {
	words := value.Map(word().FindAllString(name, -1), func(word string) string { return strings.TrimSuffix(strings.ToLower(word), "s") })
	for len(words) > 1 && among(encodings, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	last := len(words) - 1
	switch {
	case last < 0 || among(descriptions, words[last]):
		return false
	case words[last] == "authorization":
		return true
	case last > 0 && words[last] == "key":
		return !among(openKeys, words[last-1])
	}
	return slices.ContainsFunc(words, isSecretWord)
}

// among looks for a word that has lost a final s.
func among(list []string, word string) bool {
	return slices.Contains(list, word) || slices.Contains(list, word+"s")
}

func isSecretWord(word string) bool {
	return among(secretWords, word) || slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// IsNamed is IsName for a name with its value. A switch, such as encrypt_secrets=true, is no secret.
func IsNamed(name string, v any) bool {
	if !IsName(name) {
		return false
	}
	_, isSwitch := value.Bool(v)
	return !isSwitch
}

// IsHeader is IsName for the header of a request. It errs the other way, since to withhold one from a stranger
// costs less than to mask a variable: any key counts, and so does a secret's word anywhere in the name.
func IsHeader(name string) bool {
	lower := strings.ToLower(name)
	joined := strings.NewReplacer("-", "", "_", "").Replace(lower)
	has := func(part string) bool { return strings.Contains(joined, part) }
	return IsName(name) || strings.HasSuffix(lower, "-key") || slices.ContainsFunc(secretEndings, has) || slices.ContainsFunc(headerParts, has)
}
