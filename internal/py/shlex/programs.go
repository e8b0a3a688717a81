package shlex

import (
	"path"
	"slices"
	"strings"
)

var (
	// Redirections are dropped first, as their & would pass for the end of a command.
	commandEnds = strings.NewReplacer(">&", " ", "<&", " ", "&>", " ", "\\\n", " ", ";", "\n", "|", "\n", "&", "\n", "(", "\n", ")", "\n", "`", "\n")
	keywords    = strings.Fields("! { } do done elif else fi if then until while")
)

// Programs lists the names of the programs that a shell line runs. Quotes are not heeded, so it
// may list more than that.
func Programs(line string) (names []string) {
	for command := range strings.Lines(commandEnds.Replace(line)) {
		for word := range strings.FieldsSeq(command) {
			if word[0] == '#' {
				break
			} else if !slices.Contains(keywords, word) && !strings.Contains(word, "=") {
				names = append(names, path.Base(strings.Trim(word, `"'`)))
				break
			}
		}
	}
	return names
}
