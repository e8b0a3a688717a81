"""Forks a worker for each socket that gplay hands over on descriptor 3, until that is closed.

The byte that comes with a socket says whether the worker needs Ansible, which is then imported here,
once for all later workers. gplay runs this file with `setup` among its globals.
"""

import array
import contextlib
import gc
import importlib
import importlib.machinery
import os
import signal
import socket
import sys
import types
from typing import Any, Dict

PACKAGE = "gplay_helper"


class Importer:
    """Imports the helper's own files, which are never written to disk."""

    def __init__(self, sources: Dict[str, str]) -> None:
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
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def main(setup: Dict[str, Any]) -> None:
    finder: Any = Importer(setup["sources"])
    sys.meta_path.insert(0, finder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # gplay closes the socket, and Ansible then tidies up
    library = importlib.import_module(PACKAGE + ".library")
    worker = importlib.import_module(PACKAGE + ".worker")
    library.configure(setup)
    control = socket.socket(fileno=3)
    while True:
        order, rights, _, _ = control.recvmsg(1, socket.CMSG_SPACE(4))
        if not order:
            return
        descriptor = array.array("i", rights[0][2][:4])[0]
        if order == b"a":
            with contextlib.suppress(Exception):  # the worker tries again, and reports the error
                library.load()
            gc.freeze()
        reap()
        if os.fork() == 0:
            try:
                control.close()
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                os.set_inheritable(descriptor, False)
                worker.serve(socket.socket(fileno=descriptor))
            finally:
                os._exit(0)
        os.close(descriptor)


if __name__ == "__main__":
    main(globals()["setup"])
