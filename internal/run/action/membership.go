package action

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

func runAddHost(_ context.Context, t *Task) (*value.Dict, error) {
	if raw := t.Args.Get(playbook.RawParams); raw != nil {
		options, isMapping := raw.(*value.Dict)
		if !isMapping {
			return nil, errors.New("Invalid raw parameters passed, requires a dictionary/mapping")
		}
		t.Args.Delete(playbook.RawParams)
		t.Args.Update(options)
	}
	take := func(names ...string) (v any) {
		for _, name := range slices.Backward(names) {
			if t.Args.Has(name) {
				v = t.Args.Get(name)
			}
		}
		return v
	}
	name := take("name", "hostname", "host")
	if name == nil {
		return nil, errors.New("name, host or hostname needs to be provided")
	}
	m := &Membership{Vars: t.Args.Clone(), Groups: []string{}}
	var port int
	if m.Host, port = inventory.SplitPort(value.Str(name)); port != 0 {
		m.Vars.Set("ansible_ssh_port", port)
	}
	groups := take("groupname", "groups", "group")
	if text, isText := groups.(string); isText {
		groups = value.From(strings.Split(text, ","))
	}
	for _, group := range value.Strings(groups) {
		if group = strings.TrimSpace(group); group != "" && !slices.Contains(m.Groups, group) {
			m.Groups = append(m.Groups, group)
		}
	}
	for _, option := range []string{"name", "hostname", "groupname", "groups"} {
		m.Vars.Delete(option)
	}
	t.Effects.Membership = m
	return value.DictOf(
		"changed", !t.Environment().Inventory.Holds(m.Host, m.Groups, nil, m.Vars),
		"add_host", value.DictOf("host_name", m.Host, "groups", m.Groups, "host_vars", m.Vars),
	), nil
}

func runGroupBy(_ context.Context, t *Task) (*value.Dict, error) {
	if !t.Args.Has("key") {
		return reported("the 'key' param is required when using group_by")
	}
	m := &Membership{Host: t.Host, Groups: []string{strings.ReplaceAll(t.Args.Text("key"), " ", "-")}, Parents: []string{"all"}}
	if t.Args.Has("parents") {
		m.Parents = nil
		for _, parent := range value.Strings(t.Args.Get("parents")) {
			m.Parents = append(m.Parents, strings.ReplaceAll(parent, " ", "-"))
		}
	}
	t.Effects.Membership = m
	return value.DictOf(
		"changed", !t.Environment().Inventory.Holds(m.Host, m.Groups, m.Parents, nil),
		"add_group", m.Groups[0], "parent_groups", m.Parents,
	), nil
}
