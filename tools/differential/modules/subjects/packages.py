"""Modules for Debian's packages, which run on lab hosts alone, with toy packages."""
from __future__ import annotations

from pathlib import Path
from random import Random

from ..scenario import Subject
from .states import ATTRIBUTES, some_of, write

INSTALLED = some_of("dpkg -i /srv/apt/tree_*.deb", "dpkg --unpack /srv/apt/sshpass_*.deb; dpkg --configure -a", "apt-mark auto tree")
NO_PACKAGES = "echo tree install | dpkg --set-selections; dpkg -P tree sshpass"
SHOW_PACKAGES = "dpkg-query -W -f '${Package} ${Status}\\n' tree sshpass; grep -A2 -E 'Package: (tree|sshpass)$' /var/lib/apt/extended_states"
TOYS = some_of(
    "dpkg -i /srv/debs/toy-1.5.deb", "dpkg -i /srv/debs/toy-{base,tower}-1.0.deb; apt-mark auto toy-base",
    "dpkg -i /srv/debs/toy-extra-1.0.deb; apt-mark auto toy-extra",
)  # fmt: skip
MISHAPS = ["dpkg -r toy", "echo toy hold | dpkg --set-selections", "echo mine >>/etc/toy.toy", "dpkg --unpack /srv/debs/toy-1.0.deb", *["true"] * 6]
NO_TOYS = "cp ../status /var/lib/dpkg; rm -f /etc/*.toy* /var/lib/dpkg/info/{toy,build}* /var/lib/apt/extended_states"
# Whether a refresh counts as one depends on the second in which it happens.
AGE_LISTS = "touch -d 2020-02-03 /var/lib/apt/lists"
SHOW_TOYS = f"""dpkg-query -W -f '${{Package}} ${{Version}} ${{Status}}\\n' 'toy*' | grep -v not-installed; grep . /etc/*.toy*
grep -s -B2 'Auto-Installed: 1' /var/lib/apt/extended_states | grep Package | sort; ls /usr/sbin/policy-rc.d*; {AGE_LISTS}"""
NAMES = [
    "toy", "toy", "toy", "toy-tower", ["toy", "toy-tower"], "toy,toy-extra", "toy=1.0", "toy=1.*", "toy=2.0", "toy=9", "toy>=1.2", "toy>=1.6",
    "toy-t*", "toy-base", "toy-foundation", "toy-rival", "toy-orphan", "no-such-package", "toy:amd64", "*", [],
]  # fmt: skip
DEBS = ["/srv/debs/toy-1.0.deb", "/srv/debs/toy-2.0.deb", "/srv/debs/toy-tower-1.0.deb", "http://127.0.0.1:8000/debs/toy-1.5.deb", "/srv/none.deb"]
KEYS = Path(__file__).parents[4] / "modules/internal/packages/testdata"
KEY, EXPIRED_KEY, RENEWED_KEY = ((KEYS / f"{name}.asc").read_text() for name in ("key", "expired", "renewed"))
FINGERPRINT = "20C3EE8134D03FEC1E2D149BD44F3003E8A27183"
KEY_FILE, KEY_URL = "/srv/pks/lookup", "http://127.0.0.1:8000/pks/lookup"
TOOL_OUTPUT = "stdout stdout_lines stderr stderr_lines cache_update_time diff"
LISTS = "/etc/apt/sources.list.d"
SOURCE = "deb [trusted=yes] file:/srv/other stable main"
NO_SOURCES, SHOW_SOURCES = f"rm -f {LISTS}/*", f"cd {LISTS}; stat -c '%n %a' *; sed -n l *"


def toys(dice: Random) -> list[str]:
    return [*TOYS(dice), dice.choice(MISHAPS)]


