package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

type addHostArgs struct {
	Name   string `arg:"name,required,fallbacks=hostname|host" refusal:"name, host or hostname needs to be provided" doc:"The host, which may be followed by a colon and its port."`
	Groups any    `arg:"groups,fallbacks=groupname|group" type:"list" doc:"The groups that it joins. They are made if need be."`
}

func addHostAction() *Action {
	a := define(spec.Info{
		Name: "ansible.builtin.add_host", Summary: "Adds a host to the inventory for the rest of the run.", Others: "Becomes a variable of the host.",
		Traits: onController | spec.AddsHost | spec.OncePerPlay | spec.Forwards, Returns: []string{"add_host"},
	}, runAddHost)
	return &Action{a.Spec, func(ctx context.Context, t *Task) (*value.Dict, error) {
		// The free form may be a template that gives all the options.
		options := t.Args.Dict(spec.RawParams)
		if options == nil && t.Args.Get(spec.RawParams) != nil {
			return nil, errors.New("Invalid raw parameters passed, requires a dictionary/mapping")
		}
		t.Args.Delete(spec.RawParams)
		t.Args.Update(options)
		return a.Run(ctx, t)
	}}
}

func runAddHost(_ context.Context, t *Task, args *addHostArgs) (*value.Dict, error) {
	m := &Membership{Vars: t.Args.Clone(), Groups: []string{}}
	var port int
	if m.Host, port = inventory.SplitPort(args.Name); port != 0 {
		m.Vars.Set("ansible_ssh_port", port)
	}
	groups := cmp.Or(t.Args.Get("groupname"), args.Groups) // in Ansible this spelling wins
	if text, isText := groups.(string); isText {
		groups = value.From(strings.Split(text, ","))
	}
	named := value.Map(value.Strings(groups), strings.TrimSpace)
	m.Groups = value.Distinct(value.Filter(named, func(group string) bool { return group != "" }))
	m.Vars.Drop("name", "hostname", "groupname", "groups")
	t.Effects.Membership = m
	return value.DictOf(
		"changed", !t.Environment().Inventory.Holds(m.Host, m.Groups, nil, m.Vars),
		"add_host", value.DictOf("host_name", m.Host, "groups", m.Groups, "host_vars", m.Vars),
	), nil
}

type groupByArgs struct {
	Key     string `arg:"key,required" refusal:"the 'key' param is required when using group_by" doc:"The group's name. Blanks become dashes."`
	Parents any    `arg:"parents,default=all" type:"list" doc:"The groups that it is a child of."`
}

func groupByAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.group_by", Summary: "Puts the host in a group.",
		Traits: onController | spec.JoinsGroup | spec.ReportsRefusals | spec.TerseRefusals, Returns: []string{"add_group", "parent_groups"},
	}, runGroupBy)
}

func runGroupBy(_ context.Context, t *Task, args *groupByArgs) (*value.Dict, error) {
	m := &Membership{Host: t.Host, Groups: []string{strings.ReplaceAll(args.Key, " ", "-")}}
	for _, parent := range value.Strings(args.Parents) {
		m.Parents = append(m.Parents, strings.ReplaceAll(parent, " ", "-"))
	}
	t.Effects.Membership = m
	return value.DictOf(
		"changed", !t.Environment().Inventory.Holds(m.Host, m.Groups, m.Parents, nil),
		"add_group", m.Groups[0], "parent_groups", m.Parents,
	), nil
}
