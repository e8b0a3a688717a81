"""Whether a row's contenders did the work, and whether gplay was fast enough at it."""
from __future__ import annotations

from dataclasses import dataclass

from table import Row
from trial import Trial, TrialError

TIMES_FASTER_THAN_ANSIBLE = 10
TIMES_SLOWER_THAN_PLAIN = 1.5
MOST_GROWTH = 12  # for ten times the input

HEADING = f"""\
{"":46}{"small input, ms":^24}{"times":^13}{"hundredfold input, ms":^26}{"times":^13}{"growth":^11}{"peak":>5}
{"row":28}{"small input":18}{"gplay   ansible   plain":>24}{"ans. plain":>13}{"gplay   ansible   plain":>26}{"ans. plain":>13}  cpu  mem   MiB"""


@dataclass(frozen=True)
class Race:
    """The contenders on one input."""

    gplay: Trial
    ansible: Trial | None = None
    plain: Trial | None = None

    def near_plain(self) -> bool:
        return self.plain is not None and self.gplay.time_s <= TIMES_SLOWER_THAN_PLAIN * self.plain.time_s

    def is_judged(self) -> bool:
        return self.ansible is not None or self.near_plain()

    def too_slow(self) -> bool:
        if self.ansible is None or self.near_plain():
            return False
        return self.ansible.time_s < TIMES_FASTER_THAN_ANSIBLE * self.gplay.time_s

    def check_work(self) -> None:
        if self.gplay.after == self.gplay.before:
            raise TrialError(f"gplay left no trace of its work: {self.gplay.after[:300]!r}")
        for name, peer in (("Ansible", self.ansible), ("the plain tool", self.plain)):
            if peer and not peer.stopped and peer.after != self.gplay.after:
                raise TrialError(f"{name} left {peer.after[:300]!r}, and gplay {self.gplay.after[:300]!r}")

    def columns(self, width: int) -> str:
        ansible = faster = plain = slower = "-"
        if self.ansible:
            bound = ">" * self.ansible.stopped
            ansible, faster = f"{bound}{self.ansible.time_s * 1000:.0f}", f"{bound}{self.ansible.time_s / self.gplay.time_s:.1f}"
        if self.plain:
            plain, slower = f"{self.plain.time_s * 1000:.0f}", f"{self.gplay.time_s / self.plain.time_s:.1f}"
        return f"{self.gplay.time_s * 1000:{width}.0f}{ansible:>10}{plain:>8}{faster:>7}{slower:>6}"


@dataclass(frozen=True)
class Verdict:
    row: Row
    small: Race
    tenfold: Trial
    large: Race

    def growth(self) -> tuple[float, float]:
        """Gives the CPU's and the memory's, each at the worse of the two steps."""
        steps = [(self.small.gplay, self.tenfold), (self.tenfold, self.large.gplay)]
        return max(more.cpu_s / less.cpu_s for less, more in steps), max(more.peak_mib / less.peak_mib for less, more in steps)

    def word(self) -> str:
        if self.misses():
            return "MISS"
        return "ok" if self.small.is_judged() and self.large.is_judged() else "growth only"

    def misses(self) -> list[str]:
        cpu, memory = self.growth()
        faults = {"small": self.small.too_slow(), "large": self.large.too_slow(), "cpu": cpu > MOST_GROWTH, "memory": memory > MOST_GROWTH}
        return [name for name, is_missed in faults.items() if is_missed]

    def check_work(self) -> None:
        self.small.check_work()
        self.large.check_work()
        if len({self.small.gplay.after, self.tenfold.after, self.large.gplay.after}) < 3:
            raise TrialError(f"the size of the input does not show in what gplay left: {self.tenfold.after[:300]!r}")

    def __str__(self) -> str:
        cpu, memory = self.growth()
        word = " ".join([self.word(), *self.misses()])
        size = f"{self.row.small} {self.row.unit}"
        return f"{self.row.name:28}{size:18}{self.small.columns(6)}{self.large.columns(8)}{cpu:5.1f}{memory:5.1f}{self.large.gplay.peak_mib:6.0f}  {word}"
