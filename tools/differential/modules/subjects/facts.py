"""Modules that describe a host. Both programs are asked about the same lab host."""
from __future__ import annotations

from random import Random

from ..scenario import Subject
from .states import some_of, text, write
from .system import FSTAB_LINES, NEW_UNIT, NO_ACCOUNTS, UNIT_STATE

# The wording of a failure, how full a disk is, and what else changes by itself or tells of the program that asks.
WORDING = "msg discovered_interpreter_python"
USAGE = "size_available block_available block_used inode_available inode_used"
MOMENT = "ansible_date_time ansible_uptime_seconds ansible_loadavg ansible_memfree_mb ansible_swapfree_mb free used cached ansible_env"
LOCAL_FACTS = some_of(
    write("/etc/ansible/facts.d/plain.fact", "[main]\nKey = é\n"), write("/etc/ansible/facts.d/data.fact", '{"a": [1, null]}'),
    write("/etc/ansible/facts.d/run.fact", "#!/bin/sh\necho [1]\n") + "; chmod +x /etc/ansible/facts.d/run.fact",
)  # fmt: skip
NO_LOCAL_FACTS = "rm -f /etc/ansible/facts.d/*"
SUBSETS = ["min", "!all", "!all,!min", "network", ["!all", "hardware"], "!hardware,!network", "virtual", "!all,!min,distribution", "!min,pkg_mgr", "none"]


def mounts(dice: Random) -> list[str]:
    return [write("/etc/fstab", text(dice, FSTAB_LINES)), *some_of("mount -t tmpfs -o size=1m tmpfs /mnt/demo", "mount --bind /usr '/mnt/a b'")(dice)]


SUBJECTS = [
    Subject(
        "setup", LOCAL_FACTS,
        {
            "gather_subset": SUBSETS, "gather_timeout": [60], "fact_path": ["/etc/ansible/facts.d", "/srv/none"],
            "filter": ["ansible_d*", "distribution*", ["os_family", "ansible_local"], "*_mb", "eth[0-2]", "", []],
        },
        usually="gather_subset", unstable=f"{WORDING} {USAGE} {MOMENT}", reset=NO_LOCAL_FACTS, on_host=True, setup="facts", describes_host=True,
    ),
    Subject(
        "gather_facts", LOCAL_FACTS, {},
        unstable=f"{WORDING} {USAGE} {MOMENT}", reset=NO_LOCAL_FACTS, on_host=True, setup="facts", describes_host=True,
    ),
    Subject(
        "getent", some_of("groupadd -g 3000 team", "useradd -u 2000 -c Zoë -G team demo"),
        {
            "database": ["passwd", "passwd", "group", "shadow", "hosts", "services", "ahosts", "none"], "service": ["files"], "split": [":", " "],
            "key": ["demo", "root", "team", "2000", "localhost", "no-such-key"],
        },
        usually="key", unstable=WORDING, reset=NO_ACCOUNTS, on_host=True, describes_host=True,
    ),
    Subject(
        "package_facts", some_of("rpm -i /srv/toy.rpm", "pacman -U --noconfirm /srv/toy*.pkg.tar"),
        {"manager": ["auto", "apt", "rpm", "pacman", "pacman", "dnf", ["pacman", "apt"], ["rpm", "pacman"], "apk", "none"]},
        usually="manager", unstable=WORDING, reset="rm -rf /var/lib/{rpm,pacman}/*", on_host=True, setup="facts", describes_host=True,
    ),
    Subject("service_facts", UNIT_STATE, {}, unstable=WORDING, reset=NEW_UNIT, on_host=True, setup="services", describes_host=True),
    Subject(
        "mount_facts", mounts,
        {
            "devices": ["tmpfs", "[!/]*", ["none", "overlay"]], "fstypes": ["tmpfs", ["over*", "proc"]], "mount_binary": ["mount", False],
            "sources": ["static", "dynamic", "/etc/fstab", ["/etc/fstab", "/proc/mounts"], "mount", "all"], "timeout": [30],
        },
        unstable=f"{WORDING} {USAGE}", reset="umount /mnt/*; mkdir -p /mnt/demo '/mnt/a b'", on_host=True, setup="facts", describes_host=True, since="2.18",
    ),
]  # fmt: skip
