// Package ipaddr holds the filters and tests of ansible.utils for IP and MAC addresses.
package ipaddr

import (
	"cmp"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Filters returns the filters by their short names.
func Filters() map[string]jinja.FilterFunc {
	filters := map[string]jinja.FilterFunc{
		"cidr_merge":          cidrMerge,
		"hwaddr":              hwaddr,
		"ip4_hex":             ip4Hex,
		"ipaddr":              queryFilter(0),
		"ipcut":               ipcut,
		"ipmath":              ipmath,
		"ipsubnet":            ipsubnet,
		"ipv4":                queryFilter(4),
		"ipv6":                queryFilter(6),
		"ipv6form":            ipv6form,
		"ipwrap":              ipwrap,
		"macaddr":             hwaddr,
		"network_in_network":  containment(network.bounds),
		"network_in_usable":   containment(network.usable),
		"next_nth_usable":     nthUsable(1),
		"nthhost":             nthhost,
		"previous_nth_usable": nthUsable(-1),
		"reduce_on_network":   reduceOnNetwork,
		"slaac":               slaac,
		"usable_range":        usableRange,
	}
	for name, filter := range filters {
		filters[name] = func(c *jinja.Call, in any) (any, error) {
			v, err := filter(c, in)
			if name == "ipv6form" || name == "ipcut" {
				return v, err
			}
			given := value.Strings(in)
			return value.MapLeaves(v, func(leaf any) any {
				if text, isText := leaf.(string); isText && strings.Contains(text, "::") && !slices.Contains(given, text) {
					return addressInText().ReplaceAllStringFunc(text, withDottedTail)
				}
				return leaf
			}), err
		}
	}
	return filters
}

var addressInText = lazy.Regexp(`[0-9a-f:.]+`)

// withDottedTail writes an address of ::/96 as the C library does, with an IPv4 address at its end.
func withDottedTail(text string) string {
	addr, err := netip.ParseAddr(text)
	if err != nil || !strings.HasPrefix(text, "::") || strings.Count(text, ":") != 3 || addr.Is4In6() {
		return text
	}
	return "::" + netip.AddrFrom4([4]byte(addr.AsSlice()[12:])).String()
}

func notAnAddress(c *jinja.Call, in any) error {
	return fmt.Errorf("%s needs a valid IP address or network, which this %s is not", c.Name, value.TypeName(in))
}

// required reads a filter's input, and binds its arguments.
func required(c *jinja.Call, in any, params ...any) (network, error) {
	n, ok := parse(in, 0)
	if !ok {
		return n, notAnAddress(c, in)
	}
	return n, c.Bind(params...)
}

// bareAddress is required for an input that may have no prefix length and may not be a number.
func bareAddress(c *jinja.Call, in any, params ...any) (network, error) {
	if _, err := netip.ParseAddr(value.Str(in)); err != nil {
		return network{}, fmt.Errorf("%s needs a valid IP address, without a prefix length", c.Name)
	}
	return required(c, in, params...)
}

func wholeNumber(c *jinja.Call, v any) (*big.Int, error) {
	n, ok := new(big.Int).SetString(value.Str(v), 10)
	if !ok {
		return nil, fmt.Errorf("%s needs a whole number, not %s", c.Name, value.Repr(v))
	}
	return n, nil
}

// answer gives False for what is no address of the version, which may be 0 for any.
// For a list it gives the answers that are true.
func answer(in any, query string, version int) (any, error) {
	items, isList := value.Items(in)
	if u, isUndefined := in.(*jinja.Undefined); isUndefined && !u.Blank() {
		return nil, u
	} else if !isList {
		n, ok := parse(in, version)
		if !ok || version != 0 && version != n.version() {
			return false, nil
		}
		return n.query(query)
	}
	answers := value.NewList()
	for _, item := range items {
		v, err := answer(item, query, version)
		if err != nil {
			return nil, err
		}
		if value.Truthy(v) {
			answers.Items = append(answers.Items, v)
		}
	}
	return answers, nil
}

func queryFilter(fixedVersion int) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		var query, alias string
		version := fixedVersion
		if err := c.Bind("query?", &query, "version?", &version, "alias?", &alias); err != nil {
			return nil, err
		}
		switch in.(type) {
		case string, bool, int, *big.Int, *value.List:
			return answer(in, query, version)
		}
		return nil, jinja.Mismatch(notAnAddress(c, in))
	}
}

