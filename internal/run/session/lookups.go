package session

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// RunLookup runs a lookup, which may be native or in Python, on terms that are already templated.
func (p *Session) RunLookup(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error) {
	isLocal := func(name string) bool {
		return p.Router.Plugins.Find(routing.LookupPlugin, strings.TrimPrefix(name, "ansible.legacy.")) != ""
	}
	inPython := isLocal(name) || !p.Lookups.Has(name)
	if inPython {
		resolved, err := p.Bridge.Resolve(routing.LookupPlugin, name, p.Lookups.Has)
		if errors.Is(err, pybridge.ErrUnknown) || err != nil && p.LookupGuard != nil && !p.Lookups.Has(name) {
			return p.Lookups.Run(env, name, terms, options) // for its suggestion, or the guard's answer
		} else if err != nil {
			return nil, err
		}
		name, inPython = resolved, isLocal(resolved) || !p.Lookups.Has(resolved)
	}
	scope, inTask := env.(*vars.Scope)
	if inTask && scope.IsTooDeep() {
		return nil, diag.Errorf(diag.Pos{}, "lookups nest too deeply").WithHint("Does a template look itself up?")
	}
	if inPython || !lookups.OnlyReads(name) {
		if p.Distrust != nil && p.Inventory == nil { // the constructed plugin asks for it
			p.Distrust.withhold(diag.Pos{}, "the inventory's "+name+" lookup")
		}
		if p.Distrust != nil || inTask && (scope.SpoilTrial() || scope.IsPeeking()) {
			return nil, diag.Errorf(diag.Pos{}, "the %s lookup %w", name, vars.ErrNotRun)
		} else if inTask {
			scope.Blocking()
		}
	}
	if !inPython {
		results, err := p.runNativeLookup(env, name, terms, options)
		if !p.Level.NativeTemplates { // what a lookup returns is unsafe
			results, _ = value.Items(p.Engine.Inert(value.NewList(results...)))
		}
		return results, err
	}
	options = options.Clone().Drop(lookups.SubfolderOption)
	if p.LookupGuard != nil {
		if results, handled, err := p.LookupGuard(name, terms, options); handled || err != nil {
			return results, err
		}
	}
	return p.readLookup(env, name, terms, options, lookups.Acts, p.Bridge.Lookup)
}

func (p *Session) runNativeLookup(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error) {
	redactor, short := &p.Files.Secrets.Redactor, playbook.ShortName(name)
	if short == "url" {
		redactor.Note(options.Get("password"))
	}
	results, err := p.readLookup(env, name, terms, options, lookups.SourceOf(name), p.Lookups.Run)
	if short == "password" || short == "unvault" {
		redactor.Note(value.NewList(results...))
	}
	return results, err
}
