// Package web holds the rules for addresses, redirects and TLS, and the client that gplay's own downloads use.
package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
)

// SameParty reports whether credentials that were given for one address may go to another: to the same host,
// and not from https to http.
func SameParty(given, other *url.URL) bool {
	return strings.EqualFold(given.Hostname(), other.Hostname()) && (given.Scheme != "https" || other.Scheme == "https")
}

// DropCredentials removes the headers that carry a login, such as Authorization, Cookie and X-API-Key. It returns their names.
func DropCredentials(header http.Header) (dropped []string) {
	for name := range header {
		if secret.IsHeader(name) {
			delete(header, name)
			dropped = append(dropped, name)
		}
	}
	slices.Sort(dropped)
	return dropped
}

// ParseProblem words an error from url.Parse, which would quote the part of a password that it took for a port.
func ParseProblem(address string, err error) string {
	if strings.Contains(address, "@") {
		return "it cannot be read; in a user's name or a password, write characters such as / ? # % and space as %XX"
	}
	return errors.Unwrap(err).Error()
}
