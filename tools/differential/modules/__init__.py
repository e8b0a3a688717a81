"""Generated scenarios for modules, compared by their results, their diffs and the state that they leave."""
from __future__ import annotations

import dataclasses
import difflib
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from core.accepted import Accepted
from core.session import Session
from core.transcript import transcript

from .observations import observe, steady
from .places import Places
from .playbook import as_case, setup_script
from .scenario import Scenario, Subject, generate
from .subjects import COMMONEST, SUBJECTS

BATCH = 100
RARER_SHARE = 4  # a module outside the commonest gets a quarter of the count


class Comparison:
    """The two programs' answers for one module."""

    def __init__(self, session: Session, places: Places, subject: Subject) -> None:
        self._session, self._places, self._subject = session, places, subject

    def run(self, scenarios: list[Scenario]) -> None:
        for number, (scenario, (wanted, got)) in enumerate(zip(scenarios, self._differences(scenarios))):
            if not wanted and not got:
                self._session.agree()
            elif entry := self._listed_as(scenario, wanted, got):
                self._session.accept(entry)
            else:
                self._report(f"{self._subject.name.split('.')[-1]}-{number}", scenario, wanted, got)

    def _report(self, name: str, scenario: Scenario, wanted: list[str], got: list[str]) -> None:
        if self._session.shrink:
            scenario = self._shrink(scenario)
            wanted, got = self._differences([scenario])[0]
            keys = {found[1] for line in wanted + got if (found := re.match(r"\w+ result\.(\w+)", line))}
            case = as_case(self._subject, [scenario], sorted(keys))
            stdout = self._places.run("ansible", case, self._subject)
            folder = self._session.out / "modules" / f"{self._session.seed}-{name}-{self._session.level}"
            case.save(folder, self._session.level, [*transcript(stdout, "$CASE"), "exit 0"])
            name = str(folder)
        self._session.report(f"{name}\n  " + scenario.text().replace("\n", "\n  "), once(wanted), once(got))

    def _shrink(self, scenario: Scenario) -> Scenario:
        """Drop steps and modes, and every option but those that keep a scenario inside its folder."""
        while True:
            smaller = [dataclasses.replace(scenario, state=scenario.state[:i] + scenario.state[i + 1 :]) for i in range(len(scenario.state))]
            smaller += [dataclasses.replace(scenario, check=False)] * scenario.check
            smaller += [dataclasses.replace(scenario, diff=False)] * scenario.diff
            for name in sorted(scenario.args.keys() - scenario.kept):
                args = {key: item for key, item in scenario.args.items() if key != name}
                smaller.append(dataclasses.replace(scenario, args=args))
            for candidate, (wanted, got) in zip(smaller, self._differences(smaller)):
                if (wanted or got) and not self._listed_as(candidate, wanted, got):
                    scenario = candidate
                    break
            else:
                return scenario

    def _listed_as(self, scenario: Scenario, wanted: list[str], got: list[str]) -> Accepted | None:
        """Another outcome is judged as a whole. Otherwise each result key, the diff and the state need an entry."""
        whole = any(aspect(line) == "outcome" for line in wanted + got)
        entries = []
        for name in sorted({"" if whole else aspect(line) for line in wanted + got}):
            sides = ("\n".join(line for line in lines if whole or aspect(line) == name) for lines in (wanted, got))
            entries.append(self._session.listed_as(scenario.text(), *sides))
        return entries[0] if all(entries) else None

    def _differences(self, scenarios: list[Scenario]) -> list[tuple[list[str], list[str]]]:
        """For each scenario, the lines that only Ansible gave, and those that only gplay gave."""
        twins = self._subject.on_host and not self._subject.describes_host
        with ThreadPoolExecutor() as beside:
            asking = beside.submit(self._ask_ansible, scenarios) if twins else None
            by_gplay = self._observe("gplay", scenarios)
        differences = []
        for scenario, by_ansible in zip(scenarios, asking.result() if asking else self._ask_ansible(scenarios)):
            lines = list(difflib.unified_diff([steady(line) for line in by_ansible], by_gplay[scenario.folder()], n=0))[2:]
            differences.append(([x[1:] for x in lines if x[0] == "-"], [x[1:] for x in lines if x[0] == "+"]))
        return differences

    def _ask_ansible(self, scenarios: list[Scenario]) -> list[list[str]]:
        answers = self._session.answers
        setup = [setup_script(self._subject)] if self._subject.on_host else []

        def question(scenario: Scenario) -> object:
            return [scenario.text(), self._subject.reset, self._subject.show, *setup]

        missing = [scenario for scenario in scenarios if self._subject.describes_host or answers.get(question(scenario)) is None]
        seen = self._observe("ansible", missing)
        for scenario in missing:
            answers.put(question(scenario), seen[scenario.folder()])
        return [answers.get(question(scenario)) for scenario in scenarios]

    def _observe(self, side: str, scenarios: list[Scenario]) -> dict[str, list[str]]:
        distinct = list({scenario.folder(): scenario for scenario in scenarios}.values())
        seen: dict[str, list[str]] = {}
        for start in range(0, len(distinct), BATCH):
            batch = distinct[start : start + BATCH]
            stdout = self._places.run(side, as_case(self._subject, batch), self._subject)
            if "PLAY RECAP" in stdout and " failed=0 " in stdout:
                seen.update(observe(self._subject, stdout))
            elif side == "ansible":
                reached = max(batch, key=lambda scenario: stdout.rfind(f" {scenario.folder()}] *"))
                raise SystemExit(f"Ansible did not finish, in or after this scenario:\n{reached.text()}\n{stdout[-2000:]}")
            elif len(batch) == 1:
                seen[batch[0].folder()] = ["the playbook did not finish"]
            else:
                half = len(batch) // 2
                seen.update(self._observe(side, batch[:half]) | self._observe(side, batch[half:]))
        return seen