func ipwrap(c *jinja.Call, in any) (any, error) {
	var query string
	if err := c.Bind("query?", &query); err != nil {
		return nil, err
	}
	// A lone value is wrapped as the query answers it, and an item of a list as it was written.
	wrap := func(item any, asAnswered bool) any {
		selected, _ := answer(item, query, 0)
		if !value.Truthy(selected) {
			return item
		} else if asAnswered {
			item = selected
		}
		wrapped, _ := answer(item, "wrap", 0)
		return wrapped
	}
	switch in := in.(type) {
	case string, bool:
		return wrap(in, true), nil
	case *value.List:
		return value.NewList(value.Map(in.Items, func(item any) any { return wrap(item, false) })...), nil
	}
	return nil, jinja.Mismatch(notAnAddress(c, in))
}

func ipmath(c *jinja.Call, in any) (any, error) {
	var amount any
	n, err := required(c, in, "amount", &amount)
	if err != nil {
		return nil, err
	}
	if isDigits(value.Str(in)) {
		return nil, notAnAddress(c, in)
	}
	if flag, isBool := amount.(bool); isBool {
		amount, _ = jinja.Index(flag)
	}
	by, err := wholeNumber(c, amount)
	if err != nil {
		return nil, err
	}
	if addr := offset(n.Addr(), by); addr.IsValid() {
		return addr.String(), nil
	}
	return nil, fmt.Errorf("%s: the result is outside the range of IP addresses", c.Name)
}

func nthhost(c *jinja.Call, in any) (any, error) {
	var query any
	if err := c.Bind("query?", &query); err != nil {
		return nil, err
	}
	n, ok := parse(in, 0)
	i, err := wholeNumber(c, query)
	if !ok || err != nil {
		return false, nil
	}
	addr, inside := n.nth(i)
	return orFalse(when(inside, addr.String())), nil
}

func nthUsable(direction int) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		var amount any
		if err := c.Bind("offset", &amount); err != nil {
			return nil, err
		}
		if value.Is[bool](amount) {
			amount, _ = jinja.Index(amount)
		}
		steps, err := wholeNumber(c, amount)
		if err != nil && amount != nil { // None is refused only beside an address
			return nil, err
		}
		n, ok := parse(in, 0)
		if !ok && in != 0 {
			return false, nil
		} else if !ok || err != nil {
			return nil, err
		}
		addr := offset(n.Addr(), steps.Mul(steps, big.NewInt(int64(direction))))
		if !addr.IsValid() && n.hostBits() > 0 {
			return nil, fmt.Errorf("%s: the result is outside the range of IP addresses", c.Name)
		}
		return when(n.hostBits() > 0 && n.canUse(addr), addr.String()), nil
	}
}

// orLowest takes what is no address for 0.0.0.0, as the filters that compare ranges do.
func orLowest(v any) network {
	if n, ok := parse(v, 0); ok {
		return n
	}
	return networkOf(netip.IPv4Unspecified(), 32)
}

// bounds returns a network's address and its broadcast address. One that has none ends where it starts.
func (n network) bounds() (first, last netip.Addr) {
	if n.hostBits() <= 1 {
		return n.first(), n.first()
	}
	return n.first(), n.last()
}

// liesWithin compares addresses as numbers, whatever their versions.
func (n network) liesWithin(low, high netip.Addr) bool {
	first, last := n.bounds()
	return toNumber(low).Cmp(toNumber(first)) <= 0 && toNumber(last).Cmp(toNumber(high)) <= 0
}

