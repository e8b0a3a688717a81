"""A generated expression, as a tree that the shrinker can take apart."""
from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Node:
    type: str
    parts: tuple[str | Node, ...]
    fixed: bool = False  # no value of another type may take its place
    optional: bool = False  # an argument that can be left out
    compound: bool = False  # it needs parentheses inside another expression

    def text(self) -> str:
        text = "".join(part if isinstance(part, str) else part.operand() for part in self.parts)
        return text.removesuffix(", )") + ")" if text.endswith(", )") else text

    def operand(self) -> str:
        return f"({self.text()})" if self.compound else self.text()

    def children(self) -> Iterator[tuple[int, Node]]:
        return ((i, part) for i, part in enumerate(self.parts) if isinstance(part, Node))

    def descendants(self) -> Iterator[Node]:
        for _, child in self.children():
            yield child
            yield from child.descendants()

    def with_part(self, index: int, part: str | Node) -> Node:
        return replace(self, parts=(*self.parts[:index], part, *self.parts[index + 1 :]))


@dataclass(frozen=True)
class Input:
    """A task's argument or conditional."""

    root: Node  # of the type "template" or "condition"
    held: str = ""  # if set, the template defines the variable `held`, and this is the argument

    def rewritten(self, change: Callable[[str], str]) -> Input:
        return replace(self, root=Node(self.root.type, (change(self.root.text()),)))

    def keywords(self) -> dict[str, object]:
        source = self.root.text()
        if self.root.type == "condition":
            return {"debug": {"msg": "ran"}, "when": source}
        if self.held:
            return {"debug": {"msg": self.held}, "vars": {"held": source}}
        return {"debug": {"msg": source}}

    def text(self) -> str:
        """One line, for people and for the differences file."""
        if self.root.type == "condition":
            return f"when: {self.root.text()}"
        return f"{self.held} with held: {self.root.text()}" if self.held else self.root.text()
