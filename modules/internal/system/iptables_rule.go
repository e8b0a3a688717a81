package system

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// ruleArgs are the options that make up a rule. A leading ! negates most of them.
type ruleArgs struct {
	Protocol         string      `arg:"protocol" doc:"The protocol, by name or number."`
	Source           string      `arg:"source" doc:"The source address or network."`
	Destination      string      `arg:"destination" doc:"The destination address or network."`
	SrcRange         string      `arg:"src_range" doc:"A range of source addresses, FIRST-LAST."`
	DstRange         string      `arg:"dst_range" doc:"A range of destination addresses, FIRST-LAST."`
	SourcePort       string      `arg:"source_port" doc:"The source port, or FIRST:LAST."`
	DestinationPort  string      `arg:"destination_port" doc:"The destination port, or FIRST:LAST."`
	DestinationPorts []string    `arg:"destination_ports" doc:"Several destination ports or ranges."`
	InInterface      string      `arg:"in_interface" doc:"The interface that the packet came in by."`
	OutInterface     string      `arg:"out_interface" doc:"The interface that the packet leaves by."`
	Match            []string    `arg:"match" doc:"Match extensions to load."`
	MatchSet         string      `arg:"match_set" doc:"An ipset to match."`
	MatchSetFlags    string      `arg:"match_set_flags" doc:"What is looked up in the set: src, dst, or two of those with a comma."`
	TCPFlags         *value.Dict `arg:"tcp_flags" doc:"The lists flags, to examine, and flags_set, which must be set."`
	Syn              string      `arg:"syn,choices=ignore|match|negate,default=ignore" doc:"Whether to match packets that open a connection, or all others."`
	Fragment         string      `arg:"fragment" doc:"Match the second and later fragments of a packet."`
	CTState          []string    `arg:"ctstate" doc:"Connection states, such as NEW or ESTABLISHED."`
	ICMPType         string      `arg:"icmp_type" doc:"The ICMP type, by name or number."`
	Limit            string      `arg:"limit" doc:"The highest average rate of matches, such as 5/minute."`
	LimitBurst       string      `arg:"limit_burst" doc:"How many matches may come at once."`
	UIDOwner         string      `arg:"uid_owner" doc:"The user whose process sent the packet."`
	GIDOwner         string      `arg:"gid_owner" doc:"The group whose process sent the packet."`
	Jump             string      `arg:"jump" doc:"The target: a verdict, an extension or a chain."`
	Goto             string      `arg:"goto" doc:"A chain to continue in, without coming back."`
	Gateway          string      `arg:"gateway" doc:"Where the TEE target sends its copies."`
	LogPrefix        string      `arg:"log_prefix" doc:"The text that starts each entry of the LOG target."`
	LogLevel         string      `arg:"log_level,choices=0|1|2|3|4|5|6|7|emerg|alert|crit|error|warning|notice|info|debug" doc:"The syslog level of the LOG target."`
	ToSource         string      `arg:"to_source" doc:"The new source address, for SNAT."`
	ToDestination    string      `arg:"to_destination" doc:"The new destination address, for DNAT."`
	ToPorts          string      `arg:"to_ports" doc:"The new port or range, for REDIRECT and MASQUERADE."`
	RejectWith       string      `arg:"reject_with" doc:"The error to answer with. Implies the REJECT target."`
	DSCPMark         string      `arg:"set_dscp_mark" doc:"The DSCP value to set. Implies the DSCP target."`
	DSCPClass        string      `arg:"set_dscp_mark_class" doc:"The DiffServ class to set. Implies the DSCP target."`
	SetCounters      string      `arg:"set_counters" doc:"The packet and byte counts that the rule starts with."`
	Comment          string      `arg:"comment" doc:"A comment kept with the rule."`
}

// words returns the rule as iptables takes it. The order matters: a match is loaded before its options.
func (r *ruleArgs) words(ipv6 bool) kit.Argv {
	var rule kit.Argv
	add := func(pairs ...string) {
		for pair := range slices.Chunk(pairs, 2) {
			text, negated := strings.CutPrefix(pair[1], "!")
			rule = rule.If(negated, "!").Option(pair[0], strings.TrimLeft(text, kit.Pick(negated, " ", "")))
		}
	}
	extension := func(name string, pairs ...string) {
		for pair := range slices.Chunk(pairs, 2) {
			if pair[1] != "" {
				rule = rule.If(!slices.Contains(r.Match, name), "-m", name)
				add(pairs...)
				return
			}
		}
	}
	add("-p", r.Protocol, "-s", r.Source, "-d", r.Destination)
	for _, name := range r.Match {
		add("-m", name)
	}
	flags := func(key string) string { return strings.Join(value.Strings(r.TCPFlags.Get(key)), ",") }
	rule = rule.If(r.TCPFlags.Has("flags") && r.TCPFlags.Has("flags_set"), "--tcp-flags", flags("flags"), flags("flags_set"))
	add("-j", r.Jump, "--gateway", kit.Pick(strings.EqualFold(r.Jump, "TEE"), r.Gateway, ""))
	rule = rule.Option("--log-prefix", r.LogPrefix)
	add("--log-level", r.LogLevel, "--to-destination", r.ToDestination)
	extension("multiport", "--dports", strings.Join(r.DestinationPorts, ","))
	add("--to-source", r.ToSource, "-g", r.Goto, "-i", r.InInterface, "-o", r.OutInterface)
	if on, isBool := value.Bool(r.Fragment); r.Fragment != "" && (on || !isBool) {
		rule = rule.If(strings.HasPrefix(r.Fragment, "!"), "!").With("-f")
	}
	rule = rule.If(r.SetCounters != "", "-c").With(strings.Fields(r.SetCounters)...)
	add("--source-port", r.SourcePort, "--destination-port", r.DestinationPort, "--to-ports", r.ToPorts)
	rule = rule.If(r.Jump == "" && r.DSCPMark+r.DSCPClass != "", "-j", "DSCP")
	for _, mark := range [][]string{{"--set-dscp", r.DSCPMark}, {"--set-dscp-class", r.DSCPClass}} {
		add(mark...)
		rule = rule.If(mark[1] != "" && r.Jump != "" && !strings.EqualFold(r.Jump, "DSCP"), "-j", "DSCP")
	}
	rule = rule.If(r.Syn == "negate", "!").If(r.Syn != "ignore", "--syn")
	if states := strings.Join(r.CTState, ","); slices.Contains(r.Match, "state") && !slices.Contains(r.Match, "conntrack") {
		add("--state", states)
	} else {
		extension("conntrack", "--ctstate", states)
	}
	extension("iprange", "--src-range", r.SrcRange, "--dst-range", r.DstRange)
	extension("set", "--match-set", r.MatchSet)
	rule = rule.If(r.MatchSet != "", r.MatchSetFlags)
	extension("limit", "--limit", r.Limit, "--limit-burst", r.LimitBurst)
	extension("owner", "--uid-owner", r.UIDOwner)
	extension("owner", "--gid-owner", r.GIDOwner)
	rule = rule.If(r.Jump == "" && r.RejectWith != "", "-j", "REJECT")
	add("--reject-with", r.RejectWith, kit.Pick(ipv6, "--icmpv6-type", "--icmp-type"), r.ICMPType)
	return rule.If(r.Comment != "", "-m", "comment", "--comment", r.Comment)
}
