package facts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/internal/base/parallel"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type setupArgs struct {
	GatherSubset  []string `arg:"gather_subset,default=all" doc:"Groups of facts to collect, such as min, hardware, network or virtual. A leading ! leaves a group out; min is collected unless it is left out."`
	GatherTimeout int      `arg:"gather_timeout,default=10" doc:"Seconds that each group may take before it is given up with a warning."`
	Filter        []string `arg:"filter" doc:"Shell patterns. Only facts whose names match one are returned."`
	FactPath      string   `arg:"fact_path,default=/etc/ansible/facts.d" doc:"Folder of *.fact files (JSON, INI, or programs that print either) that make up ansible_local."`
	Python        string   `arg:"_python" doc:"The host's ansible_python_interpreter."`
}

func setupModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.setup", Summary: "Collects facts about a host.",
		Returns:   []string{"ansible_facts"},
		Traits:    spec.ReadOnly | spec.GathersFacts | spec.SelfContained | spec.Remembers,
		Imitation: spec.Recalled,
	}, func(ctx context.Context, t *kit.Task, args *setupArgs) (kit.Result, error) {
		return setup(ctx, newHost(t, ""), args)
	})
}

// A collector gathers one subset of the facts.
type collector struct {
	name    string
	aliases string // other names that select it, separated by spaces
	needs   []string
	minimal bool
	collect func(context.Context, *host) table
}

func collectors(args *setupArgs) []collector {
	files := func(collect func(*host) table) func(context.Context, *host) table {
		return func(_ context.Context, h *host) table { return collect(h) }
	}
	platformAndDistribution := []string{"platform", "distribution"}
	return []collector{
		{"platform", "system kernel kernel_version machine python_version architecture machine_id", nil, true,
			func(ctx context.Context, h *host) table { return platformFacts(ctx, h, args.Python) }},
		{"distribution", "distribution_version distribution_release distribution_major_version os_family", nil, true, files(distributionFacts)},
		{"lsb", "", nil, true, files(lsbFacts)},
		{"selinux", "", nil, true, files(selinuxFacts)},
		{"apparmor", "", nil, true, files(apparmorFacts)},
		{"chroot", "is_chroot", nil, false, files(chrootFacts)},
		{"fips", "", nil, true, files(fipsFacts)},
		{"caps", "system_capabilities system_capabilities_enforced", nil, true, capabilityFacts},
		{"pkg_mgr", "", []string{"distribution"}, true, files(func(h *host) table { return table{"pkg_mgr": h.packageManager()} })},
		{"service_mgr", "", platformAndDistribution, true, files(func(h *host) table { return table{"service_mgr": h.serviceManager()} })},
		{"cmdline", "", nil, true, files(cmdlineFacts)},
		{"date_time", "", nil, true, files(func(h *host) table { return dateTimeFacts(time.Now().In(h.zone())) })},
		{"env", "", nil, true, files(envFacts)},
		{"loadavg", "", nil, false, files(loadFacts)},
		{"ssh_pub_keys", "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public", nil, true, files(hostKeyFacts)},
		{"user", "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids", nil, true, userFacts},
		{"python", "", nil, true, func(ctx context.Context, h *host) table { return pythonFacts(ctx, h, args.Python) }},
		{"systemd", "", nil, false, systemdFacts},
		{"hardware", "processor processor_cores processor_count mounts devices", []string{"platform"}, false, hardwareFacts},
		{"dns", "", nil, true, files(dnsFacts)},
		{"fibre_channel_wwn", "", nil, false, files(fibreChannelFacts)},
		{"network", "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses", platformAndDistribution, false, files(networkFacts)},
		{"iscsi", "", nil, false, files(iscsiFacts)},
		{"nvme", "", nil, false, files(func(h *host) table { return table{"hostnqn": h.read("/etc/nvme/hostnqn")} })},
		{"virtual", "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host", nil, false, files(virtualFacts)},
		{"local", "", nil, true, func(ctx context.Context, h *host) table { return localFacts(ctx, h, h.Path(args.FactPath)) }},
		{"facter", "", nil, false, facterFacts},
		{"ohai", "", nil, false, ohaiFacts},
	}
}

func (c collector) names() []string { return append(strings.Fields(c.aliases), c.name) }

