package facts

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// address is one address of an interface.
type address struct {
	prefix    netip.Prefix
	device    string
	label     string // an alias such as eth0:1, or else the device
	broadcast string
	scope     string
	secondary bool
}

// route is the way that the kernel would send a packet.
type route struct{ device, source, gateway string }

// addressing is what the kernel knows of the network.
type addressing struct {
	addresses          []address
	default4, default6 route
	local              []netip.Prefix // destinations that never leave the host
}

func networkFacts(h *host) table {
	state, err := readAddressing()
	facts := describeNetwork(h, state)
	if err != nil {
		maps.Copy(facts, warning("could not read the network's addresses: %v", err))
	}
	return facts
}

func describeNetwork(h *host, state addressing) table {
	interfaces := map[string]table{}
	for _, name := range h.list("/sys/class/net") {
		if h.exists("/sys/class/net/" + name + "/mtu") {
			interfaces[name] = h.describeInterface(name)
		}
	}
	all4, all6 := []string{}, []string{}
	default4, default6 := state.default4.facts(), state.default6.facts()
	for _, a := range state.addresses {
		for _, name := range []string{a.device, a.label} {
			if interfaces[name] == nil {
				interfaces[name] = table{}
			}
		}
		ip, about, device := a.prefix.Addr(), a.facts(), interfaces[a.device]
		all, chosen := &all4, default4
		switch labelled := interfaces[a.label]; {
		case ip.Is6():
			all, chosen = &all6, default6
			appendTo(device, "ipv6", about)
		case !a.secondary && labelled["ipv4"] == nil:
			labelled["ipv4"] = about
		default:
			appendTo(labelled, "ipv4_secondaries", about)
			if a.label != a.device {
				appendTo(device, "ipv4_secondaries", about)
			}
		}
		if !ip.IsLoopback() {
			*all = append(*all, ip.String())
		}
		if chosen["address"] == ip.String() {
			maps.Copy(chosen, about)
			chosen["macaddress"], chosen["mtu"], chosen["type"] = h.read("/sys/class/net/"+a.device+"/address"), device["mtu"], device["type"]
			if ip.Is4() {
				chosen["alias"] = a.label
			}
		}
	}
	facts, names := table{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(interfaces)) {
		safe := strings.ReplaceAll(name, ":", "_")
		facts[safe], names = interfaces[name], append(names, safe)
	}
	facts["interfaces"], facts["locally_reachable_ips"] = names, localDestinations(state.local)
	facts["all_ipv4_addresses"], facts["all_ipv6_addresses"] = all4, all6
	facts["default_ipv4"], facts["default_ipv6"] = default4, default6
	return facts
}

func appendTo(owner table, key string, item table) {
	items, _ := owner[key].([]table)
	owner[key] = append(items, item)
}

func (r route) facts() table {
	facts := table{"interface": r.device, "address": r.source, "gateway": r.gateway}
	maps.DeleteFunc(facts, func(_ string, text any) bool { return text == "" })
	return facts
}

func (a address) facts() table {
	facts := table{"address": a.prefix.Addr().String(), "prefix": strconv.Itoa(a.prefix.Bits())}
	if a.prefix.Addr().Is6() {
		facts["scope"] = a.scope
		return facts
	}
	facts["broadcast"], facts["network"] = a.broadcast, a.prefix.Masked().Addr().String()
	facts["netmask"] = net.IP(net.CIDRMask(a.prefix.Bits(), 32)).String()
	return facts
}

func localDestinations(prefixes []netip.Prefix) map[string][]string {
	local := map[string][]string{"ipv4": {}, "ipv6": {}}
	for _, prefix := range prefixes {
		family := kit.Pick(prefix.Addr().Is6(), "ipv6", "ipv4")
		text := kit.Pick(prefix.IsSingleIP(), prefix.Addr().String(), prefix.String())
		if !slices.Contains(local[family], text) {
			local[family] = append(local[family], text)
		}
	}
	return local
}

func (h *host) describeInterface(name string) table {
	folder := "/sys/class/net/" + name + "/"
	flags, _ := strconv.ParseInt(h.read(folder+"flags"), 0, 64)
	const promiscuous = 0x100
	about := table{
		"device": name, "mtu": h.readInt(folder + "mtu"), "active": h.read(folder+"operstate") != "down",
		"promisc": flags&promiscuous != 0, "type": "unknown",
	}
	if kind, known := map[int]string{1: "ether", 32: "infiniband", 512: "ppp", 772: "loopback", 65534: "tunnel"}[h.readInt(folder+"type")]; known {
		about["type"] = kind
	}
	for key, text := range map[string]string{
		"macaddress": h.read(folder + "address"), "perm_macaddress": h.read(folder + "bonding_slave/perm_hwaddr"),
		"module": h.target(folder + "device/driver/module"), "pciid": h.target(folder + "device"),
	} {
		if text != "" && text != "00:00:00:00:00:00" {
			about[key] = text
		}
	}
	if speed, known := h.lookup(folder + "speed"); known {
		about["speed"] = atoi(speed)
	}
	if h.exists(folder + "bridge") {
		about["type"], about["interfaces"] = "bridge", h.list(folder+"brif")
		about["id"], about["stp"] = h.read(folder+"bridge/bridge_id"), h.read(folder+"bridge/stp_state") == "1"
	}
	if h.exists(folder + "bonding") {
		about["type"], about["slaves"] = "bonding", strings.Fields(h.read(folder+"bonding/slaves"))
		for _, key := range []string{"mode", "miimon", "lacp_rate"} {
			about[key], _, _ = strings.Cut(h.read(folder+"bonding/"+key), " ")
		}
		if primary := h.read(folder + "bonding/primary"); primary != "" {
			about["primary"], about["all_slaves_active"] = primary, h.read(folder+"bonding/all_slaves_active") == "1"
		}
	}
	return about
}
