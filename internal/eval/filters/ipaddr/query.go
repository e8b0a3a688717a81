package ipaddr

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// when returns v if the condition holds, and otherwise None.
func when(condition bool, v any) any {
	if condition {
		return v
	}
	return nil
}

func orFalse(v any) any {
	if v == nil {
		return false
	}
	return v
}

// query answers ipaddr's second argument: a keyword, an index, or a network to be inside.
func (n network) query(query string) (any, error) {
	if answer, known := n.describe(query); known {
		return answer, nil
	}
	if answer, known := n.classify(query); known {
		return answer, nil
	}
	switch query {
	case "first_usable", "last_usable", "range_usable", "next_usable", "previous_usable", "peer":
		return n.neighbour(query)
	}
	if _, isNumber := jinja.ToFloat(query); isNumber {
		i, isIndex := new(big.Int).SetString(query, 10)
		switch {
		case n.hostBits() == 0 && n.hasPrefix:
			return n.String(), nil
		case n.hostBits() == 0:
			return n.Addr().String(), nil
		case !isIndex:
			return false, nil
		}
		addr, inside := n.nth(i)
		return orFalse(when(inside, networkOf(addr, n.Bits()).String())), nil
	}
	if outer, ok := parse(query, 0); ok {
		return when(outer.holds(n), n.given), nil
	}
	return nil, fmt.Errorf("unknown filter type: %s", query)
}

func (n network) describe(query string) (answer any, known bool) {
	addr := n.Addr()
	switch query {
	case "":
		answer = addr.String()
		if n.hasPrefix {
			answer = n.String()
		}
	case "address", "ip":
		answer = when(n.isHost() || addr.Is6(), addr.String())
	case "address/prefix", "gateway", "gw", "host/prefix", "hostnet", "router":
		answer = orFalse(when(n.canUse(addr), n.String()))
	case "bool":
		answer = true
	case "broadcast":
		answer = when(n.hostBits() > 1, n.last().String())
	case "cidr":
		answer = n.String()
	case "host":
		answer = when(n.isHost(), n.String())
	case "hostmask", "wildcard":
		answer = n.hostmask().String()
	case "int":
		answer = value.Int(toNumber(addr))
		if n.hasPrefix {
			answer = fmt.Sprintf("%d/%d", answer, n.Bits())
		}
	case "ip/prefix":
		answer = when(n.hostBits() > 0 && n.isHost(), n.String())
	case "ip_netmask":
		answer = when(n.hostBits() > 0 && n.isHost(), addr.String()+" "+n.netmask().String())
	case "net":
		answer = when(n.hostBits() > 0 && n.isFirst(), n.String())
	case "netmask":
		answer = n.netmask().String()
	case "network", "network_id":
		answer = n.first().String()
	case "network/prefix", "subnet":
		answer = n.Masked().String()
	case "network_netmask":
		answer = n.first().String() + " " + n.netmask().String()
	case "network_wildcard":
		answer = n.first().String() + " " + n.hostmask().String()
	case "prefix":
		answer = n.Bits()
	case "revdns":
		answer = reverseName(addr)
	case "size":
		answer = value.Int(n.size())
	case "size_usable":
		if answer = 2 * n.hostBits(); n.hostBits() > 1 {
			answer = value.Int(new(big.Int).Sub(n.size(), big.NewInt(2)))
		}
	case "type":
		if answer = "address"; n.hostBits() > 0 && n.isFirst() {
			answer = "network"
		}
	case "version":
		answer = n.version()
	default:
		return nil, false
	}
	return answer, true
}

// classify answers the queries that pass a value of some kind on, or convert it to that kind.
func (n network) classify(query string) (answer any, known bool) {
	addr := n.Addr()
	switch query {
	case "link-local":
		answer = when(addr.IsLinkLocalUnicast(), n.given)
	case "lo", "loopback":
		answer = when(addr.IsLoopback(), n.given)
	case "multicast":
		answer = when(addr.IsMulticast(), n.given)
	case "unicast":
		answer = when(!addr.IsMulticast(), n.given)
	case "private":
		answer = when(isSpecial(addr), n.given)
	case "public":
		answer = when(!isSpecial(addr) && !addr.IsMulticast(), n.given)
	case "ipv4":
		if answer = n.given; addr.Is6() {
			embedded := netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
			answer = orFalse(when(n.Bits() >= 96 && inAny(addr, "::/96 ::ffff:0:0/96"), networkOf(embedded, n.Bits()-96).String()))
		}
	case "ipv6":
		if answer = n.given; addr.Is4() {
			answer = networkOf(netip.AddrFrom16(addr.As16()), n.Bits()+96).String()
		}
	case "6to4":
		answer = orFalse(when(inAny(addr, "2002::/16"), n.given))
		if b := addr.AsSlice(); addr.Is4() {
			answer = orFalse(when((n.hostBits() == 0 || !n.isFirst()) && !addr.IsMulticast(), fmt.Sprintf("2002:%x:%x::1/48", b[:2], b[2:])))
		}
	case "wrap":
		if answer = n.given; addr.Is6() && n.hasPrefix {
			answer = fmt.Sprintf("[%s]/%d", addr, n.Bits())
		} else if addr.Is6() {
			answer = "[" + addr.String() + "]"
		}
	default:
		return nil, false
	}
	return answer, true
}

var errNotNetwork = errors.New("Not a network address")

func (n network) neighbour(query string) (any, error) {
	if !n.hasPrefix {
		return nil, errNotNetwork
	}
	first, last := n.usable()
	switch addr := n.Addr(); {
	case query == "peer" && (n.hostBits() == 0 || n.hostBits() > 2 || !n.canUse(addr)):
		return nil, errors.New("Not a point-to-point network")
	case n.hostBits() == 0:
		return nil, nil
	case query == "next_usable" && !addr.Next().IsValid(), query == "previous_usable" && !addr.Prev().IsValid():
		return nil, errors.New("the result is outside the range of IP addresses")
	case query == "next_usable":
		return when(n.canUse(addr.Next()), addr.Next().String()), nil
	case query == "previous_usable":
		return when(n.canUse(addr.Prev()), addr.Prev().String()), nil
	case query == "range_usable":
		return first.String() + "-" + last.String(), nil
	case query == "first_usable", query == "peer" && addr == last:
		return first.String(), nil
	}
	return last.String(), nil
}

func reverseName(addr netip.Addr) string {
	labels, zone := strings.Split(addr.String(), "."), ".in-addr.arpa."
	if addr.Is6() {
		labels, zone = strings.Split(fmt.Sprintf("%x", addr.AsSlice()), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

// hextets returns the eight groups of an IPv6 address, without leading zeros.
func hextets(addr netip.Addr) []string {
	var groups []string
	bytes := addr.As16()
	for pair := range slices.Chunk(bytes[:], 2) {
		groups = append(groups, strconv.FormatInt(int64(pair[0])<<8|int64(pair[1]), 16))
	}
	return groups
}
