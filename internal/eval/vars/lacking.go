package vars

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Gap is something that a template wanted of a host, through hostvars, and that the host lacks.
type Gap struct {
	Host string
	// Path leads from one of the host's variables to what is missing. It is one name if the variable itself is.
	Path []string
	// Needs is what that variable is built from and is undefined for the host, if that is what is wrong.
	Needs   string
	Binding Binding // of the variable, if the host has it
}

// How deep within a variable the value that lacks something is looked for.
const ownerDepth = 3

func (h *hostState) noteShown(name string, v any) {
	switch v.(type) {
	case *value.Dict, *value.List, *jinja.Undefined, nil: // any other has no key to lack, or cannot be told from another's
		if known, met := h.shown.Load(name); !met || known != v {
			h.shown.Store(name, v)
		}
	}
}

// GapsBehind returns whose value in hostvars an evaluation in this scope has failed for. Several hosts may share one.
func (s *Scope) GapsBehind(missing *templating.UndefinedError) []Gap {
	if entry, isHosts := missing.Owner.(*hostVariables); isHosts {
		return []Gap{{Host: entry.host.Name, Path: []string{missing.Name}}}
	}
	_, isDict := missing.Owner.(*value.Dict)
	_, isList := missing.Owner.(*value.List)
	namesHostvars := strings.Contains(missing.Path, "hostvars")
	isOwner := func(v any) bool { return (isDict || isList) && v == missing.Owner }
	gaps := s.gapsWhere(missing, isOwner)
	if len(gaps) == 0 && namesHostvars && !missing.IsVariable() { // a template that changes values works on copies
		gaps = s.gapsWhere(missing, func(v any) bool { return !jinja.IsUndefined(v) && value.Equal(v, missing.Owner) })
	}
	isOwn := func(gap Gap) bool {
		own, _ := s.Binding(gap.Path[0])
		_, holdsTheSame := keysTo(own.Raw, isOwner, ownerDepth)
		return gap.Host == s.host.Name || holdsTheSame
	}
	if !namesHostvars && s.host != nil && slices.ContainsFunc(gaps, isOwn) {
		return nil
	}
	return gaps
}

func (s *Scope) gapsWhere(missing *templating.UndefinedError, isOwner func(any) bool) (gaps []Gap) {
	failure, _ := errors.AsType[*jinja.Undefined](missing)
	for _, host := range s.manager.Inventory.Hosts() {
		known, met := s.manager.hosts.Load(host.Name)
		if !met {
			continue
		}
		for name, v := range known.(*hostState).shown.Range {
			gap := Gap{Host: host.Name, Path: []string{name.(string)}}
			if u, isUndefined := v.(*jinja.Undefined); isUndefined && failure != nil && u.At == failure.At && u.Path == failure.Path {
				gap.Needs = missing.Path
			} else if keys, found := keysTo(v, isOwner, ownerDepth); found {
				gap.Path = slices.Concat(gap.Path, keys, []string{missing.Name})
			} else {
				continue
			}
			if scope, err := s.manager.Scope(host, s.place.Play.outside); err == nil {
				gap.Binding, _ = scope.Binding(gap.Path[0])
			}
			gaps = append(gaps, gap)
			break
		}
	}
	return gaps
}

// keysTo returns the keys that lead from v to a value that is wanted, at most depth of them.
func keysTo(v any, isWanted func(any) bool, depth int) (keys []string, found bool) {
	if isWanted(v) {
		return nil, true
	}
	d, _ := v.(*value.Dict)
	for key, inner := range d.All() {
		if depth == 0 {
			break
		} else if keys, found := keysTo(inner, isWanted, depth-1); found {
			return append([]string{key}, keys...), true
		}
	}
	return nil, false
}
