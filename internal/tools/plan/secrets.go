package plan

import (
	"regexp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// A run shows a diff only when it is asked to, but a plan always does. So it holds back more than a run would.

var (
	// privateKey matches the start of one in PEM, OpenSSH, PGP, PuTTY or age, and a PEM in base64 under a key's name.
	privateKey = lazy.Regexp(`PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-|(?i:key)[\w-]*["']?\s*[:=]\s*["']?LS0tLS1CRUdJTi`)
	// assignment matches a name with its value. One that starts a line has the rest of it.
	assignment        = lazy.Regexp(`([\w.-]+)(["']?[ \t]*(?:=>|[:=])[ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s"']\S*)`)
	leadingAssignment = lazy.Regexp(`(?m)^([-+ ][ \t]*(?:export |- )?["']?)([\w.-]+)(["']?(?:[ \t]*(?:=>|[:=])[ \t]*|[ \t]+))(\S.*)$`)
	flagWithValue     = lazy.Regexp(`(--[\w-]+)([ \t]+)("[^"\n]*"|'[^'\n]*'|[^\s"'-]\S*)`)
	passwordHash      = lazy.Regexp(`\$(?:[1256y7]|2[abxy]|apr1|gy|argon2\w*|pbkdf2[\w-]*)\$[^\s:"']{8,}`)
)

// whyWithheld says why the content that a task writes is not to be shown, or nothing.
func whyWithheld(p *executor.Pass) string {
	k := rules.Keywords{Scope: p.Scope}
	isRemote, _ := value.Bool(p.Args.Get("remote_src"))
	switch {
	case p.NoLog:
		return "a task that writes it has no_log"
	case !k.Bool(p.Task.Task.Keyword(expand.Diff), true):
		return "a task that writes it has diff: false"
	case p.Secret:
		return "it is made from a secret"
	case isRemote && p.Module.Is(spec.WritesSource) || p.Module.Is(spec.OnlyFiles) && p.Module.Is(spec.SkipIsFinal):
		return "it is copied from other files on the host" // which may have been withheld
	}
	return ""
}

func isSecretValue(name, text string) bool {
	return secret.IsNamed(name, strings.Trim(text, `"',;`)) && !strings.HasPrefix(text, secret.Mask) && !strings.HasPrefix(jinja.Placeholder, text)
}

// maskAssignments masks each value whose name says that it is a secret, and each password's hash.
func maskAssignments(text string) string {
	for _, pattern := range []func() *regexp.Regexp{assignment, flagWithValue} {
		text = pattern().ReplaceAllStringFunc(text, func(found string) string {
			parts := pattern().FindStringSubmatch(found)
			if isSecretValue(parts[1], parts[3]) {
				return parts[1] + parts[2] + secret.Mask
			}
			return parts[1] + parts[2] + maskAssignments(parts[3])
		})
	}
	return passwordHash().ReplaceAllLiteralString(text, secret.Mask)
}

// maskDiff does so for the lines of a diff.
func maskDiff(diff string) string {
	return maskAssignments(leadingAssignment().ReplaceAllStringFunc(diff, func(line string) string {
		parts := leadingAssignment().FindStringSubmatch(line)
		if isSecretValue(parts[2], parts[4]) {
			return parts[1] + parts[2] + parts[3] + secret.Mask
		}
		return line
	}))
}
