"""What callbacks print or change. It goes to gplay with the next reply, as a plugin's threads may act at any time."""

import collections
import io
from typing import Any, Deque, Dict, List

waiting: Deque[Dict[str, Any]] = collections.deque()


def post(kind: str, **details: object) -> None:
    waiting.append({"kind": kind, **details})


def collect() -> List[Dict[str, Any]]:
    return [waiting.popleft() for _ in range(len(waiting))]


class Stream(io.RawIOBase):
    """Takes the place of standard output or standard error."""

    def __init__(self, kind: str, is_terminal: bool) -> None:
        self.kind, self.is_terminal = kind, is_terminal

    def write(self, data: Any) -> int:
        post(self.kind, text=bytes(data).decode(errors="replace"))
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self.is_terminal

    def fileno(self) -> int:
        return 2  # for a program that a plugin starts

    def as_text(self) -> io.TextIOWrapper:
        raw: Any = self
        return io.TextIOWrapper(raw, encoding="utf-8", errors="replace", write_through=True)
