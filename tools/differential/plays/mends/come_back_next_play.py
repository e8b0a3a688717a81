"""A failed host that has nothing left to run stays out of this play when its errors are cleared."""
from __future__ import annotations

from typing import Any

from ansible.executor.play_iterator import IteratingStates, PlayIterator

clear = PlayIterator.clear_host_errors


def clear_and_stay_out(iterator: Any, host: Any) -> None:
    _, task = iterator.get_next_task_for_host(host, peek=True)
    is_out = task is None or task.implicit and iterator.is_failed(host)
    clear(iterator, host)
    if is_out:
        iterator.set_run_state_for_host(host.name, IteratingStates.COMPLETE)


PlayIterator.clear_host_errors = clear_and_stay_out
