package action

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/modules"
)

// FactsGathered is the fact by which smart gathering knows that a host needs no more.
const FactsGathered = "_ansible_facts_gathered"

const (
	factsPollInterval = 50 * time.Millisecond
	factsJobLimit     = time.Hour // where there is no gather_timeout
	// networkSystems each have a module of their name with _facts appended.
	networkSystems = "asa eos exos frr ios iosxr ironware junos nxos slxos voss vyos"
)

type gatherFactsArgs struct {
	Parallel *bool `arg:"parallel,lax" doc:"Run the modules at once, each for at most gather_timeout seconds. It is the default where there are several."`
}

func gatherFactsAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.gather_facts", Summary: "Gathers facts with setup, or with the modules that ansible_facts_modules names.",
		Others: "Is passed on to setup.", Traits: spec.ReadOnly | spec.GathersFacts | spec.Relays | spec.Forwards,
		Returns: []string{"ansible_facts", "failed_modules", "skipped_modules"},
	}, runGatherFacts)
}

func runGatherFacts(ctx context.Context, t *Task, args *gatherFactsArgs) (*value.Dict, error) {
	names, err := factsModules(t)
	if err != nil {
		return nil, err
	}
	parallel := *cmp.Or(args.Parallel, new(len(names) > 1))
	t.Args.Delete("parallel")
	if len(names) == 1 && isSetup(names[0]) {
		result, err := t.Dispatch(ctx, names[0], t.Args)
		if facts := result.Dict("ansible_facts"); err == nil && facts != nil {
			facts.Set(FactsGathered, true)
		}
		return result, err
	}
	limit := factsJobLimit
	if given, err := time.ParseDuration(value.Str(t.Args.Get("gather_timeout")) + "s"); err == nil && given > 0 {
		limit = given
	}
	deadline, results := time.Now().Add(limit), make([]*value.Dict, len(names))
	for i, name := range names {
		if parallel {
			results[i], err = t.Start(ctx, name, factsArguments(t, name), limit)
		} else {
			results[i], err = t.Dispatch(ctx, name, factsArguments(t, name))
		}
		if err != nil {
			return nil, err
		}
	}
	for i, result := range results {
		if job := result.Text("ansible_job_id"); job != "" {
			if results[i], err = awaitFacts(ctx, t, job, deadline); err != nil {
				return nil, err
			}
		}
	}
	return combineFacts(names, results), nil
}

func isSetup(name string) bool {
	native := modules.Find(playbook.ShortName(name))
	return native != nil && native.Traits.Has(spec.GathersFacts)
}

// factsModules returns the modules to run, with "smart" replaced by the one that suits the host.
func factsModules(t *Task) ([]string, error) {
	names := slices.Clone(t.Environment().Settings.FactsModules)
	chosen, _, err := t.Var("ansible_facts_modules")
	if err != nil {
		return nil, err
	} else if text, isText := chosen.(string); isText {
		names = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else if chosen != nil {
		names = value.Strings(chosen)
	}
	if at := slices.Index(names, "smart"); at >= 0 {
		system, _, err := t.Var("ansible_network_os")
		if err != nil {
			return nil, err
		}
		names[at] = "setup"
		if name, isText := system.(string); isText && slices.Contains(strings.Fields(networkSystems), spec.ShortName(name)) {
			names[at] = name + "_facts"
		}
	}
	return names, nil
}

// factsArguments keeps the options that only setup understands from the other modules.
func factsArguments(t *Task, module string) *value.Dict {
	args := t.Args.Clone()
	for _, option := range []string{"gather_subset", "gather_timeout", "filter"} {
		if !isSetup(module) && args.Delete(option) {
			t.Environment().Warn("Not passing " + option + " to " + module + ": only setup takes it from gather_facts")
		}
	}
	return args
}

func awaitFacts(ctx context.Context, t *Task, job string, deadline time.Time) (*value.Dict, error) {
	for {
		status, err := t.Dispatch(ctx, "async_status", value.DictOf("jid", job))
		switch {
		case err != nil:
			return nil, err
		case status.Flag("finished") || status.Flag("failed"):
			_, err = t.Dispatch(ctx, "async_status", value.DictOf("jid", job, "mode", "cleanup"))
			return status, err
		case time.Now().After(deadline):
			return value.DictOf("failed", true, "msg", "Timeout exceeded"), nil
		}
		if err := t.Environment().Sleep(ctx, factsPollInterval); err != nil {
			return nil, err
		}
	}
}

// combineFacts makes one result of those of the named modules, in their order.
func combineFacts(names []string, results []*value.Dict) *value.Dict {
	facts, failed, skipped := value.NewDict(0), value.NewDict(0), value.NewDict(0)
	for i, result := range results {
		switch {
		case result.Flag("failed"):
			failed.Set(names[i], result)
		case result.Flag("skipped"):
			skipped.Set(names[i], result)
		default:
			facts = filters.MergeFacts(facts, result.Dict("ansible_facts"))
		}
	}
	facts.Set(FactsGathered, true)
	combined := value.DictOf("ansible_facts", facts)
	if skipped.Len() > 0 {
		combined.Update(value.DictOf("skipped", skipped.Len() == len(names), "skipped_modules", skipped,
			"msg", "The following modules were skipped: "+strings.Join(skipped.Names(), ", ")+"\n"))
	}
	if failed.Len() > 0 {
		combined.Update(value.DictOf("failed", true, "failed_modules", failed,
			"msg", "The following modules failed to execute: "+strings.Join(failed.Names(), ", ")+"\n"))
	}
	return combined
}
