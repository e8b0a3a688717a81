package facts

import (
	"slices"
	"strings"
)

// virtualFacts looks for containers first and hypervisors next. The first that is found gives the type.
func virtualFacts(h *host) table {
	kind, role := "NA", "NA"
	technologies := map[string][]string{"guest": {}, "host": {}}
	found := func(seen bool, as, name string, also ...string) {
		if !seen {
			return
		}
		if kind == "NA" {
			kind, role = name, as
		}
		for _, technology := range append(also, name) {
			if !slices.Contains(technologies[as], technology) {
				technologies[as] = append(technologies[as], technology)
			}
		}
	}
	has := strings.Contains
	cgroups, environ := h.read("/proc/1/cgroup"), "\x00"+h.read("/proc/1/environ")
	found(has(cgroups, "/docker/") || has(cgroups, "/docker-"), "guest", "docker", "container")
	found(has(cgroups, "/lxc/") || has(cgroups, "/machine.slice/machine-lxc"), "guest", "lxc", "container")
	found(has(cgroups, "/system.slice/containerd.service"), "guest", "containerd", "container")
	found(has(environ, "\x00container=lxc"), "guest", "lxc", "container")
	found(has(environ, "\x00container=podman"), "guest", "podman", "container")
	found(has(environ, "\x00container=") && kind == "NA", "guest", "container")
	found(h.exists("/proc/vz") && h.exists("/proc/bc"), "host", "openvz")
	found(h.exists("/proc/vz") && !h.exists("/proc/bc"), "guest", "openvz", "container")
	manager := h.read("/run/systemd/container")
	found(manager != "", "guest", manager, "container")
	found(h.exists("/.dockerenv") || h.exists("/.dockerinit"), "guest", "docker", "container")

	xenControl := has(h.read("/proc/xen/capabilities"), "control_d")
	found(xenControl, "host", "xen")
	found(h.exists("/proc/xen") && !xenControl, "guest", "xen")
	for _, name := range h.hypervisors() {
		found(true, "guest", name)
	}

	modules := "\n" + h.read("/proc/modules")
	found(has(modules, "\nkvm "), "host", "kvm")
	found(has(modules, "\nvboxdrv "), "host", "virtualbox")
	found(has(modules, "\nvirtio "), "guest", "kvm", "virtio")
	found(h.exists("/dev/kvm"), "host", "kvm")
	return table{
		"virtualization_type": kind, "virtualization_role": role,
		"virtualization_tech_guest": technologies["guest"], "virtualization_tech_host": technologies["host"],
	}
}

// hypervisors names those that the firmware or the processor tells of.
func (h *host) hypervisors() []string {
	product, vendor := h.read(dmiFolder+"product_name"), h.read(dmiFolder+"sys_vendor")
	bios, processor := h.read(dmiFolder+"bios_vendor"), h.read("/proc/cpuinfo")
	kvmProducts := []string{"KVM", "KVM Server", "Bochs", "AHV"}
	kvmVendors := []string{"QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix", "Hetzner"}
	var names []string
	for _, sign := range []struct {
		name string
		seen bool
	}{
		{"oVirt", vendor == "oVirt"},
		{"RHEV", product == "RHEV Hypervisor"},
		{"kvm", slices.Contains(kvmProducts, product)},
		{"VMware", strings.HasPrefix(product, "VMware")},
		{"openstack", product == "OpenStack Compute" || product == "OpenStack Nova"},
		{"xen", bios == "Xen"},
		{"virtualbox", bios == "innotek GmbH"},
		{"kvm", slices.Contains(kvmVendors, bios) || slices.Contains(kvmVendors, vendor)},
		{"KubeVirt", vendor == "KubeVirt"},
		{"VirtualPC", vendor == "Microsoft Corporation"},
		{"parallels", strings.HasPrefix(vendor, "Parallels")},
		{"openstack", vendor == "OpenStack Foundation"},
		{"kvm", strings.Contains(processor, "QEMU Virtual CPU")},
		{"uml", strings.Contains(processor, "User Mode Linux")},
	} {
		if sign.seen {
			names = append(names, sign.name)
		}
	}
	return names
}
