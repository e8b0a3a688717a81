"""A scenario, and how one is drawn from a module's documented options."""
from __future__ import annotations

import hashlib
import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

FOLDER = "@@"  # stands for the scenario's own folder, relative to the playbook


@dataclass(frozen=True)
class Scenario:
    module: str
    state: tuple[str, ...]  # bash commands that make the starting state
    args: dict[str, Any]
    check: bool
    diff: bool
    kept: frozenset[str]  # the options that shrinking leaves, as their defaults may lead out of the folder

    def text(self) -> str:
        """The whole input, for the differences file to match."""
        args = json.dumps(self.args, ensure_ascii=False, sort_keys=True)
        return "\n".join([f"{self.module} {args} check={self.check} diff={self.diff}", *self.state])

    def folder(self) -> str:
        return "s" + hashlib.sha256(self.text().encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Subject:
    """What must be known of a module beside its documentation, which gives the booleans and the choices."""

    name: str
    state: Callable[[random.Random], list[str]]
    values: Mapping[str, Sequence[Any]]  # by option
    always: str = ""  # options that every scenario has, beside the required ones
    usually: str = ""  # options that most have; a|b is one of the two
    never: str = ""  # options that cannot be tried here
    unstable: str = ""  # result keys that differ from run to run
    unordered: str = ""  # a result key whose list has no fixed order
    since: str = ""  # the first level that has the module
    reset: str = ""  # bash, before the starting state; no shrinking removes it
    show: str = ""  # bash that prints the state that lies outside the scenario's folder
    on_host: bool = False  # it changes a system, so it runs on lab hosts alone
    setup: str = ""  # a script in setups/, which readies a lab host once for many scenarios
    describes_host: bool = False  # both programs run on one host, and no answer is kept
    needs_server: bool = False
    variables: Mapping[str, str] | None = None  # of the task

    def uses_folder(self) -> bool:
        return not self.on_host or FOLDER in repr(self.values)


def candidates(subject: Subject, name: str, documented: dict[str, Any]) -> Sequence[Any]:
    if name in subject.values:
        return subject.values[name]
    if documented.get("choices"):
        return list(documented["choices"])
    if documented.get("type") == "bool":
        return [True, False, True, False, "yes", "no"]
    raise SystemExit(f"{subject.name}: the option {name} has no values: give it some, or list it under never")


def generate(subject: Subject, options: dict[str, Any], dice: random.Random) -> Scenario:
    usable = {name: option for name, option in options.items() if name not in subject.never.split()}
    pools = {name: candidates(subject, name, option) for name, option in usable.items()}
    kept = [name for name, option in usable.items() if option.get("required")] + subject.always.split()
    chosen = [dice.choice(group.split("|")) for group in subject.usually.split() if dice.random() < 0.85]
    alternatives = {name for group in subject.usually.split() if "|" in group for name in group.split("|")}
    for name in dice.sample(sorted(usable), min(len(usable), dice.choice([0, 1, 2, 2, 3, 4]))):
        if name not in alternatives or dice.random() < 0.2:
            chosen.append(name)
    args, spellings = {}, {}
    for name in dict.fromkeys(kept + chosen):
        aliases = usable[name].get("aliases", [])
        spellings[name] = dice.choice(aliases) if aliases and dice.random() < 0.1 else name
        args[spellings[name]] = dice.choice(pools[name])
    check, diff = dice.random() < 0.25, dice.random() < 0.5
    state = tuple(subject.state(dice))
    return Scenario(subject.name, state, args, check, diff, frozenset(spellings[name] for name in kept))
