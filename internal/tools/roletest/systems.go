package roletest

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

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

// facts returns the preset's facts for the nth host of an inventory, counting from 0, at a time.
func (s system) facts(host string, n int, now time.Time) *value.Dict {
	p := presets()[cmp.Or(s, defaultSystem)]
	major, minor, _ := strings.Cut(p.version, ".")
	short, domain, _ := strings.Cut(host, ".")
	mac := fmt.Sprintf("02:00:00:00:%02x:%02x", n/256%256, n%256)
	lsb, selinux, filesystem := value.NewDict(0), value.DictOf("status", "disabled"), "ext4"
	switch p.family {
	case "Debian":
		lsb = value.DictOf("id", p.distribution, "description", p.distribution+" "+p.version, "release", p.version, "major_release", major, "codename", p.release)
		if p.distribution == "Debian" {
			lsb.Set("release", major)
		}
	case "RedHat":
		mode := map[bool]string{false: "enforcing", true: "permissive"}[p.distribution == "Amazon"]
		selinux, filesystem = value.DictOf("status", "enabled", "mode", mode, "config_mode", mode, "type", "targeted", "policyvers", 33), "xfs"
	}
	var processor []string
	for core := range 4 {
		processor = append(processor, strconv.Itoa(core), "GenuineIntel", "Intel Xeon Processor")
	}
	const blockSize, blocks, inodes = 4096, 25 << 20, 6 << 20
	rootMount := value.DictOf("mount", "/", "device", "/dev/vda1", "fstype", filesystem, "options", "rw,relatime", "uuid", "00000000-0000-4000-8000-000000000001",
		"size_total", blocks*blockSize, "size_available", blocks/2*blockSize, "block_size", blockSize, "block_total", blocks, "block_available", blocks/2,
		"block_used", blocks/2, "inode_total", inodes, "inode_available", inodes/2, "inode_used", inodes/2, "dump", 0, "passno", 0)
	cmdline := value.DictOf("BOOT_IMAGE", "/boot/vmlinuz-"+p.kernel, "root", "/dev/vda1", "ro", true)
	releaseFile, variety := p.releaseFile()
	facts := value.DictOf(
		"distribution", p.distribution, "distribution_version", p.version, "distribution_major_version", major,
		"distribution_release", p.release, "os_family", p.family, "pkg_mgr", p.packages, "service_mgr", p.services,
		"distribution_file_path", releaseFile, "distribution_file_variety", variety, "distribution_file_parsed", true,
		"kernel_version", "#1 SMP", "userspace_architecture", "x86_64", "machine_id", fmt.Sprintf("%032x", n+1), "is_chroot", false, "uptime_seconds", 3600,
		"system_vendor", "QEMU", "product_name", "Standard PC", "product_uuid", fmt.Sprintf("00000000-0000-4000-8001-%012x", n+1),
		"real_user_id", 0, "real_group_id", 0, "effective_user_id", 0, "effective_group_id", 0, "user_gecos", "root",
		"system", "Linux", "kernel", p.kernel, "architecture", "x86_64", "machine", "x86_64", "userspace_bits", "64",
		"hostname", short, "nodename", host, "fqdn", host, "domain", domain,
		"default_ipv4", value.DictOf("interface", "eth0", "alias", "eth0", "macaddress", mac, "mtu", 1500),
		"default_ipv6", value.NewDict(0), "all_ipv4_addresses", value.NewList(), "all_ipv6_addresses", value.NewList(),
		"interfaces", []string{"eth0"}, "eth0", value.DictOf("device", "eth0", "active", true, "type", "ether", "macaddress", mac, "mtu", 1500),
		"dns", value.DictOf("nameservers", []string{"192.0.2.1"}),
		"lsb", lsb, "cmdline", cmdline, "proc_cmdline", cmdline, "processor", processor, "processor_threads_per_core", 1,
		"memory_mb", value.DictOf("real", value.DictOf("total", 8192, "used", 4096, "free", 4096), "nocache", value.DictOf("used", 2048, "free", 6144),
			"swap", value.DictOf("total", 0, "used", 0, "free", 0, "cached", 0)),
		"processor_count", 1, "processor_cores", 4, "processor_vcpus", 4, "processor_nproc", 4,
		"memtotal_mb", 8192, "memfree_mb", 4096, "swaptotal_mb", 0, "swapfree_mb", 0, "mounts", value.NewList(rootMount), "devices", value.NewDict(0),
		"virtualization_type", "kvm", "virtualization_role", "guest", "fips", false,
		"selinux", selinux, "selinux_python_present", true, "apparmor", value.DictOf("status", "disabled"),
		"user_id", "root", "user_uid", 0, "user_gid", 0, "user_dir", "/root", "user_shell", "/bin/sh",
		"env", value.DictOf("HOME", "/root", "USER", "root", "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
		"python_version", "3.12.0", "python", value.DictOf("executable", "/usr/bin/python3", "version", value.DictOf("major", 3, "minor", 12, "micro", 0)),
		"date_time", value.DictOf("date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly), "year", now.Format("2006"), "month", now.Format("01"),
			"day", now.Format("02"), "hour", now.Format("15"), "minute", now.Format("04"), "second", now.Format("05"), "epoch", strconv.FormatInt(now.Unix(), 10),
			"iso8601", now.Format(time.RFC3339), "iso8601_basic_short", now.Format("20060102T150405"), "tz", "UTC"),
		"local", value.NewDict(0),
	)
	if p.distribution == "Debian" {
		facts.Set("distribution_minor_version", minor)
	}
	return facts
}

// releaseFile returns the file by which gathering tells the distribution, and the name of its kind.
func (p preset) releaseFile() (path, variety string) {
	switch {
	case p.distribution == "Amazon":
		return "/etc/os-release", "Amazon"
	case p.family == "RedHat":
		return "/etc/redhat-release", "RedHat"
	case p.family == "Alpine":
		return "/etc/alpine-release", "Alpine"
	case p.family == "Suse":
		return "/etc/os-release", "SUSE"
	}
	return "/etc/os-release", p.family
}

// prefixed names facts as the setup module does. They may be given with or without the prefix.
func prefixed(facts *value.Dict) *value.Dict {
	named := value.NewDict(facts.Len())
	for name, v := range facts.All() {
		named.Set("ansible_"+strings.TrimPrefix(name, "ansible_"), v)
	}
	return named
}

// addAddress gives a host's interface an address. The first of each family is the default.
func addAddress(facts *value.Dict, address netip.Addr) {
	family, bits := "ipv4", 24
	if address.Is6() {
		family, bits = "ipv6", 64
	}
	all := facts.Get("all_" + family + "_addresses").(*value.List)
	if slices.Contains(value.Strings(all), address.String()) {
		return
	}
	if all.Items = append(all.Items, address.String()); len(all.Items) > 1 {
		return
	}
	network := netip.PrefixFrom(address, bits).Masked().Addr()
	own := value.DictOf("address", address.String(), "prefix", strconv.Itoa(bits))
	if address.Is4() {
		last := network.As4()
		last[3] = 255
		own.Update(value.DictOf("netmask", "255.255.255.0", "network", network.String(), "broadcast", netip.AddrFrom4(last).String()))
		facts.Dict("eth0").Set(family, own)
	} else {
		own.Set("scope", "global")
		facts.Dict("eth0").Set(family, value.NewList(own))
	}
	route := value.DictOf("interface", "eth0", "gateway", network.Next().String())
	facts.Set("default_"+family, own.With(route).With(facts.Dict("default_"+family)))
}

// addressesOf returns those that the inventory gives a host. ip and ip6 are Kubespray's names.
func (t *trial) addressesOf(name string) (addresses []netip.Addr) {
	var texts []string
	if host := t.project.Inventory.Host(name); host != nil && len(t.plan.Plays) > 0 {
		if scope, err := t.project.Vars.Scope(host, t.plan.Plays[0].Place()); err == nil {
			for _, variable := range []string{"ansible_host", "ansible_ssh_host", "ip", "ip6"} {
				v, _, _ := scope.Peek(variable) // one that is made from facts has no value yet
				texts = append(texts, value.Str(v))
			}
		}
	}
	for _, text := range append(texts, name) {
		if address, err := netip.ParseAddr(text); err == nil && !address.IsLoopback() {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// factsOf returns what gathering finds on a host, apart from what depends on its state.
func (t *trial) factsOf(name string) *value.Dict {
	own := cmp.Or(t.ownHosts[name], &host{})
	n, listed := t.ranks[name]
	if !listed {
		n = len(t.ranks)
	}
	facts, addresses := cmp.Or(own.System, t.System).facts(name, n, t.phase.start()), t.addressesOf(name)
	if !slices.ContainsFunc(addresses, netip.Addr.Is4) {
		addresses = append(addresses, netip.AddrFrom4([4]byte{192, 0, 2, byte(n%240 + 10)}))
	}
	for _, address := range addresses {
		addAddress(facts, address)
	}
	return value.Merge(value.Merge(prefixed(facts), prefixed(t.Facts)), prefixed(own.Facts))
}