func containment(limits func(network) (low, high netip.Addr)) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		var test any
		err := c.Bind("test", &test)
		return orLowest(test).liesWithin(limits(orLowest(in))), err
	}
}

// listOption reads a list as a module's option is read: text is split at commas, and a number is one item.
func listOption(c *jinja.Call, v any) ([]string, error) {
	switch v := v.(type) {
	case string:
		return strings.Split(v, ","), nil
	case *value.List, bool, int, *big.Int, float64:
		if u := jinja.FindUndefined(v); u != nil {
			return nil, u
		}
		return value.Strings(v), nil
	}
	return nil, jinja.WrongType(c, "a list", v)
}

func reduceOnNetwork(c *jinja.Call, in any) (any, error) {
	var within any
	if err := c.Bind("network", &within); err != nil {
		return nil, err
	}
	addresses, err := listOption(c, in)
	low, high := orLowest(within).bounds()
	return value.From(slices.DeleteFunc(addresses, func(address string) bool { return !orLowest(address).liesWithin(low, high) })), err
}

func ip4Hex(c *jinja.Call, in any) (any, error) {
	var delimiter string
	n, err := bareAddress(c, in, "delimiter?", &delimiter)
	if err == nil && n.version() != 4 {
		err = fmt.Errorf("%s needs an IPv4 address", c.Name)
	}
	return strings.ReplaceAll(fmt.Sprintf("% x", n.Addr().AsSlice()), " ", delimiter), err
}

func ipcut(c *jinja.Call, in any) (any, error) {
	var bits int
	n, err := bareAddress(c, in, "amount", &bits)
	if err != nil {
		return nil, err
	}
	groups, groupBits, separator := hextets(n.Addr()), 16, ":"
	if n.Addr().Is4() {
		groups, groupBits, separator = strings.Split(n.Addr().String(), "."), 8, "."
	}
	if bits%groupBits != 0 {
		return nil, fmt.Errorf("%s: the amount must be a multiple of %d for this address", c.Name, groupBits)
	}
	if count := bits / groupBits; count < 0 {
		groups = groups[max(0, len(groups)+count):]
	} else {
		groups = groups[:min(count, len(groups))]
	}
	return strings.Join(groups, separator), nil
}

func ipv6form(c *jinja.Call, in any) (any, error) {
	var format string
	n, err := bareAddress(c, in, "format", &format)
	switch {
	case err != nil:
		return nil, err
	case format == "expand" && n.Addr().Is4In6():
		return "0000:0000:0000:0000:0000:ffff:" + n.Addr().Unmap().String(), nil
	case format == "expand":
		return n.Addr().StringExpanded(), nil
	case format == "compress":
		return n.Addr().String(), nil
	case format == "x509":
		return strings.Join(hextets(n.Addr()), ":"), nil
	}
	return nil, fmt.Errorf("%s: the format must be expand, compress or x509", c.Name)
}

func usableRange(c *jinja.Call, in any) (any, error) {
	const mostHostBits = 24
	n, err := required(c, in)
	if err != nil {
		return nil, err
	}
	if n.hostBits() > mostHostBits {
		return nil, fmt.Errorf("%s: the network is too large to list", c.Name)
	}
	var addresses []string
	for addr := n.first(); n.Contains(addr); addr = addr.Next() {
		addresses = append(addresses, addr.String())
	}
	return value.DictOf("usable_ips", addresses, "number_of_ips", len(addresses)), nil
}

func ipsubnet(c *jinja.Call, in any) (any, error) {
	var query string
	var index any
	if err := c.Bind("query?", &query, "index?", &index); err != nil {
		return nil, err
	}
	n, ok := parse(value.Str(in), 0)
	if !ok || query == "" {
		return orFalse(when(ok, n.Masked().String())), nil
	}
	outer, ok := parse(query, 0)
	switch {
	case isDigits(query):
		return n.resized(c, prefixLength(query, n.Addr()), index)
	case !ok || !outer.holds(n):
		return nil, fmt.Errorf("%s: %s is not in the subnet %s", c.Name, n, query)
	}
	position := new(big.Int).Sub(toNumber(n.first()), toNumber(outer.first()))
	return position.Rsh(position, uint(n.hostBits())).Add(position, big.NewInt(1)).String(), nil
}

