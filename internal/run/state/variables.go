package state

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/action"
)

// Bind sets a variable on hosts, at the level of its source.
type Bind struct {
	Hosts   []string
	Name    string
	Binding vars.Binding
}

func (c Bind) apply(r *Run) {
	for _, host := range c.Hosts {
		if c.Binding.Source == vars.SourceIncluded {
			r.vars.Include(host, c.Name, c.Binding)
		} else {
			r.vars.Set(host, c.Name, c.Binding)
		}
	}
}

// Unbind takes a registered variable away.
type Unbind struct {
	Hosts []string
	Name  string
}

func (c Unbind) apply(r *Run) {
	for _, host := range c.Hosts {
		r.vars.Unset(host, c.Name)
	}
}

// AddFacts lays facts over those of hosts.
type AddFacts struct {
	Hosts []string
	Facts *value.Dict
}

func (c AddFacts) apply(r *Run) {
	for _, host := range c.Hosts {
		r.vars.AddFacts(host, c.Facts)
	}
}

// ClearFacts forgets the facts of hosts.
type ClearFacts struct{ Hosts []string }

func (c ClearFacts) apply(r *Run) {
	for _, host := range c.Hosts {
		r.vars.ClearFacts(host)
	}
}

// AddStats carries out set_stats.
type AddStats struct {
	Hosts []string
	*action.Stats
}

func (c AddStats) apply(r *Run) {
	if !c.PerHost {
		c.Hosts = []string{"_run"}
	}
	for _, host := range c.Hosts {
		figures := r.stats.Dict(host).Clone()
		for name, v := range c.Data.All() {
			if c.Aggregate && figures.Has(name) {
				v = aggregate(figures.Get(name), v)
			}
			figures.Set(name, v)
		}
		r.stats.Set(host, figures)
	}
}

// aggregate adds two figures of one kind. A figure of another kind leaves the first as it is.
func aggregate(sum, more any) any {
	if value.TypeName(sum) != value.TypeName(more) {
		return sum
	}
	switch sum := sum.(type) {
	case int:
		n, _ := more.(int)
		return sum + n
	case float64:
		return sum + more.(float64)
	case string:
		return sum + more.(string)
	case *value.List:
		return value.NewList(slices.Concat(sum.Items, more.(*value.List).Items)...)
	case *value.Dict:
		return value.Merge(sum, more.(*value.Dict))
	}
	return more
}
