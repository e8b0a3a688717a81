"""Filters and tests. One that imports nothing of Ansible runs without it."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
import types

from . import library
from .variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def import_file(kind: str, path: str) -> types.ModuleType:
    # The name that a plugin has under Ansible. The number keeps files of one name apart.
    name = f"ansible.plugins.{kind}.{len(sys.modules)}_{os.path.basename(path)[:-3]}"
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with open(path, "rb") as source:  # which leaves no __pycache__ in the project
        exec(compile(source.read(), path, "exec"), vars(module))  # noqa: S102
    return module


@functools.lru_cache(maxsize=None)
def functions_of(kind: str, path: str, module: str) -> dict[str, Callable[..., Any]]:
    if module and library.settings["installed"]:
        library.load()
    loaded = importlib.import_module(module) if module else import_file(kind, path)
    plugin = getattr(loaded, kind.title() + "Module", None)
    return dict(getattr(plugin(), kind + "s")()) if plugin else {}


def defines(kind: str, name: str, path: str, module: str) -> bool:
    return name in functions_of(kind, path, module)


class Context(Variables):
    """Jinja's context, for a function that asks for one."""

    def __init__(self, variables: Variables) -> None:
        from jinja2.nodes import EvalContext

        from .templar import new_environment

        super().__init__(variables.handle)
        self.environment = new_environment()
        self.eval_ctx = EvalContext(self.environment)
        self.parent, self.name = variables, None
        self.vars: dict[str, Any] = {}

    def resolve(self, name: str) -> Any:
        return self[name] if name in self else self.environment.undefined(name=name)

    def get_all(self) -> Variables:
        return self.parent

    def call(self, function: Callable[..., Any], *args: object, **kwargs: object) -> Any:
        return function(*args, **kwargs)


def call(
    kind: str, name: str, path: str, module: str, args: list[Any], kwargs: dict[str, Any], variables: Any
) -> Any:
    function = functions_of(kind, path, module)[name]
    wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
    if wanted:
        context = Context(variables)
        first = {"context": context, "eval_context": context.eval_ctx, "environment": context.environment}
        args.insert(0, first[wanted])
    return function(*args, **kwargs)
