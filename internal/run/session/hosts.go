package session

import (
	"cmp"
	"crypto/sha256"
	"math/rand/v2"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// hostsKeyword evaluates a play's hosts, and returns the scope that it used.
func (p *Session) hostsKeyword(play *expand.Play) (*vars.Scope, any, error) {
	scope, err := p.Vars.Scope(nil, play.Place())
	if err != nil {
		return nil, nil, err
	}
	written, err := scope.Value(play.Keywords.Get("hosts"))
	if err != nil {
		return nil, nil, &diag.Error{Kind: diag.Syntax, At: play.Keywords.Pos("hosts"), Msg: "The field 'hosts' has an invalid value: " + diag.Message(err), Err: err}
	}
	return scope, written, nil
}

// PlayHosts returns the hosts that a play selects, in the inventory's order, and its patterns.
func (p *Session) PlayHosts(play *expand.Play) (hosts []*inventory.Host, patterns []string, err error) {
	terms, patterns, err := p.PlayTerms(play)
	if err != nil {
		return nil, nil, err
	}
	if hosts, err = p.Hosts(terms); err != nil {
		return nil, nil, diag.Locate(err, play.Keywords.Pos("hosts"))
	}
	return hosts, patterns, nil
}

// PlayTerms evaluates a play's hosts keyword, to the terms that Hosts takes and to the patterns that they are of.
func (p *Session) PlayTerms(play *expand.Play) (terms, patterns []string, err error) {
	_, written, err := p.hostsKeyword(play)
	if err != nil {
		return nil, nil, err
	}
	for _, pattern := range value.FlatStrings(written) {
		terms = append(terms, inventory.SplitPattern(pattern)...)
	}
	return terms, value.Strings(written), nil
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
	case nil, value.Omit, "inventory":
	case "reverse_inventory":
		slices.Reverse(hosts)
	case "sorted":
		slices.SortFunc(hosts, byName)
	case "reverse_sorted":
		slices.SortFunc(hosts, func(a, b *inventory.Host) int { return byName(b, a) })
	case "shuffle":
		chance := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(input.Seed(scope)))))
		chance.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		err = &diag.Error{Kind: diag.Options, At: play.Keywords.Pos("order"), Msg: "Invalid 'order' specified for inventory hosts: " + value.Str(order)}
	}
	return hosts, err
}

// Hosts returns the hosts that a pattern's terms select within --limit.
func (p *Session) Hosts(terms []string) ([]*inventory.Host, error) {
	hosts, err := p.Inventory.Select(terms)
	if err != nil || len(p.limit) == 0 {
		return hosts, err
	}
	allowed, err := p.Inventory.Select(p.limit)
	within := inventory.SetOf(allowed)
	return slices.DeleteFunc(hosts, func(host *inventory.Host) bool { return !within.Has(host) }), err
}

// HostsLater is the inventory's SelectLater. It returns nil under --limit.
func (p *Session) HostsLater(terms []string) func() []*inventory.Host {
	if len(p.limit) > 0 {
		return nil
	}
	return p.Inventory.SelectLater(terms)
}

// CheckInventory warns of an empty inventory, and refuses a --limit that leaves nothing of it.
func (p *Session) CheckInventory() error {
	if len(p.Inventory.Hosts()) == 0 {
		if p.Settings.LocalhostWarning {
			p.Warn(&diag.Error{Msg: "provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'"})
		}
		return nil
	}
	allowed, err := p.Inventory.Select(p.limit)
	if err == nil && len(p.limit) > 0 && len(allowed) == 0 {
		return &diag.Error{Msg: "Specified inventory, host pattern and/or --limit leaves us with no hosts to target"}
	}
	return err
}
