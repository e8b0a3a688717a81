"""One run of one contender on one input, on the lab host."""
from __future__ import annotations

import shlex
import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

from table import Row

HOME = Path("/var/tmp/survey")
GPLAY, ANSIBLE = HOME / "gplay", HOME / "ansible"  # each has programs under Ansible's names
TRIAL = HOME / "trial"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
SSH_HOST = f"host ansible_host=127.0.0.1 ansible_user=root ansible_ssh_private_key_file={HOME}/key"
SETTINGS = {
    "ANSIBLE_COLLECTIONS_PATH": f"{HOME}/collections",
    "ANSIBLE_DEPRECATION_WARNINGS": "0",
    "ANSIBLE_HOME": f"{TRIAL}/.ansible",
    "ANSIBLE_PIPELINING": "1",
    "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3",
    "ANSIBLE_REMOTE_TMP": f"{TRIAL}/.ansible/tmp",
    "GPLAY_ANSIBLE_PYTHON": f"{ANSIBLE}/prefix/bin/python",
    "HOME": str(TRIAL),
    "LANG": "C.UTF-8",
    "SURVEY": str(HOME),
    "TMPDIR": f"{TRIAL}/tmp",
    "USER": "root",
}


class TrialError(Exception):
    pass


@dataclass(frozen=True)
class Trial:
    time_s: float  # by the survey's clock
    cpu_s: float
    peak_mib: float
    stopped: bool  # at its time limit, so the times are lower bounds and the state means nothing
    before: str
    after: str


def playbook(row: Row, size: int) -> str:
    tasks = []
    if row.task:
        loop = "\nloop: '{{ range(1, n + 1) | list }}'" if row.unit == "calls" else ""
        register = "\nregister: r" if row.show and not row.task.startswith(("import_", "include_")) else ""
        tasks.append(row.task.strip() + loop + register)
    if row.show:
        tasks.append("debug:\n  msg: >-\n    shown={{ " + " ".join(row.show.split()) + " }}")
    listed = "".join("    - " + textwrap.indent(task, " " * 6).lstrip() + "\n" for task in tasks)
    return f"- hosts: all\n  gather_facts: false\n  vars: {{n: {size}}}\n  tasks:\n{listed}"


def run(row: Row, size: int, command: str, clock: str, programs: Path = GPLAY, limit_s: float = 0) -> Trial:
    """Times a shell command, which finds Ansible's programs in the given folder."""
    shutil.rmtree(TRIAL, ignore_errors=True)
    case = TRIAL / "case"
    case.mkdir(parents=True)
    (case / "hosts").write_text(SSH_HOST if row.over_ssh else "host ansible_connection=local\n")
    (case / "site.yml").write_text(playbook(row, size))
    script = [
        f". {HOME}/survey/trial.sh",
        *(f". {HOME}/setups/{name}.sh" for name in ("common", *row.setups)),
        row.prepare,
        f"state() ( set +e\n{row.state}\ntrue )",
        "state >~/before",
        f"PATH={programs}:$PATH python3 -IS {HOME}/survey/stopwatch.py ~/figures {clock} {limit_s} {shlex.quote(command)} >$OUT",
        "state >~/after",
    ]
    env = {**SETTINGS, "N": str(size), "PATH": f"{GPLAY}:{SYSTEM_PATH}"}
    with (TRIAL / "log").open("wb") as log:
        argv = ["unshare", "--mount", "bash", "-ec", "\n".join(script)]
        done = subprocess.run(argv, cwd=case, env=env, umask=0o022, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False)
    if done.returncode:
        raise TrialError(f"'{command}' or its preparation failed at size {size}:\n{read('log')[-800:]}{read('out')[-800:]}")
    time_s, cpu_s, peak_mib, stopped = map(float, read("figures").split())
    return Trial(time_s, cpu_s, peak_mib, bool(stopped), read("before").strip(), read("after").strip())


def read(name: str) -> str:
    path = TRIAL / name
    return path.read_text(errors="replace") if path.exists() else ""
