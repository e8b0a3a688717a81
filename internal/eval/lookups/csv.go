package lookups

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
)

const csvOptions = "col default delimiter encoding file keycol"

var errNoSearchKey = errors.New("Search key is required but was not found")

func csvfile(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, errNoSearchKey
	}
	return c.each(func(term string) ([]any, error) {
		key, options, err := c.inlineOptions(term, csvOptions)
		name, delimiter, encoding, column, keyColumn := "ansible.csv", "TAB", "utf-8", 1, 0
		if err == nil && !c.config.Level.CSVColumnIsTyped {
			options = withWholeNumbers(options, "col", "keycol")
		}
		if err == nil {
			err = readOptions(options, "file", &name, "delimiter", &delimiter, "encoding", &encoding, "keycol", &keyColumn)
		}
		if err == nil && c.config.Level.CSVColumnIsTyped {
			err = readOptions(options, "col", &column)
		}
		if err != nil {
			return nil, err
		}
		separator := []rune(strings.NewReplacer("TAB", "\t", `\t`, "\t").Replace(delimiter))
		if key == "" {
			return nil, errNoSearchKey
		} else if len(separator) != 1 {
			return nil, errors.New("the delimiter must be one character")
		}
		text, err := c.readText(name, encoding, c.config.Level.StrictCSVText)
		if err != nil {
			return nil, err
		}
		for _, row := range csvRows(text, separator[0]) {
			found, hasKey := cell(row, keyColumn)
			if isBlank := len(row) == 1 && row[0] == ""; !hasKey && !isBlank {
				return nil, fmt.Errorf("%s: a row has no column %d", name, keyColumn)
			}
			if found == key {
				if err := readOptions(options, "col", &column); err != nil { // Ansible checks it no sooner
					return nil, err
				}
				text, ok := cell(row, column)
				if !ok {
					return nil, fmt.Errorf("%s: the row of '%s' has no column %d", name, key, column)
				}
				return []any{text}, nil
			}
		}
		if fallback := options.Get("default"); fallback != nil {
			return filters.Flatten([]any{fallback}, 1, false), nil
		}
		return nil, nil
	})
}

// withWholeNumbers returns options with the fractions of the named ones cut off, as Python's int does.
func withWholeNumbers(options *value.Dict, names ...string) *value.Dict {
	options = options.Clone()
	for _, name := range names {
		if x, isFloat := options.Get(name).(float64); isFloat && math.Abs(x) < math.MaxInt32 {
			options.Set(name, int(x))
		}
	}
	return options
}

// csvRows reads text as Python's csv module does. Unlike encoding/csv, that takes what follows a
// closing quote as more of the same field.
func csvRows(text string, separator rune) (rows [][]string) {
	var row []string
	var field strings.Builder
	atStart, quoted, justClosed := true, false, false
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") + "\n" {
		opens, doubled := atStart, justClosed
		atStart, justClosed = false, false
		switch {
		case r == '"' && quoted:
			quoted, justClosed = false, true
		case r == '"' && (opens || doubled):
			if quoted = true; doubled {
				field.WriteRune(r)
			}
		case quoted || r != separator && r != '\n':
			field.WriteRune(r)
		default:
			row, atStart = append(row, field.String()), true
			if field.Reset(); r == '\n' {
				rows, row = append(rows, row), nil
			}
		}
	}
	return rows
}

func cell(row []string, column int) (string, bool) {
	if column < -len(row) || column >= len(row) {
		return "", false
	}
	return row[(column+len(row))%len(row)], true
}
