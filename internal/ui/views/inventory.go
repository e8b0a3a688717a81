package views

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/session"
)

// InventoryListing words a project's inventory as ansible-inventory does. Templates are left as they were written.
type InventoryListing struct {
	*session.Session
	YAML bool

	err error // the first, from reading variables
}

func (l *InventoryListing) note(vars *value.Dict, err error) *value.Dict {
	l.err = cmp.Or(l.err, err)
	return vars
}

func (l *InventoryListing) hostVars(host *inventory.Host) *value.Dict {
	var vars *value.Dict
	if l.Settings.InventoryExport {
		vars = l.note(l.Inventory.HostVars(host, l.BaseDir))
	} else if view, err := l.Inventory.View(host, l.BaseDir); err != nil {
		l.note(nil, err)
	} else {
		for _, layer := range view.Layers {
			vars = l.Files.Combine(vars, layer.Vars)
		}
		if !l.Settings.InjectFacts { // Ansible then injects this one all the same
			vars = l.Files.Combine(vars, value.DictOf("ansible_local", value.NewDict(0)))
		}
		vars = l.Files.Combine(vars, l.Vars.Extra)
	}
	return vars.Clone().Drop("inventory_file", "inventory_dir")
}

func (l *InventoryListing) groupVars(group string) *value.Dict {
	return l.note(l.Inventory.GroupVars(group, l.BaseDir))
}

// outline gives a group's own hosts and its children. Those of all are listed under the other groups.
func (l *InventoryListing) outline(group string) (hosts, children []string) {
	if hosts, children = l.Inventory.Outline(group); group == "all" {
		hosts = nil
	}
	return hosts, children
}

func (l *InventoryListing) dump(document *value.Dict) (string, error) {
	if l.YAML {
		plain := value.MapLeavesOf(document, func(template *value.Template) any { return template.Source })
		return yaml.Dump(plain, yaml.Style{SortKeys: true}), l.err
	}
	marked := value.MapLeaves(document, func(leaf any) any {
		switch leaf := leaf.(type) {
		case *value.Template:
			return leaf.Source
		case *value.Vaulted:
			return value.VaultedInJSON(leaf)
		case string:
			if value.HasTemplateSyntax(leaf) {
				return value.DictOf("__ansible_unsafe", leaf)
			}
		}
		return leaf
	})
	return value.JSON(marked, value.JSONStyle{Multiline: true, Indent: "    ", SortKeys: true}) + "\n", l.err
}

// Host gives one host's variables.
func (l *InventoryListing) Host(host *inventory.Host) (string, error) {
	return l.dump(l.hostVars(host))
}

// List gives the whole inventory, within --limit.
func (l *InventoryListing) List() (string, error) {
	hosts, err := l.Hosts([]string{"all"})
	if err != nil {
		return "", err
	}
	variables := value.NewDict(len(hosts))
	for _, host := range hosts {
		variables.Set(host.Name, l.hostVars(host))
	}
	document := value.NewDict(0)
	if l.YAML {
		l.nest(document, "all", variables, map[string]bool{})
		return l.dump(document)
	}
	for _, group := range l.Inventory.Groups().Names() {
		own, children := l.outline(group)
		own = slices.DeleteFunc(own, func(host string) bool { return !variables.Has(host) })
		setFilled(document, group, l.groupEntry(group, value.From(own), value.From(children)))
	}
	meta := value.DictOf("hostvars", value.NewDict(len(hosts)))
	for host, vars := range variables.All() {
		setFilled(meta.Dict("hostvars"), host, vars)
	}
	if l.Level.InventoryProfile {
		meta.Set("profile", "inventory_legacy")
	}
	document.Set("_meta", meta)
	return l.dump(document)
}

func setFilled(d *value.Dict, key string, v any) {
	if value.Truthy(v) {
		d.Set(key, v)
	}
}

func (l *InventoryListing) groupEntry(group string, hosts, children any) *value.Dict {
	entry := value.NewDict(3)
	setFilled(entry, "hosts", hosts)
	if setFilled(entry, "children", children); l.Settings.InventoryExport {
		setFilled(entry, "vars", l.groupVars(group))
	}
	return entry
}

// nest adds a group in the form of a YAML inventory, in which each host and group is spelt out only once.
func (l *InventoryListing) nest(parent *value.Dict, group string, variables *value.Dict, seen map[string]bool) {
	if seen[group] {
		parent.Set(group, value.NewDict(0))
		return
	}
	seen[group] = true
	own, childNames := l.outline(group)
	hosts, children := value.NewDict(len(own)), value.NewDict(len(childNames))
	for _, child := range childNames {
		l.nest(children, child, variables, seen)
	}
	for _, host := range own {
		if variables.Has(host) {
			hosts.Set(host, variables.Get(host))
			variables.Set(host, value.NewDict(0))
		}
	}
	setFilled(parent, group, l.groupEntry(group, hosts, children))
}

// Graph draws a group and all that is in it.
func (l *InventoryListing) Graph(root string, withVars bool) (string, error) {
	if !l.Inventory.Groups().Has(root) {
		return "", &diag.Error{
			Kind: diag.Options, Msg: "Pattern must be valid group name when using --graph", Hint: diag.DidYouMean(root, l.Inventory.Groups().Names()),
		}
	}
	var text strings.Builder
	line := func(depth int, words string) {
		if depth > 0 {
			text.WriteString(strings.Repeat("  |", depth) + "--")
		}
		text.WriteString(words + "\n")
	}
	variables := func(depth int, vars *value.Dict) {
		for _, name := range slices.Sorted(slices.Values(vars.Names())) {
			line(depth, "{"+name+" = "+l.plainText(vars.Get(name))+"}")
		}
	}
	var draw func(group string, depth int)
	draw = func(group string, depth int) {
		line(depth, "@"+group+":")
		hosts, children := l.outline(group)
		for _, child := range children {
			draw(child, depth+1)
		}
		for _, host := range hosts {
			if line(depth+1, host); withVars {
				variables(depth+2, l.hostVars(l.Inventory.Host(host)))
			}
		}
		if withVars {
			variables(depth+1, l.groupVars(group))
		}
	}
	draw(root, 0)
	return text.String(), l.err
}

// plainText decrypts what is vaulted in a value, as Ansible's graph does.
func (l *InventoryListing) plainText(v any) string {
	return value.Str(value.MapLeavesOf(v, func(vaulted *value.Vaulted) any {
		plain, err := l.Files.Decrypt([]byte(vaulted.Ciphertext))
		l.note(nil, diag.Locate(err, vaulted.At))
		return string(plain)
	}))
}
