"""The survey's half on the lab host: it races the contenders of each row, and prints the table."""
from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, replace

import table
import trial
from table import Row
from trial import ANSIBLE, GPLAY, Trial, TrialError
from verdict import HEADING, TIMES_FASTER_THAN_ANSIBLE, Race, Verdict

REPEAT_BELOW_S = 0.1  # one hiccup would decide a run that short
MOST_RUNS = 2
SMALL_PATIENCE_S = 5  # enough for Ansible to finish nearly every small input, so that its work can be compared


@dataclass(frozen=True)
class Survey:
    ansible_minor: int  # 0 with no Ansible
    patience_s: float
    clock: str

    def best(self, row: Row, size: int, command: str) -> Trial:
        trials = [trial.run(row, size, command, self.clock)]
        while trials[0].time_s < REPEAT_BELOW_S and len(trials) < MOST_RUNS:
            trials.append(trial.run(row, size, command, self.clock))
        return min(trials, key=lambda one: one.time_s)

    def gplay(self, row: Row, size: int) -> Trial:
        return self.best(row, size, f"{row.gplay or row.command} {row.flags}".strip())

    def race(self, row: Row, size: int, patience_s: float) -> Race:
        """Beyond its patience, Ansible gets only the time that the verdict needs."""
        race = Race(self.gplay(row, size), plain=self.best(row, size, row.plain) if row.plain else None)
        limit_s = max(patience_s, 0 if race.near_plain() else TIMES_FASTER_THAN_ANSIBLE * race.gplay.time_s)
        if self.ansible_minor < max(row.since, 1) or not row.command or not limit_s:
            return race
        return replace(race, ansible=trial.run(row, size, f"{row.command} {row.flags}".strip(), self.clock, ANSIBLE, limit_s))

    def small_race(self, row: Row) -> Race:
        race = self.race(row, row.small, max(self.patience_s, SMALL_PATIENCE_S))
        race.check_work()
        return race

    def judge(self, row: Row) -> Verdict:
        small = self.small_race(row)
        verdict = Verdict(row, small, self.gplay(row, 10 * row.small), self.race(row, 100 * row.small, self.patience_s))
        verdict.check_work()
        return verdict


def ansible_minor() -> int:
    ask = "from ansible.release import __version__; print(__version__)"
    return int(subprocess.check_output([ANSIBLE / "prefix/bin/python", "-c", ask], text=True).split(".")[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--with-ansible", action="store_true")
    parser.add_argument("--patience", type=float, default=0)
    parser.add_argument("--clock", default="wall")
    parser.add_argument("--small", action="store_true")
    options = parser.parse_args()
    survey = Survey(ansible_minor() if options.with_ansible else 0, options.patience, options.clock)
    subprocess.run([GPLAY / "gplay", "links", GPLAY], capture_output=True, check=True)

    started = time.monotonic()
    tally: Counter[str] = Counter()
    print(HEADING)
    for row in table.pick(options.names):
        if row.untimed:
            print(f"{row.name:28}not timed: {row.untimed}")
            tally["not timed"] += 1
            continue
        try:
            if options.small:
                print(f"{row.name:46}{survey.small_race(row).columns(6)}")
                tally["tried"] += 1
                continue
            verdict = survey.judge(row)
        except TrialError as error:
            print(f"{row.name:28}FAILED: {error}")
            tally["failed"] += 1
        else:
            print(verdict)
            tally[verdict.word()] += 1
    counts = ", ".join(f"{count} {word}" for word, count in tally.items())
    usage = os.times()
    print(f"\n{counts}, in {time.monotonic() - started:.0f} s and {usage.children_user + usage.children_system:.0f} s of CPU")
    return 2 if tally["failed"] else 1 if tally["MISS"] else 0


if __name__ == "__main__":
    sys.exit(main())
