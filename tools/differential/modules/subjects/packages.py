"""Modules for Debian's packages, which run on lab hosts alone, with the lab's own repository."""
from __future__ import annotations

from ..scenario import Subject
from .states import ATTRIBUTES, some_of, write

INSTALLED = some_of("dpkg -i /srv/apt/tree_*.deb", "dpkg --unpack /srv/apt/sshpass_*.deb; dpkg --configure -a", "apt-mark auto tree")
NO_PACKAGES = "echo tree install | dpkg --set-selections; dpkg -P tree sshpass"
SHOW_PACKAGES = "dpkg-query -W -f '${Package} ${Status}\\n' tree sshpass; grep -A2 -E 'Package: (tree|sshpass)$' /var/lib/apt/extended_states"
NAMES = ["tree", ["tree", "sshpass"], "tree,sshpass", "tree=2.*", "sshpas*", "no-such-package", "tree>=1", "tree:amd64", []]
TOOL_OUTPUT = "stdout stdout_lines stderr stderr_lines cache_update_time diff"
LISTS = "/etc/apt/sources.list.d"
SOURCE = "deb [trusted=yes] file:/srv/other stable main"
NO_SOURCES, SHOW_SOURCES = f"rm -f {LISTS}/*", f"cd {LISTS}; stat -c '%n %a' *; sed -n l *"

SUBJECTS = [
    Subject(
        "apt", INSTALLED,
        {
            "name": NAMES, "cache_valid_time": [999999], "dpkg_options": ["force-confnew"], "lock_timeout": [5], "policy_rc_d": [101],
            "update_cache_retries": [1], "update_cache_retry_max_delay": [1], "state": ["present", "absent", "latest", "fixed"],
        },
        usually="name state", never="deb default_release clean autoclean", unstable=TOOL_OUTPUT, reset=NO_PACKAGES, show=SHOW_PACKAGES, on_host=True,
    ),
    Subject(
        "package", INSTALLED, {"name": NAMES, "state": ["present", "absent", "latest"], "use": ["auto", "apt"]},
        unstable=TOOL_OUTPUT, reset=NO_PACKAGES, show=SHOW_PACKAGES, on_host=True,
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
