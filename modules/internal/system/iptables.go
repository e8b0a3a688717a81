package system

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

type iptablesArgs struct {
	Table           string  `arg:"table,choices=filter|nat|mangle|raw|security,default=filter" doc:"The table."`
	Chain           *string `arg:"chain" doc:"The chain."`
	State           string  `arg:"state,choices=absent|present,default=present" doc:"Whether the rule exists or, with no rule, the chain."`
	Action          string  `arg:"action,choices=append|insert,default=append" doc:"Where a new rule goes: last or first."`
	RuleNum         string  `arg:"rule_num" doc:"The position at which to insert."`
	IPVersion       string  `arg:"ip_version,choices=ipv4|ipv6|both,default=ipv4" doc:"Whether iptables, ip6tables or both are changed."`
	Flush           bool    `arg:"flush" doc:"Remove every rule of the chain or, with no chain, of the table."`
	Policy          string  `arg:"policy,choices=ACCEPT|DROP|QUEUE|RETURN" doc:"The verdict of a built-in chain when no rule matches."`
	ChainManagement bool    `arg:"chain_management" doc:"Create the chain, or delete it with state absent."`
	Numeric         bool    `arg:"numeric" doc:"List rules without looking names up, which gplay never does."`
	Wait            string  `arg:"wait" doc:"Seconds to wait for the xtables lock."`
	ruleArgs
}

func iptablesModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.iptables", Summary: "Changes the firewall's rules, chains and policies in the running kernel.",
		Returns:           kit.WithToolKeys("ip_version", "table", "chain", "flush", "rule", "state", "chain_management", "wait"),
		MutuallyExclusive: [][]string{{"set_dscp_mark", "set_dscp_mark_class"}, {"flush", "policy"}},
		RequiredTogether:  [][]string{{"match_set", "match_set_flags"}},
		RequiredIf: []kit.RequiredIf{
			{Option: "jump", Is: "TEE", Needs: []string{"gateway"}}, {Option: "jump", Is: "tee", Needs: []string{"gateway"}},
		},
	}, iptables)
}

func iptables(ctx context.Context, t *kit.Task, args *iptablesArgs) (kit.Result, error) {
	if args.Chain == nil && !args.Flush {
		return nil, kit.Failf("flush is False but all of the following are missing: chain")
	}
	written := args.ruleArgs // the result's rule has no implied LOG
	if args.LogPrefix+args.LogLevel != "" {
		if args.Jump != "" && args.Jump != "LOG" {
			return nil, kit.Failf("Logging options can only be used with the LOG jump target.")
		}
		args.Jump = "LOG"
	}
	result := kit.Result{
		"ip_version": args.IPVersion, "table": args.Table, "chain": args.Chain, "flush": args.Flush, "state": args.State,
		"chain_management": args.ChainManagement,
	}
	if t.Level.WaitBesideRule {
		result["wait"] = t.Args.Get("wait")
	}
	for _, program := range (kit.Argv{}).If(args.IPVersion != "ipv6", "iptables").If(args.IPVersion != "ipv4", "ip6tables") {
		tool := kit.Argv{program, "-t", args.Table}.If(t.Given("wait"), "-w").If(args.Wait != "", args.Wait)
		rule := args.words(program == "ip6tables")
		result["rule"] = strings.Join(kit.Argv{}.If(args.Wait != "" && !t.Level.WaitBesideRule, "-w", args.Wait).With(written.words(program == "ip6tables")...), " ")
		steps, err := planFirewall(ctx, t, args, tool, rule)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			if result["changed"] = true; t.Check || step == nil {
				break
			}
			if _, err := t.MustTool(ctx, tool.With(step...)...); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

// planFirewall returns the arguments of each command that is needed. They are nil for a chain that the task may
// not make or delete, which Ansible reports as a change all the same.
func planFirewall(ctx context.Context, t *kit.Task, args *iptablesArgs, tool, rule kit.Argv) ([]kit.Argv, error) {
	if args.Flush && args.Chain == nil {
		return []kit.Argv{{"-F"}}, nil
	}
	chain, present := *args.Chain, args.State == "present"
	if args.Flush {
		return []kit.Argv{{"-F", chain}}, nil
	}
	if args.Policy == "" && len(rule) > 0 {
		checked, err := t.Tool(ctx, tool.With("-C", chain).With(rule...)...)
		if err != nil || (checked.Status == 0) == present {
			return nil, err
		}
		if !present {
			return []kit.Argv{kit.Argv{"-D", chain}.With(rule...)}, nil
		}
		insert := args.Action == "insert"
		return []kit.Argv{kit.Argv{kit.Pick(insert, "-I", "-A"), chain}.If(insert && args.RuleNum != "", args.RuleNum).With(rule...)}, nil
	}
	listed, err := t.Tool(ctx, tool.With("-S", chain)...)
	switch first, _, _ := strings.Cut(listed.Stdout, "\n"); {
	case err != nil:
		return nil, err
	case args.Policy != "" && !strings.HasPrefix(first, "-P "):
		return nil, kit.Failf("Can't detect current policy")
	case args.Policy != "" && !strings.HasSuffix(first, " "+args.Policy):
		return []kit.Argv{{"-P", chain, args.Policy}}, nil
	case args.Policy == "" && (listed.Status == 0) != present:
		return []kit.Argv{kit.Pick(args.ChainManagement, kit.Argv{kit.Pick(present, "-N", "-X"), chain}, nil)}, nil
	}
	return nil, nil
}
