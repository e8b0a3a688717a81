package session

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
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
	noteSecrets(scope, name, terms, from, results)
	if !lookups.PassesOn(name, nil) {
		for _, text := range value.Leaves[string](value.Tuple{value.Tuple(terms), options.Clone()}) {
			if awaited := scope.AwaitedFile(text, err != nil && from != lookups.Content); awaited != nil {
				return nil, awaited
			}
		}
	}
	return results, err
}

// noteSecrets has a plan mask the results of a lookup in a store of secrets, or of a secret's variable or file.
func noteSecrets(scope *vars.Scope, name string, terms []any, from lookups.Source, results []any) {
	switch short := playbook.ShortName(name); {
	case from == lookups.Content || short == "template":
	case strings.Contains(short, "vault") || strings.Contains(short, "password") || strings.Contains(short, "secret"):
		scope.NoteIfSecret("secret", value.NewList(results...))
	case short == "env" || short == "file":
		for _, term := range value.Strings(value.NewList(terms...)) {
			scope.NoteIfSecret(term, value.NewList(results...))
		}
	}
}
