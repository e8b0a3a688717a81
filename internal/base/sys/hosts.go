package sys

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// nsswitchFile is a variable for the tests.
var nsswitchFile = "/etc/nsswitch.conf"

var hostsLine = lazy.Regexp(`(?m)^\s*hosts:([^#\n]*)`)

// hostsNeedNSS reports whether names have a source that a static program cannot ask, such as mDNS or libvirt.
func hostsNeedNSS() bool {
	text, _ := os.ReadFile(nsswitchFile)
	line := hostsLine().FindSubmatch(text)
	return line != nil && slices.ContainsFunc(strings.Fields(string(line[1])), func(word string) bool {
		return word != "files" && word != "dns" && !strings.ContainsAny(word, "[=]")
	})
}

// getentHosts returns the words of each line that getent prints, or nothing if Go's resolver is to answer.
func getentHosts(ctx context.Context, database, key string) (lines [][]string) {
	if key == "" || key[0] == '-' || !hostsNeedNSS() {
		return nil
	}
	outcome, _ := Run(ctx, Command{Argv: []string{"getent", database, key}, Env: os.Environ()})
	for line := range strings.Lines(outcome.Stdout) {
		if words := strings.Fields(line); len(words) > 1 {
			lines = append(lines, words)
		}
	}
	return lines
}

// nssAddresses asks the C library, which has the last word on the order of the sources.
func nssAddresses(ctx context.Context, name string) (addresses []string) {
	if _, err := netip.ParseAddr(name); err == nil {
		return nil
	}
	for _, words := range getentHosts(ctx, "ahosts", name) {
		if _, err := netip.ParseAddr(words[0]); err == nil && !slices.Contains(addresses, words[0]) {
			addresses = append(addresses, words[0])
		}
	}
	return addresses
}

// LookupHost returns a host's addresses from every source that nsswitch.conf names.
func LookupHost(ctx context.Context, name string) ([]string, error) {
	if addresses := nssAddresses(ctx, name); addresses != nil {
		return addresses, nil
	}
	return net.DefaultResolver.LookupHost(ctx, name)
}

// NamesOf returns the names of a host's first address, from the same sources. It has none if they are slow to answer.
func NamesOf(ctx context.Context, host string, patience time.Duration) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	addresses, _ := LookupHost(ctx, host)
	if len(addresses) == 0 {
		return nil
	} else if lines := getentHosts(ctx, "hosts", addresses[0]); lines != nil {
		return lines[0][1:]
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0])
	return value.Map(names, func(name string) string { return strings.TrimSuffix(name, ".") })
}

// Qualified returns the first of a host's names that has a domain, or else the first.
func Qualified(names []string) string {
	return names[max(slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }), 0)]
}

// Dial connects to a host that any of those sources knows. A timeout of zero is none.
func Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: timeout}
	host, port, _ := net.SplitHostPort(address)
	var addresses []string
	for _, found := range nssAddresses(ctx, host) {
		if isV6 := strings.Contains(found, ":"); isV6 && network != "tcp4" || !isV6 && network != "tcp6" {
			addresses = append(addresses, net.JoinHostPort(found, port))
		}
	}
	if addresses == nil {
		return dialer.DialContext(ctx, network, address)
	}
	return dialFirst(ctx, dialer, network, addresses)
}

// dialFirst gives each address a head start on the rest, so that a silent one does not use up the time.
func dialFirst(ctx context.Context, dialer *net.Dialer, network string, addresses []string) (net.Conn, error) {
	const headStart = 300 * time.Millisecond
	type attempt struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts, returned := make(chan attempt), make(chan struct{})
	defer close(returned)
	try := func(address string) {
		conn, err := dialer.DialContext(ctx, network, address)
		select {
		case attempts <- attempt{conn, err}:
		case <-returned:
			if err == nil {
				conn.Close()
			}
		}
	}
	var firstErr error
	for started, failed := 0, 0; failed < len(addresses); {
		if started < len(addresses) {
			go try(addresses[started])
			started++
		}
		select {
		case a := <-attempts:
			if a.err == nil {
				return a.conn, nil
			}
			firstErr = cmp.Or(firstErr, a.err)
			failed++
		case <-time.After(headStart):
		}
	}
	return nil, firstErr
}
