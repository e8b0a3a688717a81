"""One generator's run at one level: its settings and its tally."""
from __future__ import annotations

import difflib
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .accepted import Accepted, read_accepted
from .answers import Answers
from .case import Case

LEVELS = ("2.17", "2.20")
REPOSITORY = Path(__file__).resolve().parents[3]
DIFFERENCES = REPOSITORY / "testdata/differential/differences.toml"


def source_of(generator: str, seed: int, *name: object) -> random.Random:
    """The source for one input, which depends on neither the count nor the level."""
    return random.Random(repr((generator, seed, name)))


@dataclass
class Session:
    """A generator calls exactly one of agree, accept and report for each input."""

    generator: str
    seed: int
    count: int
    level: str
    program: str
    reference: Path  # holds bin/ansible-playbook and bin/python
    out: Path
    only: list[str]
    shrink: bool
    agreed: int = 0
    unlisted: int = 0
    listed: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.answers = Answers(self.generator, self.reference)
        self._accepted = read_accepted(DIFFERENCES, self.generator, self.level)

    def random(self, *name: object) -> random.Random:
        return source_of(self.generator, self.seed, *name)

    def listed_as(self, given: str, ansible: str, gplay: str) -> Accepted | None:
        """The entry of the differences file that covers these two answers to an input."""
        outright = (entry for entry in self._accepted if not entry.needs_trial())
        return next((entry for entry in outright if entry.covers(given, ansible, gplay)), None)

    def to_be_tried(self, given: str, ansible: str, gplay: str) -> list[Accepted]:
        """The entries that cover them if gplay's answer is also Ansible's to the input as they rewrite it."""
        return [entry for entry in self._accepted if entry.needs_trial() and entry.covers(given, ansible, gplay)]

    def agree(self) -> None:
        self.agreed += 1

    def accept(self, entry: Accepted) -> None:
        self.listed[entry.name] += 1

    def report(self, name: str, ansible: list[str], gplay: list[str], case: Case | None = None) -> None:
        """Count and print an unlisted difference. With a case, `ansible` is saved as its transcript."""
        self.unlisted += 1
        where = name
        if case:
            folder = self.out / self.generator / f"{self.seed}-{name}-{self.level}"
            case.save(folder, self.level, ansible)
            where = str(folder)
        lines = list(difflib.unified_diff(ansible, gplay, "ansible", "gplay", n=1, lineterm=""))
        print(f"DIFFERS {where}", *lines[2:22], sep="\n    ", flush=True)

    def summary(self) -> str:
        total = self.agreed + self.unlisted + self.listed.total()
        head = (
            f"{self.generator}, seed {self.seed}, level {self.level}: {total} inputs, {self.agreed} agree, "
            f"{self.listed.total()} differ as listed, {self.unlisted} differ unlisted"
        )
        return "\n".join([head, *(f"    {count} {name}" for name, count in self.listed.most_common())])
