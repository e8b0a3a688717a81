"""Modules that run a command. The commands only read, or write inside the scenario's folder."""
from __future__ import annotations

from typing import Any

from ..scenario import Subject
from .states import ANYTHING, folder_with, write

COMMANDS = [
    "pwd", "cat", "echo 'a  b' \"é\" c\\ d", "printf 'a\\n\\n'", "printf 'a\\r\\nb\\r\\n'", "echo $HOME ~ $NOT_SET *.none", "false",
    "sh -c 'echo out; echo err >&2; exit 3'", "touch $CASE/@@/f", "no-such-program", "printf 'a\\vb\\fc'", "echo a # b", "echo a=b",
    "echo one\necho two", "sh -c 'kill -TERM $$'", " echo  spaced ", "printf '\\303\\251\\n\\n '", "wc -c",
]  # fmt: skip
GUARDS = ["@@/f", "$CASE/@@/f", "@@/f*", "$CASE/@@/g/*.txt", "a.txt", "@@/[fg]", "@@/f/"]
COMMAND: dict[str, list[Any]] = {
    "cmd": COMMANDS, "argv": [["echo", "a b", 1], ["printf", "%s", "$HOME"], ["cat"], ["echo", "~", ""]],
    "chdir": ["@@/g", "$CASE/@@/g", "@@/via"], "creates": GUARDS, "removes": GUARDS,
    "stdin": ["text", "é\n", "", 5], "executable": ["/bin/bash", "/bin/sh", "bash"],
}  # fmt: skip
STATE = folder_with(f=ANYTHING, g="tree tree tree treelink missing")
SCRIPTS = ["#!/bin/sh\necho \"$# $*\"", "echo no shebang", "#!/bin/sh\necho é >&2\nexit 2\n", "#!/bin/sh\npwd\n"]
JOBS = [
    '{"started": 1, "finished": 0, "ansible_job_id": "j1"}', '{"started": true}', '{"changed": true, "rc": 0, "stdout": "a\\nb é"}',
    '{"failed": true, "rc": 2, "msg": "no"}', '{"started": 1, "finished": 1, "msg": "done"}', '{"chan', "",
]  # fmt: skip

SUBJECTS = [
    Subject("command", STATE, COMMAND, usually="cmd|cmd|cmd|argv", never="free_form"),
    Subject("shell", STATE, COMMAND, always="cmd", never="free_form"),
    Subject(
        "script",
        lambda dice: [*STATE(dice), write("@@/run", dice.choice(SCRIPTS))],
        {**COMMAND, "cmd": ["@@/run", "@@/run a 'b c'", "$CASE/@@/run é $HOME", "@@/none"], "chdir": ["$CASE/@@/g", "@@/g"]},
        always="cmd",
        never="free_form",
    ),
    Subject("raw", STATE, {**COMMAND, "free_form": COMMANDS}),
    Subject(
        "async_status",
        lambda dice: [write("@@/j1", dice.choice(JOBS))],
        {"jid": ["j1"] * 7 + ["j2"], "mode": ["status", "status", "cleanup"]},
        variables={"ansible_async_dir": "$CASE/@@"},
    ),
    Subject("wait_for_connection", folder_with(), {"connect_timeout": [5, "9"], "delay": [0, "0"], "sleep": [1, "2"], "timeout": [60, "90"]}),
    Subject("ping", folder_with(), {"data": ["é", 5, "crash", ""]}),
    Subject(
        "getent",
        folder_with(),
        {"database": ["passwd", "group", "services", "nothing"], "key": ["root", "0", "ssh", "no-one"], "service": ["files"], "split": [":", "o"]},
        always="key",
    ),
]  # fmt: skip
