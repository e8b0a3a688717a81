package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

var constructedOptions = strings.Fields("plugin compose groups keyed_groups strict leading_separator use_extra_vars use_vars_plugins")

func (p *Session) inventoryPlugin(b *inventory.Builder, path string, options *value.Dict) error {
	name := options.Text("plugin")
	if isPython := playbook.ShortName(name) != "constructed"; isPython && p.Distrust != nil {
		p.Distrust.withhold(diag.Pos{File: path}, "the inventory plugin '"+name+"'")
		return inventory.ErrPassedOver
	} else if isPython {
		return p.Bridge.Inventory(b, path, options, p.Vars.Extra)
	}
	for key := range options.All() {
		if !slices.Contains(constructedOptions, key) {
			return diag.Errorf(options.Pos(key), "constructed has no option '%s'", key).WithHint(diag.DidYouMean(key, constructedOptions))
		}
	}
	views, err := b.Views()
	if err != nil {
		return err
	}
	for i, host := range b.Hosts() {
		c := construction{Session: p, b: b, host: host, options: options}
		if err := c.run(views[i]); err != nil {
			return diag.Locate(err, diag.Pos{File: path})
		}
	}
	return nil
}

// construction is the constructed plugin at work on one host.
type construction struct {
	*Session
	b       *inventory.Builder
	host    *inventory.Host
	options *value.Dict
	scope   *vars.Scope
}

// unlessLenient drops an expression's error unless strict is set.
func (c *construction) unlessLenient(err error) error {
	if c.options.Switch("strict", false) {
		return err
	}
	return nil
}

func (c *construction) run(view *inventory.View) error {
	known := value.NewDict(0)
	for _, layer := range view.Layers {
		if !layer.InFolder || c.options.Switch("use_vars_plugins", false) {
			known.Update(layer.Vars)
		}
	}
	if c.options.Switch("use_extra_vars", false) {
		known.Update(c.Vars.Extra)
	}
	short, _, _ := strings.Cut(c.host.Name, ".")
	known.Update(value.DictOf("inventory_hostname", c.host.Name, "inventory_hostname_short", short, "group_names", view.GroupNames))
	c.scope = c.Vars.Detached(c.BaseDir, c.host.Name, known)
	composed := value.NewDict(0)
	for _, e := range c.options.Dict("compose").Entries() {
		var err error
		if e.Value, err = c.Engine.Expression(value.Str(e.Value), *e.At, c.scope); err == nil {
			composed.Put(e)
		} else if c.unlessLenient(err) != nil {
			return err
		}
	}
	c.b.SetHostVars(c.host, composed)
	c.scope = c.scope.Overlay(composed, 0)
	for _, e := range c.options.Dict("groups").Entries() {
		if !c.Level.BooleanConditionals { // braces in it are then a fault
			e.Value = value.Str(e.Value)
		}
		holds, err := c.Engine.Condition(e.Value, *e.At, c.scope, nil)
		if c.unlessLenient(err) != nil {
			return err
		} else if holds {
			c.b.Join(c.b.Group(inventory.SafeGroupName(value.Str(e.Key))), c.host)
		}
	}
	for _, item := range playbook.ItemsOf(c.options, "keyed_groups") {
		rule, isMapping := item.Value.(*value.Dict)
		if !isMapping {
			return diag.Errorf(item.At, "an entry of keyed_groups must be a mapping")
		}
		if err := c.keyedGroups(rule, item.At); err != nil {
			return err
		}
	}
	return nil
}

func (c *construction) keyedGroups(rule *value.Dict, at diag.Pos) error {
	key, err := c.Engine.Expression(rule.Text("key"), at, c.scope)
	parent, parentErr := c.scope.Value(rule.Get("parent_group"))
	if err != nil {
		return c.unlessLenient(err)
	} else if parentErr != nil {
		return c.unlessLenient(parentErr)
	}
	prefix, separator := rule.Text("prefix"), "_"
	if rule.Has("separator") {
		separator = rule.Text("separator")
	}
	names, err := c.namesFor(key, rule, separator)
	if err != nil {
		return diag.Locate(err, at)
	}
	if prefix == "" && !c.options.Switch("leading_separator", true) {
		separator = ""
	}
	for _, name := range names {
		group := c.b.Group(inventory.SafeGroupName(prefix + separator + name))
		if c.b.Join(group, c.host); parent != nil {
			if err := c.b.Nest(c.b.Group(inventory.SafeGroupName(value.Str(parent))), group, at); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesFor returns the ends of the names of the groups that a key's value stands for.
func (c *construction) namesFor(key any, rule *value.Dict, separator string) (names []string, err error) {
	fallback, trails := rule.Get("default_value"), rule.Switch("trailing_separator", true)
	if fallback != nil && rule.Get("trailing_separator") != nil {
		return nil, errors.New("parameters are mutually exclusive for keyed groups: default_value|trailing_separator")
	}
	isBlank := func(v any) bool { return v == "" || v == nil && c.Level.NoneKeysGetDefault }
	orDefault := func(v any) string {
		if isBlank(v) && fallback != nil {
			return value.Str(fallback)
		}
		return value.Str(v)
	}
	items, isList := value.Items(key)
	pairs, isMapping := key.(*value.Dict)
	switch {
	case !value.Truthy(key) && (fallback == nil || !isBlank(key)):
		return nil, nil
	case isList:
		return value.Map(items, orDefault), nil
	case !isMapping && !isBlank(key) && !value.Is[string](key):
		return nil, fmt.Errorf("Invalid group name format, expected a string or a list of them or dictionary, got: %s", value.TypeName(key))
	case !isMapping:
		return []string{orDefault(key)}, nil
	}
	for name, v := range pairs.All() {
		if trails || !isBlank(v) {
			name += separator + orDefault(v)
		}
		names = append(names, name)
	}
	return names, nil
}
