package session

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

type lookupRunner func(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error)

// readLookup runs a lookup by way of the run's journal, which may answer in its place.
func (p *Session) readLookup(env templating.Env, name string, terms []any, options *value.Dict, from lookups.Source, run lookupRunner) ([]any, error) {
	scope, inTask := env.(*vars.Scope)
	if inTask && scope.Foresees() {
		return foreseeLookup(scope, name, terms, options, from, run)
	} else if inTask && from != lookups.Content && scope.SpoilTrial() {
		return nil, vars.ErrInTrial
	} else if !inTask || p.Vars.Inputs == nil || from == lookups.Content {
		return run(env, name, terms, options)
	}
	request := value.Tuple{name, value.Tuple(terms), options.Clone()}
	if len(value.Leaves[value.Object](request)) > 0 { // to spell out a mapping such as hostvars would evaluate all of it
		request = value.Tuple{name}
	}
	source := input.Source{Name: value.Repr(request), Acts: from == lookups.Acts, Read: func() (any, error) {
		mark := scope.Mark()
		results, err := run(env, name, terms, options)
		return value.NewList(value.NewList(results...), scope.TaintSince(mark)&vars.Secret != 0), err
	}}
	switch from {
	case lookups.Environment: // a variable that is gone was lost with its shell
		source.IsMended = func(fresh any, _ func(string) bool) bool { return slices.ContainsFunc(resultsIn(fresh), value.Truthy) }
	case lookups.Files:
		source.IsMended = func(fresh any, edited func(string) bool) bool {
			return slices.ContainsFunc(value.Leaves[string](value.Tuple{request[1:], value.Tuple(resultsIn(fresh))}), func(name string) bool {
				path, _ := lookups.FindFile(scope.SearchPath(), "files", name)
				return path != "" && edited(path)
			})
		}
	}
	answer, err := scope.Record(source)
	scope.MarkImpure()
	scope.MarkUntrusted()
	if parts, _ := value.Items(answer); len(parts) > 0 && parts[1] == true {
		scope.MarkSecret()
	}
	return resultsIn(answer), err
}

func resultsIn(answer any) (results []any) {
	if parts, _ := value.Items(answer); len(parts) > 0 {
		results, _ = value.Items(parts[0])
	}
	return results
}
