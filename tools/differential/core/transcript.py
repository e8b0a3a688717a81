"""What is compared of a run's output, as testdata/conformance/README.md describes it."""
from __future__ import annotations

import json
import re

BANNER = re.compile(r"^(PLAY RECAP|NO MORE HOSTS LEFT|(?:PLAY|TASK|RUNNING HANDLER) \[.*\]) \*+$")
STATUS = re.compile(r"^(ok|changed|skipping|fatal|failed): \[([^\]]+)\](.*)$")
RECAP = re.compile(r"^\S+\s+: ok=\d+")
RETRY = re.compile(r"^FAILED - RETRYING: \[([^\]]+)\]")
INCLUDED = re.compile(r"^included: (\S+) for (.*?)( => \(item=.*\))?$")


def status_line(word: str, host: str, rest: str, payload: str) -> str:
    """One host's outcome. A failure's wording is left out; a shown result is kept as sorted JSON."""
    if word == "fatal":
        return f"fatal: [{host}] {'UNREACHABLE' if 'UNREACHABLE!' in rest else 'FAILED'}"
    if word == "failed":
        return f"failed: [{host}]{rest.split(') => {')[0]})"
    shown = ""
    if payload:
        try:
            shown = " => " + json.dumps(json.loads(payload), sort_keys=True, ensure_ascii=False)
        except ValueError:
            shown = " => " + payload
    return f"{word}: [{host}]{rest.rstrip()}{shown}"


def transcript(stdout: str, scratch: str) -> list[str]:
    """Reduce a run's output to banners, outcomes and recap, with hosts sorted inside each task."""
    out: list[str] = []
    task: list[tuple[str, str]] = []

    def flush() -> None:
        out.extend("  " + text for _, text in sorted(task, key=lambda row: row[0]))
        task.clear()

    lines = iter(stdout.replace(scratch, "$CASE").split("\n"))
    for line in lines:
        if m := BANNER.match(line):
            flush()
            out.append(m[1])
        elif m := STATUS.match(line):
            word, host, rest = m.groups()
            payload = ""
            if rest.endswith(" => {"):
                rest, body = rest[: -len(" => {")], ["{"]
                for more in lines:
                    body.append(more)
                    if more == "}":
                        break
                payload = "\n".join(body)
                if word == "failed":
                    rest += " => {"
            task.append((host.split(" -> ")[0], status_line(word, host, rest, payload)))
        elif line == "...ignoring" and task:
            task[-1] = (task[-1][0], task[-1][1] + " ...ignoring")
        elif m := RETRY.match(line):
            task.append((m[1].split(" -> ")[0], f"retrying: [{m[1]}]"))
        elif m := INCLUDED.match(line):
            hosts = ", ".join(sorted(m[2].split(", ")))
            task.append(("~" + hosts, f"included: {m[1]} for {hosts}{m[3] or ''}"))
        elif RECAP.match(line):
            task.append((line.split()[0], " ".join(line.split())))
        elif line == "skipping: no hosts matched":
            task.append(("", line))
        elif line.startswith("CHECK "):
            flush()
            out.append(line.rstrip())
    flush()
    return out
