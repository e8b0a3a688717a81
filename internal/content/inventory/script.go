package inventory

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

func (b *Builder) readScript(path string) error {
	if admit := b.inv.options.AdmitScript; admit != nil {
		if err := admit(path); err != nil {
			return err
		}
	}
	listing, err := b.askScript(path, "--list")
	if err != nil {
		return err
	}
	return b.AddListing(listing, diag.Pos{File: path}, func(host string) (*value.Dict, error) { return b.askScript(path, "--host", host) })
}

func (b *Builder) askScript(path string, args ...string) (*value.Dict, error) {
	at := diag.Pos{File: path}
	outcome, err := sys.Run(context.Background(), sys.Command{Argv: append([]string{path}, args...), Env: b.inv.options.Settings.Environ})
	if err != nil {
		return nil, diag.Errorf(at, "cannot run the inventory script: %w", err)
	}
	if outcome.Status != 0 {
		return nil, diag.Errorf(at, "the inventory script ended with status %d: %s", outcome.Status, strings.TrimSpace(outcome.Stderr))
	}
	if strings.TrimSpace(outcome.Stdout) == "" && len(args) > 1 {
		return nil, nil
	}
	answer, err := value.ParseJSON(outcome.Stdout)
	d, isMapping := answer.(*value.Dict)
	if err != nil || !isMapping {
		return nil, diag.Errorf(at, "the inventory script did not print a JSON object for %s", args[0])
	}
	return d, nil
}

// AddListing adds an inventory in the form that a script prints for --list. hostVars is asked
// about each host if the listing has no _meta.
func (b *Builder) AddListing(listing *value.Dict, at diag.Pos, hostVars func(host string) (*value.Dict, error)) error {
	var hosts []*Host
	for name, body := range listing.All() {
		if name == "_meta" {
			continue
		}
		sections, isMapping := body.(*value.Dict)
		if !isMapping {
			sections = value.DictOf("hosts", body)
		} else if !sections.Has("hosts") && !sections.Has("vars") && !sections.Has("children") && sections.Len() > 0 {
			sections = value.DictOf("hosts", name, "vars", sections)
		}
		group := b.Group(name)
		for _, host := range value.Strings(sections.Get("hosts")) {
			hosts = append(hosts, b.Host(host))
			b.Join(group, hosts[len(hosts)-1])
		}
		if err := b.SetGroupVars(group, b.scriptVars(sections.Dict("vars"), at)); err != nil {
			return err
		}
		for _, child := range value.Strings(sections.Get("children")) {
			if err := b.Nest(group, b.Group(child), at); err != nil {
				return err
			}
		}
	}
	if meta := listing.Dict("_meta"); meta.Has("hostvars") {
		hostVars = func(host string) (*value.Dict, error) { return meta.Dict("hostvars").Dict(host), nil }
	}
	for _, host := range distinct(hosts) {
		vars, err := hostVars(host.Name)
		if err != nil {
			return err
		}
		b.SetHostVars(host, b.scriptVars(vars, at))
	}
	return nil
}

// Listing returns what has been read so far in that form, with the variables as they were written.
func (b *Builder) Listing() *value.Dict {
	listing, hostVars := value.NewDict(len(b.inv.order)+1), value.NewDict(len(b.inv.hostOrder))
	for _, group := range b.inv.order {
		listing.Set(group.Name, value.DictOf("hosts", Names(group.hosts), "children", group.childNames(), "vars", group.vars.Clone()))
	}
	for _, host := range b.inv.hostOrder {
		hostVars.Set(host.Name, host.vars.Clone())
	}
	listing.Set("_meta", value.DictOf("hostvars", hostVars))
	return listing
}

// Listing is the Builder's, for an inventory that has been read.
func (inv *Inventory) Listing() *value.Dict {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return (&Builder{inv: inv}).Listing()
}

// scriptVars makes templates of a script's strings, apart from those that it marks as unsafe or vaulted.
func (b *Builder) scriptVars(vars *value.Dict, at diag.Pos) *value.Dict {
	converted, _ := b.inv.options.Files.YAML.FromJSON(vars, &at, true).(*value.Dict)
	return converted
}
