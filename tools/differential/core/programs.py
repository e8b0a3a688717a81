"""Running a case through gplay or Ansible, in a scratch folder."""
from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .case import Case
from .session import Session
from .transcript import transcript

TIME_LIMIT = 120


def environment(home: Path, level: str) -> dict[str, str]:
    """All that either program inherits."""
    return {
        "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "GPLAY_COMPAT": level,
        "GPLAY_SEND_AHEAD": os.environ.get("GPLAY_SEND_AHEAD", "never"),
        "ANSIBLE_NOCOLOR": "1",
        "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3",
        "ANSIBLE_PIPELINING": "1",
    }


@contextlib.contextmanager
def scratch_copy(case: Case) -> Iterator[Path]:
    """The case's folder. Its parent serves as the home folder."""
    with tempfile.TemporaryDirectory(prefix="differential-") as home:
        folder = Path(home).resolve() / "case"
        case.write(folder)
        yield folder


def run_case(case: Case, program: str, level: str, limit: int = TIME_LIMIT) -> list[str]:
    """The transcript of one run."""
    with scratch_copy(case) as folder, tempfile.TemporaryFile("w+", errors="replace") as stdout:
        child = subprocess.Popen(
            ["bash", "-c", case.script()],
            cwd=folder,
            env={**environment(folder.parent, level), "CASE": str(folder), "PLAY": program},
            umask=0o022,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
        )
        try:
            end = f"exit {child.wait(limit)}"
        except subprocess.TimeoutExpired:
            end = f"no answer in {limit} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        stdout.seek(0)
        return [*transcript(stdout.read(), str(folder)), end]


def ask_gplay(session: Session, case: Case) -> list[str]:
    return run_case(case, session.program, session.level)


def ask_ansible(session: Session, case: Case, program: str = "") -> list[str]:
    """Ansible's transcript, from the cache if it is there. `program` stands in for ansible-playbook."""
    question = [case.files, case.links]
    answer: list[str] | None = session.answers.get(question)
    if answer is None:
        answer = run_case(case, program or str(session.reference / "bin/ansible-playbook"), session.level)
        if answer[-1].startswith("exit"):
            session.answers.put(question, answer)
    return answer
