package secret

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

var (
	assignedName  = lazy.Regexp(`(?:^-e)?([\w.-]+)["']?\s*[=:]\s*`)
	assignedValue = lazy.Regexp(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[{\[](?s:.*)|[^\s,}]\S*)`)
	// A directive is a line of a name and a value, perhaps marked as one of a diff. A flag is followed by its value.
	directive  = lazy.Regexp(`^([-+ ]?\s*([\w.-]+)[ \t]+)[^\s=:]\S*\s*$`)
	flagValue  = lazy.Regexp(`(\s(--[\w-]+)[ \t]+)(?:"[^"]*"|'[^']*'|[^\s-]\S*)`)
	privateKey = lazy.Regexp(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----).*?(-----END [A-Z ]*-----|$)`)
)

// MaskNamed hides the value after any name that suggests a secret, in k=v pairs, YAML or JSON.
func MaskNamed(text string) string {
	var masked strings.Builder
	for at := assignedName().FindStringSubmatchIndex(text); at != nil; at = assignedName().FindStringSubmatchIndex(text) {
		isSecret := IsName(text[at[2]:at[3]])
		masked.WriteString(text[:at[1]])
		text = text[at[1]:]
		if given := assignedValue().FindString(text); isSecret && given != "" {
			masked.WriteString(Mask)
			text = text[len(given):]
		}
	}
	return masked.String() + text
}

// MaskLines is MaskNamed for each line of a file, a diff or a command, where a blank may follow the name too.
func MaskLines(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimSuffix(line, "\n")
		end := line[len(content):]
		if parts := directive().FindStringSubmatch(content); parts != nil && IsName(parts[2]) {
			content = parts[1] + Mask
		}
		content = flagValue().ReplaceAllStringFunc(content, func(flag string) string {
			if parts := flagValue().FindStringSubmatch(flag); IsName(parts[2]) {
				return parts[1] + Mask
			}
			return flag
		})
		masked.WriteString(MaskNamed(content) + end)
	}
	return masked.String()
}

// MaskKeys hides each private key in the whole text of a file.
func MaskKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	return privateKey().ReplaceAllString(text, "$1\n"+Mask+"\n$2")
}
