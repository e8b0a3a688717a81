"""Makes differences small. All take each step together, so that a round costs one run of each program."""
from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from .grammar import VALUES, simplest
from .tree import Input, Node

MOST_ROUNDS = 6


def smaller_nodes(node: Node) -> Iterator[Node]:
    for i, child in node.children():
        if child.optional:
            yield node.with_part(i, "")
        if child.type in VALUES:
            yield node.with_part(i, replace(simplest(child.type), fixed=child.fixed, compound=child.fixed))
        if child.fixed:
            continue
        if child.type != "argument":
            for inner in child.descendants():
                if inner.type == child.type:
                    yield node.with_part(i, inner)
        for smaller in smaller_nodes(child):
            yield node.with_part(i, smaller)


def smaller_inputs(given: Input) -> list[Input]:
    """The candidates, shortest first."""
    parts = [node for node in given.root.descendants() if node.type != "argument"]
    candidates = [Input(Node("template", ("{{ ", replace(part, compound=False), " }}"))) for part in parts]
    candidates += [replace(given, root=root) for root in smaller_nodes(given.root)]
    candidates.append(Input(given.root))
    shorter = {each.text(): each for each in candidates if len(each.text()) < len(given.text())}
    return sorted(shorter.values(), key=lambda each: len(each.text()))


def shrink(inputs: list[Input], differ: Callable[[list[Input]], list[bool]]) -> list[Input]:
    smallest = list(inputs)
    moving = list(range(len(inputs)))
    for _ in range(MOST_ROUNDS):
        trials = [(i, candidate) for i in moving for candidate in smaller_inputs(smallest[i])]
        moved: dict[int, Input] = {}
        for (i, candidate), differs in zip(trials, differ([candidate for _, candidate in trials])):
            if differs:
                moved.setdefault(i, candidate)
        for i, candidate in moved.items():
            smallest[i] = candidate
        moving = list(moved)
    return smallest
