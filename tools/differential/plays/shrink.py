"""Cutting a project down while it still shows a difference."""
from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable
from typing import Any

from .project import Project

# Each trial costs a run of Ansible.
MOST_TRIALS = 150
# Without one of these a project is refused, reaches for the network or gathers this machine's facts.
ESSENTIAL = {"play.yml", "hosts", "gather_facts", "delay", "role", "file", "name", "ansible_ssh_args"}


def shrink(project: Project, differs: Callable[[Project], bool]) -> Project:
    """Remove whatever can go, the largest parts first."""
    project = copy.deepcopy(project)
    trials = 0

    def still_differs() -> bool:
        nonlocal trials
        trials += 1
        return differs(project)

    plays = project.files["play.yml"]
    waiting: deque[Any] = deque([plays, project.options, project.files])
    while waiting and trials < MOST_TRIALS:
        node = waiting.popleft()
        for key in list(node) if isinstance(node, dict) else reversed(range(len(node))):
            if trials >= MOST_TRIALS or key in ESSENTIAL or isinstance(node, list) and len(node) == 1:
                continue
            before = node.copy()
            del node[key]
            if not still_differs():
                restore(node, before)
        if node is not project.options:
            children = node.values() if isinstance(node, dict) else node
            waiting.extend(c for c in children if isinstance(c, (list, dict)) and c is not plays)
    return project


def restore(node: Any, content: Any) -> None:
    node.clear()
    if isinstance(node, dict):
        node.update(content)
    else:
        node.extend(content)
