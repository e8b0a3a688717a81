// Package solver chooses one version of each collection so that every range is met.
package solver

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// A Need is a range that a collection must be in.
type Need struct {
	Name  string
	Range Range
	// By and ByVersion are the collection that depends on it. They are empty for what the user asked for, at At.
	By, ByVersion string
	At            diag.Pos
}

// A Catalog knows the versions of collections. The solver may ask it the same many times.
type Catalog interface {
	// Versions yields those that meet all the needs, the most wanted first.
	Versions(name string, needs []Need) iter.Seq2[string, error]
	// Dependencies returns what one version needs.
	Dependencies(name, version string) ([]Need, error)
}

// A Choice is the version that a collection is to have.
type Choice struct{ Name, Version string }

// Conflict is the error for needs that no version of a collection meets.
type Conflict struct{ Needs []Need }

func (c *Conflict) Error() string {
	lines := []string{"Could not satisfy the following requirements:"}
	for _, need := range c.Needs {
		origin := "direct request"
		if need.By != "" {
			origin = "dependency of " + need.By + ":" + need.ByVersion
		}
		lines = append(lines, fmt.Sprintf("* %s:%s (%s)", need.Name, need.Range, origin))
	}
	return strings.Join(lines, "\n")
}

// Meets reports whether a version is in the range of every need.
func Meets(version string, needs []Need) bool {
	return !slices.ContainsFunc(needs, func(need Need) bool { return !need.Range.Allows(version) })
}

// mostAttempts bounds a search that can take exponential time.
const mostAttempts = 200_000

var errReordered = errors.New("the order of choosing has changed")

// search chooses for one collection after another. At a dead end it goes back to the latest choice that had a part in it.
type search struct {
	catalog  Catalog
	needs    []Need
	chosen   []Choice
	attempts int
	// A collection is put off once for each other that objects to its version, so that the one which depends on it
	// gets its first choice. turn is when that last happened.
	objections map[[2]string]bool
	turn       map[string]int
	conflict   *Conflict
}

// blamed holds the collections whose versions led to a dead end.
type blamed map[string]bool

// Solve returns a choice for everything that the needs lead to.
func Solve(catalog Catalog, needs []Need) ([]Choice, error) {
	s := &search{catalog: catalog, objections: map[[2]string]bool{}, turn: map[string]int{}}
	for {
		s.needs, s.chosen, s.conflict = slices.Clone(needs), nil, nil
		switch culprits, err := s.chooseRest(); {
		case errors.Is(err, errReordered):
		case err != nil:
			return nil, err
		case culprits != nil:
			return nil, s.conflict
		default:
			return s.chosen, nil
		}
	}
}

// chooseRest returns nil if it has made all the choices that remain.
func (s *search) chooseRest() (blamed, error) {
	name, found := s.next()
	if !found {
		return nil, nil
	}
	needs := s.needsOf(name)
	culprits := blamed{}
	for _, need := range needs {
		culprits[need.By] = true
	}
	for version, err := range s.catalog.Versions(name, needs) {
		if err != nil {
			return nil, err
		}
		failure, err := s.try(Choice{name, version})
		if err != nil || !failure[name] { // it has worked, or no other version of this would help
			return failure, err
		}
		maps.Copy(culprits, failure)
	}
	delete(culprits, name)
	s.noteConflict(needs)
	return culprits, nil
}

// try makes one choice and then the rest, and takes them back if that fails.
func (s *search) try(choice Choice) (culprits blamed, err error) {
	if s.attempts++; s.attempts > mostAttempts {
		return nil, fmt.Errorf("found no versions that fit together in %d attempts: ask for narrower ranges", mostAttempts)
	}
	dependencies, err := s.catalog.Dependencies(choice.Name, choice.Version)
	if err != nil {
		return nil, err
	}
	needs, chosen := s.needs, s.chosen
	s.needs, s.chosen = append(needs, dependencies...), append(chosen, choice)
	if culprits, err = s.objectionsOf(choice.Name, dependencies); culprits == nil && err == nil {
		culprits, err = s.chooseRest()
	}
	if culprits != nil {
		s.needs, s.chosen = needs, chosen
	}
	return culprits, err
}

// objectionsOf looks for a dependency that an earlier choice does not meet.
func (s *search) objectionsOf(name string, dependencies []Need) (blamed, error) {
	for _, need := range dependencies {
		if version, isChosen := s.versionOf(need.Name); !isChosen || need.Range.Allows(version) {
			continue
		}
		if pair := [2]string{name, need.Name}; !s.objections[pair] {
			s.objections[pair] = true
			s.turn[need.Name] = len(s.objections)
			return nil, errReordered
		}
		s.noteConflict(s.needsOf(need.Name))
		return blamed{name: true, need.Name: true}, nil
	}
	return nil, nil
}

// noteConflict keeps the first dead end, which is about the versions that are most wanted.
func (s *search) noteConflict(needs []Need) {
	s.conflict = cmp.Or(s.conflict, &Conflict{needs})
}

func (s *search) next() (name string, found bool) {
	isChosen := make(map[string]bool, len(s.chosen))
	for _, choice := range s.chosen {
		isChosen[choice.Name] = true
	}
	for _, need := range s.needs {
		if !isChosen[need.Name] && (!found || s.turn[need.Name] < s.turn[name]) {
			name, found = need.Name, true
		}
	}
	return name, found
}

func (s *search) versionOf(name string) (version string, isChosen bool) {
	if at := slices.IndexFunc(s.chosen, func(choice Choice) bool { return choice.Name == name }); at >= 0 {
		return s.chosen[at].Version, true
	}
	return "", false
}

func (s *search) needsOf(name string) (needs []Need) {
	return value.Filter(s.needs, func(need Need) bool { return need.Name == name })
}
