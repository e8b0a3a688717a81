"""Every host comes to each flush at the end of a section, so that none is kept waiting at an earlier one."""
from __future__ import annotations

from ansible.executor.play_iterator import HostState


class Notifications(list[str]):
    def __bool__(self) -> bool:
        return True


def read(state: HostState) -> Notifications:
    notifications: Notifications = state.notifications
    return notifications


def write(state: HostState, notifications: list[str]) -> None:
    state.notifications = Notifications(notifications)


HostState.handler_notifications = property(read, write)
