package config

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/textfile"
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
	file, section, last, lastIndent := iniFile{}, "", "", 0
	var sections []string
	for n, written := range textfile.Lines(string(data)) {
		at := diag.Pos{File: path, Line: n + 1}
		line := strings.TrimSpace(written)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		line, _, _ = strings.Cut(strings.Replace(line, "\t;", " ;", 1), " ;")
		if pasted := cmp.Or(textfile.Fence(line, at), textfile.InPairs.Find(line, at)); pasted != nil {
			warn(pasted)
		}
		indent := len(written) - len(strings.TrimLeft(written, " \t"))
		split := strings.IndexAny(line, "=:")
		switch {
		case last != "" && indent > lastIndent:
			file[last] = iniEntry{file[last].text + "\n" + line, file[last].at}
		case line[0] == '[' && strings.Contains(line, "]"):
			section, last = line[1:strings.IndexByte(line, ']')], ""
			sections = append(sections, section)
		case section == "":
			return nil, &diag.Error{Kind: diag.Options, At: at, Msg: "a setting stands before any section", Hint: "Put [defaults] above it."}
		case split <= 0:
			return nil, &diag.Error{Kind: diag.Options, At: at, Msg: "expected 'key = value' or '[section]'"}
		default:
			last, lastIndent = section+"."+strings.ToLower(strings.TrimSpace(line[:split])), indent
			text := strings.TrimSpace(line[split+1:])
			if earlier, repeated := file[last]; repeated && earlier.text != text {
				return nil, &diag.Error{Kind: diag.Options, At: at, Msg: fmt.Sprintf("%s has another value on line %d", last, earlier.at.Line)}
			}
			if comment := textfile.Comment(last, text, at); comment != nil && last != "defaults.ansible_managed" {
				warn(comment)
			}
			file[last] = iniEntry{text, at}
		}
	}
	file.spreadDefaults(sections)
	return file, nil
}

// spreadDefaults gives each of the file's sections the keys under [DEFAULT] that it lacks.
func (file iniFile) spreadDefaults(sections []string) {
	for name, entry := range maps.Clone(file) {
		key, isDefault := strings.CutPrefix(name, "DEFAULT.")
		if !isDefault {
			continue
		}
		for _, section := range sections {
			if _, set := file[section+"."+key]; !set && section != "gplay" { // which refuses keys that it does not know
				file[section+"."+key] = entry
			}
		}
	}
}
