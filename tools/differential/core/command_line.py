"""The command line. A generator is a package beside this one with a function compare(session)."""
from __future__ import annotations

import argparse
import importlib
import os
import shutil
from pathlib import Path

from .session import LEVELS, REPOSITORY, Session

GENERATORS = ("plays", "modules", "expressions")


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description="Compare gplay with real Ansible on generated inputs.")
    flags.add_argument("generator", choices=GENERATORS)
    flags.add_argument("--seed", type=int, required=True)
    flags.add_argument("--count", type=int, required=True, help="how many inputs; for modules, for each one")
    flags.add_argument("--level", choices=LEVELS, action="append", help="default: each in turn")
    flags.add_argument("--bin", default=str(REPOSITORY / "bin/gplay"), help="the program to check")
    flags.add_argument("--out", type=Path, default=REPOSITORY / ".differential", help="where cases go")
    flags.add_argument("--only", action="append", default=[], help="a part of the inputs, by name or number")
    flags.add_argument("--no-shrink", action="store_true", help="write differences as they were generated")
    return flags


def main() -> int:
    flags = parser()
    args = flags.parse_args()
    program = shutil.which(args.bin)
    if not program:
        flags.error(f"{args.bin} is not a program: run `make build`, or give --bin")
    references = os.environ.get("GPLAY_REFERENCES")
    if not references:
        flags.error("set GPLAY_REFERENCES to the folder that holds 2.17/ and 2.20/")
    levels = args.level or LEVELS
    for level in levels:
        if not Path(references, level, "bin/ansible-playbook").exists():
            flags.error(f"{references}/{level}/bin/ansible-playbook does not exist")

    generator = importlib.import_module(args.generator)
    agreed = True
    for level in levels:
        session = Session(
            generator=args.generator,
            seed=args.seed,
            count=args.count,
            level=level,
            program=os.path.abspath(program),
            reference=Path(references, level).resolve(),
            out=args.out.resolve(),
            only=args.only,
            shrink=not args.no_shrink,
        )
        generator.compare(session)
        print(session.summary(), flush=True)
        agreed = agreed and session.unlisted == 0
    return 0 if agreed else 1
