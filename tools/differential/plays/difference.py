"""Where two transcripts part, which is all that the differences file is asked about."""
from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from .project import Data, Project

BANNER = re.compile(r"(?:TASK|RUNNING HANDLER) \[(?:(\w+) : )?(\w+)")


@dataclass
class Difference:
    """Each text starts with its most telling line, so that a matcher can be tied to it with ^."""

    given: str  # a line each for the task, the arguments, the tasks before it and the play's course; then the files
    ansible: str  # from the first line that differs
    gplay: str
    line: int  # how many lines the transcripts share

    def kind(self) -> tuple[str, str]:
        """What must stay the same while a project is shrunk."""
        ansible, gplay = (re.split(r" \[|\n", text.strip())[0] for text in (self.ansible, self.gplay))
        return ansible, gplay


def find_difference(project: Project, wanted: list[str], got: list[str]) -> Difference | None:
    if wanted == got:
        return None
    first = next(i for i, (a, b) in enumerate(zip([*wanted, ""], [*got, ""])) if a != b)
    tasks, play = [], None
    for line in wanted[:first]:
        if line.startswith("PLAY ["):
            play = find_task(project.files, line[len("PLAY [") : -1])
        elif banner := BANNER.match(line):
            tasks.append(task_of(project, play, banner))
    heading = [json.dumps(tasks[-1:]), " ".join(project.arguments()), json.dumps(tasks[:-1]), course(wanted, first)]
    given = "\n".join([*heading, project.case().text()])
    return Difference(given, "\n".join(wanted[first:]), "\n".join(got[first:]), first)


def course(transcript: list[str], parting: int) -> str:
    """Ansible's lines for the batch in which the transcripts part, with " | " between them and ">>>" at that place."""
    plays = [i for i, line in enumerate(transcript) if line.startswith("PLAY ")]
    start = max((i for i in plays if i < parting), default=0)
    end = min((i for i in plays if i >= parting), default=len(transcript))
    return " | ".join(line.strip() for line in [*transcript[start:parting], ">>>", *transcript[parting:end]])


def task_of(project: Project, play: Data | None, banner: re.Match[str]) -> Data | None:
    """Each play and role may have a handler of one name, so the banner's own come first."""
    role, name = banner.groups()
    own = {path: data for path, data in project.files.items() if role_of(path) == role}
    return find_task(own if role else [play, own], name) or find_task(project.files, name)


def role_of(path: str) -> str | None:
    return path.split("/")[1] if path.startswith("roles/") else None


def find_task(data: Any, name: str) -> Data | None:
    if isinstance(data, dict):
        if str(data.get("name")).split(" ")[0] == name:
            return data
        data = list(data.values())
    if isinstance(data, list):
        return next((task for item in data if (task := find_task(item, name))), None)
    return None
