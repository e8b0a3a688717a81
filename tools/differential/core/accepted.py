"""The differences file, whose opening comment gives the format."""
from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

REQUIRED = {"generator", "name", "reason", "input"}
OPTIONAL = {"levels", "ansible", "gplay", "as_if", "mended_by"}


@dataclass(frozen=True)
class Accepted:
    name: str
    patterns: tuple[re.Pattern[str], ...]  # for the input, Ansible's answer and gplay's
    as_if: tuple[tuple[str, str], ...]  # patterns and their replacements
    mended_by: str  # a plugin that takes the fault out of Ansible

    def needs_trial(self) -> bool:
        return bool(self.as_if or self.mended_by)

    def rewritten(self, text: str) -> str:
        for pattern, replacement in self.as_if:
            text = re.sub(pattern, replacement, text)
        return text

    def covers(self, *texts: str) -> bool:
        return all(pattern.search(text) for pattern, text in zip(self.patterns, texts))


def read_accepted(path: Path, generator: str, level: str) -> list[Accepted]:
    accepted = []
    for entry in tomllib.loads(path.read_text()).get("difference", []):
        wrong = (REQUIRED - entry.keys()) | (entry.keys() - REQUIRED - OPTIONAL)
        if wrong:
            raise SystemExit(f"{path}: {entry.get('name')}: missing or unknown: {', '.join(sorted(wrong))}")
        if entry["generator"] == generator and level in entry.get("levels", [level]):
            patterns = tuple(re.compile(entry.get(key, "")) for key in ("input", "ansible", "gplay"))
            as_if = tuple(map(tuple, entry.get("as_if", [])))
            accepted.append(Accepted(entry["name"], patterns, as_if, entry.get("mended_by", "")))
    return accepted
