"""A worker's line to gplay: one JSON message a line, each answered before the next."""

from __future__ import annotations

import _thread
import io
import json
import sys

from . import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

stream: Any = None
turn = _thread.allocate_lock()  # a plugin may start threads


def open_on(descriptor: int) -> None:
    global stream
    stream = io.BufferedRWPair(io.FileIO(descriptor, "r"), io.FileIO(descriptor, "w", closefd=False), 1 << 16)


def is_open() -> bool:
    return stream is not None


def send(message: object) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive() -> dict[str, Any]:
    line = stream.readline()
    if not line:
        raise SystemExit
    return codec.parse(line)


def callback(callback_name: str, **arguments: object) -> Any:
    """Asks gplay for something, and raises its failure as Ansible would."""
    message = {"callback": callback_name, "arguments": codec.encode(arguments)}
    with turn:
        send(message)
        reply = receive()
    if "error" not in reply:
        return reply["result"]
    errors = sys.modules.get("ansible.errors")
    kind = getattr(errors, "AnsibleUndefinedVariable" if reply["undefined"] else "AnsibleError", RuntimeError)
    error = kind(reply["error"])
    vars(error)["gplay_failure"] = reply["failure"]
    raise error


def failure_behind(error: BaseException) -> int | None:
    """Returns gplay's number for an error that came from a callback."""
    return getattr(error, "gplay_failure", None)
