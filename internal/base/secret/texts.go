package secret

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

var (
	assignedName  = lazy.Regexp(`(?:^-e)?([\w.-]+)["']?\s*[=:]\s*`)
	assignedValue = lazy.Regexp(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[{\[](?s:.*)|[^\s,}]\S*)`)

	// privateKey matches the start of one in PEM, OpenSSH, PGP, PuTTY or age, and a PEM in base64 under a key's name.
	privateKey = lazy.Regexp(`PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-|(?i:key)[\w-]*["']?\s*[:=]\s*["']?LS0tLS1CRUdJTi`)
	// assignment matches a name with its value. One that starts a line has the rest of it.
	assignment        = lazy.Regexp(`([\w.-]+)(["']?[ \t]*(?:=>|[:=])[ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s"']\S*)`)
	leadingAssignment = lazy.Regexp(`(?m)^([-+ ][ \t]*(?:export |- )?["']?)([\w.-]+)(["']?(?:[ \t]*(?:=>|[:=])[ \t]*|[ \t]+))(\S.*)$`)
	flagWithValue     = lazy.Regexp(`(--[\w-]+)([ \t]+)("[^"\n]*"|'[^'\n]*'|[^\s"'-]\S*)`)
	// element and call match <name>value and ('name', 'value'), with the same parts as assignment.
	element = lazy.Regexp(`(<[\w.-]+)(>)([^<\n]+)`)
	call    = lazy.Regexp(`(\(\s*["'][\w.-]+)(["']\s*,\s*)("[^"\n]*"|'[^'\n]*')`)
	// login matches one in a header, or as curl and its like take it.
	login = lazy.Regexp(`(?i)(\bauthorization["']?[ \t]*[:=]?[ \t]*["']?(?:basic|bearer|token)[ \t]+|\b(?:curl|wget|etcdctl)\b.*?[ \t](?:-u|--user)[ =]?["']?[^\s:]+:)[^\s"']+`)
	// accessRule matches one of sudo, PAM or nsswitch.conf. It only names passwords, and a change to it must be seen.
	accessRule   = lazy.Regexp(`^(?:NOPASSWD (?:ALL\b|/|[A-Z_]+:)|password (?:(?:required|requisite|sufficient|optional|include|substack)\s|\[\w+=)|passwd (?:files|compat|sss)\b)`)
	passwordHash = lazy.Regexp(`\$(?:[1256y7]|2[abxy]|apr1|gy|argon2\w*|pbkdf2[\w-]*)\$[^\s:"']{8,}`)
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

// HoldsKey reports whether a file's text has a private key in it.
func HoldsKey(text string) bool { return privateKey().MatchString(text) }

// IsFile reports whether a file's name says that it holds a secret.
func IsFile(path string) bool {
	name := filepath.Base(path)
	if path == "/etc/passwd" || strings.HasPrefix(path, "/etc/pam.d/") {
		return false
	}
	switch filepath.Ext(name) {
	case ".pgpass", ".netrc":
		return true
	case "", name, ".txt", ".csv", ".key": // any other has a format, in which values have names
		return IsName(name)
	}
	return false
}

func isSecretValue(name, text, spared string) bool {
	if accessRule().MatchString(name + " " + text) {
		return false
	}
	return IsNamed(name, strings.Trim(text, `"',;`)) && !strings.HasPrefix(text, Mask) && !strings.HasPrefix(spared, text)
}

// MaskValues hides, in a command or a file, each value whose name says that it is a secret, and each password's
// hash. spared is a text that stands in for values, and is none itself.
func MaskValues(text, spared string) string {
	text = login().ReplaceAllString(text, "${1}"+Mask)
	for _, pattern := range []func() *regexp.Regexp{assignment, flagWithValue, element, call} {
		text = pattern().ReplaceAllStringFunc(text, func(found string) string {
			parts := pattern().FindStringSubmatch(found)
			if isSecretValue(parts[1], parts[3], spared) {
				return parts[1] + parts[2] + Mask
			}
			return parts[1] + parts[2] + MaskValues(parts[3], spared)
		})
	}
	return passwordHash().ReplaceAllLiteralString(text, Mask)
}

// MaskDiff is MaskValues for the lines of a diff.
func MaskDiff(diff, spared string) string {
	return MaskValues(leadingAssignment().ReplaceAllStringFunc(diff, func(line string) string {
		parts := leadingAssignment().FindStringSubmatch(line)
		if isSecretValue(parts[2], parts[4], spared) {
			return parts[1] + parts[2] + parts[3] + Mask
		}
		return line
	}), spared)
}
