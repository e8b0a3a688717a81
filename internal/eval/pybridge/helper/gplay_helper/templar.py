"""What plugins know as Ansible's Templar. Templates are evaluated by gplay."""

import contextlib
import copy
import re
from collections.abc import Mapping
from typing import Any, Callable, Dict, Iterator, Optional

from . import channel, codec, library
from .variables import Variables, beyond

NAME = re.compile(r"[A-Za-z_][\w.]*")


class Functions(Dict[str, Callable[..., Any]]):
    """environment.filters or environment.tests: all that a playbook can use."""

    def __init__(self, operator: str, test_of_name: str) -> None:
        super().__init__()
        self.operator, self.test_of_name = operator, test_of_name

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str) or not NAME.fullmatch(name):
            return False
        return bool(channel.callback("apply", text=f"'{name}' is {self.test_of_name}"))

    def __missing__(self, name: str) -> Callable[..., Any]:
        if name not in self:
            raise KeyError(name)

        def apply(value: object, *args: object, **kwargs: object) -> Any:
            given = {"gplay_input": value, "gplay_args": args, "gplay_kwargs": kwargs}
            text = f"gplay_input {self.operator} {name}(*gplay_args, **gplay_kwargs)"
            return channel.callback("apply", text=text, variables=given)

        self[name] = apply
        return apply

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def new_environment() -> Any:
    import jinja2.nativetypes

    kind = jinja2.nativetypes.NativeEnvironment if library.settings["native"] else jinja2.Environment
    environment = kind(loader=jinja2.FileSystemLoader([]), trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters, environment.tests = Functions("|", "filter"), Functions("is", "test")
    return environment


class Templar:
    def __init__(self, loader: Any, variables: Variables) -> None:
        self._loader = loader
        self.task_variables = variables
        self.available_variables: Any = variables
        self.options: Dict[str, Any] = {}
        self.environment = new_environment()

    @property
    def _available_variables(self) -> Any:
        return self.available_variables

    @_available_variables.setter
    def _available_variables(self, variables: Any) -> None:
        self.available_variables = variables

    @property
    def _engine(self) -> "Templar":
        """From 2.19 Ansible's own helpers reach through a templar for this."""
        return self

    def resolve_to_container(self, variable: Any) -> Any:
        return self.template(variable)

    def extend(self, variables: Any = None, **unused: object) -> Any:
        return self.copy_with_new_env(available_variables=variables)

    @property
    def basedir(self) -> str:
        return str(self._loader.get_basedir())

    def copy_with_new_env(
        self, searchpath: Any = None, available_variables: Any = None, **options: Any
    ) -> Any:
        other = copy.copy(self)
        options.pop("environment_class", None)
        other.options = {**self.options, **{key: item for key, item in options.items() if item is not None}}
        other.environment = new_environment()
        other.environment.loader.searchpath = searchpath or self.environment.loader.searchpath
        if available_variables is not None:
            other.available_variables = available_variables
        return other

    @contextlib.contextmanager
    def set_temporary_context(self, **changes: Any) -> Iterator[None]:
        saved = dict(vars(self))
        vars(self).update(vars(self.copy_with_new_env(**changes)))
        try:
            yield
        finally:
            vars(self).update(saved)

    def ask(
        self, callback: str, text: str, more: Optional[Dict[str, Any]] = None, **arguments: object
    ) -> Any:
        variables = {**beyond(self.task_variables, self.available_variables), **(more or {})}
        return channel.callback(callback, text=text, variables=variables, **arguments)

    def is_template(self, data: object) -> bool:
        if isinstance(data, Mapping):
            data = list(data.values())
        if isinstance(data, (list, tuple)):
            return any(self.is_template(item) for item in data)
        return isinstance(data, str) and self.is_possibly_template(data) and codec.is_trusted(data)

    templatable = is_template

    def is_possibly_template(self, data: object, overrides: Optional[Dict[str, Any]] = None) -> bool:
        starts = [
            item for key, item in {**self.options, **(overrides or {})}.items() if "_start_" in key and item
        ]
        return isinstance(data, str) and (
            codec.has_syntax(data) or data.startswith("#jinja2:") or any(start in data for start in starts)
        )

    def template(self, variable: Any, convert_bare: bool = False, *unused: object, **how: Any) -> Any:
        if isinstance(variable, Mapping) and not isinstance(variable, Variables):
            return {key: self.template(item, **how) for key, item in variable.items()}
        if isinstance(variable, (list, tuple)):
            return [self.template(item, **how) for item in variable]
        if not isinstance(variable, str) or not codec.is_trusted(variable):
            return variable
        if convert_bare and re.split(r"[.|\[ ]", variable)[0] in self.available_variables:
            return self.evaluate_expression(variable)
        if not self.is_possibly_template(variable, how.get("overrides")):
            return variable
        try:
            return self.evaluate(variable, how)
        except Exception as error:
            if how.get("fail_on_undefined") is False and type(error).__name__ == "AnsibleUndefinedVariable":
                return variable
            raise

    def do_template(
        self, data: Any, preserve_trailing_newlines: bool = True, *unused: object, **how: Any
    ) -> Any:
        how.setdefault("convert_data", False)
        return self.template(data, preserve_trailing_newlines=preserve_trailing_newlines, **how)

    def evaluate(self, text: str, how: Dict[str, Any]) -> Any:
        """Evaluates text as a task's argument would be, or as a file if anything says that it is one."""
        options = {**self.options, **(how.get("overrides") or {})}
        search_path = self.environment.loader.searchpath
        as_text = how.get("escape_backslashes") is False or how.get("convert_data") is False
        if as_text or options or search_path or text.startswith("#jinja2:"):
            options["escape_backslashes"] = how.get("escape_backslashes", True)
            result = self.ask("render", text, options=options, search_path=search_path)
        else:
            result = self.ask("template", text)
        if (
            how.get("preserve_trailing_newlines") is False
            and isinstance(result, str)
            and result.endswith("\n")
        ):
            return codec.inert(result[:-1])
        return result

    def evaluate_expression(self, expression: str, local_variables: Any = None, **unused: object) -> Any:
        return self.ask("expression", expression, local_variables)

    resolve_variable_expression = evaluate_expression

    def evaluate_conditional(self, conditional: Any) -> bool:
        return bool(self.evaluate_expression(conditional) if isinstance(conditional, str) else conditional)
