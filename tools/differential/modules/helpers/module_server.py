"""Run by the host's Python: loads Ansible's module libraries once, and forks for each module's payload.

Standard input is a listening socket, and the argument is the folder of the ansible package.
"""
from __future__ import annotations

import atexit
import contextlib
import gc
import hashlib
import importlib
import importlib.util
import json
import marshal
import os
import socket
import sys
import tempfile
import traceback
import zipimport
from pathlib import Path
from typing import Any

LIBRARIES = ("ansible.module_utils.basic", "ansible.module_utils.urls", "zipfile", "runpy", "tarfile")


def load_libraries(package: str) -> None:
    spec = importlib.util.spec_from_file_location("ansible", f"{package}/__init__.py")
    assert spec
    sys.modules["ansible"] = importlib.util.module_from_spec(spec)
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()


def compile_once(name: str, source: bytes) -> Any:
    """Stands in for zipimport's compiler, which each payload calls twice for the module's source."""
    kept = Path(__file__).with_name("compiled-" + hashlib.sha256(source).hexdigest())
    if not kept.exists():
        kept.write_bytes(marshal.dumps(compile(source, name, "exec", dont_inherit=True)))
    return marshal.loads(kept.read_bytes())


def run(payload: bytes) -> int:
    del sys.argv[1:]
    try:
        exec(compile(payload, "<stdin>", "exec", dont_inherit=True), {"__name__": "__main__"})  # noqa: S102
    except SystemExit as end:
        return int(end.code or 0)
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return 1
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
    return 0


def answer(client: socket.socket) -> None:
    payload = client.makefile("rb").read()
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr, tempfile.TemporaryFile() as used:
        child = os.fork()
        if child == 0:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(stdout.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            loaded = set(sys.modules)
            status = run(payload)
            os.write(used.fileno(), " ".join(sys.modules.keys() - loaded).encode())
            os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stdout.seek(0)
        stderr.seek(0)
        client.sendall(json.dumps([status, stdout.read().decode("latin-1"), stderr.read().decode("latin-1")]).encode())
        used.seek(0)
        for name in used.read().decode().split():  # so that the next module finds them loaded
            if not name.startswith(("ansible.modules.", "ansible_collections")):
                with contextlib.suppress(ImportError):
                    importlib.import_module(name)


if __name__ == "__main__":
    load_libraries(sys.argv[1])
    setattr(zipimport, "_compile_source", compile_once)  # noqa: B010
    listener = socket.socket(fileno=os.dup(0))
    while True:
        with listener.accept()[0] as accepted:
            answer(accepted)
