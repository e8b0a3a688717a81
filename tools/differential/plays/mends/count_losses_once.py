"""An unreachable host is not counted among the failed ones too."""
from __future__ import annotations

from typing import Any

from ansible.executor.task_queue_manager import TaskQueueManager

run = TaskQueueManager.run


def run_and_count_once(queue: Any, play: Any) -> Any:
    status = run(queue, play)
    for name in queue._unreachable_hosts:
        queue._failed_hosts.pop(name, None)
    return status


TaskQueueManager.run = run_and_count_once
