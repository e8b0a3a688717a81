package sys

import (
	"iter"
	"strconv"
)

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
