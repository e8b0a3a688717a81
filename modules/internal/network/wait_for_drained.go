package network

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// drained returns the test that the port has no connections, by the kernel's tables.
func (w *waiter) drained(ctx context.Context) (func(context.Context) (bool, error), error) {
	stateNames := []string{1: "ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT", "CLOSE", "CLOSE_WAIT", "LAST_ACK", "LISTEN", "CLOSING"}
	var states []int
	for _, name := range w.ConnectionStates {
		if states = append(states, slices.Index(stateNames, name)); states[len(states)-1] < 1 {
			return nil, kit.Failf("unknown active_connection_state (%s) defined", name)
		}
	}
	own, err := resolve(ctx, w.Host)
	if err != nil {
		return nil, err
	}
	excluded, err := resolve(ctx, w.ExcludeHosts...)
	isActive := func(line string) bool {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			return false
		}
		local, peer := kernelAddress(fields[1]), kernelAddress(fields[2])
		state, _ := strconv.ParseInt(fields[3], 16, 0)
		return int(local.Port()) == *w.Port && slices.Contains(states, int(state)) && !slices.Contains(excluded, peer.Addr()) &&
			(slices.Contains(own, local.Addr()) || slices.ContainsFunc(own, netip.Addr.IsUnspecified))
	}
	return func(context.Context) (bool, error) {
		table, err := os.ReadFile("/proc/net/tcp")
		if err != nil {
			return false, kit.Failf("state=drained needs Linux's /proc/net/tcp: %v", err)
		}
		table6, _ := os.ReadFile("/proc/net/tcp6") // IPv6 may be off
		return !slices.ContainsFunc(strings.Split(string(table)+string(table6), "\n"), isActive), nil
	}, err
}

func resolve(ctx context.Context, hosts ...string) (addresses []netip.Addr, err error) {
	for _, host := range hosts {
		found, err := sys.LookupHost(ctx, host)
		if err != nil {
			return nil, err
		}
		for _, text := range found {
			if address, err := netip.ParseAddr(text); err == nil {
				addresses = append(addresses, address.Unmap())
			}
		}
	}
	return addresses, nil
}

// kernelAddress reads "0100007F:0016", whose address is in words of the machine's byte order.
func kernelAddress(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(number))
}
