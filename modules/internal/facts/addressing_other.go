//go:build !linux

package facts

import (
	"net"
	"net/netip"
)

// readAddressing lists the addresses. Routes are read only on Linux.
func readAddressing() (addressing, error) {
	var state addressing
	interfaces, err := net.Interfaces()
	for _, device := range interfaces {
		assigned, _ := device.Addrs()
		for _, a := range assigned {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil {
				state.addresses = append(state.addresses, address{prefix: prefix, device: device.Name, label: device.Name})
			}
		}
	}
	return state, err
}
