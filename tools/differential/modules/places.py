"""Where a case runs: in a scratch folder of this machine, or on one of two twin lab hosts."""
from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from core.case import Case
from core.programs import environment, scratch_copy
from core.session import REPOSITORY, Session

from .confinement import confine_to
from .playbook import HELPERS

HOSTS = str(REPOSITORY / "lab/hosts")
TIME_LIMIT = "1800"
NODES = {"ansible": "node1", "gplay": "node2"}
COLLECTIONS = ("ansible/posix", "community/general")


class Places(contextlib.ExitStack):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lab = {**os.environ, "LAB_NAME": os.environ.get("LAB_NAME", "lab") + "-differential"}
        self._is_up = False

    def run(self, side: str, case: Case, on_host: bool) -> str:
        """The standard output of "ansible" or "gplay", with the scratch folder as $CASE and its parent as $HOME."""
        with scratch_copy(case) as folder:
            home = folder.parent
            program = self._session.program
            if side == "ansible":
                program = str(self._write_launcher(home))
            settings = {**environment(home, self._session.level), "PLAY": program, "GPLAY_ANSIBLE_PYTHON": os.devnull}
            settings |= {"GPLAY_PACING": "0", "ANSIBLE_REMOTE_TMP": f"{home}/.ansible/tmp"}
            if on_host:
                stdout = self._run_on_host(NODES[side], home, settings)
            else:
                stdout = subprocess.run(
                    ["timeout", TIME_LIMIT, "bash", "cmd"],
                    cwd=folder,
                    env=settings,
                    umask=0o022,
                    preexec_fn=lambda: confine_to(home),
                    input=b"",
                    capture_output=True,
                    check=False,
                ).stdout
        return stdout.decode(errors="replace").replace(str(folder), "$CASE").replace(str(home), "$HOME")

    def _write_launcher(self, home: Path) -> Path:
        for name in ("quick_ansible.py", "module_server.py"):
            shutil.copy(HELPERS / name, home)
        launcher = home / "ansible-playbook"
        command = shlex.join([str(self._session.reference / "bin/python"), str(home / "quick_ansible.py")])
        launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        launcher.chmod(0o755)
        return launcher

    def _run_on_host(self, node: str, home: Path, settings: dict[str, str]) -> bytes:
        if not self._is_up:
            self._start_hosts()
        self._send(node, [str(home)])
        words = ["env", "-i", "GPLAY_LAB_HOST=1", *(f"{name}={text}" for name, text in settings.items())]
        run = shlex.join([*words, "timeout", TIME_LIMIT, "bash", "cmd"])
        return self._as_root(node, f"cd {shlex.quote(str(home))}/case && umask 022 && {run} 2>/dev/null; true")

    def _start_hosts(self) -> None:
        subprocess.run([HOSTS, "up", "2"], env=self._lab, check=True)
        self.callback(subprocess.run, [HOSTS, "down"], env=self._lab, check=True)
        self._is_up = True
        for node in NODES.values():
            packages = "cron iptables locales python3-apt python3-debian python3-pexpect debconf-utils"
            self._as_root(node, f"apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y {packages}")
        reference = self._session.reference
        site = next(reference.glob("lib/python3.??/site-packages"))
        self._send(NODES["ansible"], ["--exclude=ansible_collections", "--exclude=include", "--exclude=*.a", str(reference)])
        self._send(NODES["ansible"], [str(site / "ansible_collections" / name) for name in COLLECTIONS])
        self._send(NODES["gplay"], [self._session.program])

    def _send(self, node: str, tar_arguments: list[str]) -> None:
        """Copy files to the same paths on a host."""
        packed = subprocess.run(["tar", "-cP", *tar_arguments], stdout=subprocess.PIPE, check=True).stdout
        self._as_root(node, "tar -xP --no-same-owner", packed)

    def _as_root(self, node: str, script: str, stdin: bytes = b"") -> bytes:
        command = [HOSTS, "ssh", node, shlex.join(["sudo", "sh", "-c", script])]
        return subprocess.run(command, env=self._lab, input=stdin, stdout=subprocess.PIPE, check=True).stdout
