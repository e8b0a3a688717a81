// Package sshpattern matches names as OpenSSH does in its settings and in known_hosts.
package sshpattern

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"strings"

	"github.com/gplay-project/gplay/internal/py/re"
)

// Matches knows * and ? alone.
func Matches(pattern, subject string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == subject
	}
	return re.Fnmatch(subject, strings.ReplaceAll(pattern, "[", "[[]"))
}

// MatchesAny applies a list of patterns, in which a leading ! vetoes. Case counts.
func MatchesAny(patterns []string, subject string) (found bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		matched := Matches(pattern, subject)
		if matched && negated {
			return false
		}
		found = found || matched
	}
	return found
}

// MatchesHost applies patterns that commas divide, without regard to case.
func MatchesHost(list, host string) bool {
	return MatchesAny(strings.Split(strings.ToLower(list), ","), strings.ToLower(host))
}

// HashedPrefix starts a name that known_hosts holds as a hash.
const HashedPrefix = "|1|"

// Hash spells a host's name as such a hash.
func Hash(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return HashedPrefix + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Names reports whether the hosts of a line of known_hosts include one, by its hash or by a pattern.
func Names(hosts, host string) bool {
	hashed, isHashed := strings.CutPrefix(hosts, HashedPrefix)
	if !isHashed {
		return MatchesHost(hosts, host)
	}
	encoded, _, _ := strings.Cut(hashed, "|")
	salt, _ := base64.StdEncoding.DecodeString(encoded)
	return Hash(host, salt) == hosts
}
