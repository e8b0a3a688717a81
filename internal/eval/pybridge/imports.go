package pybridge

import (
	"strings"
	"sync"
)

// imported is a name that Python source may import.
type imported struct {
	name string
	// doubtful marks the x of "from m import x", which may be an attribute of m and no module.
	doubtful bool
}

var punctuation = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("(", " ", ")", " ", ",", " , ") })

// importsOf lists what text imports of Ansible and its collections, given the package that it is in.
// It reads lines and does not parse, so it also finds imports in doc strings. That costs a spare
// file at most, and keeps Python from being started on the controller.
func importsOf(text, inPackage string) (found []imported) {
	add := func(name string, doubtful bool) {
		if top, _, _ := strings.Cut(name, "."); top == "ansible" || top == "ansible_collections" {
			found = append(found, imported{name, doubtful})
		}
	}
	for text != "" {
		var line string
		if line, text, _ = strings.Cut(text, "\n"); !strings.Contains(line, "import") && !strings.Contains(line, "from ") {
			continue
		}
		line = withoutComment(line)
		for text != "" && continues(line) {
			var next string
			next, text, _ = strings.Cut(text, "\n")
			line = strings.TrimSuffix(line, `\`) + " " + withoutComment(next)
		}
		for statement := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ';' || r == ':' }) {
			words := strings.Fields(punctuation().Replace(statement))
			switch {
			case len(words) > 1 && words[0] == "import":
				for _, name := range listedNames(words[1:]) {
					add(name, false)
				}
			case len(words) > 2 && words[0] == "from" && strings.HasPrefix(words[2], "import"):
				base := absolute(words[1], inPackage)
				add(base, false)
				for _, name := range listedNames(words[3:]) {
					add(base+"."+name, true)
				}
			}
		}
	}
	return found
}

func withoutComment(line string) string {
	code, _, _ := strings.Cut(line, "#")
	return strings.TrimSpace(code)
}

// continues reports whether an import statement goes on in the next line.
func continues(line string) bool {
	open := strings.IndexByte(line, '(')
	return strings.HasSuffix(line, `\`) ||
		open >= 0 && strings.HasSuffix(strings.TrimSpace(line[:open]), " import") && !strings.Contains(line, ")")
}

// listedNames returns the first word of each item in "a as b , c".
func listedNames(words []string) (names []string) {
	for i, word := range words {
		if word != "," && word != "*" && (i == 0 || words[i-1] == ",") {
			names = append(names, word)
		}
	}
	return names
}

// absolute resolves a name with leading dots.
func absolute(name, inPackage string) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	for range len(name) - len(rest) - 1 {
		inPackage = parentOf(inPackage)
	}
	return strings.TrimSuffix(inPackage+"."+rest, ".")
}

func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }
