package facts

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func selinuxFacts(h *host) table {
	selinux := table{"status": "disabled"}
	if enforce, mounted := h.lookup("/sys/fs/selinux/enforce"); mounted && h.exists("/etc/selinux/config") {
		config := h.assignments("/etc/selinux/config")
		selinux = table{
			"status": "enabled", "mode": kit.Pick(enforce == "1", "enforcing", "permissive"), "policyvers": h.readInt("/sys/fs/selinux/policyvers"),
			"config_mode": config["SELINUX"], "type": config["SELINUXTYPE"],
		}
	}
	return table{"selinux": selinux, "selinux_python_present": true}
}

func apparmorFacts(h *host) table {
	return table{"apparmor": table{"status": kit.Pick(h.exists("/sys/kernel/security/apparmor"), "enabled", "disabled")}}
}

func fipsFacts(h *host) table { return table{"fips": h.read("/proc/sys/crypto/fips_enabled") == "1"} }

func chrootFacts(h *host) table {
	ours, ourErr := os.Stat(h.root + "/")
	inits, initErr := os.Stat(h.root + "/proc/1/root/.")
	differs := ourErr == nil && initErr == nil && !os.SameFile(ours, inits)
	return table{"is_chroot": differs || h.Environ.Get("debian_chroot") != ""}
}

func capabilityFacts(ctx context.Context, h *host) table {
	facts := table{"system_capabilities": "N/A", "system_capabilities_enforced": "N/A"}
	// An agent keeps the capabilities that it started with.
	for line := range strings.Lines(h.stableOutput(ctx, "capsh", "--print")) {
		name, current := cutField(line)
		if name != "Current" {
			continue
		}
		held := []string{}
		if current != "=ep" {
			_, list, _ := strings.Cut(current, "=")
			held = value.Map(strings.Split(list, ","), strings.TrimSpace)
		}
		facts["system_capabilities"], facts["system_capabilities_enforced"] = held, value.Str(current != "=ep")
	}
	return facts
}

func cmdlineFacts(h *host) table {
	words, err := shlex.Split(h.read("/proc/cmdline"))
	if err != nil || len(words) == 0 {
		return nil
	}
	last, every := value.NewDict(len(words)), value.NewDict(len(words))
	for _, word := range words {
		name, text, found := strings.Cut(word, "=")
		setting := kit.Pick[any](found, text, true)
		last.Set(name, setting)
		switch earlier := every.Get(name).(type) {
		case *value.List:
			earlier.Items = append(earlier.Items, setting)
		case string:
			every.Set(name, value.NewList(earlier, setting))
		default:
			every.Set(name, setting)
		}
	}
	return table{"cmdline": last, "proc_cmdline": every}
}

// zone reads the time zone anew, as an earlier task may have changed it.
func (h *host) zone() *time.Location {
	if name, set := h.Environ.Lookup("TZ"); set {
		if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
			return zone
		}
	}
	data, _ := os.ReadFile(h.root + "/etc/localtime")
	if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
		return zone
	}
	return time.UTC
}

func dateTimeFacts(now time.Time) table {
	epoch := strconv.FormatInt(now.Unix(), 10)
	summerName := now.Format("MST")
	for _, month := range []time.Month{time.January, time.July} {
		if then := time.Date(now.Year(), month, 1, 0, 0, 0, 0, now.Location()); then.IsDST() {
			summerName = then.Format("MST")
		}
	}
	daysSinceMonday := (int(now.Weekday()) + 6) % 7
	return table{"date_time": table{
		"year": now.Format("2006"), "month": now.Format("01"), "day": now.Format("02"),
		"hour": now.Format("15"), "minute": now.Format("04"), "second": now.Format("05"),
		"date": now.Format(time.DateOnly), "time": now.Format(time.TimeOnly), "epoch": epoch, "epoch_int": epoch,
		"weekday": now.Format("Monday"), "weekday_number": strconv.Itoa(int(now.Weekday())),
		"weeknumber":          fmt.Sprintf("%02d", (now.YearDay()+6-daysSinceMonday)/7),
		"iso8601":             now.UTC().Format("2006-01-02T15:04:05Z"),
		"iso8601_micro":       now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601_basic":       strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"iso8601_basic_short": now.Format("20060102T150405"),
		"tz":                  now.Format("MST"), "tz_dst": summerName, "tz_offset": now.Format("-0700"),
	}}
}

func envFacts(h *host) table {
	env := table{}
	for _, pair := range h.Environ {
		name, text, _ := strings.Cut(pair, "=")
		env[name] = text
	}
	return table{"env": env}
}

func loadFacts(h *host) table {
	var one, five, fifteen float64
	if _, err := fmt.Sscan(h.read("/proc/loadavg"), &one, &five, &fifteen); err != nil {
		return nil
	}
	return table{"loadavg": table{"1m": one, "5m": five, "15m": fifteen}}
}

func hostKeyFacts(h *host) table {
	facts := table{}
	for _, folder := range []string{"/etc", "/etc/openssh", "/etc/ssh"} {
		for _, algorithm := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
			name := "ssh_host_key_" + algorithm + "_public"
			if words := strings.Fields(h.read(folder + "/ssh_host_" + algorithm + "_key.pub")); len(words) >= 2 {
				facts[name+"_keytype"], facts[name] = words[0], words[1]
			}
		}
	}
	return facts
}

func userFacts(ctx context.Context, h *host) table {
	facts := table{
		"real_user_id": os.Getuid(), "effective_user_id": os.Geteuid(),
		"real_group_id": os.Getgid(), "effective_group_id": os.Getegid(),
	}
	user, found := sys.LookupUID(ctx, os.Getuid())
	// Accounts may share a number, so the login name decides between them.
	if name := h.Environ.Get("LOGNAME"); name != "" && name != user.Name {
		if named, known := sys.LookupUser(ctx, name); known {
			user, found = named, true
		}
	}
	if found {
		facts["user_id"], facts["user_uid"], facts["user_gid"] = user.Name, user.UID, user.GID
		facts["user_gecos"], facts["user_dir"], facts["user_shell"] = user.Comment, user.Home, user.Shell
	}
	return facts
}

func dnsFacts(h *host) table {
	dns := table{}
	var servers, sorted []string
	options := table{}
	for _, line := range h.lines("/etc/resolv.conf") {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch words[0] {
		case "nameserver":
			servers = append(servers, words[1:]...)
			dns["nameservers"] = servers
		case "domain":
			dns["domain"] = words[1]
		case "search":
			dns["search"] = words[1:]
		case "sortlist":
			sorted = append(sorted, words[1:]...)
			dns["sortlist"] = sorted
		case "options":
			for _, option := range words[1:] {
				name, text, found := strings.Cut(option, ":")
				options[name] = kit.Pick[any](found, text, true)
			}
			dns["options"] = options
		}
	}
	return table{"dns": dns}
}

func fibreChannelFacts(h *host) table {
	names := []string{}
	for _, adapter := range h.list("/sys/class/fc_host") {
		names = append(names, strings.TrimPrefix(h.read("/sys/class/fc_host/"+adapter+"/port_name"), "0x"))
	}
	return table{"fibre_channel_wwn": slices.DeleteFunc(names, in([]string{""}))}
}

func iscsiFacts(h *host) table {
	return table{"iscsi_iqn": h.assignments("/etc/iscsi/initiatorname.iscsi")["InitiatorName"]}
}

// InChroot returns the is_chroot fact of the task's host.
func InChroot(t *kit.Task) bool { return chrootFacts(newHost(t, ""))["is_chroot"] == true }
