"""Where a case runs: in a scratch folder of this machine, or on one of two twin lab hosts."""
from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

from core.case import Case
from core.programs import environment, scratch_copy
from core.session import REPOSITORY, Session

from .confinement import confine_to
from .playbook import HELPERS
from .scenario import Subject

HOSTS = str(REPOSITORY / "lab/hosts")
TIME_LIMIT = "1800"
NODES = {"ansible": "node1", "gplay": "node2"}
COLLECTIONS = ("ansible/posix", "community/general", "kubernetes/core")
HELM_PACKAGES = ("kubernetes-helm=3", "kubernetes-server=1.34", "etcd")


class Places(contextlib.ExitStack):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lab = {**os.environ, "LAB_NAME": os.environ.get("LAB_NAME", "lab") + "-differential"}
        self._is_up, self._starting = False, threading.Lock()

    def run(self, side: str, case: Case, subject: Subject) -> str:
        """The standard output of "ansible" or "gplay", with the scratch folder as $CASE and its parent as $HOME."""
        with scratch_copy(case) as folder:
            home = folder.parent
            program = self._session.program
            if side == "ansible":
                program = str(self._write_launcher(home))
            settings = {**environment(home, self._session.level), "PLAY": program, "GPLAY_ANSIBLE_PYTHON": os.devnull}
            settings |= {"GPLAY_PACING": "0", "ANSIBLE_REMOTE_TMP": f"{home}/.ansible/tmp"}
            if subject.on_host:
                node = NODES["ansible" if subject.describes_host else side]
                stdout = self._run_on_host(node, home, settings, subject.setup)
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

    def _run_on_host(self, node: str, home: Path, settings: dict[str, str], setup: str) -> bytes:
        with self._starting:
            if not self._is_up:
                self._start_hosts()
            if setup == "helm":
                self._send_helm(node)
        self._send(node, [str(home)])
        words = ["env", "-i", "GPLAY_LAB_HOST=1", *(f"{name}={text}" for name, text in settings.items())]
        run = shlex.join([*words, "timeout", TIME_LIMIT, "bash", "cmd"])
        return self._as_root(node, f"cd {shlex.quote(str(home))}/case && umask 022 && {run} 2>/dev/null; true")

    def _start_hosts(self) -> None:
        subprocess.run([HOSTS, "up", "2"], env=self._lab, check=True)
        self.callback(subprocess.run, [HOSTS, "down"], env=self._lab, check=True)
        self._is_up = True
        for node in NODES.values():
            self._send(node, [self._session.program])
            self._as_root(node, "sed -i 's/^hosts:.*/hosts: files/' /etc/nsswitch.conf")  # no name server would answer
            self._as_root(node, "echo 'Defaults !fqdn' >/etc/sudoers.d/any-host-name")
            packages = "cron iptables python3-apt python3-debian python3-pexpect debconf-utils"
            self._as_root(node, f"apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y {packages}")
        reference = self._session.reference
        site = next(reference.glob("lib/python3.??/site-packages"))
        self._send(NODES["ansible"], ["--exclude=ansible_collections", "--exclude=include", "--exclude=*.a", str(reference)])
        self._send(NODES["ansible"], [str(site / "ansible_collections" / name) for name in COLLECTIONS])

    def _send_helm(self, node: str) -> None:
        """Debian has no Helm, nor an API server for it to keep its releases in."""
        prefix = Path(os.environ.get("LAB_HOME", "/var/tmp/gplay-lab"), "cache/helm")
        if not (prefix / "bin/helm").exists():
            subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *HELM_PACKAGES], check=True)
        if not self._as_root(node, "command -v helm || true"):
            self._send(node, ["-C", str(prefix / "bin"), "--transform=s|^|/usr/local/bin/|", "helm", "etcd", "kube-apiserver"])

    def _send(self, node: str, tar_arguments: list[str]) -> None:
        """Copy files to the same paths on a host."""
        packed = subprocess.run(["tar", "-cP", *tar_arguments], stdout=subprocess.PIPE, check=True).stdout
        self._as_root(node, "tar -xP --no-same-owner", packed)

    def _as_root(self, node: str, script: str, stdin: bytes = b"") -> bytes:
        command = [HOSTS, "ssh", node, shlex.join(["sudo", "sh", "-c", script])]
        return subprocess.run(command, env=self._lab, input=stdin, stdout=subprocess.PIPE, check=True).stdout
