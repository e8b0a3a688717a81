"""Asks gplay and Ansible about many inputs at a time."""
from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from core.case import Case
from core.programs import run_case
from core.session import Session

from .tree import Input

HERE = Path(__file__).parent
WORLD = {
    str(path.relative_to(HERE / "world")): path.read_bytes().decode()
    for path in sorted((HERE / "world").rglob("*"))
    if path.is_file() and "__pycache__" not in path.parts
}
PLUGIN = (HERE / "evaluate.py").read_text()
SHORTCUTS = (HERE / "shortcuts.py").read_text()
SETTING = hashlib.sha256(json.dumps([WORLD, PLUGIN]).encode()).hexdigest()
BATCH, TIME_LIMIT = 2500, 1800
PLAY = "- hosts: localhost\n  gather_facts: false\n  vars_files: [vars.yml]\n  tasks:\n"
RUN = '"$PLAY" -c local -i localhost, --vault-password-file pw play.yml'
RUN_WITH_SERVER = (
    "coproc python3 server.py 2>/dev/null\n"
    'read -r port <&"${COPROC[0]}"\n'
    f'{RUN} -e "server=http://127.0.0.1:$port"\n'
    'kill "$COPROC_PID"'
)
FAILED = "fatal: [localhost] FAILED ...ignoring"
NO_ANSWER = "no answer"
NOT_UTF8 = re.compile("[\udc80-\udcff]")  # how Python holds such bytes
# What is not the same in two runs of one program.
PASSING = re.compile(r"(?i)(?<=__omit_place_holder__)[0-9a-f]+|(?<= at 0x)[0-9a-f]+|(?<=/differential-)\w+|(?<=127.0.0.1:)\d+")


@dataclass(frozen=True)
class Answer:
    line: str  # of a transcript
    why: str = ""  # Ansible's reason for a failure, or a remark on its result, which is not compared


def steady(line: str) -> str:
    return PASSING.sub("", line)


def task_line(name: str, given: Input) -> str:
    text = json.dumps({"name": name, **given.keywords(), "ignore_errors": True}, ensure_ascii=False)
    # A new password's file is named after its expression, so that no other finds it there.
    return "- " + text.replace("FRESH", hashlib.sha256(given.text().encode()).hexdigest()[:12]) + "\n"


def case_of(inputs: list[Input]) -> Case:
    """A playbook with a task for each input, named by its index."""
    tasks = "".join("    " + task_line(str(i), given) for i, given in enumerate(inputs))
    script = RUN_WITH_SERVER if "server ~" in tasks else RUN
    return Case({**WORLD, "play.yml": PLAY + tasks, "cmd": script + "\n"})


def in_batches(inputs: list[Input], ask: Callable[[list[Input]], dict[int, Answer]]) -> list[Answer]:
    """What a run leaves unanswered is asked again in halves, so that one crash hides nothing else."""
    answers = [Answer(NO_ANSWER)] * len(inputs)
    waiting = [list(range(len(inputs)))[start : start + BATCH] for start in range(0, len(inputs), BATCH)]
    while waiting:
        batch = waiting.pop()
        found = ask([inputs[i] for i in batch])
        for n, answer in found.items():
            answers[batch[n]] = Answer(steady(answer.line), answer.why)
        left = [i for n, i in enumerate(batch) if n not in found]
        if left and len(batch) > 1:
            waiting += [half for half in (left[: len(left) // 2], left[len(left) // 2 :]) if half]
    return answers


def ask_gplay(session: Session, inputs: list[Input]) -> list[Answer]:
    def ask(batch: list[Input]) -> dict[int, Answer]:
        lines = run_case(case_of(batch), session.program, session.level, TIME_LIMIT)
        return {
            int(banner[len("TASK [") : -1]): Answer(outcome.strip())
            for banner, outcome in pairwise(lines)
            if banner.startswith("TASK [") and outcome.startswith("  ")
        }

    return in_batches(inputs, ask)


def plugin_answer(reply: dict[str, object]) -> Answer:
    if "error" in reply:
        return Answer(FAILED, " ".join(str(reply["error"]).split()))
    if "skipped" in reply:
        return Answer("skipping: [localhost]", str(reply["remark"]))
    shown = json.dumps(reply["shown"], sort_keys=True, ensure_ascii=False)
    return Answer("ok: [localhost] => " + NOT_UTF8.sub("\ufffd", shown), str(reply["remark"]))


def ask_ansible(session: Session, inputs: list[Input]) -> list[Answer]:
    def ask(batch: list[Input]) -> dict[int, Answer]:
        case = case_of(batch)
        case.files |= {
            "play.yml": PLAY + "    - evaluate:\n",
            "tasks.yml": "".join(task_line(str(i), given) for i, given in enumerate(batch)),
            "action_plugins/evaluate.py": PLUGIN + SHORTCUTS,
            "cmd": f"export PYTHONHASHSEED=0\n{case.files['cmd']}cat answers\n",
        }
        lines = run_case(case, str(session.reference / "bin/ansible-playbook"), session.level, TIME_LIMIT)
        replies = [line.split(" ", 2) for line in lines if line.startswith("CHECK ")]
        if not replies and len(batch) > 1:
            raise SystemExit("Ansible answered nothing:\n" + "\n".join(lines))
        found = {int(name): plugin_answer(json.loads(reply)) for _, name, reply in replies}
        for n, answer in found.items():  # at once, so that a run that is cut short keeps them
            session.answers.put([SETTING, batch[n].text()], [steady(answer.line), answer.why])
        return found

    known = {given.text(): session.answers.get([SETTING, given.text()]) for given in inputs}
    new = list({given.text(): given for given in inputs if known[given.text()] is None}.values())
    for given, answer in zip(new, in_batches(new, ask)):
        known[given.text()] = [answer.line, answer.why]
    return [Answer(*known[given.text()]) for given in inputs]
