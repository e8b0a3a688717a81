"""Modules that change a system, which run on lab hosts alone."""
from __future__ import annotations

from typing import Any

from ..scenario import Subject
from .states import MOSTLY_FILES, folder_with, some_of, text, write

UNIT = "[Service]\nExecStart=/bin/sleep 999\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
NEW_UNIT = f"""{write("/lib/systemd/system/demo.service", UNIT)}
systemctl stop demo; rm -f /etc/systemd/system/{{,multi-user.target.wants/}}demo.service
systemctl daemon-reload; systemctl reset-failed"""
UNIT_STATE = some_of("systemctl start demo", "systemctl enable demo", "systemctl is-active demo || systemctl mask demo")
SHOW_UNIT = "systemctl is-active demo; systemctl is-enabled demo"
UNIT_NAMES = ["demo", "demo", "demo", "demo.service", "no-such-unit"]
NO_ACCOUNTS = "userdel -rf demo; groupdel demo; groupdel team; rm -rf /home/demo /srv/demo /var/mail/demo"
SHOW_ACCOUNTS = """getent passwd demo; getent shadow demo | cut -d: -f2,4-; grep -E 'demo|team' /etc/group
find /home/demo /srv/demo -printf '%p %m %U:%G\\n' | sort"""
CRON_LINES = ["#Ansible: job\n1 2 * * * root old", "#Ansible: other\n@daily root x", "A=1", 'job="é"', "# note", "", "#Ansible: job"]
SYSCTL_LINES = ["vm.swappiness=10", "vm.swappiness = 20", "# note é", "", "net.ipv4.ip_forward=0", "; other", "  fs.file-max\t=\t9"]
FSTAB_LINES = ["tmpfs /mnt/demo tmpfs defaults 0 0", "none /mnt/a\\040b tmpfs ro", "# é", "", "tmpfs  /mnt/demo  tmpfs  size=1m  0  0 # why"]
INSTALL = "update-alternatives --install /usr/local/bin/demo demo"
FOLLOWER = {"name": "demo-help", "link": "/usr/local/bin/demo-help", "path": "/bin/ls"}
INIT_SCRIPT = """#!/bin/sh
### BEGIN INIT INFO
# Provides: old
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
[ "$1" = status ] || echo "$*" >>/run/old.log
case $1 in start) touch /run/old;; stop) rm -f /run/old;; status) test -e /run/old && echo running || exit 3;; esac
"""
LOCALE_LINES = ["en_GB.UTF-8 UTF-8", "# en_GB.UTF-8 UTF-8", "# de_DE ISO-8859-1", "de_DE ISO-8859-1", "#de_DE.UTF-8 UTF-8", "# note", ""]
RULE_TEXTS: dict[str, list[Any]] = {
    "chain": ["INPUT", "DEMO"], "comment": ["a b", "é"], "ctstate": [["NEW", "RELATED"], "NEW"], "destination": ["10.9.0.0/16", "!10.9.0.1"],
    "destination_port": [80, "80:90"], "destination_ports": [["80", "443"]], "dst_range": ["10.9.0.1-10.9.0.5"], "fragment": ["!"],
    "goto": ["DEMO"], "icmp_type": ["echo-request"], "in_interface": ["demo0", "!lo"], "jump": ["ACCEPT", "RETURN"], "limit": ["2/second"],
    "limit_burst": ["3"], "log_prefix": ["p "], "match": [["tcp"], "state", ["conntrack", "iprange"], ["limit"]], "out_interface": ["demo0"], "protocol": ["tcp", "udp", "icmp"],
    "reject_with": ["icmp-port-unreachable"], "rule_num": ["1"], "source": ["10.9.0.2"], "source_port": ["53"],
    "src_range": ["10.9.0.1-10.9.0.5"], "tcp_flags": [{"flags": ["ALL"], "flags_set": ["SYN"]}], "wait": ["1"], "policy": ["ACCEPT"],
    "table": ["filter", "nat"], "uid_owner": ["0"], "gid_owner": ["0"], "to_ports": ["81"], "to_source": ["10.9.0.3"],
    "to_destination": ["10.9.0.3"], "set_dscp_mark": ["8"], "set_dscp_mark_class": ["CS1"], "gateway": ["10.9.0.3"],
}  # fmt: skip

