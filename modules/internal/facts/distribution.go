package facts

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Distribution identifies an operating system by the names that playbooks compare with.
type Distribution struct {
	Name, Family, Version, Release string

	minor         string // set only for the systems that have the fact
	file, variety string // the file that settled the name, and the kind of file it was taken for
	marker        string // the text that was looked for in it
}

// DistributionOf identifies the task's host.
func DistributionOf(t *kit.Task) Distribution { return newHost(t, "").distribution() }

const osReleasePath = "/etc/os-release"

var (
	dottedVersion = lazy.Regexp(`\d+(\.\d+)?`)
	codenameIn    = lazy.Regexp(`\((\D+)\)|,\s*(\D+)`)
	macOSVersion  = lazy.Regexp(`ProductVersion</key>\s*<string>([^<]+)`)
)

func (h *host) identify() Distribution {
	if runtime.GOOS == "darwin" && h.root == "" {
		d := Distribution{Name: "MacOSX", Family: "Darwin", Release: uname().release}
		if m := macOSVersion().FindStringSubmatch(h.read("/System/Library/CoreServices/SystemVersion.plist")); m != nil {
			d.Version = m[1]
		}
		return d
	}
	file := osReleasePath
	if !h.exists(file) {
		file = "/usr/lib/os-release"
	}
	release := h.assignments(file)
	d := Distribution{
		Name: cmp.Or(release["NAME"], "OtherLinux"), Version: release["VERSION_ID"], Release: h.codename(release),
		file: file, variety: "NA",
	}
	id, family := release["ID"], release["ID"]+" "+release["ID_LIKE"]
	major, minor, _ := strings.Cut(d.Version, ".")
	switch {
	case h.exists("/etc/oracle-release"):
		d.Name, d.file, d.variety, d.marker = "OracleLinux", "/etc/oracle-release", "OracleLinux", "Oracle Linux"
	case id == "amzn":
		d.Name, d.variety = "Amazon", "Amazon"
	case strings.Contains(h.read("/etc/centos-release"), "CentOS Stream"):
		d.Name, d.Release, d.file, d.variety = "CentOS", "Stream", "/etc/centos-release", "CentOS"
	case h.read("/etc/redhat-release") != "":
		h.identifyRedHat(&d, id)
	case h.exists("/etc/alpine-release"):
		d.Name, d.Version, d.file, d.variety = "Alpine", h.read("/etc/alpine-release"), "/etc/alpine-release", "Alpine"
	case h.exists("/etc/arch-release"):
		d.Name, d.file, d.variety = "Archlinux", "/etc/arch-release", "Archlinux"
	case id == "arch":
		d.Name, d.variety = "Archlinux", "Archlinux"
	case h.exists("/etc/gentoo-release"):
		d.Name, d.file, d.variety = "Gentoo", "/etc/gentoo-release", "Gentoo"
	case h.exists("/etc/openwrt_release"):
		d.Name, d.file, d.variety = "OpenWrt", "/etc/openwrt_release", "OpenWrt"
	case strings.Contains(family, "suse") || strings.HasPrefix(id, "sle"):
		d.variety = "SUSE"
		if strings.HasPrefix(id, "opensuse") {
			d.Release = minor
		} else if major != "" {
			d.Release = cmp.Or(minor, "0")
		}
		if h.target("/etc/products.d/baseproduct") == "SLES_SAP.prod" {
			d.Name = "SLES_SAP"
		}
	case id == "flatcar":
		d.Name, d.variety = "Flatcar", "Flatcar"
	case id == "clear-linux-os":
		d.Release, d.variety = id, "ClearLinux"
	case debianName(id) != "":
		d.Name, d.variety = debianName(id), "Debian"
		if precise := h.read("/etc/debian_version"); d.Name == "Debian" {
			_, d.minor, _ = strings.Cut(precise, ".")
			if id == "debian" {
				d.Version = cmp.Or(precise, d.Version)
			}
		}
	}
	d.Version, d.Family = cmp.Or(d.Version, "NA"), familyOf(d.Name)
	return d
}

