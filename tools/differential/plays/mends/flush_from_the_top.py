"""A host's next flush starts at the first handler, even if its last one ended in a failure."""
from __future__ import annotations

from typing import Any

from ansible.executor.play_iterator import PlayIterator

mark_failed = PlayIterator.mark_host_failed


def mark_failed_and_rewind(iterator: Any, host: Any) -> None:
    mark_failed(iterator, host)
    iterator.get_state_for_host(host.name).cur_handlers_task = 0


PlayIterator.mark_host_failed = mark_failed_and_rewind