SUBJECTS = [
    Subject(
        "apt", toys,
        {
            "name": NAMES, "cache_valid_time": [60, 999999999], "dpkg_options": ["force-confnew"], "lock_timeout": [5], "policy_rc_d": [101],
            "update_cache_retries": [1], "update_cache_retry_max_delay": [1], "deb": DEBS, "default_release": ["toys"],
            "state": ["present", "absent", "latest"] * 3 + ["fixed", "build-dep"],
        },
        usually="name|name|name|name|name|deb|upgrade state", unstable=TOOL_OUTPUT + " msg", reset=f"{NO_TOYS}; {AGE_LISTS}", show=SHOW_TOYS,
        on_host=True, setup="debs",
    ),
    Subject(
        "package", toys, {"name": NAMES, "state": ["present", "absent", "latest"], "use": ["auto", "apt"]},
        unstable=TOOL_OUTPUT + " msg", reset=NO_TOYS, show=SHOW_TOYS, on_host=True, setup="debs",
    ),
    Subject(
        "apt_key",
        some_of(
            f"cp {KEY_FILE} /etc/apt/trusted.gpg.d/old.asc", f"gpg --dearmor <{KEY_FILE} >/etc/apt/keyrings/own.gpg",
            write("/srv/expired.asc", EXPIRED_KEY) + "; apt-key add /srv/expired.asc",
        ),
        {
            "id": [FINGERPRINT, FINGERPRINT[-16:].lower(), "0x" + FINGERPRINT[-8:], "A" * 16, "xyz", "ACFE784CF39E8A6F"],
            "data": [KEY, KEY, "junk", RENEWED_KEY, RENEWED_KEY, EXPIRED_KEY],
            "file": [KEY_FILE, KEY_FILE, "/srv/none"], "url": [KEY_URL, KEY_URL, KEY_URL + "-none"], "keyserver": ["hkp://127.0.0.1:8000"],
            "keyring": ["/etc/apt/keyrings/own.gpg", "/etc/apt/trusted.gpg.d/new.gpg"],
        },
        usually="data|file|url|keyserver id|state", reset=f"{write(KEY_FILE, KEY)}; rm -f /etc/apt/{{trusted.gpg,trusted.gpg.d/*,keyrings/*}}",
        show="find /etc/apt/{trusted.gpg*,keyrings} -type f -size +0 -printf '%p %m %s\\n' | sort", on_host=True, setup="keys",
    ),
    Subject(
        "dpkg_selections", INSTALLED, {"name": ["tree", "no-such-package"]}, reset=NO_PACKAGES, show=SHOW_PACKAGES, on_host=True,
    ),
    Subject(
        "apt_repository",
        some_of(write(f"{LISTS}/demo.list", f"# note\n{SOURCE}"), write(f"{LISTS}/off.list", f"# {SOURCE} # why\n\ndeb file:/x a b\n")),
        {
            "repo": [SOURCE, SOURCE.replace(" ", "  "), "deb-src file:/srv/other stable main", "deb file:/x a b", "junk"], "codename": ["x"],
            "filename": ["demo", "new"], "mode": ["0600", 0o644], "update_cache": [False], "update_cache_retries": [1],
            "update_cache_retry_max_delay": [1],
        },
        always="update_cache", usually="state", reset=NO_SOURCES, show=SHOW_SOURCES, on_host=True,
    ),
    Subject(
        "deb822_repository", some_of(write(f"{LISTS}/demo.sources", "Types: deb\n")),
        {
            "name": ["demo", "De mo_1"], "uris": ["file:/srv/other", ["file:/a", "file:/b"]], "suites": ["stable"], "components": [["main", "x"]],
            "architectures": ["amd64"], "date_max_future": [5], "inrelease_path": ["p"], "languages": [["en"]], "targets": ["t"],
            "signed_by": ["/etc/hostname", "A" * 40], "types": ["deb", ["deb", "deb-src"]], "mode": ATTRIBUTES["mode"],
        },
        usually="uris suites", reset=NO_SOURCES, show=SHOW_SOURCES, on_host=True,
    ),
    Subject(
        "debconf", some_of("echo demo demo/q string old | debconf-set-selections"),
        {"name": ["demo"], "question": ["demo/q"], "value": ["old", "é b", True, ["b", "a"], 5], "vtype": ["string", "boolean", "multiselect", "select"]},
        usually="question value vtype", reset="echo PURGE | debconf-communicate demo", show="debconf-show demo", on_host=True,
    ),
]  # fmt: skip
