"""Whether a host comes to the flush at the end of a section depends on its own notifications alone."""
from __future__ import annotations

from typing import Any

from ansible.executor.play_iterator import PlayIterator
from ansible.playbook.handler import Handler

next_task = PlayIterator.get_next_task_for_host


class Notified(list[Any]):
    """A handler's hosts, which count as none unless the one that asks is among them."""

    asking: Any = None

    def __bool__(self) -> bool:
        return Notified.asking in self


def next_task_for_itself(iterator: Any, host: Any, peek: bool = False) -> Any:
    Notified.asking = host
    return next_task(iterator, host, peek)


def write(handler: Any, hosts: list[Any]) -> None:
    vars(handler)["notified_hosts"] = Notified(hosts)


def read(handler: Any) -> Any:
    if not isinstance(vars(handler)["notified_hosts"], Notified):  # it was loaded before this plugin
        write(handler, vars(handler)["notified_hosts"])
    return vars(handler)["notified_hosts"]


PlayIterator.get_next_task_for_host = next_task_for_itself
Handler.notified_hosts = property(read, write)
