"""A host that is failed for another passes over the sections that the play has left behind."""
from __future__ import annotations

from typing import Any

from ansible.plugins.strategy.linear import StrategyModule

choose = StrategyModule._get_next_task_lockstep


def has_failed(state: Any) -> bool:
    if state is None:
        return False
    return bool(state.fail_state) or has_failed(state.tasks_child_state or state.rescue_child_state or state.always_child_state)


def is_behind(iterator: Any, host: Any) -> bool:
    state, task = iterator.get_next_task_for_host(host, peek=True)
    if task is None or not has_failed(state):
        return False
    return all(later._uuid != task._uuid for later in iterator.all_tasks[iterator.cur_task :])


def choose_ahead(strategy: Any, hosts: list[Any], iterator: Any) -> Any:
    for host in hosts:
        while is_behind(iterator, host):
            iterator.get_next_task_for_host(host)
            iterator.mark_host_failed(host)
    return choose(strategy, hosts, iterator)


StrategyModule._get_next_task_lockstep = choose_ahead
