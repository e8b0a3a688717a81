"""Forks a worker for each socket that gplay hands over on descriptor 3, until that is closed.

The byte that comes with a socket says whether the worker needs Ansible, which is then imported here,
once for all later workers. gplay runs this file with `setup` among its globals.

A filter that needs no Ansible costs little but imports. So the files that it passes through do without typing, use the
cores of signal, socket and threading, and import what few values need where those are met.
"""

from __future__ import annotations

import _signal
import _socket
import gc
import importlib
import importlib.machinery
import os
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PACKAGE = "gplay_helper"


class Importer:
    """Imports the helper's own files, which are never written to disk."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}.{name}": text for name, text in sources.items()}
        self.sources[PACKAGE] = ""

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        loader: Any = self
        if name not in self.sources:
            return None
        return importlib.machinery.ModuleSpec(name, loader, is_package=name == PACKAGE)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        code = compile(self.sources[module.__name__], f"<{module.__name__}>", "exec")
        exec(code, module.__dict__)  # noqa: S102


def reap() -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def main(setup: dict[str, Any]) -> None:
    finder: Any = Importer(setup["sources"])
    sys.meta_path.insert(0, finder)
    _signal.signal(_signal.SIGINT, _signal.SIG_IGN)  # gplay closes the socket, and Ansible then tidies up
    library = importlib.import_module(PACKAGE + ".library")
    worker = importlib.import_module(PACKAGE + ".worker")
    library.configure(setup)
    control = _socket.socket(fileno=3)
    needs_tidying = False
    while True:
        order, rights, _, _ = control.recvmsg(1, _socket.CMSG_SPACE(4))
        if not order and needs_tidying:
            return
        if not order:
            os._exit(0)
        descriptor = int.from_bytes(rights[0][2][:4], sys.byteorder)
        if order == b"a":
            import contextlib

            needs_tidying = True
            with contextlib.suppress(Exception):  # the worker tries again, and reports the error
                library.load()
            gc.freeze()
        reap()
        if os.fork() == 0:
            try:
                control.close()
                _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
                os.set_inheritable(descriptor, False)
                worker.serve(descriptor)
            finally:
                os._exit(0)
        os.close(descriptor)


if __name__ == "__main__":
    main(globals()["setup"])
