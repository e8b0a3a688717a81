"""Scenarios as one playbook: the starting state, the task, the state, the task again, and the state."""
from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from core.case import Case

from .scenario import FOLDER, Scenario, Subject

HELPERS = Path(__file__).with_name("helpers")
SETUPS = Path(__file__).with_name("setups")
RUNS = ("first", "second")
SERVE = """/usr/bin/python3 web_server.py >port & server=$!
trap 'kill $server' EXIT
until [ -s port ]; do sleep 0.05; done
export PORT=$(cat port)
"""
# What a set-up mounts ends with its case.
SET_UP = """[ -n "$APART" ] || APART=1 exec unshare --mount bash cmd
trap 'cat setup.log' EXIT; set -e
. ./setup.sh </dev/null >setup.log 2>&1
trap - EXIT; set +e
"""
PLAY = 'mkdir -p ../tmp; TMPDIR=$PWD/../tmp "$PLAY" -c local -i localhost, play.yml'


def module_task(subject: Subject, scenario: Scenario, run: str) -> dict[str, Any]:
    text = json.dumps([scenario.args, subject.variables]).replace(FOLDER, scenario.folder())
    text = text.replace("$CASE", "{{ playbook_dir }}").replace("$PORT", "{{ lookup('env', 'PORT') }}")
    args, variables = json.loads(text)
    action = {scenario.module: args.pop("free_form"), "args": args} if "free_form" in args else {scenario.module: args}
    return {
        "name": f"{run} {scenario.folder()}",
        **action,
        **({"vars": variables} if variables else {}),
        "check_mode": scenario.check,
        "diff": scenario.diff,
        "ignore_errors": True,
    }


def setup_script(subject: Subject) -> str:
    return "".join((SETUPS / f"{name}.sh").read_text() for name in ("common", subject.setup) if name)


def script(subject: Subject, scenarios: list[Scenario]) -> str:
    """Bash functions: prepare_FOLDER for each scenario, and show."""
    lines = ["export LC_ALL=C.UTF-8"]
    for scenario in scenarios:
        age = "find @@* -exec touch -h -d 2020-02-03T04:05:06Z {} +"
        body = "\n".join(["mkdir @@", subject.reset, *scenario.state, age])
        lines.append(f"prepare_{scenario.folder()}() (\n{body.replace(FOLDER, scenario.folder())}\n)")
    lines.append('prepare() { for folder; do "prepare_$folder"; done >/dev/null 2>&1; true; }')
    lines.append('files() { /usr/bin/python3 -S show_state.py "$@"; }' if subject.uses_folder() else "files() { :; }")
    lines.append('show() { files "$@"; for folder; do more "$folder"; done; true; }')
    show = subject.show.replace(FOLDER, "$1")
    lines.append(f'more() {{ ( {show} ) 2>&1 | sed "s/^/$1 /"; }}' if show else "more() { :; }")
    return "\n".join([*lines, '"$@"', ""])


def as_case(subject: Subject, scenarios: list[Scenario], shown_keys: list[str] | None = None) -> Case:
    """The case for a verbose run, or, with shown_keys, one whose transcript holds those keys and the state."""
    # Scenarios in folders of their own share the steps between the tasks. Those that share a system cannot.
    groups = [[scenario] for scenario in scenarios] if subject.on_host else [scenarios]
    tasks: list[dict[str, Any]] = []
    for group in groups:
        folders = " ".join(scenario.folder() for scenario in group)
        tasks.append({"name": "prepare", "raw": f"bash states.sh prepare {folders}"})
        for run in RUNS:
            steps = [module_task(subject, scenario, run) for scenario in group]
            steps.append({"name": f"state {run}", "raw": f"bash states.sh show {folders}"})
            if shown_keys is not None:
                steps[0]["register"], steps[1]["register"] = "result", "state"
                shown = {key: f"{{{{ result['{key}'] | default('undefined') }}}}" for key in shown_keys}
                steps.append({"debug": {"msg": [shown, "{{ state.stdout_lines }}"]}})
            elif subject.describes_host:  # a run does not print facts
                steps[0]["name"], steps[0]["register"] = "prepare", "result"
                steps[1] = {"name": f"{run} {folders}", "debug": {"var": "result"}}
            tasks += steps
    listing = "".join(f"    - {json.dumps(task)}\n" for task in tasks)
    files = {
        "play.yml": f"- hosts: localhost\n  gather_facts: false\n  tasks:\n{listing}",
        "states.sh": script(subject, scenarios),
        "show_state.py": (HELPERS / "show_state.py").read_text(),
        "cmd": PLAY + (" -v\n" if shown_keys is None else " | sed -E '/^(@@|[-+])/s/^/CHECK /'\n"),
    }
    if subject.needs_server:
        files["web_server.py"] = (HELPERS / "web_server.py").read_text()
        files["cmd"] = SERVE + 'echo "port $PORT"\n' + files["cmd"]
    if subject.setup:
        files["setup.sh"] = setup_script(subject)
        files["cmd"] = SET_UP + files["cmd"]
    if subject.on_host:
        files["needs"] = "$GPLAY_LAB_HOST\n"
        files["cmd"] = ': "${GPLAY_LAB_HOST:?this case changes the system}"\n' + files["cmd"]
    return Case(files)
