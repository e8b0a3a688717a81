"""Nothing runs after a batch that has passed max_fail_percentage or has no host left, however its losses add up."""
from __future__ import annotations

from typing import Any

from ansible.executor.playbook_executor import PlaybookExecutor
from ansible.executor.task_queue_manager import TaskQueueManager

run = TaskQueueManager.run
batches = PlaybookExecutor._get_serialized_batches
last_status: list[int] = []


def run_unless_stopped(queue: Any, play: Any) -> int:
    if last_status:
        return last_status[0]
    status: int = run(queue, play)
    lost = queue._failed_hosts | queue._unreachable_hosts
    if status & queue.RUN_FAILED_BREAK_PLAY or all(host.name in lost for host in queue._inventory.get_hosts(play.hosts)):
        last_status.append(status)
    return status


def batches_unless_stopped(executor: Any, play: Any) -> Any:
    return [[]] if last_status else batches(executor, play)  # a play with no batch at all would get a banner


TaskQueueManager.run = run_unless_stopped
PlaybookExecutor._get_serialized_batches = batches_unless_stopped