def aspect(line: str) -> str:
    return line.split()[1]


def once(lines: list[str]) -> list[str]:
    """Leave out what the second run only repeats."""
    return [line for line in lines if not line.startswith("second ") or line.replace("second", "first", 1) not in lines]


def documented_options(session: Session) -> dict[str, dict[str, Any]]:
    """The options of every subject, by its short name."""
    names = [subject.name for subject in SUBJECTS if subject.since <= session.level]
    options: dict[str, dict[str, Any]] | None = session.answers.get(names)
    if options is None:
        command = [str(session.reference / "bin/ansible-doc"), "--json", *names]
        pages = json.loads(subprocess.run(command, input=b"", capture_output=True, check=True).stdout)
        options = {name.split(".")[-1]: page["doc"].get("options", {}) for name, page in pages.items()}
        session.answers.put(names, options)
    return options


def compare(session: Session) -> None:
    subjects = {subject.name.split(".")[-1]: subject for subject in SUBJECTS}
    groups = {
        "scratch": [name for name, subject in subjects.items() if not subject.on_host],
        "hosts": [name for name, subject in subjects.items() if subject.on_host],
    }
    names = [name for part in session.only for name in groups.get(part, [part])] or list(subjects)
    if unknown := set(names) - subjects.keys():
        raise SystemExit(f"no scenarios for {', '.join(sorted(unknown))}; there are {', '.join([*groups, *subjects])}")
    options = documented_options(session)
    with Places(session) as places:
        for name in filter(options.__contains__, names):
            count = session.count if name in COMMONEST else -(-session.count // RARER_SHARE)
            scenarios = [generate(subjects[name], options[name], session.random(name, n)) for n in range(count)]
            agreed, unlisted = session.agreed, session.unlisted
            Comparison(session, places, subjects[name]).run(scenarios)
            print(f"{name}: {count} scenarios, {session.agreed - agreed} agree, {session.unlisted - unlisted} unlisted", flush=True)
