"""Where two transcripts part, which is all that the differences file is asked about."""
from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from .project import Data, Project

BANNER = re.compile(r"(?:TASK|RUNNING HANDLER) \[(?:\w+ : )?(\w+)")


@dataclass
class Difference:
    """Each text starts with its most telling line, so that a matcher can be tied to it with ^."""

    given: str  # the task as JSON, then the command, then all of the files
    ansible: str  # from the first line that differs
    gplay: str

    def kind(self) -> tuple[str, str]:
        """What must stay the same while a project is shrunk."""
        ansible, gplay = (re.split(r" \[|\n", text.strip())[0] for text in (self.ansible, self.gplay))
        return ansible, gplay


def find_difference(project: Project, wanted: list[str], got: list[str]) -> Difference | None:
    if wanted == got:
        return None
    first = next(i for i, (a, b) in enumerate(zip([*wanted, ""], [*got, ""])) if a != b)
    banner = next((match for line in reversed(wanted[:first]) if (match := BANNER.match(line))), None)
    task = find_task(project.files, banner[1]) if banner else None
    case = project.case()
    given = "\n".join([json.dumps(task), " ".join(project.arguments()), case.text()])
    return Difference(given, "\n".join(wanted[first:]), "\n".join(got[first:]))


def find_task(data: Any, name: str) -> Data | None:
    if isinstance(data, dict):
        if str(data.get("name")).split(" ")[0] == name:
            return data
        data = list(data.values())
    if isinstance(data, list):
        return next((task for item in data if (task := find_task(item, name))), None)
    return None
