package secret

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

var (
	// People paste passwords unescaped, so one ends only at the last @ of its word.
	addressWithLogin = lazy.Regexp(`^([^\s/:\[]*:)(\S+)@`)
	// Code hosts take a token in the user's place.
	tokenAsUser = lazy.Regexp(`^[\w-]{20,}((:|:x-oauth-basic)?@)`)
	portAndPath = lazy.Regexp(`^\d+[/?"',]`)
)

// MaskPasswords hides the password of every address in a text.
func MaskPasswords(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		if m := tokenAsUser().FindStringSubmatch(parts[i]); m != nil {
			parts[i] = Mask + m[1] + parts[i][len(m[0]):]
		} else if m := addressWithLogin().FindStringSubmatch(parts[i]); m != nil && !portAndPath().MatchString(m[2]) {
			parts[i] = m[1] + Mask + "@" + parts[i][len(m[0]):]
		}
	}
	return strings.Join(parts, "://")
}
