// Package web holds the rules for addresses, redirects and TLS that the modules and the url lookup share.
package web

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// SameParty reports whether credentials that were given for one address may go to another: to the same host,
// and not from https to http.
func SameParty(given, other *url.URL) bool {
	return strings.EqualFold(given.Hostname(), other.Hostname()) && (given.Scheme != "https" || other.Scheme == "https")
}

var credentialHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)auth|cookie|token|secret|passw|credential|session|api-?_?key|access-?_?key|-key$|jfrog-art-api`)
})

// DropCredentials removes the headers that carry a login, such as Authorization, Cookie and X-API-Key. It returns their names.
func DropCredentials(header http.Header) (dropped []string) {
	for name := range header {
		if credentialHeader().MatchString(name) {
			delete(header, name)
			dropped = append(dropped, name)
		}
	}
	slices.Sort(dropped)
	return dropped
}

var (
	// People paste passwords unescaped, so one ends only at the last @ of its word.
	addressWithLogin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^\s/:\[]*:)(\S+)@`) })
	// Code hosts take a token in the user's place.
	tokenAsUser = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{20,}((:|:x-oauth-basic)?@)`) })
	portAndPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+[/?"',]`) })
)

// MaskPasswords hides the password of every address in a text.
func MaskPasswords(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		if m := tokenAsUser().FindStringSubmatch(parts[i]); m != nil {
			parts[i] = "********" + m[1] + parts[i][len(m[0]):]
		} else if m := addressWithLogin().FindStringSubmatch(parts[i]); m != nil && !portAndPath().MatchString(m[2]) {
			parts[i] = m[1] + "********@" + parts[i][len(m[0]):]
		}
	}
	return strings.Join(parts, "://")
}

// ParseProblem words an error from url.Parse, which would quote the part of a password that it took for a port.
func ParseProblem(address string, err error) string {
	if strings.Contains(address, "@") {
		return "it cannot be read; in a user's name or a password, write characters such as / ? # % and space as %XX"
	}
	return errors.Unwrap(err).Error()
}
