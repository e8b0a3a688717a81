package session

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// foreseeLookup runs a lookup for a plan, unless only the real run can have its results.
func foreseeLookup(scope *vars.Scope, name string, terms []any, options *value.Dict, from lookups.Source, run lookupRunner) ([]any, error) {
	unforeseen := func(what string) ([]any, error) {
		scope.MarkImpure()
		return nil, jinja.Unforeseen(what)
	}
	partial := jinja.FindUnforeseen(value.Tuple(terms))
	switch {
	case from == lookups.Chance:
		return unforeseen("a random choice")
	case from != lookups.Content && jinja.FindUnforeseen(value.Tuple(terms), options) != nil:
		return nil, jinja.FindUnforeseen(value.Tuple(terms), options)
	case partial != nil && !lookups.PassesOn(name, terms):
		return nil, partial
	case from == lookups.Acts && !lookups.Foresees(name) && !scope.AdmitsLookup(name):
		return unforeseen("what the " + name + " lookup gives")
	}
	results, err := run(scope, name, terms, options)
	if err != nil && partial != nil {
		return nil, partial
	}
	if !lookups.PassesOn(name, nil) {
		for _, text := range textsIn(value.Tuple{value.Tuple(terms), options.Clone()}) {
			if awaited := scope.AwaitedFile(text, err != nil && from != lookups.Content); awaited != nil {
				return nil, awaited
			}
		}
	}
	return results, err
}
