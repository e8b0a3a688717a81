package facts

import (
	"cmp"
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// readAddressing asks the kernel over netlink. No packet leaves the host.
func readAddressing() (addressing, error) {
	var state addressing
	interfaces, err := net.Interfaces()
	if err != nil {
		return state, err
	}
	names := map[int]string{}
	for _, device := range interfaces {
		names[device.Index] = device.Name
	}
	messages, err := dump(unix.RTM_GETADDR, unix.RTM_NEWADDR)
	if err != nil {
		return state, err
	}
	for _, m := range messages {
		if a, ok := parseAddress(m, names); ok {
			state.addresses = append(state.addresses, a)
		}
	}
	// The default route is the one to these public addresses, which honours policy routing.
	state.default4 = routeTo(netip.AddrFrom4([4]byte{8, 8, 8, 8}), names)
	state.default6 = routeTo(netip.MustParseAddr("2404:6800:400a:800::1012"), names)
	messages, err = dump(unix.RTM_GETROUTE, unix.RTM_NEWROUTE)
	for _, m := range messages {
		// The header is a struct rtmsg: family, dst_len, src_len, tos, table, protocol, scope, type.
		if m.Data[4] == unix.RT_TABLE_LOCAL && m.Data[7] == unix.RTN_LOCAL {
			if destination, ok := netip.AddrFromSlice(attributes(m)[unix.RTA_DST]); ok {
				state.local = append(state.local, netip.PrefixFrom(destination, int(m.Data[1])))
			}
		}
	}
	return state, err
}

func dump(request int, answer uint16) ([]syscall.NetlinkMessage, error) {
	data, err := syscall.NetlinkRIB(request, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	return messagesOf(answer, data)
}

func messagesOf(kind uint16, data []byte) ([]syscall.NetlinkMessage, error) {
	all, err := syscall.ParseNetlinkMessage(data)
	return slices.DeleteFunc(all, func(m syscall.NetlinkMessage) bool { return m.Header.Type != kind }), err
}

func attributes(m syscall.NetlinkMessage) map[uint16][]byte {
	list, _ := syscall.ParseNetlinkRouteAttr(&m)
	byType := make(map[uint16][]byte, len(list))
	for _, attribute := range list {
		byType[attribute.Attr.Type] = attribute.Value
	}
	return byType
}

func ipText(raw []byte) string {
	if ip, ok := netip.AddrFromSlice(raw); ok {
		return ip.String()
	}
	return ""
}

// parseAddress reads a struct ifaddrmsg (family, prefixlen, flags, scope, index) and its attributes.
func parseAddress(m syscall.NetlinkMessage, names map[int]string) (address, bool) {
	attrs := attributes(m)
	raw := attrs[unix.IFA_LOCAL] // on a point-to-point link IFA_ADDRESS is the peer's
	if raw == nil {
		raw = attrs[unix.IFA_ADDRESS]
	}
	ip, ok := netip.AddrFromSlice(raw)
	device := names[int(binary.NativeEndian.Uint32(m.Data[4:]))]
	scopes := map[byte]string{unix.RT_SCOPE_UNIVERSE: "global", unix.RT_SCOPE_SITE: "site", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_HOST: "host"}
	return address{
		prefix: netip.PrefixFrom(ip, int(m.Data[1])), device: device,
		label:     cmp.Or(unix.ByteSliceToString(attrs[unix.IFA_LABEL]), device),
		broadcast: ipText(attrs[unix.IFA_BROADCAST]),
		scope:     cmp.Or(scopes[m.Data[3]], strconv.Itoa(int(m.Data[3]))),
		secondary: m.Data[2]&unix.IFA_F_SECONDARY != 0,
	}, ok && device != ""
}

// routeTo is "ip route get". The route is empty if there is none.
func routeTo(destination netip.Addr, names map[int]string) route {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return route{}
	}
	defer unix.Close(socket)
	raw, family := destination.AsSlice(), uint8(unix.AF_INET)
	if destination.Is6() {
		family = unix.AF_INET6
	}
	attributeSize := unix.SizeofRtAttr + len(raw)
	request, _ := binary.Append(nil, binary.NativeEndian, struct {
		unix.NlMsghdr
		unix.RtMsg
		unix.RtAttr
	}{
		unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + unix.SizeofRtMsg + attributeSize), Type: unix.RTM_GETROUTE, Flags: unix.NLM_F_REQUEST},
		unix.RtMsg{Family: family, Dst_len: uint8(destination.BitLen())},
		unix.RtAttr{Len: uint16(attributeSize), Type: unix.RTA_DST},
	})
	if unix.Sendto(socket, append(request, raw...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return route{}
	}
	answer := make([]byte, 4096)
	size, _, err := unix.Recvfrom(socket, answer, 0)
	if err != nil {
		return route{}
	}
	messages, _ := messagesOf(unix.RTM_NEWROUTE, answer[:size])
	if len(messages) == 0 || messages[0].Data[7] != unix.RTN_UNICAST {
		return route{}
	}
	attrs := attributes(messages[0])
	found := route{source: ipText(attrs[unix.RTA_PREFSRC]), gateway: ipText(attrs[unix.RTA_GATEWAY])}
	if index := attrs[unix.RTA_OIF]; len(index) == 4 {
		found.device = names[int(binary.NativeEndian.Uint32(index))]
	}
	return found
}
