"""Grammars of starting states, and the values that many modules share. Every path and link stays inside @@."""
from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

LINES = [
    "a=1", "a=2", "b = two", "# a=0", "", "  indented", "city=Zürich", "[main]", "last line ", "x\ty", "A=1",
]  # fmt: skip
MODES = ["644", "644", "600", "755", "444", "2775"]
ATTRIBUTES: dict[str, Sequence[Any]] = {
    "mode": ["0600", "644", 0o640, "u+x", "u=rw,g=r,o=", "a+X", "go-rwx", "g=u", "02750", "+t", "ug+s", "=r", "0999"],
    "owner": ["nobody", "root", "65534", 1, "no-such-user"],
    "group": ["nogroup", "root", "65534", 1],
    "seuser": ["system_u"],
    "serole": ["object_r"],
    "setype": ["etc_t"],
    "selevel": ["s0"],
    "attributes": ["-i"],
    "validate": ["true %s", "grep -q a %s", "test -s %s", "false %s", "true"],
}


def spellings(name: str) -> list[str]:
    """Ways to write the path of @@/NAME. None has ~, which Ansible's actions take for the account's real home."""
    plain = [f"$CASE/@@/{name}", f"@@/{name}"]
    return [*plain * 4, f"./@@//{name}", f"$CASE/@@/./{name}", f"@@/via/{name}", f"@@/sub/../{name}"]


PATHS = [*spellings("f"), *spellings("f"), "@@/f/", "@@/new/deep/f", "$CASE/@@/new/f", "@@/é f", "@@-bare"]


def write(path: str, data: str | bytes) -> str:
    raw = data.encode() if isinstance(data, str) else data
    plain = "".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\%-" else f"\\{byte:03o}" for byte in raw)
    plain = plain.replace("\\012", "\\n").replace("\\015", "\\r")
    return f"printf '{plain}' >{path}"


def text(dice: Random, lines: Sequence[str] = LINES) -> bytes:
    """A file as people save it: perhaps from Windows, in Latin-1, or with no final newline."""
    ending = "\r\n" if dice.random() < 0.08 else "\n"
    joined = ending.join(dice.choices(lines, k=dice.randint(0, 7)))
    if joined and dice.random() < 0.75:
        joined += ending
    return joined.encode("latin-1" if dice.random() < 0.05 else "utf-8")


def tree(dice: Random, path: str) -> list[str]:
    members = [
        write(f"{path}/a.txt", text(dice)),
        write(f"{path}/.hidden", "h\n"),
        write(f"{path}/in/é.conf", text(dice)),
        write(f"{path}/b.conf", "a=1"),
        f"mkdir {path}/empty",
        f"ln -s a.txt {path}/link",
        f"chmod 700 {path}/in",
    ]
    return [f"mkdir -p {path}/in", *(member for member in members if dice.random() < 0.6)]


def thing(dice: Random, name: str, kinds: str, lines: Sequence[str] = LINES) -> list[str]:
    """One of the kinds of thing, at @@/NAME."""
    path, kind = f"@@/{name}", dice.choice(kinds.split())
    real = path if kind in ("file", "tree") else f"{path}.real"
    steps = {
        "missing": [],
        "file": [write(real, text(dice, lines)), f"chmod {dice.choice(MODES)} {real}"],
        "tree": tree(dice, real),
        "link": [write(real, text(dice, lines)), f"ln -s {name}.real {path}"],
        "hard": [write(real, text(dice, lines)), f"ln {real} {path}"],
        "treelink": [*tree(dice, real), f"ln -s {name}.real {path}"],
        "dangling": [f"ln -s {name}.real {path}"],
    }[kind]
    return steps + [f"chown nobody:nogroup {real}"] * (dice.random() < 0.15)


ANYTHING = "missing missing file file file tree tree link hard treelink dangling"
MOSTLY_FILES = "file " * 12 + "missing missing link link hard dangling tree"
MOSTLY_TREES = "tree tree tree tree tree tree treelink file missing"


def folder_with(lines: Sequence[str] = LINES, **kinds: str) -> Callable[[Random], list[str]]:
    """A state with a thing of the given kinds under each name, and what the spellings of their paths pass through."""

    def state(dice: Random) -> list[str]:
        steps = ["mkdir @@/sub; ln -s . @@/via"]
        for name, choice in kinds.items():
            steps += thing(dice, name, choice, lines)
        return steps

    return state


def some_of(*steps: str) -> Callable[[Random], list[str]]:
    """A state made of about half of the steps, in order, as earlier work that stopped half way leaves one."""
    return lambda dice: [step for step in steps if dice.random() < 0.5]
