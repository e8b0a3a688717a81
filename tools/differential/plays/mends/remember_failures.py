"""A meta action that ends a host keeps the failure for which no rescue is left."""
from __future__ import annotations

from typing import Any

from ansible.executor.play_iterator import FailedStates, IteratingStates
from ansible.plugins.strategy import StrategyBase

execute = StrategyBase._execute_meta


def is_beyond_rescue(state: Any) -> bool:
    while state is not None:
        if state.run_state == IteratingStates.TASKS and state.get_current_block().rescue:
            return False
        if state.fail_state and state.run_state in (IteratingStates.ALWAYS, IteratingStates.COMPLETE):
            return True
        state = state.tasks_child_state or state.rescue_child_state or state.always_child_state
    return False


def execute_and_remember(strategy: Any, task: Any, context: Any, iterator: Any, host: Any) -> Any:
    running = {name: state for name, state in iterator.host_states.items() if state.run_state != IteratingStates.COMPLETE}
    lost = [name for name, state in running.items() if is_beyond_rescue(state)]
    results = execute(strategy, task, context, iterator, host)
    for name in lost:
        if iterator.get_state_for_host(name).run_state == IteratingStates.COMPLETE:
            iterator.set_fail_state_for_host(name, FailedStates.ALWAYS)
    return results


StrategyBase._execute_meta = execute_and_remember