// resized counts or picks among a network's subnets of some length, or picks among an address's supernets.
func (n network) resized(c *jinja.Call, bits int, index any) (any, error) {
	width, isAddress := n.Addr().BitLen(), n.hostBits() == 0
	switch {
	case bits < 0 || bits > width, index == nil && !isAddress && bits < n.Bits():
		return nil, fmt.Errorf("%s: %s has no subnets of length %d", c.Name, n, bits)
	case index == nil && isAddress:
		return networkOf(n.Addr(), bits).Masked().String(), nil
	case index == nil:
		return powerOfTwo(bits - n.Bits()).String(), nil
	}
	i, err := wholeNumber(c, index)
	if err != nil {
		return nil, err
	}
	count := powerOfTwo(max(0, bits-n.Bits()))
	if isAddress {
		count = big.NewInt(int64(width - bits))
	}
	if i.Sign() < 0 && (isAddress || bits >= n.Bits()) {
		i.Add(i, count)
	}
	switch {
	case isAddress && (i.Sign() < 0 || i.Cmp(count) >= 0):
		return nil, fmt.Errorf("%s: %s has no supernet with that index", c.Name, n)
	case i.Sign() < 0 || i.Cmp(count) >= 0:
		return false, nil
	case isAddress:
		return networkOf(n.Addr(), bits+int(i.Int64())).Masked().String(), nil
	}
	return networkOf(offset(n.first(), i.Lsh(i, uint(width-bits))), bits).String(), nil
}

func cidrMerge(c *jinja.Call, in any) (any, error) {
	action := jinja.String("merge")
	if err := c.Bind("action?", &action); err != nil {
		return nil, err
	}
	items, isList := value.Items(in)
	if !isList || action != "merge" && action != "span" {
		return nil, fmt.Errorf("%s takes a list, and the action merge or span", c.Name)
	}
	networks := make([]network, len(items))
	for i, item := range items {
		var ok bool
		if networks[i], ok = parse(item, 0); !ok || isDigits(value.Str(item)) {
			return nil, notAnAddress(c, item)
		}
	}
	if action == "span" {
		return span(networks)
	}
	slices.SortFunc(networks, func(a, b network) int { return cmp.Or(a.first().Compare(b.first()), a.Bits()-b.Bits()) })
	var merged []network
	for _, n := range networks {
		if last := len(merged) - 1; last >= 0 && merged[last].holds(n) {
			merged[last].Prefix = merged[last].Masked()
			continue
		}
		for len(merged) > 0 && merged[len(merged)-1].Bits() == n.Bits() && n.parent().holds(merged[len(merged)-1]) {
			merged, n = merged[:len(merged)-1], n.parent()
		}
		merged = append(merged, n)
	}
	// A network that touches no other keeps its host bits.
	for i := 1; i < len(merged); i++ {
		if before, after := &merged[i-1], &merged[i]; before.last().Next() == after.first() {
			before.Prefix, after.Prefix = before.Masked(), after.Masked()
		}
	}
	return value.From(value.Map(merged, network.String)), nil
}

func (n network) parent() network { return network{Prefix: networkOf(n.Addr(), n.Bits()-1).Masked()} }

func span(networks []network) (any, error) {
	if len(networks) == 0 {
		return nil, nil
	}
	cover := networks[0]
	for _, n := range networks {
		if n.version() != cover.version() {
			return nil, fmt.Errorf("no network spans both IPv4 and IPv6 addresses")
		}
		for !cover.holds(n) {
			cover = cover.parent()
		}
	}
	return cover.String(), nil
}
