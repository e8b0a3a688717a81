"""Modules for RPM packages, which run on lab hosts alone, with toy packages."""
from __future__ import annotations

from ..scenario import Subject
from .packages import FINGERPRINT, KEY, KEY_FILE, KEY_URL
from .states import some_of, write

TOYS = some_of("rpm -i /srv/rpms/toy-1.5.rpm", "rpm -i /srv/rpms/toy-{base,tower}-1.0.rpm")
NO_TOYS, SHOW_TOYS = "rm -rf /var/lib/{rpm,dnf,zypp}/*; rpm --initdb", "rpm -qa | sort"
NAMES = [
    "toy", "toy", "toy-tower", ["toy", "toy-tower"], "toy,toy-extra", "toy>=1.6", "toy<1.5", "toy-t*", "toy-base", "toy-foundation",
    "toy-rival", "toy-orphan", "no-such-package", "*", "/srv/rpms/toy-1.0.rpm", "http://127.0.0.1:8000/rpms/toy-2.0.rpm",
]  # fmt: skip

SUBJECTS = [
    Subject(
        "dnf", TOYS,
        {
            "name": [*NAMES, "toy-1.0", "toy.noarch", "toy >= 1.5", "toy < 1.5"],
            "list": ["installed", "updates", "available", "repos", "toy"], "conf_file": ["/etc/dnf/dnf.conf"],
            "disable_excludes": ["all"], "disable_plugin": ["none"], "enable_plugin": ["none"], "disablerepo": ["toys", "other*"],
            "enablerepo": ["toys"], "download_dir": ["/var/lib/dnf/downloads"], "exclude": ["toy", ["toy-e*"]], "installroot": ["/"],
            "lock_timeout": [5], "releasever": ["9"], "use_backend": ["dnf4", "yum4"],
        },
        always="use_backend", usually="name|name|name|name|name|list state", unordered="results", reset=NO_TOYS, show=SHOW_TOYS,
        on_host=True, setup="rpms",
    ),
    Subject(
        "community.general.zypper", TOYS,
        {"name": [*NAMES, "toy=1.0", "-toy"], "extra_args": ["--no-recommends"], "extra_args_precommand": ["--no-refresh"], "type": ["package"]},
        usually="state", unstable="cmd stdout stdout_lines stderr stderr_lines", reset=NO_TOYS, show=SHOW_TOYS, on_host=True, setup="rpms",
    ),
    Subject(
        "rpm_key", some_of(f"rpm --import {KEY_FILE}"),
        {
            "key": [KEY_FILE, KEY_FILE, KEY_URL, KEY_URL, FINGERPRINT[-8:], "0x" + FINGERPRINT[-16:].lower(), "/etc/hostname", "/srv/none"],
            "fingerprint": [FINGERPRINT, f"{FINGERPRINT[:20]} {FINGERPRINT[20:].lower()}", "A" * 40, [FINGERPRINT, "A" * 40]],
        },
        usually="state", reset=f"{write(KEY_FILE, KEY)}; {NO_TOYS}", show=SHOW_TOYS, on_host=True, setup="keys",
    ),
]  # fmt: skip
