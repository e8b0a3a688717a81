// Package configparser reads INI files as Python's module of that name does.
package configparser

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Default is the section whose keys the others inherit.
const Default = "DEFAULT"

// ErrNoSection is the cause of the error for a key that stands before any header.
var ErrNoSection = errors.New("a setting stands before any section")

// Repeats says what becomes of a key that a section has twice.
type Repeats int

// The ways to take a repeated key. Only Refused also refuses a repeated section.
const (
	LastWins Repeats = iota
	MustAgree
	Refused
)

// Dialect holds the parser's options.
type Dialect struct {
	BareKeys      bool // a line with no delimiter is a key whose value is nil
	CaseSensitive bool // keys keep their case
	Headless      bool // the keys before any header are the section ""
	Repeats       Repeats
	// Clean, if set, rewrites each line that is neither blank nor a comment. It must leave some of it.
	Clean func(line string, at diag.Pos) string
}

// Fold gives a key as the sections hold it.
func (d Dialect) Fold(key string) string {
	if d.CaseSensitive {
		return key
	}
	return strings.ToLower(key)
}

// Parse returns each section's own keys, with their positions, by the section's name. With an error it
// returns what came before the fault.
func (d Dialect) Parse(text, path string) (*value.Dict, *diag.Error) {
	sections := value.NewDict(0)
	var section *value.Dict
	if d.Headless {
		section = value.NewDict(0)
		sections.Set("", section)
	}
	key, keyIndent, blanks := "", 0, "" // Blank lines count only inside a value.
	for i, written := range strings.Split(text, "\n") {
		line, at := strings.TrimSpace(written), diag.Pos{File: path, Line: i + 1}
		if line == "" {
			blanks += "\n"
			continue
		} else if line[0] == '#' || line[0] == ';' {
			continue
		} else if d.Clean != nil {
			line = d.Clean(line, at)
		}
		indent := len(written) - len(strings.TrimLeft(written, " \t"))
		switch split := strings.IndexAny(line, "=:"); {
		case key != "" && indent > keyIndent:
			section.Entry(key).Value = section.Text(key) + blanks + "\n" + line
		case line[0] == '[' && strings.Contains(line, "]"):
			name := line[1:strings.LastIndexByte(line, ']')]
			if !sections.Has(name) {
				sections.Set(name, value.NewDict(0))
			} else if d.Repeats == Refused {
				return sections, diag.Errorf(at, "the section '%s' already exists", name)
			}
			section, key = sections.Dict(name), ""
		case section == nil:
			return sections, diag.Errorf(at, "%w", ErrNoSection)
		case split < 0 && d.BareKeys:
			section.Put(value.Entry{Key: d.Fold(line), At: &at})
			key = ""
		case split <= 0:
			return sections, diag.Errorf(at, "expected 'key = value' or '[section]'")
		default:
			key, keyIndent = d.Fold(strings.TrimSpace(line[:split])), indent
			if err := d.set(section, key, strings.TrimSpace(line[split+1:]), at); err != nil {
				return sections, err
			}
		}
		blanks = ""
	}
	return sections, nil
}

func (d Dialect) set(section *value.Dict, key, text string, at diag.Pos) *diag.Error {
	switch earlier := section.Entry(key); {
	case earlier != nil && d.Repeats == Refused:
		return diag.Errorf(at, "Duplicate option in line %d: '%s' already exists", at.Line, key)
	case earlier != nil && d.Repeats == MustAgree && earlier.Value != text:
		return diag.Errorf(at, "%s has another value on line %d", key, earlier.At.Line)
	}
	section.Put(value.Entry{Key: key, Value: text, At: &at})
	return nil
}

// Read parses text in the plain dialect, and gives each section the keys of Default that it lacks.
// If the text is no INI, it returns false with what came before the fault.
func Read(text string) (*value.Dict, bool) {
	sections, err := Dialect{}.Parse(text, "")
	defaults := sections.Dict(Default)
	sections.Delete(Default)
	for name := range sections.All() {
		Inherit(sections.Dict(name), defaults)
	}
	return sections, err == nil
}

// Inherit adds to a section the defaults that it lacks.
func Inherit(section, defaults *value.Dict) {
	for _, entry := range defaults.Entries() {
		if _, has := section.Lookup(entry.Key); !has {
			section.Put(entry)
		}
	}
}
