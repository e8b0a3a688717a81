package lookups

import (
	"slices"

	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Foresees reports whether a lookup holds back its own side effects in a plan.
func Foresees(name string) bool { return shortName(name) == "password" }

// PassesOn reports whether a lookup hands on the unforeseen values inside its terms without going by them.
func PassesOn(name string, terms []any) bool {
	shapes := []string{"cartesian", "dict", "indexed_items", "items", "list", "nested", "subelements", "together"}
	return slices.Contains(shapes, shortName(name)) && !slices.ContainsFunc(terms, jinja.IsUnforeseen)
}

func (c *call) foresees() bool {
	env, mayForesee := c.env.(jinja.Foreseeing)
	return mayForesee && env.Foresees()
}
