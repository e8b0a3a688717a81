package roletest

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
)

// What is here is part of the format: it is what a host has before a test gives it anything.

// baseSystem is what every host has, or what those of one family add. Its lists are words.
type baseSystem struct{ folders, emptyFiles, users, groups string }

var baseSystems = map[string]baseSystem{
	"": {
		folders: `/boot /dev/shm /media /mnt /opt /proc /run /srv /sys /usr/bin /usr/sbin /usr/share /usr/src /usr/lib/systemd/system
			/usr/local/bin /usr/local/sbin /usr/local/etc /usr/local/lib /usr/local/share /usr/local/src
			/var/cache /var/lib /var/log /var/mail /var/opt /var/spool /var/tmp
			/etc/cron.d /etc/cron.hourly /etc/cron.daily /etc/cron.weekly /etc/cron.monthly /etc/default /etc/init.d /etc/logrotate.d
			/etc/modprobe.d /etc/modules-load.d /etc/pam.d /etc/profile.d /etc/security/limits.d /etc/skel /etc/ssh/sshd_config.d
			/etc/ssl/certs /etc/sudoers.d /etc/sysctl.d /etc/systemd/system /etc/tmpfiles.d /etc/udev/rules.d`,
		emptyFiles: `/etc/crontab /etc/environment /etc/fstab /etc/issue /etc/login.defs /etc/motd /etc/profile /etc/security/limits.conf
			/etc/ssh/ssh_config /etc/ssh/sshd_config /etc/sudoers /etc/sysctl.conf`,
		users:  "daemon:x:1:1::/:/usr/sbin/nologin bin:x:2:2::/:/usr/sbin/nologin nobody:x:65534:65534::/:/usr/sbin/nologin",
		groups: "daemon:x:1: bin:x:2: sys:x:3: adm:x:4: tty:x:5: disk:x:6: mail:x:8: users:x:100: systemd-journal:x:190:",
	},
	"Debian": {
		folders: `/etc/apt/apt.conf.d /etc/apt/keyrings /etc/apt/preferences.d /etc/apt/sources.list.d /etc/apt/trusted.gpg.d
			/etc/ssl/private /usr/local/share/ca-certificates /usr/share/keyrings /var/backups`,
		emptyFiles: "/etc/apt/sources.list /etc/bash.bashrc /etc/modules",
		users:      "www-data:x:33:33::/var/www:/usr/sbin/nologin",
		groups:     "sudo:x:27: www-data:x:33: shadow:x:42: staff:x:50: nogroup:x:65534:",
	},
	"RedHat": {
		folders:    "/etc/dnf /etc/pki/ca-trust/source/anchors /etc/pki/rpm-gpg /etc/pki/tls/certs /etc/pki/tls/private /etc/selinux /etc/sysconfig /etc/yum.repos.d",
		emptyFiles: "/etc/bashrc /etc/dnf/dnf.conf /etc/selinux/config /etc/yum.conf",
		groups:     "wheel:x:10: nobody:x:65534:",
	},
	"Suse":   {folders: "/etc/sysconfig /etc/zypp/repos.d", groups: "wheel:x:10: shadow:x:15: nobody:x:65534:"},
	"Alpine": {folders: "/etc/apk /etc/conf.d", emptyFiles: "/etc/apk/repositories", groups: "wheel:x:10: shadow:x:42: nobody:x:65534:"},
}

// install makes m a fresh host of the system that the facts describe. Nothing can be in the way of its writes.
func (m *machine) install(facts *value.Dict, level compat.Level) {
	m.state, m.level, m.manager = overlay.NewBare(), level, facts.Text("ansible_pkg_mgr")
	m.root, m.disk = m.state.Begin(overlay.Task{}, overlay.Root), m.state.Disk()
	m.absent, m.stubs, m.seenTo, m.secret = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	m.settled, m.checksums = map[string]string{}, map[string]string{}
	common, own := baseSystems[""], baseSystems[facts.Text("ansible_os_family")]
	for folder := range strings.FieldsSeq(common.folders + " " + own.folders) {
		_ = m.disk.MkdirAll(folder, 0o755)
	}
	for link, target := range map[string]string{"/bin": "usr/bin", "/sbin": "usr/sbin", "/lib": "usr/lib", "/var/run": "/run"} {
		_ = m.disk.Symlink(target, link)
	}
	for file := range strings.FieldsSeq(common.emptyFiles + " " + own.emptyFiles) {
		_ = m.disk.Overwrite(file, nil, 0o644)
	}
	lines := func(words ...string) string {
		return strings.Join(strings.Fields(strings.Join(words, " ")), "\n") + "\n"
	}
	name, version := facts.Text("ansible_distribution"), value.Str(facts.Get("ansible_distribution_version"))
	for file, text := range map[string]string{
		"/etc/passwd":      lines("root:x:0:0:root:/root:/bin/sh", common.users, own.users),
		"/etc/group":       lines("root:x:0:", common.groups, own.groups),
		"/etc/hostname":    facts.Text("ansible_nodename") + "\n",
		"/etc/hosts":       "127.0.0.1 localhost\n::1 localhost\n",
		"/etc/resolv.conf": "nameserver 192.0.2.1\n",
		"/etc/os-release":  fmt.Sprintf("NAME=%q\nID=%s\nVERSION_ID=%q\n", name, strings.ToLower(strings.ReplaceAll(name, " ", "-")), version),
	} {
		_ = m.disk.Overwrite(file, []byte(text), 0o644)
	}
	for file, mode := range map[string]uint32{"/etc/sudoers": 0o440, "/var/tmp": 0o1777, "/dev/shm": 0o1777} {
		_ = m.disk.Chmod(file, mode)
	}
}
