"""Filters, tests, lookups, operators and methods over values of every type."""
from __future__ import annotations

import json
from dataclasses import dataclass

from core.accepted import Accepted
from core.session import Session

from .batches import FAILED, Answer, ask_ansible, ask_gplay, case_of
from .coverage import forgotten
from .grammar import Builder
from .shrink import shrink
from .tree import Input


@dataclass
class Comparison:
    given: Input
    ansible: Answer
    gplay: Answer
    listed: Accepted | None = None

    def texts(self) -> tuple[str, str, str]:
        """What the differences file is asked about."""
        source = json.dumps(self.given.root.text(), ensure_ascii=False)[1:-1]
        theirs = self.ansible.line.replace(source, "UNEVALUATED") if self.given.root.type == "template" else self.ansible.line
        return self.given.text(), f"{theirs} {self.ansible.why}", self.gplay.line

    def agrees(self) -> bool:
        return self.ansible.line == self.gplay.line

    def is_fault(self) -> bool:
        return not self.agrees() and not self.listed


def compare_all(session: Session, inputs: list[Input]) -> list[Comparison]:
    found = [Comparison(*each) for each in zip(inputs, ask_ansible(session, inputs), ask_gplay(session, inputs))]
    for each in found:
        each.listed = None if each.agrees() else session.listed_as(*each.texts())
    trials = [(each, entry) for each in found if each.is_fault() for entry in session.to_be_tried(*each.texts())]
    answers = ask_ansible(session, [each.given.rewritten(entry.rewritten) for each, entry in trials])
    for (each, entry), answer in zip(trials, answers):
        if answer.line == each.gplay.line:
            each.listed = entry
    return found


def transcript_of(answer: Answer) -> list[str]:
    """What a playbook of one task prints."""
    skipped = int(answer.line.startswith("skipping"))
    counts = f"ok={1 - skipped} changed=0 unreachable=0 failed=0 skipped={skipped} rescued=0"
    recap = f"  localhost : {counts} ignored={int(answer.line == FAILED)}"
    return ["PLAY [localhost]", "TASK [0]", f"  {answer.line}", "PLAY RECAP", recap, "exit 0"]


def compare(session: Session) -> None:
    if missing := forgotten(session):
        raise SystemExit(f"plugins.txt lacks what Ansible {session.level} has: {', '.join(missing)}")
    inputs = [Builder(session.random(n), session.only).input() for n in range(session.count)]
    faults: dict[int, Comparison] = {}
    for n, comparison in enumerate(compare_all(session, inputs)):
        if comparison.agrees():
            session.agree()
        elif comparison.listed:
            session.accept(comparison.listed)
        else:
            faults[n] = comparison

    if session.shrink:
        smallest = shrink(
            [fault.given for fault in faults.values()],
            lambda candidates: [each.is_fault() for each in compare_all(session, candidates)],
        )
        faults = dict(zip(faults, compare_all(session, smallest)))
    for n, fault in faults.items():
        session.report(str(n), transcript_of(fault.ansible), transcript_of(fault.gplay), case_of([fault.given]))
        print(f"    input: {fault.given.text()}" + (fault.ansible.why and f"\n    Ansible: {fault.ansible.why}"))
