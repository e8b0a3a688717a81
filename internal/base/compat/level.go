// Package compat says which release of ansible-core gplay behaves like.
// It is the only place that compares versions: other code asks for a named behaviour.
package compat

import (
	"fmt"
	"strconv"
	"strings"
)

// The oldest and newest minor releases of ansible-core 2 that gplay can stand in for.
const (
	OldestMinor = 9
	NewestMinor = 22
)

// RecordedMinor is the newest release whose answers were recorded. Later ones follow their documents alone.
const RecordedMinor = 20

var lastPatch = map[int]int{
	9: 27, 10: 17, 11: 12, 12: 10, 13: 13, 14: 18, 15: 13, 16: 14, 17: 14, 18: 12, 19: 5, 20: 1, 21: 3, 22: 0,
}

// Level is an ansible-core release 2.Minor.Patch with its behaviours.
type Level struct {
	Minor, Patch int
	// Unpinned is set when no level was asked for. Values are then the newest recorded level's, and
	// what that level refuses but 2.18 accepted is accepted with one warning.
	Unpinned bool
	Behaviours
}

// New returns the level 2.minor.patch.
func New(minor, patch int, unpinned bool) Level {
	level := Level{Minor: minor, Patch: patch, Unpinned: unpinned, Behaviours: behavioursAt(minor)}
	if unpinned {
		return level.WithSyntaxOf(NewestMinor)
	}
	return level
}

// WithSyntaxOf also accepts what a later release adds to the language, which changes no older content.
func (l Level) WithSyntaxOf(minor int) Level {
	later := behavioursAt(minor)
	l.RegisterProjections, l.SecretFilters = later.RegisterProjections, later.SecretFilters
	return l
}

// Default is the level of a project that names none.
func Default() Level { return New(RecordedMinor, lastPatch[RecordedMinor], true) }

// Parse reads "X.Y" (that line's last patch release) or "X.Y.Z".
func Parse(text string) (Level, error) {
	refusal := fmt.Errorf("%q is not a compatibility level: use 2.%d to 2.%d", text, OldestMinor, NewestMinor)
	parts := strings.Split(strings.TrimSpace(text), ".")
	if len(parts) < 2 || len(parts) > 3 || parts[0] != "2" {
		return Level{}, refusal
	}
	minor, err := strconv.Atoi(parts[1])
	patch, known := lastPatch[minor]
	if err != nil || !known {
		return Level{}, refusal
	}
	if len(parts) == 3 {
		if patch, err = strconv.Atoi(parts[2]); err != nil || patch < 0 {
			return Level{}, refusal
		}
	}
	return New(minor, patch, false), nil
}

// MustParse is Parse for a constant.
func MustParse(text string) Level {
	level, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return level
}

func (l Level) String() string { return fmt.Sprintf("2.%d.%d", l.Minor, l.Patch) }
