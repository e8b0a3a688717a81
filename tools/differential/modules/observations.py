"""What is compared of a verbose run: for each scenario, lines for its results, diffs and states."""
from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .scenario import FOLDER, Subject

BANNER = re.compile(r"^(?:TASK \[(.*)\]|PLAY RECAP) \**\n", re.MULTILINE)
OUTCOME = re.compile(r"^(ok|changed|skipping|fatal): \[localhost\].*?(?: => (?=\{)|$)", re.MULTILINE)
UNSTABLE = {
    "atime", "ctime", "delta", "deprecations", "dev", "diff", "elapsed", "end", "exception", "inode", "invocation",
    "start", "warnings",
}  # fmt: skip
KEPT_OF_A_FAILURE = {"command": ("rc", "stdout"), "shell": ("rc", "stdout"), "raw": ("rc", "stdout"), "uri": ("status",)}
VARYING = [
    (re.compile(r"[^\s\"']*/gplay-\d+\.rpm"), "STAGED"),
    (re.compile(r"\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~"), ".BACKUP"),
    (re.compile(r"[^\s\"']*/(?:\.ansible/tmp|ansible-tmp|ansible-local)[^\s\"']*"), "STAGED"),
    (re.compile(r"(?<=ansible\.)[a-z0-9_]{8}|(?<=/pre-)[a-z0-9_]{8}"), "RANDOM"),
    (re.compile(r'(?<=time": )(?:1[7-9]|2\d)\d{8}\.\d+'), "now"),
]
START_OF_2024 = 1704067200


def flatten(key: str, item: Any, dropped: set[str]) -> Iterator[str]:
    if isinstance(item, dict) and item:
        for name in sorted(item.keys() - dropped):
            yield from flatten(f"{key}.{name}", item[name], dropped)
    elif isinstance(item, list) and item and all(isinstance(part, dict) and "path" in part for part in item):
        for part in sorted(item, key=lambda part: part["path"]):  # found in the file system's order
            yield from flatten(f"{key}[{part['path']}]", part, dropped)
    elif key.endswith((".ansible_interfaces", "_tech_guest", "_tech_host")):  # in the order of a folder or a set
        yield f"{key} = {sorted(item)}"
    elif key.endswith((".ansible_mounts", ".aggregate_mounts")):
        # Ansible lists ansible_mounts as its threads end.
        for number, part in enumerate(sorted(item, key=lambda part: part["mount"]) if key.endswith("ansible_mounts") else item):
            yield from flatten(f"{key}[{number}]", part, dropped)
    elif key.endswith(".mtime") and item > START_OF_2024:
        yield f"{key} = now"
    else:
        yield f"{key} = {json.dumps(item, ensure_ascii=False)}"


def task_lines(subject: Subject, before: str, word: str, result: dict[str, Any]) -> Iterator[str]:
    yield f"outcome {word}"
    if word == "fatal":
        result = {key: result[key] for key in KEPT_OF_A_FAILURE.get(subject.name, ()) if key in result}
    if isinstance(result.get(subject.unordered), list):
        result[subject.unordered].sort(key=lambda item: json.dumps(item, sort_keys=True))
    if result and word != "skipping":
        yield from flatten("result", result, UNSTABLE | set(subject.unstable.split()))
    if word != "fatal" and "diff" not in subject.unstable.split():
        # The header of the new side names a file that only Ansible stages.
        yield from (f"diff {line}" for line in before.split("\n") if line and not line.startswith("+++ after"))


def observe(subject: Subject, stdout: str) -> dict[str, list[str]]:
    """The lines by scenario folder. They do not depend on the place of the run, nor on what else was in it."""
    if port := re.match(r"port (\d+)", stdout):
        stdout = stdout.replace(f":{port[1]}", ":$PORT").replace(f'"port": {port[1]}', '"port": "$PORT"')
    seen: dict[str, list[str]] = defaultdict(list)
    parts = BANNER.split(stdout)
    for name, output in zip(parts[1::2], parts[2::2]):
        outcome = OUTCOME.search(output)
        if not outcome or name in (None, "prepare"):
            continue
        rest = output[outcome.end() :]
        result = json.JSONDecoder().raw_decode(rest)[0] if rest.startswith("{") else {}
        step, which = name.split()
        if step == "state":
            for line in result["stdout"].splitlines():
                folder, _, text = line.partition(" ")
                seen[folder].append(f"{which} state {text}")
        else:
            seen[which] += (f"{step} {line}" for line in task_lines(subject, output[: outcome.start()], outcome[1], result))
    return {folder: [steady(line.replace(folder, FOLDER)) for line in lines] for folder, lines in seen.items()}


def steady(line: str) -> str:
    for pattern, replacement in VARYING:
        line = pattern.sub(replacement, line)
    return line.encode(errors="backslashreplace").decode()
