package ipaddr

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

// Tests returns the tests by their short names.
func Tests() map[string]jinja.TestFunc {
	within := func(prefixes string) jinja.TestFunc {
		return addressTest(func(a netip.Addr) bool { return inAny(a, prefixes) })
	}
	return map[string]jinja.TestFunc{
		"in_any_network":   membership(func(count int) bool { return count > 0 }),
		"in_network":       relation("network", func(in, other network) bool { return other.holds(in) }),
		"in_one_network":   membership(func(count int) bool { return count == 1 }),
		"ip":               networkTest(netip.Addr.IsValid),
		"ip_address":       addressTest(netip.Addr.IsValid),
		"ipv4":             networkTest(netip.Addr.Is4),
		"ipv4_address":     addressTest(netip.Addr.Is4),
		"ipv4_hostmask":    maskTest(network.hostmask),
		"ipv4_netmask":     maskTest(network.netmask),
		"ipv6":             networkTest(netip.Addr.Is6),
		"ipv6_address":     addressTest(netip.Addr.Is6),
		"ipv6_ipv4_mapped": addressTest(netip.Addr.Is4In6),
		"ipv6_sixtofour":   within("2002::/16"),
		"ipv6_teredo":      within("2001::/32"),
		"loopback":         addressTest(netip.Addr.IsLoopback),
		"mac":              isMAC,
		"multicast":        addressTest(netip.Addr.IsMulticast),
		"private":          addressTest(func(a netip.Addr) bool { return isSpecial(a.Unmap()) && !inAny(a, sharedSpace) }),
		"public":           addressTest(func(a netip.Addr) bool { return !isSpecial(a.Unmap()) }),
		"reserved":         addressTest(isReserved),
		"subnet_of":        relation("network_b", func(in, other network) bool { return other.holds(in) }),
		"supernet_of":      relation("network_b", network.holds),
		"unspecified":      addressTest(netip.Addr.IsUnspecified),
	}
}

func isReserved(a netip.Addr) bool {
	if a = a.Unmap(); a.Is4() {
		return inAny(a, "240.0.0.0/4")
	}
	return !inAny(a, "2000::/3 fc00::/7 fe80::/9 ff00::/8")
}

// parseStrictly refuses numbers, and networks with host bits set.
func parseStrictly(v any) (network, bool) {
	n, ok := parse(v, 0)
	return n, ok && n.isFirst() && strings.ContainsAny(value.Str(v), ".:")
}

func networkTest(accept func(netip.Addr) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		n, ok := parseStrictly(in)
		return ok && accept(n.Addr()), c.Bind()
	}
}

func addressTest(accept func(netip.Addr) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		addr, err := netip.ParseAddr(value.Str(in))
		return err == nil && accept(addr), c.Bind()
	}
}

func maskTest(mask func(network) netip.Addr) jinja.TestFunc {
	return addressTest(func(a netip.Addr) bool {
		bits := prefixLength(a.String(), a)
		return a.Is4() && bits >= 0 && mask(networkOf(a, bits)) == a
	})
}

func relation(parameter string, holds func(in, other network) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		var argument any
		err := c.Bind(parameter, &argument)
		n, ok := parseStrictly(in)
		other, otherOK := parseStrictly(argument)
		return ok && otherOK && holds(n, other), err
	}
}

func membership(accept func(count int) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		var networks any
		if err := c.Bind("networks", &networks); err != nil {
			return false, err
		}
		items, err := jinja.Iterate(networks)
		if err != nil || jinja.IsMapping(networks) || value.Is[value.Tuple](networks) {
			return false, jinja.WrongType(c, "a list of networks", networks)
		}
		n, ok := parseStrictly(in)
		count := 0
		for _, item := range items {
			if outer, outerOK := parseStrictly(item); ok && outerOK && outer.holds(n) {
				count++
			}
		}
		return accept(count), nil
	}
}

func isMAC(c *jinja.Call, in any) (bool, error) {
	const forms = `[0-9a-f]{2}([-:])[0-9a-f]{2}(\1[0-9a-f]{2}){4}|[0-9a-f]{4}(\.[0-9a-f]{4}){2}|[0-9a-f]{6}-?[0-9a-f]{6}`
	if _, isText := in.(string); !isText {
		return false, fmt.Errorf("%s needs a string, not %s", c.Name, value.TypeName(in))
	}
	return re.MustCompile(forms, re.IgnoreCase).FullMatch(value.Str(in)) != nil, c.Bind()
}
