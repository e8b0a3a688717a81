"""Variables that stay in gplay until a plugin reads them."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping

from . import channel, codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

ABSENT = object()


class Variables(MutableMapping):  # type: ignore[type-arg]
    """A task's variables, hostvars or one of its entries. What a plugin changes stays here."""

    def __init__(self, handle: int | None) -> None:
        self.handle = handle
        self.changes: dict[str, Any] = {}
        self.fetched: dict[str, Any] = {}
        self.names: list[str] | None = None

    @property
    def unchanged_handle(self) -> int | None:
        return None if self.changes else self.handle

    def ask(self, callback: str, **arguments: object) -> Any:
        return channel.callback(callback, mapping=Variables(self.handle), **arguments)

    def __getitem__(self, key: str) -> Any:
        if key not in self.changes and key not in self.fetched:
            found = self.ask("item", key=key) if isinstance(key, str) else None
            self.fetched[key] = found[0] if found else ABSENT
        value = self.changes[key] if key in self.changes else self.fetched[key]
        if value is ABSENT:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self.changes[key] = value

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self.changes[key] = ABSENT

    def __iter__(self) -> Iterator[str]:
        if self.names is None:
            self.names = self.ask("keys")
        every = dict.fromkeys((self.names or []) + list(self.changes))
        return (name for name in every if self.changes.get(name) is not ABSENT)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return "<variables>"

    def copy(self) -> Variables:
        other = Variables(self.handle)
        other.changes, other.names = dict(self.changes), self.names
        return other

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Variables:
        return self.copy()

    def __or__(self, other: Any) -> Variables:
        merged = self.copy()
        merged.update(other)
        return merged


def as_written(value: Any) -> Any:
    """Marks the templates in data that a plugin offers as variables."""
    if isinstance(value, str):
        return codec.Template(value) if codec.has_syntax(value) and codec.is_trusted(value) else value
    if isinstance(value, Mapping) and not isinstance(value, Variables):
        return {key: as_written(item) for key, item in value.items()}
    return [as_written(item) for item in value] if isinstance(value, list) else value


def beyond(task: Variables, variables: Any) -> dict[str, Any]:
    """Returns what a plugin's variables add to its task's."""
    if isinstance(variables, Variables) and variables.handle == task.handle:
        variables = variables.changes
    return {
        name: as_written(value)
        for name, value in variables.items()
        if value is not ABSENT and (name in task.changes or task.fetched.get(name, ABSENT) is not value)
    }
