"""A worker's line to gplay: one JSON message a line, each answered before the next."""

import json
import socket
import sys
import threading
from typing import Any, Dict, Optional

from . import codec

stream: Any = None
turn = threading.Lock()  # a plugin may start threads


def open_on(connection: socket.socket) -> None:
    global stream
    stream = connection.makefile("rwb", buffering=1 << 16)


def is_open() -> bool:
    return stream is not None


def send(message: object) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive() -> Dict[str, Any]:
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


def failure_behind(error: BaseException) -> Optional[int]:
    """Returns gplay's number for an error that came from a callback."""
    return getattr(error, "gplay_failure", None)
