"""ansible-playbook, run by a reference's Python, whose modules are forked from module_server.py.

Starting Python and compiling a module's libraries is most of what a task costs. Everything else is Ansible's own.
"""
from __future__ import annotations

import gc
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

import ansible
from ansible.cli.playbook import main
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.plugins import loader

HERE = Path(__file__).parent
ADDRESS = str(HERE / "modules.socket")
SHORTEST_SLEEP = 0.004


def send_modules_to_the_server() -> None:
    local = loader.connection_loader.get("local", class_only=True)
    execute = local.exec_command

    def exec_command(self: Any, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> Any:
        if not in_data or b"ANSIBALLZ" not in in_data[:2000].upper():
            return execute(self, cmd, in_data=in_data, sudoable=sudoable)
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(ADDRESS)
            server.sendall(in_data)
            server.shutdown(socket.SHUT_WR)
            status, stdout, stderr = json.load(server.makefile())
        return status, stdout.encode("latin-1"), stderr.encode("latin-1")

    local.exec_command = exec_command


def warm_up() -> None:
    """Load what each task's process would load anew."""
    send_modules_to_the_server()
    for kind in ("connection", "shell", "become"):
        list(getattr(loader, f"{kind}_loader").all(class_only=True))
    for name in ("normal", "raw", "copy", "template", "command"):
        loader.action_loader.get(name, class_only=True)
    sleep = time.sleep  # Ansible polls for results ten thousand times a second
    setattr(time, "sleep", lambda seconds: sleep(max(seconds, SHORTEST_SLEEP)))  # noqa: B010
    gc.collect()
    gc.freeze()


def play() -> None:
    run = TaskQueueManager.run

    def warm_run(*args: Any, **keywords: Any) -> Any:
        warm_up()
        return run(*args, **keywords)

    TaskQueueManager.run = warm_run
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(ADDRESS)
        listener.listen()
        command = ["/usr/bin/python3", "-B", "-P", str(HERE / "module_server.py"), os.path.dirname(ansible.__file__)]
        with subprocess.Popen(command, stdin=listener.fileno(), stdout=subprocess.DEVNULL) as server:
            try:
                main()
            finally:
                server.kill()


if __name__ == "__main__":
    play()
