package ipaddr

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A network is an address with a prefix length. The address need not be the network's first.
type network struct {
	netip.Prefix
	given     any  // the value that it was read from
	hasPrefix bool // whether that named a prefix length
}

// parse reads an address or a network. An address may be a number, and a prefix a netmask or a hostmask.
// A number is an IPv4 address if it fits one, unless version is 6.
func parse(v any, version int) (network, bool) {
	if _, isBool := v.(bool); isBool || v == 0 {
		return network{}, false
	}
	host, mask, hasPrefix := strings.Cut(value.Str(v), "/")
	n := network{given: v, hasPrefix: hasPrefix}
	addr, err := netip.ParseAddr(host)
	number, isNumber := new(big.Int).SetString(host, 10)
	if isNumber = isNumber && isDigits(host); isNumber {
		if addr = fromNumber(number, 32); !addr.IsValid() || version == 6 {
			addr = fromNumber(number, 128)
		}
	} else if err != nil || addr.Zone() != "" {
		return n, false
	}
	bits := addr.BitLen()
	if hasPrefix {
		bits = prefixLength(mask, addr)
	}
	n.Prefix = netip.PrefixFrom(addr, bits)
	if isNumber {
		n.given = n.String()
	}
	return n, n.IsValid()
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// prefixLength returns -1 for a mask that is not valid.
func prefixLength(mask string, addr netip.Addr) int {
	if bits, err := strconv.Atoi(mask); err == nil {
		return bits
	}
	maskAddr, _ := netip.ParseAddr(mask)
	for _, kind := range []func(network) netip.Addr{network.netmask, network.hostmask} {
		for bits := range addr.BitLen() + 1 {
			if kind(networkOf(addr, bits)) == maskAddr {
				return bits
			}
		}
	}
	return -1
}

func networkOf(addr netip.Addr, bits int) network {
	return network{Prefix: netip.PrefixFrom(addr, bits)}
}

func toNumber(addr netip.Addr) *big.Int { return new(big.Int).SetBytes(addr.AsSlice()) }

// fromNumber returns the zero Addr if n does not fit.
func fromNumber(n *big.Int, bits int) netip.Addr {
	if n.Sign() < 0 || n.BitLen() > bits {
		return netip.Addr{}
	}
	addr, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, bits/8)))
	return addr
}

func offset(addr netip.Addr, by *big.Int) netip.Addr {
	return fromNumber(new(big.Int).Add(toNumber(addr), by), addr.BitLen())
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func (n network) version() int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

func (n network) hostBits() int     { return n.Addr().BitLen() - n.Bits() }
func (n network) size() *big.Int    { return powerOfTwo(n.hostBits()) }
func (n network) first() netip.Addr { return n.Masked().Addr() }
func (n network) last() netip.Addr  { return offset(n.first(), toNumber(n.hostmask())) }
func (n network) isFirst() bool     { return n.Addr() == n.first() }

// isHost reports whether the address is not merely its network's name. In a /31 both are hosts.
func (n network) isHost() bool { return n.hostBits() <= 1 || !n.isFirst() }

func (n network) hostmask() netip.Addr {
	return fromNumber(new(big.Int).Sub(n.size(), big.NewInt(1)), n.Addr().BitLen())
}

func (n network) netmask() netip.Addr {
	bits := n.Addr().BitLen()
	return fromNumber(new(big.Int).Sub(powerOfTwo(bits), n.size()), bits)
}

// usable returns the first and last addresses that a host can have.
func (n network) usable() (first, last netip.Addr) {
	if n.hostBits() <= 1 {
		return n.first(), n.last()
	}
	return n.first().Next(), n.last().Prev()
}

func (n network) canUse(addr netip.Addr) bool {
	first, last := n.usable()
	return addr.IsValid() && first.Compare(addr) <= 0 && addr.Compare(last) <= 0
}

func (n network) holds(other network) bool {
	return n.Contains(other.first()) && n.Bits() <= other.Bits()
}

// nth returns an address of the network, counting from its end if i is negative.
func (n network) nth(i *big.Int) (netip.Addr, bool) {
	if i.Sign() < 0 {
		i = new(big.Int).Add(i, n.size())
	}
	addr := offset(n.first(), i)
	return addr, n.Contains(addr)
}

func inAny(addr netip.Addr, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return netip.MustParsePrefix(p).Contains(addr) })
}

const sharedSpace = "100.64.0.0/10"

// isSpecial reports whether IANA's special-purpose registries mark addr as not globally reachable.
func isSpecial(addr netip.Addr) bool {
	return inAny(addr, sharedSpace+` 0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
		192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`) &&
		!inAny(addr, `192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28`)
}
