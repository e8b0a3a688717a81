package action

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

type setFactArgs struct {
	Cacheable bool `arg:"cacheable,lax,default=false" doc:"Also store the variables as facts, and so in the fact cache."`
}

func setFactAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.set_fact", Summary: "Sets variables on the host for the rest of the run.",
		Others: "A variable to set. Its value is evaluated once, by this task.",
		Traits: onController | spec.SetsVariables | spec.Forwards, Returns: []string{"ansible_facts"},
		Check: func(args *value.Dict) *spec.Refusal {
			if args.Len() == 0 || args.Len() == 1 && args.Has("cacheable") {
				return spec.Refusef(spec.MissingOption, "", "No key/value pairs provided, at least one is required for this action to succeed")
			}
			return refuseVariableNames(args)
		},
	}, runSetFact)
}

func refuseVariableNames(variables *value.Dict) *spec.Refusal {
	for name := range variables.All() {
		if !playbook.IsIdentifier(name) {
			return spec.Refusef(spec.BadValue, name, "The variable name '%s' is not valid. Variables must start with a letter "+
				"or underscore character, and contain only letters, numbers and underscores.", name)
		}
	}
	return nil
}

func runSetFact(_ context.Context, t *Task, args *setFactArgs) (*value.Dict, error) {
	t.Args.Delete("cacheable")
	for name, v := range t.Args.All() {
		if strings.HasPrefix(name, "_ansible_") {
			t.Environment().Warn("The variable name '" + name + "' starts with '_ansible_', which is reserved for internal use only.")
		}
		t.Args.Set(name, asFact(v, t.Level.NativeTemplates || t.Environment().Settings.Jinja2Native))
	}
	t.Effects.Variables, t.Effects.Cacheable = t.Args, args.Cacheable
	return value.DictOf("ansible_facts", t.Args), nil
}

// asFact returns a value as set_fact stores it. Without native types, it reads yes and no as booleans.
func asFact(v any, nativeTypes bool) any {
	if text, isText := v.(string); isText && !nativeTypes && len(text) <= len("false") {
		switch word := strings.ToLower(text); word {
		case "true", "yes", "false", "no":
			return word == "true" || word == "yes"
		}
	}
	return value.WithoutTuples(v)
}

type setStatsArgs struct {
	Data      any  `arg:"data" type:"dict" doc:"The figures, by name."`
	PerHost   bool `arg:"per_host,lax,default=false" doc:"Keep them for each host, not for the run as a whole."`
	Aggregate bool `arg:"aggregate,lax,default=true" doc:"Add to an earlier value instead of replacing it."`
}

func setStatsAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.set_stats", Summary: "Records figures for the recap.",
		Traits: onController | spec.ReportsRefusals | spec.TerseRefusals, Returns: []string{"ansible_stats"},
		Check: func(args *value.Dict) *spec.Refusal {
			if args.Dict("data") == nil && args.Len() > 0 && args.Get("data") != spec.Unknown {
				return spec.Refusef(spec.BadValue, "data", "The 'data' option needs to be a dictionary/hash")
			}
			return refuseVariableNames(args.Dict("data"))
		},
	}, func(_ context.Context, t *Task, args *setStatsArgs) (*value.Dict, error) {
		stats := &Stats{Data: t.Args.Dict("data").Clone(), PerHost: args.PerHost, Aggregate: args.Aggregate}
		t.Effects.Stats = stats
		return value.DictOf("ansible_stats", value.DictOf("data", stats.Data, "per_host", stats.PerHost, "aggregate", stats.Aggregate)), nil
	})
}