// choose returns the collectors that a gather_subset selects. A subset that is asked for by name
// wins over any exclusion, and so does one that another needs.
func choose(all []collector, subsets []string) ([]collector, error) {
	var valid, minimal, wanted, excluded, named []string
	for _, c := range all {
		valid = append(valid, c.names()...)
		if c.minimal {
			minimal = append(minimal, c.name)
		}
	}
	if len(subsets) == 0 {
		subsets = []string{"all"}
	}
	for _, subset := range subsets {
		switch name, negated := strings.CutPrefix(subset, "!"); {
		case subset == "min":
		case subset == "all":
			wanted = valid
		case subset == "!min":
			excluded = append(excluded, minimal...)
		case subset == "!all":
			excluded = append(excluded, slices.DeleteFunc(slices.Clone(valid), in(minimal))...)
		case negated:
			excluded = append(excluded, name)
			if i := slices.IndexFunc(all, func(c collector) bool { return c.name == name }); i >= 0 {
				excluded = append(excluded, all[i].names()...)
			}
		case slices.Contains(valid, name):
			named = append(named, name)
		default:
			return nil, kit.Failf("Bad subset '%s' given to Ansible. gather_subset options allowed: all, %s",
				subset, strings.Join(slices.Sorted(slices.Values(valid)), ", "))
		}
	}
	selected := append(slices.DeleteFunc(slices.Concat(minimal, wanted), in(excluded)), named...)
	isSelected := func(c collector) bool { return slices.ContainsFunc(c.names(), in(selected)) }
	for _, c := range all {
		if isSelected(c) {
			selected = append(selected, c.needs...)
		}
	}
	return slices.DeleteFunc(all, func(c collector) bool { return !isSelected(c) }), nil
}

func in(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

// warningsKey is where a collector leaves its warnings, as collectors run side by side.
const warningsKey = "\x00warnings"

func setup(ctx context.Context, h *host, args *setupArgs) (kit.Result, error) {
	known := slices.DeleteFunc(collectors(args), func(c collector) bool { return c.name == "systemd" && !h.Level.SystemdAndCPUFacts })
	chosen, err := choose(known, args.GatherSubset)
	if err != nil {
		return nil, err
	}
	gathered := table{"gather_subset": args.GatherSubset, "module_setup": true}
	timeout := time.Duration(args.GatherTimeout) * time.Second
	for _, found := range parallel.Map(len(chosen), chosen, func(c collector) table { return c.run(ctx, h, timeout) }) {
		for name, fact := range found {
			switch {
			case name == warningsKey:
				for _, warning := range fact.([]string) {
					h.Warnf("%s", warning)
				}
			case name == wire.DiscoveredPython || strings.HasPrefix(name, "facter_") || strings.HasPrefix(name, "ohai_"):
				gathered[name] = fact
			default:
				gathered["ansible_"+strings.ReplaceAll(name, "-", "_")] = fact
			}
		}
	}
	recallFacts(h.Task, gathered, h.Path(args.FactPath))
	maps.DeleteFunc(gathered, func(name string, _ any) bool { return !passes(args.Filter, name) })
	return kit.Result{"ansible_facts": gathered}, ctx.Err()
}

// run leaves a collector behind if it hangs, on a dead file server say. The user's own programs
// may take as long as they need.
func (c collector) run(ctx context.Context, h *host, timeout time.Duration) table {
	patience, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	if timeout > 0 && !slices.Contains([]string{"local", "facter", "ohai"}, c.name) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
		// One that watches ctx can still hand in what it has.
		defer time.AfterFunc(timeout+time.Second, giveUp).Stop()
	}
	facts, err := abandon.Run(patience, func() (table, error) { return c.collect(ctx, h), nil })
	if errors.Is(err, context.Canceled) {
		return warning("the %s facts were not ready after %v", c.name, timeout)
	} else if err != nil {
		return warning("could not collect the %s facts: %v", c.name, err)
	}
	return facts
}

func warning(format string, args ...any) table {
	return table{warningsKey: []string{fmt.Sprintf(format, args...)}}
}

// passes reports whether a fact's name matches the filter, with or without its prefix.
func passes(filter []string, name string) bool {
	return len(filter) == 0 || slices.ContainsFunc(filter, func(pattern string) bool {
		return pattern == "" || re.Fnmatch(name, pattern) || re.Fnmatch(name, "ansible_"+pattern)
	})
}
