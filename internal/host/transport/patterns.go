package transport

import "strings"

// matchesAny applies a list of OpenSSH's patterns, in which a leading ! vetoes. Case counts.
func matchesAny(patterns []string, subject string) (found bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		matched := matches(pattern, subject)
		if matched && negated {
			return false
		}
		found = found || matched
	}
	return found
}

// matchesHost applies patterns that commas divide, as Match and known_hosts do: without regard to case.
func matchesHost(list, host string) bool {
	return matchesAny(strings.Split(strings.ToLower(list), ","), strings.ToLower(host))
}

// matches knows * and ? alone. Package path would also read brackets, backslashes and slashes.
func matches(pattern, subject string) bool {
	p, s := 0, 0
	afterStar, starEnd := -1, 0 // where to go on if the last * must take one more byte
	for s < len(subject) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			afterStar, starEnd = p, s
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == subject[s]):
			p++
			s++
		case afterStar >= 0:
			starEnd++
			p, s = afterStar, starEnd
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
