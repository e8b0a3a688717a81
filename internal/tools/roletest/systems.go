package roletest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// system names a preset of facts.
type system string

const defaultSystem system = "ubuntu-24.04"

type preset struct{ distribution, version, release, family, packages, services, kernel string }

// Tests depend on these values, so a preset is never changed or removed.
func presets() map[system]preset {
	return map[system]preset{
		"almalinux-9":  {"AlmaLinux", "9.4", "Seafoam Ocelot", "RedHat", "dnf", "systemd", "5.14.0"},
		"alpine-3":     {"Alpine", "3.20.0", "NA", "Alpine", "apk", "openrc", "6.6.0"},
		"amazon-2023":  {"Amazon", "2023", "NA", "RedHat", "dnf", "systemd", "6.1.0"},
		"centos-7":     {"CentOS", "7.9", "Core", "RedHat", "yum", "systemd", "3.10.0"},
		"debian-12":    {"Debian", "12.7", "bookworm", "Debian", "apt", "systemd", "6.1.0"},
		"debian-13":    {"Debian", "13.1", "trixie", "Debian", "apt", "systemd", "6.12.0"},
		"fedora-40":    {"Fedora", "40", "", "RedHat", "dnf", "systemd", "6.8.0"},
		"opensuse-15":  {"openSUSE Leap", "15.6", "6", "Suse", "zypper", "systemd", "6.4.0"},
		"rhel-9":       {"RedHat", "9.4", "Plow", "RedHat", "dnf", "systemd", "5.14.0"},
		"rocky-9":      {"Rocky", "9.4", "Blue Onyx", "RedHat", "dnf", "systemd", "5.14.0"},
		"ubuntu-22.04": {"Ubuntu", "22.04", "jammy", "Debian", "apt", "systemd", "5.15.0"},
		"ubuntu-24.04": {"Ubuntu", "24.04", "noble", "Debian", "apt", "systemd", "6.8.0"},
	}
}

func systemNames() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(presets())) {
		names = append(names, string(name))
	}
	return names
}

// facts returns the preset's facts for the nth host of an inventory, counting from 0.
func (s system) facts(host string, n int) *value.Dict {
	p := presets()[cmp.Or(s, defaultSystem)]
	major, _, _ := strings.Cut(p.version, ".")
	short, domain, _ := strings.Cut(host, ".")
	address, mac := fmt.Sprintf("192.0.2.%d", n%240+10), fmt.Sprintf("02:00:00:00:%02x:%02x", n/256%256, n%256)
	ipv4 := value.DictOf("address", address, "netmask", "255.255.255.0", "network", "192.0.2.0", "broadcast", "192.0.2.255", "prefix", "24")
	return value.DictOf(
		"distribution", p.distribution, "distribution_version", p.version, "distribution_major_version", major,
		"distribution_release", p.release, "os_family", p.family, "pkg_mgr", p.packages, "service_mgr", p.services,
		"system", "Linux", "kernel", p.kernel, "architecture", "x86_64", "machine", "x86_64", "userspace_bits", "64",
		"hostname", short, "nodename", host, "fqdn", host, "domain", domain,
		"default_ipv4", overlay(ipv4, value.DictOf("interface", "eth0", "alias", "eth0", "gateway", "192.0.2.1", "macaddress", mac, "mtu", 1500)),
		"default_ipv6", value.NewDict(0), "all_ipv4_addresses", []string{address}, "all_ipv6_addresses", value.NewList(),
		"interfaces", []string{"eth0"}, "eth0", value.DictOf("device", "eth0", "active", true, "type", "ether", "ipv4", ipv4, "macaddress", mac, "mtu", 1500),
		"dns", value.DictOf("nameservers", []string{"192.0.2.1"}),
		"processor_count", 1, "processor_cores", 4, "processor_vcpus", 4, "processor_nproc", 4,
		"memtotal_mb", 8192, "memfree_mb", 4096, "swaptotal_mb", 0, "swapfree_mb", 0, "mounts", value.NewList(), "devices", value.NewDict(0),
		"virtualization_type", "kvm", "virtualization_role", "guest", "fips", false,
		"selinux", value.DictOf("status", "disabled"), "apparmor", value.DictOf("status", "disabled"),
		"user_id", "root", "user_uid", 0, "user_gid", 0, "user_dir", "/root", "user_shell", "/bin/sh",
		"env", value.DictOf("HOME", "/root", "USER", "root", "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
		"python_version", "3.12.0", "python", value.DictOf("executable", "/usr/bin/python3", "version", value.DictOf("major", 3, "minor", 12, "micro", 0)),
		"date_time", value.DictOf("date", "2025-01-01", "time", "00:00:00", "year", "2025", "month", "01", "day", "01", "hour", "00", "minute", "00",
			"second", "00", "epoch", "1735689600", "iso8601", "2025-01-01T00:00:00Z", "iso8601_basic_short", "20250101T000000", "tz", "UTC"),
		"local", value.NewDict(0),
	)
}

// prefixed names facts as the setup module does. They may be given with or without the prefix.
func prefixed(facts *value.Dict) *value.Dict {
	named := value.NewDict(facts.Len())
	for name, v := range facts.All() {
		named.Set("ansible_"+strings.TrimPrefix(name, "ansible_"), v)
	}
	return named
}

// factsOf returns what gathering finds on a host.
func (t *trial) factsOf(name string) *value.Dict {
	own := &host{}
	if i := slices.IndexFunc(t.Hosts, func(h *host) bool { return h.name == name }); i >= 0 {
		own = t.Hosts[i]
	}
	listed := t.project.Inventory.Hosts()
	n := slices.Index(listed, t.project.Inventory.Host(name))
	if n < 0 {
		n = len(listed)
	}
	facts := prefixed(cmp.Or(own.System, t.System).facts(name, n))
	return value.Merge(value.Merge(facts, prefixed(t.Facts)), prefixed(own.Facts))
}
