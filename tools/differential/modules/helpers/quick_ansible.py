"""ansible-playbook, run by a reference's Python, whose modules are forked from module_server.py.

Starting Python, compiling a module's libraries and forking a worker are most of what a task costs. Everything else
is Ansible's own.
"""
from __future__ import annotations

import copy
import gc
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import ansible
from ansible.cli.playbook import main
from ansible.executor.process.worker import WorkerProcess
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.plugins import loader
from ansible.utils.display import Display

HERE = Path(__file__).parent
ADDRESS = str(HERE / "modules.socket")
SHORTEST_SLEEP = 0.004
TASK_TIME_LIMIT = 300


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


def work_without_forking(worker: Any) -> None:
    """Stands in for a worker's start. With one host, and each task run once, nothing needs a process of its own."""
    worker._host = copy.copy(worker._host)  # the worker empties it
    worker._new_stdin = io.StringIO()
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
    signal.alarm(TASK_TIME_LIMIT)
    worker.run()
    sys.stdout, sys.stderr = streams


def warm_up() -> None:
    send_modules_to_the_server()
    WorkerProcess.start = work_without_forking
    WorkerProcess._detach = Display.set_queue = lambda *_: None
    sleep = time.sleep  # Ansible polls for results ten thousand times a second
    setattr(time, "sleep", lambda seconds: sleep(max(seconds, SHORTEST_SLEEP)))  # noqa: B010
    gc.collect()
    gc.freeze()


def give_up(server: subprocess.Popen[bytes]) -> None:
    os.write(1, f"no answer in {TASK_TIME_LIMIT} s\n".encode())
    server.kill()
    os._exit(1)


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
            signal.signal(signal.SIGALRM, lambda *_: give_up(server))
            try:
                main()
            finally:
                server.kill()


if __name__ == "__main__":
    play()