func (h *host) identifyRedHat(d *Distribution, id string) {
	d.file, d.variety = "/etc/redhat-release", "RedHat"
	banner := h.read(d.file)
	if d.Name = strings.Fields(banner)[0]; strings.Contains(banner, "Red Hat") {
		d.Name, d.marker = "RedHat", "Red Hat"
	}
	// CentOS 7 has its minor release only in the banner.
	if id == "centos" || d.Version == "" {
		d.Version = cmp.Or(dottedVersion().FindString(banner), d.Version)
	}
}

func (h *host) codename(release map[string]string) string {
	for _, key := range []string{"VERSION_CODENAME", "UBUNTU_CODENAME"} {
		if name, set := release[key]; set {
			return name
		}
	}
	if m := codenameIn().FindStringSubmatch(release["VERSION"]); m != nil {
		return m[1] + m[2]
	}
	return cmp.Or(h.assignments("/etc/lsb-release")["DISTRIB_CODENAME"], "NA")
}

func debianName(id string) string {
	return map[string]string{
		"debian": "Debian", "raspbian": "Debian", "ubuntu": "Ubuntu", "kali": "Kali", "parrot": "Parrot",
		"devuan": "Devuan", "linuxmint": "Linux Mint", "cumulus-linux": "Cumulus Linux", "steamos": "SteamOS",
		"uos": "Uos", "deepin": "Deepin", "Deepin": "Deepin",
	}[id]
}

func familyOf(name string) string {
	for family, members := range map[string]string{
		"RedHat": "RHEL|Fedora|CentOS|Scientific|SLC|Ascendos|CloudLinux|PSBM|OracleLinux|OVS|OEL|Amazon|Virtuozzo|XenServer|" +
			"Alibaba|EulerOS|openEuler|AlmaLinux|Rocky|TencentOS|EuroLinux|Kylin Linux Advanced Server|MIRACLE",
		"Debian": "Ubuntu|Raspbian|Neon|KDE neon|Linux Mint|SteamOS|Devuan|Kali|Cumulus Linux|Pop!_OS|Parrot|" +
			"Pardus GNU/Linux|Uos|Deepin|OSMC",
		"Suse": "SuSE|SLES|SLED|openSUSE|openSUSE Tumbleweed|SLES_SAP|SUSE_LINUX|openSUSE Leap|ALP-Dolomite|SL-Micro|" +
			"openSUSE MicroOS",
		"Archlinux":  "Antergos|Manjaro|Manjaro Linux",
		"Gentoo":     "Funtoo",
		"ClearLinux": "Clear Linux OS|Clear Linux Mix",
	} {
		if strings.Contains("|"+members+"|", "|"+name+"|") {
			return family
		}
	}
	return name
}

func distributionFacts(h *host) table {
	d := h.distribution()
	major, _, _ := strings.Cut(d.Version, ".")
	facts := table{
		"distribution": d.Name, "os_family": d.Family, "distribution_release": d.Release,
		"distribution_version": d.Version, "distribution_major_version": major,
	}
	if d.minor != "" {
		facts["distribution_minor_version"] = d.minor
	}
	if d.marker != "" {
		facts["distribution_file_search_string"] = d.marker
	}
	if d.file != "" && h.exists(d.file) {
		facts["distribution_file_path"], facts["distribution_file_variety"] = d.file, d.variety
		if h.read(d.file) != "" {
			facts["distribution_file_parsed"] = true
		}
	}
	return facts
}

// lsbFacts answers as lsb_release would where that is installed, from the files that it reads.
func lsbFacts(h *host) table {
	lsb := table{}
	file := h.assignments("/etc/lsb-release")
	for fact, key := range map[string]string{
		"id": "DISTRIB_ID", "release": "DISTRIB_RELEASE", "description": "DISTRIB_DESCRIPTION", "codename": "DISTRIB_CODENAME",
	} {
		if text, set := file[key]; set {
			lsb[fact] = text
		}
	}
	if len(lsb) == 0 && h.exists("/usr/bin/lsb_release") {
		release, d := h.assignments(osReleasePath), h.distribution()
		lsb = table{"id": d.Name, "release": cmp.Or(release["VERSION_ID"], "n/a"), "description": release["PRETTY_NAME"], "codename": d.Release}
		if d.Family == "RedHat" {
			lsb["release"], lsb["description"] = d.Version, h.read(d.file)
		}
	}
	if release, set := lsb["release"].(string); set {
		lsb["major_release"], _, _ = strings.Cut(release, ".")
	}
	return table{"lsb": lsb}
}
