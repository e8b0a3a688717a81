"""A generated project as data, which the shrinker can cut, and as a case."""
from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from core.case import Case

Data = dict[str, Any]
MENDS = Path(__file__).with_name("mends")


class Lines(list[str]):
    """A file that is not YAML."""


@dataclass
class Project:
    files: Data = field(default_factory=dict)  # YAML data or Lines, by path
    options: list[list[str]] = field(default_factory=list)  # each with its value
    through_link: bool = False  # the shell enters the project by a symbolic link

    def arguments(self) -> list[str]:
        return ["-c", "local", *(word for option in self.options for word in option), "play.yml"]

    def folder(self) -> str:
        """Where the program starts, within the case."""
        return "current" if self.through_link else "."

    def rewritten(self, change: Callable[[str], str]) -> Project:
        """The project with the JSON of each YAML file changed."""
        files = {path: data if isinstance(data, Lines) else json.loads(change(json.dumps(data))) for path, data in self.files.items()}
        return replace(self, files=files)

    def mended(self, mend: str) -> Project:
        """The project with one of the plugins in mends/, which Ansible imports as it looks for callbacks."""
        if not mend:
            return self
        source = Lines((MENDS / f"{mend}.py").read_text().splitlines())
        return replace(self, files=self.files | {f"callback_plugins/{mend}.py": source})

    def case(self) -> Case:
        files = {"cmd": f'"$PLAY" {shlex.join(self.arguments())}\n'}
        if self.through_link:
            files["cmd"] = f"cd {self.folder()}\n{files['cmd']}"
        for path, content in self.files.items():
            lines = content if isinstance(content, Lines) else as_yaml(content)
            files[path] = "".join(line + "\n" for line in lines)
        return Case(files, {self.folder(): "."} if self.through_link else {})


def as_yaml(data: Any) -> list[str]:
    """Block style down to the lists and mappings that fit a line."""
    lines = []
    if isinstance(data, list) and data:
        for item in data:
            first, *rest = as_yaml(item)
            lines += ["- " + first, *("  " + line for line in rest)]
    elif isinstance(data, dict) and data:
        for key, item in data.items():
            written = key if re.fullmatch(r"[a-z_][a-z0-9_.]+", key) else json.dumps(key)
            flow = json.dumps(item, ensure_ascii=False)
            if len(flow) < 70 or not isinstance(item, (list, dict)):
                lines.append(f"{written}: {flow}")
            else:
                lines += [f"{written}:", *("  " + line for line in as_yaml(item))]
    return lines or [json.dumps(data, ensure_ascii=False)]
