package session

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// PlayHosts returns the hosts that a play selects, in the inventory's order, and its patterns.
func (p *Session) PlayHosts(play *expand.Play) (hosts []*inventory.Host, patterns []string, err error) {
	scope, err := p.Vars.Scope(nil, play.Place())
	if err != nil {
		return nil, nil, err
	}
	written, err := scope.Value(play.Keywords.Get("hosts"))
	if err != nil {
		return nil, nil, &diag.Error{Kind: diag.Syntax, At: play.Keywords.Pos("hosts"), Msg: "The field 'hosts' has an invalid value: " + diag.Message(err), Err: err}
	}
	patterns = value.Strings(written)
	var terms []string
	for _, pattern := range value.FlatStrings(written) {
		terms = append(terms, inventory.SplitPattern(pattern)...)
	}
	if hosts, err = p.Hosts(terms); err != nil {
		return nil, nil, diag.Locate(err, play.Keywords.Pos("hosts"))
	}
	return hosts, patterns, nil
}

// InPlayOrder returns a copy of hosts in the order that a play runs them in.
func (p *Session) InPlayOrder(play *expand.Play, hosts []*inventory.Host) ([]*inventory.Host, error) {
	scope, err := p.Vars.Scope(nil, play.Place())
	if err != nil {
		return nil, err
	}
	hosts = slices.Clone(hosts)
	order, err := scope.Value(play.Keywords.Get("order"))
	byName := func(a, b *inventory.Host) int { return cmp.Compare(a.Name, b.Name) }
	switch order {
	case nil, "inventory":
	case "reverse_inventory":
		slices.Reverse(hosts)
	case "sorted":
		slices.SortFunc(hosts, byName)
	case "reverse_sorted":
		slices.SortFunc(hosts, func(a, b *inventory.Host) int { return byName(b, a) })
	case "shuffle":
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		err = &diag.Error{Kind: diag.Options, At: play.Keywords.Pos("order"), Msg: "Invalid 'order' specified for inventory hosts: " + value.Str(order)}
	}
	return hosts, err
}
