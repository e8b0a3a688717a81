"""The rows of the survey, as the files in rows/ describe them."""
from __future__ import annotations

import re
import subprocess
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

ROWS = Path(__file__).resolve().parent / "rows"


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Row:
    """One piece of work. Shell text has the input's size as $N, and a play has it as n."""

    name: str  # what it times; a second row for the same thing is NAME/DETAIL
    family: str  # its file
    untimed: str = ""  # why it cannot be timed

    since: int = 0  # the first ansible-core 2.N that can do it
    small: int = 1
    unit: str = "calls"  # what the size counts; a task is looped over that many calls
    setups: list[str] = field(default_factory=list)  # from tools/differential/modules/setups
    prepare: str = ""  # shell that makes the input

    task: str = ""  # its result is registered as r
    flags: str = ""
    over_ssh: bool = False
    command: str = "ansible-playbook -i hosts site.yml"  # gplay runs it through its links
    gplay: str = ""  # in place of the command, where gplay has one of its own
    plain: str = ""  # shell that does the same work with the usual tool

    # The work shows in an expression, whose value the plain tool prints too, or in what some shell prints afterwards.
    show: str = ""
    state: str = "shown"


def load() -> list[Row]:
    rows = []
    for path in sorted(ROWS.glob("*.toml")):
        for name, fields in tomllib.loads(path.read_text()).items():
            rows.append(Row(name, path.stem, **fields))
    return rows


def pick(patterns: list[str]) -> list[Row]:
    def matches(row: Row, pattern: str) -> bool:
        return pattern == row.family or fnmatchcase(row.name, pattern)

    rows = load()
    for pattern in patterns:
        if not any(matches(row, pattern) for row in rows):
            raise TableError(f"no row is named {pattern}")
    return [row for row in rows if any(matches(row, pattern) for pattern in patterns or ["*"])]


def check_complete(gplay: Path) -> None:
    """Raises unless each of gplay's native modules and commands has a row."""

    def listed(pattern: str, *arguments: str) -> set[str]:
        output = subprocess.check_output([gplay, *arguments], env={"HOME": "/nonexistent"}, cwd="/", text=True)
        if names := set(re.findall(pattern, output, re.MULTILINE)):
            return names
        raise TableError(f"gplay {' '.join(arguments)} lists nothing")

    modules = listed(r"^\w+\.\w+\.(\w+)", "doc", "-l")
    commands = {f"gplay-{name}" for name in listed(r"^  (?:gplay )?([a-z]+)  ", "help")}
    if missing := (modules | commands) - {row.name.partition("/")[0] for row in load()}:
        raise TableError(f"these have no row: {', '.join(sorted(missing))}")
