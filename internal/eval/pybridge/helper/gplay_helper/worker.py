"""Serves gplay's requests, one at a time."""

from __future__ import annotations

import importlib
import os
import sys

from . import channel, codec, library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_deliberate(error: BaseException) -> bool:
    return any(kind.__name__ == "AnsibleError" for kind in type(error).__mro__)


def lacks_ansible(error: BaseException) -> bool:
    return isinstance(error, ImportError) and (error.name or "").startswith("ansible")


def describe(error: BaseException) -> str:
    """Words an exception in a line: Ansible's own speak for themselves, and others give their type."""
    if lacks_ansible(error):
        return str(error) if library.settings["installed"] else f"{error}: {library.settings['advice']}"
    if is_deliberate(error):
        return str(error)
    return f"{type(error).__name__}: {error}"


def place_of(error: BaseException) -> str:
    """The file and line at which an exception arose, unless it speaks for itself."""
    import traceback  # which takes as long as Python does to start

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[0] != "<"]
    if lacks_ansible(error) or is_deliberate(error) or not frames:
        return ""
    return f"{frames[-1].filename}:{frames[-1].lineno}"


def perform(request: dict[str, Any]) -> dict[str, Any]:
    module, function = request["function"].split(".")
    try:
        run = getattr(importlib.import_module("." + module, __package__), function)
        return {"result": codec.encode(run(**request["arguments"]))}
    except Exception as error:  # noqa: BLE001
        if library.settings["verbosity"] >= 3:
            sys.__excepthook__(type(error), error, error.__traceback__)
        return {
            "error": codec.encode(describe(error)),
            "place": codec.encode(place_of(error)),
            "crash": None if is_deliberate(error) or lacks_ansible(error) else codec.encode(str(error)),
            "undefined": type(error).__name__ in ("AnsibleUndefinedVariable", "UndefinedError"),
            "failure": channel.failure_behind(error),
        }


def serve(descriptor: int) -> None:
    channel.open_on(descriptor)
    channel.send(os.getpid())
    folder, environment = os.getcwd(), dict(os.environ)
    while True:
        request = channel.receive()
        keeps_state = request["arguments"].pop("gplay_keeps_state", False)
        reply = perform(request)
        sys.stdout.flush()
        channel.send(reply)
        if keeps_state:
            continue
        # In Ansible, what a plugin does to its process ends with the task.
        os.chdir(folder)
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)