SUBJECTS = [
    Subject(
        "systemd_service", UNIT_STATE, {"name": UNIT_NAMES, "scope": ["system"], "no_block": [False], "daemon_reexec": [False]},
        usually="name state enabled|masked", unstable="status", reset=NEW_UNIT, show=SHOW_UNIT, on_host=True,
    ),
    Subject(
        "service", UNIT_STATE,
        {"name": UNIT_NAMES, "arguments": ["-x"], "pattern": ["sleep"], "runlevel": ["default"], "sleep": [0], "use": ["auto", "systemd"]},
        usually="state enabled", unstable="status", reset=NEW_UNIT, show=SHOW_UNIT, on_host=True,
    ),
    Subject(
        "sysvinit", some_of("touch /run/old", "ln -s ../init.d/old /etc/rc2.d/S01old; ln -s ../init.d/old /etc/rc3.d/K01old"),
        {"name": ["old"] * 6 + ["none"], "arguments": ["-x y"], "pattern": ["sbin/cron", "no-such-process"], "runlevels": [[2], ["2", "3"], "3"], "sleep": [0]},
        always="sleep", usually="state enabled", unstable="stdout stderr",
        reset=f"{write('/etc/init.d/old', INIT_SCRIPT)}; chmod +x /etc/init.d/old; rm -f /run/old /run/old.log /etc/rc?.d/*old",
        show="ls /run/old /etc/rc?.d/*old; cat /run/old.log", on_host=True, setup="sysv",
    ),
    Subject(
        "community.general.locale_gen",
        lambda dice: [write("/etc/locale.gen", text(dice, LOCALE_LINES)), *some_of("locale-gen")(dice)],
        {"name": ["en_GB.UTF-8", "en_GB.UTF-8", "de_DE", ["de_DE.UTF-8", "en_GB.UTF-8"], "fr_FR.UTF-8", "C.UTF-8", "xx_XX.UTF-8"]},
        usually="state", reset=": >/run/compiled-locales", show="sed -n l /etc/locale.gen; locale -a", on_host=True, setup="locales",
    ),
    Subject(
        "community.general.timezone", some_of("timedatectl set-timezone Asia/Tokyo"),
        {"name": ["Asia/Tokyo", "Europe/Paris", "UTC", "Etc/UTC", "Europe", "Mars/Base"], "hwclock": ["UTC"]},
        usually="name", reset="timedatectl set-timezone Etc/UTC", show="readlink /etc/localtime", on_host=True, setup="locales",
    ),
    Subject(
        "ansible.posix.sysctl", folder_with(SYSCTL_LINES, f=MOSTLY_FILES),
        {
            "name": ["vm.swappiness", "vm.swappiness", "net.ipv4.ip_forward", "net.ipv4.no_such", "net/ipv4/ip_forward"],
            "value": ["10", 1, 0, True, " 1 ", "off", ""], "sysctl_file": ["$CASE/@@/f", "@@/f"],
        },
        always="sysctl_file", usually="value", reset="sysctl -w vm.swappiness=60 net.ipv4.ip_forward=0",
        show="sysctl -n net.ipv4.ip_forward", on_host=True,
    ),
    Subject(
        "user",
        some_of("groupadd -g 3000 team", "useradd -m -u 2000 demo", "usermod -aG adm demo", "usermod -p '$1$x' demo", "mkdir /srv/demo"),
        {
            "name": ["demo"], "comment": ["Zoë", ""], "expires": [1900000000, -1, 0], "group": ["team", "adm", "3000"],
            "groups": ["adm", ["team", "mail"], "", "adm,mail", []], "home": ["/srv/demo", "/home/demo"], "password": ["$1$x", "!", "*", ""],
            "password_expire_account_disable": [5], "password_expire_max": [90], "password_expire_min": [0, 1], "password_expire_warn": [7],
            "shell": ["/bin/bash"], "skeleton": ["/etc/skel"], "ssh_key_bits": [256], "ssh_key_comment": ["c"], "ssh_key_file": [".ssh/k"],
            "ssh_key_passphrase": ["open sesame"], "ssh_key_type": ["ed25519"], "uid": [2000, 2001], "uid_max": [5000], "uid_min": [4000],
            "umask": ["077"], "authorization": ["x"], "login_class": ["x"], "profile": ["x"], "role": ["x"],
        },
        usually="groups|group|home|password|state", never="local seuser", unstable="ssh_fingerprint ssh_public_key",
        reset=NO_ACCOUNTS, show=SHOW_ACCOUNTS, on_host=True,
    ),
    Subject(
        "group", some_of("groupadd -g 3000 team", "useradd -g team demo"),
        {"name": ["team"], "gid": [3000, 3001, "4"], "gid_min": [4000], "gid_max": [5000]},
        never="local", reset=NO_ACCOUNTS, show=SHOW_ACCOUNTS, on_host=True,
    ),
    Subject(
        "cron", lambda dice: [*folder_with(CRON_LINES, f="file file missing")(dice), "cp @@/f /etc/cron.d/demo"],
        {
            "name": ["job", "job", "new é", "A"], "job": ["old", "echo é >/dev/null", "x\n"], "cron_file": ["demo", "/etc/cron.d/demo"],
            "user": ["root", "lab"], "minute": [1, "*/5"], "hour": ["2"], "day": ["1-3"], "month": [12], "weekday": ["0"],
            "insertafter": ["A"], "insertbefore": ["A"],
        },
        usually="job cron_file user", unstable="backup_file", reset="rm -f /etc/cron.d/demo /var/spool/cron/crontabs/*",
        show="sed -n l /etc/cron.d/demo; crontab -l; crontab -u lab -l", on_host=True,
    ),
    Subject(
        "ansible.posix.mount",
        lambda dice: [*folder_with(FSTAB_LINES, f=MOSTLY_FILES)(dice), *some_of("mkdir /mnt/demo", "mount -t tmpfs tmpfs /mnt/demo")(dice)],
        {
            "path": ["/mnt/demo", "/mnt/demo", "/mnt/a b"], "src": ["tmpfs", "none"], "fstype": ["tmpfs"], "opts": ["size=1m", "ro,noexec"],
            "dump": [1], "passno": ["2"], "fstab": ["$CASE/@@/f"],
        },
        always="fstab", usually="src fstype", reset="umount -A /mnt/demo; umount /mnt/demo '/mnt/a b'; rmdir /mnt/*",
        show="grep ' /mnt/' /proc/mounts; ls /mnt", on_host=True,
    ),
    Subject(
        "community.general.alternatives",
        some_of(f"{INSTALL} /bin/true 50", f"{INSTALL} /bin/false 60 --slave {FOLLOWER['link']} demo-help /bin/ls", "update-alternatives --set demo /bin/true"),
        {
            "name": ["demo"], "path": ["/bin/true", "/bin/false", "/bin/none"], "link": ["/usr/local/bin/demo"], "priority": [50, 70],
            "subcommands": [[FOLLOWER], []],
        },
        always="path", usually="link state", never="family", reset="update-alternatives --remove-all demo",
        show="update-alternatives --query demo", on_host=True,
    ),
    Subject(
        "iptables", some_of("iptables -N DEMO", "iptables -A INPUT -p tcp -j ACCEPT"), RULE_TEXTS,
        always="chain source", usually="jump protocol", never="match_set match_set_flags set_counters",
        reset="for t in filter nat; do iptables -t $t -F; iptables -t $t -X; done", show="iptables -S; iptables -t nat -S", on_host=True,
    ),
    Subject(
        "hostname", some_of("hostname other", "echo other >/etc/hostname"), {"name": ["demo", "other", "a.example.test"], "use": ["systemd", "debian"]},
        reset="hostnamectl set-hostname localhost", show="hostname; cat /etc/hostname", on_host=True,
    ),
    Subject(
        "expect", folder_with(f="file missing"),
        {
            "command": ["sh -c 'printf Name:; read a; echo $a'", "echo é", "false"], "responses": [{"Name:": "é"}, {"(?i)name": ["a", "b"]}],
            "chdir": ["@@"], "creates": ["@@/f"], "removes": ["@@/f"], "timeout": [20],
        },
        on_host=True,
    ),
]  # fmt: skip
