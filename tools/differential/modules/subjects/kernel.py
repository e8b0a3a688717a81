"""Modules that change the kernel, which run on lab hosts against the stand-in of setups/kernel.sh."""
from __future__ import annotations

from random import Random

from ..scenario import Subject
from .states import some_of, text, write

LOAD_LINES = ["demo", "demo # why", "#demo", "two-words", "demo2", ""]
OPTION_LINES = ["options demo a=1", "options demo b=2", "options demo a=1 b=2", "# options demo a=1", "options other a=1", "blacklist demo"]
CONFIG_LINES = ["SELINUX=enforcing", "SELINUX=disabled", "SELINUXTYPE=targeted", "SELINUXTYPE=mls", "# SELINUX=permissive", ""]
CONFIG, STORED = "/etc/selinux/config", "/var/lib/selinux/targeted/active/booleans.local"
RUNNING = """mkdir -p /sys/fs/selinux/booleans; cd /sys/fs/selinux
printf 1 >enforce; printf '1 1' >booleans/demo_on; printf '0 0' >booleans/demo_off; cd -"""
NEW_SELINUX = f"""{RUNNING}; echo quiet >/run/kernel-args
printf 'SELINUX=enforcing\\nSELINUXTYPE=targeted\\n' >{CONFIG}; printf 'demo_on=1\\ndemo_off=0\\n' >{STORED}"""
SHOW_SELINUX = f"sed -n l {CONFIG}; grep -r . /sys/fs/selinux {STORED} /run/kernel-args | sort"
NOT_RUNNING = "rm -r /sys/fs/selinux"


def modules(dice: Random) -> list[str]:
    files = [
        write(f"/etc/{folder}/{dice.choice(['demo', 'other'])}.conf", text(dice, lines))
        for folder, lines in (("modules-load.d", LOAD_LINES), ("modprobe.d", OPTION_LINES))
    ]
    return some_of("modprobe demo", "modprobe two-words; modprobe busy", *files)(dice)


def modes(dice: Random) -> list[str]:
    mode = dice.choice(["true", "printf 0 >/sys/fs/selinux/enforce", NOT_RUNNING])
    return [mode, write("@@/f", text(dice, CONFIG_LINES)), *some_of(f"cp @@/f {CONFIG}", "grubby --args selinux=0")(dice)]


def booleans(dice: Random) -> list[str]:
    return some_of("setsebool demo_on 0", "setsebool -P demo_off 1")(dice) + [NOT_RUNNING] * (dice.random() < 0.2)


SUBJECTS = [
    Subject(
        "community.general.modprobe", modules,
        {"name": ["demo"] * 5 + ["two-words", "busy", "built-in", "alias", "none"], "params": ["a=1", "a=1 b=2", ""]},
        usually="state persistent", reset=": >/proc/modules; rm -f /etc/mod{ules-load,probe}.d/*",
        show="cat /proc/modules; for file in /etc/mod{ules-load,probe}.d/*; do echo $file; sed -n l $file; done", on_host=True, setup="kernel",
    ),
    Subject(
        "ansible.posix.selinux", modes, {"policy": ["targeted", "targeted", "mls", "none"], "configfile": ["$CASE/@@/f", CONFIG, "@@/none"]},
        usually="policy", reset=NEW_SELINUX, show=SHOW_SELINUX, on_host=True, setup="kernel",
    ),
    Subject(
        "ansible.posix.seboolean", booleans, {"name": ["demo_on", "demo_off", "demo_on", "demo_off", "old_name", "none"]},
        reset=NEW_SELINUX, show=SHOW_SELINUX, on_host=True, setup="kernel",
    ),
]  # fmt: skip
