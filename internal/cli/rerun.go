package cli

import (
	"regexp"
	"strings"

	"github.com/gplay-project/gplay/internal/loader"
	"github.com/gplay-project/gplay/internal/shlex"
)

// rerun returns the command line with its --limit replaced by hosts, and with no password in it.
// args has its long flags spelt in full.
func (f *flagSet) rerun(in *invocation, args, hosts []string) string {
	words := []string{in.argv[0]}
	for i := 0; i < len(args); i++ {
		arg, valueAt := args[i], -1
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") {
			valueAt = f.valueIndex(arg)
		}
		switch {
		case arg == "--limit":
			i++
		case strings.HasPrefix(arg, "--limit="):
		case valueAt > 0 && arg[valueAt-1] == 'l':
			if valueAt > 2 {
				words = append(words, arg[:valueAt-1])
			}
			if valueAt == len(arg) {
				i++
			}
		default:
			words = append(words, in.secrets.Hide(maskPasswords(arg)))
		}
	}
	return shlex.Join(append(words, "--limit", strings.Join(hosts, ",")))
}

// maskPasswords hides the value after any name that suggests a secret, in k=v pairs, YAML or JSON.
func maskPasswords(argument string) string {
	assignment := regexp.MustCompile(`(?i)(\w*(?:pass|pwd|secret|token|credential|_key\b)\w*["']?\s*[=:]\s*)("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,}]\S*)`)
	return assignment.ReplaceAllString(argument, "${1}"+loader.Mask)
}
