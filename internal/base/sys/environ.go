// Package sys holds what modules share for working with a host's files, processes and accounts.
package sys

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

// Environ is a process environment, as NAME=value pairs.
type Environ []string

// Lookup returns the value of a variable.
func (e Environ) Lookup(name string) (string, bool) {
	for _, pair := range slices.Backward(e) {
		if len(pair) > len(name) && pair[len(name)] == '=' && strings.HasPrefix(pair, name) {
			return pair[len(name)+1:], true
		}
	}
	return "", false
}

// Get returns the value of a variable, or "".
func (e Environ) Get(name string) string {
	v, _ := e.Lookup(name)
	return v
}

// With returns a copy in which the given NAME=value pairs win.
func (e Environ) With(pairs ...string) Environ {
	merged := slices.Grow(slices.Clone(e), len(pairs))
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		prefix := name + "="
		merged = slices.DeleteFunc(merged, func(old string) bool { return strings.HasPrefix(old, prefix) })
		merged = append(merged, pair)
	}
	return merged
}

var variableReference = lazy.Regexp(`\$(\w+|\{[^}]*\})`)

// ExpandVars replaces $NAME and ${NAME}, and leaves those that are not set as they are.
func (e Environ) ExpandVars(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return variableReference().ReplaceAllStringFunc(text, func(reference string) string {
		if v, set := e.Lookup(strings.Trim(reference[1:], "{}")); set {
			return v
		}
		return reference
	})
}

// ExpandUser replaces a leading ~ or ~name by that home directory.
func (e Environ) ExpandUser(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := e.Get("HOME")
	if name != "" {
		account, found := LookupUser(context.Background(), name)
		if !found {
			return path
		}
		home = account.Home
	}
	if rest := path[1+len(name):]; home != "" && rest != "" {
		return strings.TrimSuffix(home, "/") + rest
	} else if home != "" {
		return home
	}
	return path
}

// ExpandPath applies ExpandVars and then ExpandUser.
func (e Environ) ExpandPath(path string) string { return e.ExpandUser(e.ExpandVars(path)) }

// LookPath finds an executable file on this environment's PATH and then in more, or returns "".
func (e Environ) LookPath(program string, more ...string) string {
	folders := []string{""}
	if !strings.Contains(program, "/") {
		path, set := e.Lookup("PATH")
		if !set {
			path = "/bin:/usr/bin"
		}
		folders = append(filepath.SplitList(path), more...)
	}
	for _, folder := range folders {
		candidate := program
		if folder != "" {
			candidate = filepath.Join(folder, program)
		}
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return candidate
		}
	}
	return ""
}

// OrProcess returns the process's environment in place of a nil one, as exec.Cmd does.
func (e Environ) OrProcess() Environ {
	if e == nil {
		return os.Environ()
	}
	return e
}

// Pythons yields the host's Python interpreters in the order in which Ansible discovers them:
// the newest version first, and then the system's own.
func (e Environ) Pythons() iter.Seq[string] {
	var names []string
	for minor := 14; minor >= 8; minor-- {
		names = append(names, "python3."+strconv.Itoa(minor))
	}
	names = append(names, "/usr/bin/python3", "python3", "/usr/libexec/platform-python", "python3.7", "python3.6", "python")
	return func(yield func(string) bool) {
		for _, name := range names {
			// Flatcar keeps its Python in /opt/bin.
			if path := e.LookPath(name, "/opt/bin"); path != "" && !yield(path) {
				return
			}
		}
	}
}
