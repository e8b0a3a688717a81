package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/yaml"
)

// iniFile maps "section.key" to its entry.
type iniFile map[string]iniEntry

type iniEntry struct {
	text string
	at   diag.Pos
}

// readINI reads a file in the dialect of Python's configparser. An empty path is an empty file.
func readINI(path string) (iniFile, error) {
	file := iniFile{}
	if path == "" {
		return file, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, &diag.Error{Kind: diag.Options, Msg: "cannot read the configuration: " + err.Error(), Err: err}
	}
	if data, err = yaml.Decode(data, path); err != nil {
		return nil, &diag.Error{Kind: diag.Options, Msg: "cannot read the configuration: " + err.Error(), Hint: "Save it as UTF-8.", Err: err}
	}
	section, last, lastIndent := "", "", 0
	for n, written := range strings.Split(string(data), "\n") {
		at := diag.Pos{File: path, Line: n + 1}
		line := strings.TrimSpace(written)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		line, _, _ = strings.Cut(strings.Replace(line, "\t;", " ;", 1), " ;")
		indent := len(written) - len(strings.TrimLeft(written, " \t"))
		split := strings.IndexAny(line, "=:")
		switch {
		case last != "" && indent > lastIndent:
			file[last] = iniEntry{file[last].text + "\n" + line, file[last].at}
		case line[0] == '[' && strings.Contains(line, "]"):
			section, last = line[1:strings.IndexByte(line, ']')], ""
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
			file[last] = iniEntry{text, at}
		}
	}
	return file, nil
}
