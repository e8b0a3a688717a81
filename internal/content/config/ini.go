package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/py/configparser"
)

// iniFile maps "section.key" to its entry.
type iniFile map[string]iniEntry

type iniEntry struct {
	text string
	at   diag.Pos
}

// parseINI reads a file's content in the dialect of Python's configparser.
func parseINI(data []byte, path string, warn func(*diag.Error)) (iniFile, error) {
	data, err := textfile.Decode(data, path)
	if err != nil {
		return nil, &diag.Error{Kind: diag.Options, Msg: "cannot read the configuration: " + err.Error(), Hint: "Save it as UTF-8.", Err: err}
	}
	dialect := configparser.Dialect{Repeats: configparser.MustAgree, Clean: func(line string, at diag.Pos) string {
		line, _, _ = strings.Cut(strings.Replace(line, "\t;", " ;", 1), " ;")
		if pasted := cmp.Or(textfile.Fence(line, at), textfile.InPairs.Find(line, at)); pasted != nil {
			warn(pasted)
		}
		return line
	}}
	sections, problem := dialect.Parse(strings.Join(textfile.Lines(string(data)), "\n"), path)
	if problem != nil {
		if problem.Kind = diag.Options; errors.Is(problem, configparser.ErrNoSection) {
			problem.Hint = "Put [defaults] above it."
		}
		return nil, problem
	}
	file := iniFile{}
	for header := range sections.All() {
		name, _, _ := strings.Cut(header, "]") // a remark after the header may have brackets of its own
		section := sections.Dict(header)
		for key := range section.All() {
			firstLine, _, _ := strings.Cut(section.Text(key), "\n")
			if comment := textfile.Comment(name+"."+key, firstLine, section.Pos(key)); comment != nil && key != "ansible_managed" {
				warn(comment)
			}
		}
		if name != "gplay" { // which refuses keys that it does not know
			configparser.Inherit(section, sections.Dict(configparser.Default))
		}
		for key := range section.All() {
			file[name+"."+key] = iniEntry{section.Text(key), section.Pos(key)}
		}
	}
	return file, nil
}
