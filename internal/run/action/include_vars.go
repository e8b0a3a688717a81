package action

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/rules"
)

func includeVarsAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.include_vars", Summary: "Loads variables from a file or a folder.",
		Traits: onController | spec.LoadsVariables | spec.ReportsRefusals, Returns: []string{"ansible_facts", "ansible_included_var_files", "message"},
		Check: func(args *value.Dict) *spec.Refusal {
			isGiven := func(name string) bool { return args.Get(name) != nil && args.Get(name) != spec.Unknown }
			forFolder := strings.Fields("dir depth files_matching ignore_files extensions ignore_unknown_extensions")
			if (isGiven("file") || isGiven(spec.RawParams)) && slices.ContainsFunc(forFolder, isGiven) {
				return spec.Refusef(spec.Conflict, "", "You are mixing file only and dir only arguments, these are incompatible")
			}
			return nil
		},
	}, runIncludeVars)
}

func runIncludeVars(_ context.Context, t *Task, args *rules.VarsSelection) (*value.Dict, error) {
	loaded, paths, failure := args.Load(t.Environment().Files, t.OwnVariables(), t.At)
	t.Effects.IncludedVars = loaded
	asText := value.MapLeaves(loaded, func(leaf any) any {
		switch leaf := leaf.(type) {
		case *value.Template:
			return t.Environment().Files.YAML.MarkLatent(leaf)
		case *value.Vaulted:
			return value.DictOf("__ansible_vault", leaf.Ciphertext)
		}
		return leaf
	})
	t.Effects.Censored = slices.ContainsFunc(paths, t.Environment().Files.IsVaulted)
	result := value.DictOf("ansible_facts", asText, "ansible_included_var_files", paths)
	if failure != nil {
		result.Set("message", failure.Error())
	}
	return result, failure
}
