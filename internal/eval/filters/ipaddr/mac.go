package ipaddr

import (
	"encoding/hex"
	"fmt"
	"math/big"

	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// parseMAC reads six bytes written in one, two, three or six groups, or as a short decimal number.
func parseMAC(v any) ([]byte, bool) {
	if text := value.Str(v); isDigits(text) && len(text) < 11 {
		number, _ := new(big.Int).SetString(text, 10)
		return number.FillBytes(make([]byte, 6)), true
	}
	groups := strings.Split(strings.NewReplacer("-", ":", ".", ":").Replace(value.Str(v)), ":")
	width := 12 / len(groups)
	var digits string
	for _, group := range groups {
		if group == "" || len(group) > width || len(groups) < 3 && len(group) < width || len(groups) == 4 {
			return nil, false
		}
		digits += strings.Repeat("0", width-len(group)) + group
	}
	mac, err := hex.DecodeString(digits)
	return mac, err == nil && len(mac) == 6
}

func hwaddr(c *jinja.Call, in any) (any, error) {
	var query, alias string
	if err := c.Bind("query?", &query, "alias?", &alias); err != nil {
		return nil, err
	}
	m, ok := parseMAC(in)
	switch {
	case query == "":
		return when(ok, value.Str(in)), nil
	case query == "bool":
		return when(ok, true), nil
	case !ok:
		return nil, fmt.Errorf("%s: not a hardware address", c.Name)
	}
	switch query {
	case "bare":
		return fmt.Sprintf("%X", m), nil
	case "cisco":
		return fmt.Sprintf("%x.%x.%x", m[:2], m[2:4], m[4:]), nil
	case "eui48", "win":
		return strings.ReplaceAll(fmt.Sprintf("% X", m), " ", "-"), nil
	case "int":
		return value.Int(new(big.Int).SetBytes(m)), nil
	case "linux":
		return strings.ReplaceAll(fmt.Sprintf("% x", m), " ", ":"), nil
	case "pgsql", "postgresql", "psql":
		return fmt.Sprintf("%x:%x", m[:3], m[3:]), nil
	case "unix":
		return fmt.Sprintf("%x:%x:%x:%x:%x:%x", m[0], m[1], m[2], m[3], m[4], m[5]), nil
	}
	return nil, fmt.Errorf("%s: unknown filter type: %s", c.Name, query)
}

// slaac gives the address that an interface configures for itself in a network.
func slaac(c *jinja.Call, in any) (any, error) {
	var query string
	if err := c.Bind("query?", &query); err != nil {
		return nil, err
	}
	n, ok := parse(in, 0)
	m, isMAC := parseMAC(query)
	if !ok || !isMAC || n.version() != 6 {
		return false, nil
	}
	identifier := new(big.Int).SetBytes([]byte{m[0] ^ 2, m[1], m[2], 0xff, 0xfe, m[3], m[4], m[5]})
	addr := offset(n.first(), identifier)
	return orFalse(when(addr.IsValid(), addr.String())), nil
}
