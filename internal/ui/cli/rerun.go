package cli

import (
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// commandLine is the arguments of a run of playbooks, with the long flags spelt in full. It is a callback.Rerun.
type commandLine struct {
	in    *invocation
	flags *flagSet
	args  []string
}

// Resume names the run only if it is not the one that a plain resume would take.
func (l commandLine) Resume(id string) string {
	words := []string{l.in.argv[0], "resume"}
	if strings.HasPrefix(filepath.Base(words[0]), "ansible") {
		words[0] = "gplay"
	}
	if runs := runsHere(); len(runs) > 0 && runs[0].ID != id {
		words = append(words, id)
	}
	if here := thisFolder(); here != startFolder { // gplay pull has gone into its checkout
		return shlex.Join([]string{"cd", here}) + " && " + shlex.Join(words)
	}
	return shlex.Join(words)
}

// Limited returns the command line with its --limit replaced by hosts, and with no password in it.
func (l commandLine) Limited(hosts []string) string {
	in, f := l.in, l.flags
	words := []string{in.argv[0]}
	keep := func(kept ...string) {
		for _, word := range kept {
			words = append(words, in.console.Hide(secret.MaskNamed(word)))
		}
	}
	groups, rest := f.group(l.args)
	for _, group := range groups {
		switch arg, valueAt := group[0], f.valueIndex(group[0]); {
		case arg == "--limit", strings.HasPrefix(arg, "--limit="):
		case valueAt > 0 && arg[valueAt-1] == 'l':
			if others := arg[:valueAt-1]; others != "-" {
				keep(others)
			}
		default:
			keep(group...)
		}
	}
	words = append(words, "--limit", strings.Join(hosts, ","))
	keep(rest...)
	return shlex.Join(words)
}
