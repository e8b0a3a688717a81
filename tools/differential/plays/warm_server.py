"""Run by a reference's Python: loads Ansible once, and forks an ansible-playbook for each request.

A request is a line of JSON: the folder, the arguments and the file for standard output. The reply is
the exit status.
"""
from __future__ import annotations

import gc
import importlib
import json
import os
import signal
import sys
import time

from ansible.cli.playbook import main
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader

TIME_LIMIT = 120
SHORTEST_SLEEP = 0.004
PLUGINS = {
    "action": "add_host assert command debug fail group_by include_vars normal set_fact uri",
    "callback": "default",
    "connection": "local ssh",
    "inventory": "auto host_list ini script toml yaml",
    "lookup": "config dict first_found indexed_items items list nested sequence together vars",
    "shell": "sh",
    "strategy": "free host_pinned linear",
}


def warm_up() -> None:
    loader.init_plugin_loader()
    for kind, names in PLUGINS.items():
        for name in names.split():
            getattr(loader, f"{kind}_loader").get(name, class_only=True)
    for kind in ("connection", "shell", "become"):
        list(getattr(loader, f"{kind}_loader").all(class_only=True))
    templates = importlib.import_module("ansible.template")
    trust = getattr(templates, "trust_as_template", str)
    source = "{{ {'a': 1} | dict2items | default([]) | unique | join }} {{ {} is failed }}"
    templates.Templar(loader=DataLoader()).template(trust(source))
    # Ansible polls for a free worker ten thousand times a second.
    sleep = time.sleep
    setattr(time, "sleep", lambda seconds: sleep(max(seconds, SHORTEST_SLEEP)))  # noqa: B010
    gc.collect()
    gc.freeze()


def play(folder: str, arguments: list[str], stdout: str) -> int:
    signal.alarm(TIME_LIMIT)
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(stdout, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.argv = ["ansible-playbook", *arguments]
    try:
        main()
    except SystemExit as end:
        return int(end.code or 0)
    finally:
        sys.stdout.flush()
    return 0


def serve() -> None:
    warm_up()
    for request in sys.stdin:
        child = os.fork()
        if child == 0:
            status = 250  # Ansible's, for a crash
            try:
                status = play(*json.loads(request))
            finally:
                os._exit(status)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
