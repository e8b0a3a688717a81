"""Asking an Ansible that has already started, since starting costs more than a small play."""
from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from core.programs import ask_ansible, environment, scratch_copy
from core.session import Session
from core.transcript import transcript

from .project import Project


class WarmAnsible(contextlib.ExitStack):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._server: subprocess.Popen[str] | None = None

    def ask(self, project: Project) -> list[str]:
        case = project.case()
        if "ansible.cfg" in case.files:  # which Ansible reads as it starts
            return ask_ansible(self._session, case)
        question = ["warm", case.files, case.links]
        answer: list[str] | None = self._session.answers.get(question)
        if answer is None:
            with scratch_copy(case) as folder:
                stdout = folder.parent / "stdout"
                status = self._run(folder / project.folder(), project.arguments(), stdout)
                answer = [*transcript(stdout.read_text(), str(folder)), f"exit {status}"]
            if status >= 0:
                self._session.answers.put(question, answer)
        return answer

    def _run(self, folder: Path, arguments: list[str], stdout: Path) -> int:
        self._server = self._server or self._start()
        assert self._server.stdin and self._server.stdout
        print(json.dumps([str(folder), arguments, str(stdout)]), file=self._server.stdin, flush=True)
        return int(self._server.stdout.readline())

    def _start(self) -> subprocess.Popen[str]:
        home = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="differential-")))
        server = subprocess.Popen(
            [self._session.reference / "bin/python", "-P", Path(__file__).with_name("warm_server.py")],
            cwd=home,
            # One fork fixes the order in which results arrive, which decides that of includes.
            env={**environment(home, self._session.level), "ANSIBLE_FORKS": "1"},
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.enter_context(server)
        self.callback(os.killpg, server.pid, signal.SIGKILL)
        return server
