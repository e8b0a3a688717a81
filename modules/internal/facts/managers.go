package facts

import (
	"context"
	"runtime"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// PackageManager returns the pkg_mgr fact of the task's host.
func PackageManager(t *kit.Task) string { return newHost(t, "").packageManager() }

// ServiceManager returns the service_mgr fact of the task's host.
func ServiceManager(t *kit.Task) string { return newHost(t, "").serviceManager() }

func (h *host) packageManager() string {
	// A system may have another family's tools installed, so its own family decides first.
	switch family := h.distribution().Family; {
	case family == "Debian":
		return "apt"
	case family == "RedHat" && h.exists("/run/ostree-booted"):
		return "atomic_container"
	case family == "RedHat":
		for _, program := range []string{"/usr/bin/dnf", "/usr/bin/microdnf"} {
			if target := h.target(program); target == "dnf5" {
				return "dnf5"
			} else if target != "" {
				return "dnf"
			}
		}
		return kit.Pick(h.exists("/usr/bin/yum"), "yum", "unknown")
	}
	for _, candidate := range [][2]string{
		{"/usr/bin/swupd", "swupd"}, {"/usr/bin/xbps-install", "xbps"}, {"/usr/bin/emerge", "portage"},
		{"/sbin/apk", "apk"}, {"/opt/homebrew/bin/brew", "homebrew"}, {"/usr/local/bin/brew", "homebrew"},
		{"/opt/local/bin/port", "macports"}, {"/bin/opkg", "opkg"}, {"/usr/bin/pacman", "pacman"},
		{"/usr/sbin/urpmi", "urpmi"}, {"/usr/bin/zypper", "zypper"}, {"/usr/bin/apt-get", "apt"},
		{"/usr/bin/dnf5", "dnf5"}, {"/usr/bin/dnf", "dnf"}, {"/usr/bin/yum", "yum"}, {"/usr/bin/rpm-ostree", "atomic_container"},
	} {
		if h.exists(candidate[0]) {
			return candidate[1]
		}
	}
	return "unknown"
}

func (h *host) serviceManager() string {
	switch first := h.read("/proc/1/comm"); {
	case runtime.GOOS == "darwin" && h.root == "":
		return "launchd"
	case first == "procd":
		return "openwrt_init"
	case first == "runit-init":
		return "runit"
	case first == "openrc-init":
		return "openrc"
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		return first
	case h.exists("/run/systemd/system"):
		return "systemd"
	case h.exists("/sbin/initctl") && h.exists("/etc/init"):
		return "upstart"
	case h.exists("/sbin/openrc"):
		return "openrc"
	case h.target("/sbin/init") == "systemd":
		return "systemd"
	case h.exists("/etc/init.d"):
		return "sysvinit"
	case h.exists("/etc/dinit.d"):
		return "dinit"
	}
	return "service"
}

func systemdFacts(ctx context.Context, h *host) table {
	if !h.exists("/run/systemd/system") {
		return nil
	}
	first, features, _ := strings.Cut(h.stableOutput(ctx, "systemctl", "--version"), "\n")
	words := strings.Fields(first)
	if len(words) < 2 {
		return nil
	}
	return table{"systemd": table{"version": atoi(words[1]), "features": strings.TrimSpace(features)}}
}
