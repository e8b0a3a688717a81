package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// A flaw is something wrong with text that is meant to be YAML, JSON or TOML.
type flaw struct {
	code    Code
	line    int
	message string
}

func isJSON(name string) bool { return filepath.Ext(name) == ".json" }
func isTOML(name string) bool { return filepath.Ext(name) == ".toml" }

func isData(name string) bool { return yaml.IsFileName(name) || isJSON(name) || isTOML(name) }

// flawsIn reads a file's text in the format that its name says.
func flawsIn(name, text string) []flaw {
	switch {
	case yaml.IsFileName(name):
		return flawsInYAML(text)
	case isJSON(name):
		return flawsInJSON(text)
	case isTOML(name):
		return flawsInTOML(text)
	}
	return nil
}

func duplicate(key string, line int) flaw {
	return flaw{DuplicateKey, line, fmt.Sprintf("has the key '%s' twice", key)}
}

// isTemplate reports whether text is still to be rendered by another program, and so need not parse yet.
func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "<%")
}

func flawsInYAML(text string) (flaws []flaw) {
	duplicates, files, broken := yaml.Examine(text)
	if broken != nil && !isTemplate(text) {
		return []flaw{{BrokenOutput, broken.At.Line, "is " + broken.Msg}}
	}
	for _, d := range duplicates {
		flaws = append(flaws, duplicate(d.Key, d.Line))
	}
	for _, file := range files {
		for _, f := range flawsIn(file.Name, file.Text) {
			if !file.IsLiteral {
				f.line = 0
			}
			flaws = append(flaws, flaw{f.code, file.Line + f.line, "holds " + file.Name + ", which " + f.message})
		}
	}
	return flaws
}

// flawsInTOML spares a fault in a line with $NAME, which readers such as Telegraf replace before they parse.
func flawsInTOML(text string) []flaw {
	_, err := toml.Decode(text, new(map[string]any))
	broken, isBroken := errors.AsType[toml.ParseError](err)
	if !isBroken || isTemplate(text) {
		return nil
	}
	lines := strings.Split(strings.TrimRight(text, " \n"), "\n")
	line := min(max(broken.Position.Line, 1), len(lines))
	if strings.Contains(lines[line-1], "$") {
		return nil
	}
	return []flaw{{BrokenOutput, line, "is invalid TOML: " + broken.Message}}
}

// flawsInJSON allows what many readers do: lines of comment, and a value on each line.
func flawsInJSON(text string) []flaw {
	lines, isValuePerLine := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), true
	for i, line := range lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") {
			lines[i] = ""
		} else {
			isValuePerLine = isValuePerLine && (line == "" || json.Valid([]byte(line)))
		}
	}
	text = strings.Join(lines, "\n")
	broken, isBroken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	switch {
	case !isBroken || isValuePerLine:
		return duplicatesInJSON(text)
	case isTemplate(text) || strings.HasSuffix(text[:broken.Offset], "/"): // a comment after a value
		return nil
	}
	return []flaw{{BrokenOutput, lineAt(strings.TrimRight(text, " \n"), int(broken.Offset)-1), "is invalid JSON: " + broken.Error()}}
}

func lineAt(text string, offset int) int {
	return strings.Count(text[:max(min(offset, len(text)), 0)], "\n") + 1
}

// duplicatesInJSON takes valid JSON.
func duplicatesInJSON(text string) (flaws []flaw) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var readValue func() error
	readValue = func() error {
		opening, err := decoder.Token()
		if opening != json.Delim('{') && opening != json.Delim('[') {
			return err
		}
		for seen := map[any]bool{}; decoder.More() && err == nil; err = readValue() {
			if opening == json.Delim('[') {
				continue
			}
			token, _ := decoder.Token()
			key, _ := token.(string)
			isComment := key == "//" || key == "#" || strings.Contains(strings.ToLower(key), "comment")
			if seen[key] && !isComment {
				flaws = append(flaws, duplicate(key, lineAt(text, int(decoder.InputOffset()))))
			}
			seen[key] = true
		}
		if err == nil {
			_, err = decoder.Token()
		}
		return err
	}
	for more := true; more; {
		more = readValue() == nil
	}
	return flaws
}
