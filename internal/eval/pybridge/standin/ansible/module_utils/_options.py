"""Checks a module's arguments against its argument_spec."""

import ast
import json
import os
import re
import shlex
from typing import Any, Callable, Dict, Iterable, List, Set

from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE, BOOLEANS_TRUE, boolean

Table = Dict[str, Any]


class Refusal(Exception):
    """The arguments break the specification."""


class AnsibleFallbackNotFound(Exception):
    """An option's fallback has no value to offer."""


def env_fallback(*names: str) -> str:
    for name in names:
        if name in os.environ:
            return os.environ[name]
    raise AnsibleFallbackNotFound


def as_list(value: Any) -> List[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, (str, int, float)):
        return list(str(value).split(","))
    raise TypeError(f"{type(value)} cannot be converted to a list")


def as_dict(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except ValueError:
            return ast.literal_eval(value)
    if isinstance(value, str) and "=" in value:
        words = shlex.shlex(value, posix=True)
        words.whitespace, words.whitespace_split, words.commenters = ", ", True, ""
        return dict(word.split("=", 1) for word in words)
    raise TypeError("dictionary requested, could not parse JSON or key=value")


def as_int(value: Any) -> int:
    if isinstance(value, float) and not value.is_integer():
        raise TypeError(f"{type(value)} cannot be converted to an int")
    return int(value)


def as_json(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)


def as_size(value: Any) -> int:
    match = re.match(r"\s*(\d*\.?\d+)\s*([KMGTPEZY]?)(B|BYTES?|BITS?)?\s*$", str(value).upper())
    if not match:
        raise ValueError(f"{value} is not a size")
    return round(float(match.group(1)) * (1 << 10 * " KMGTPEZY".index(match.group(2) or " ")))


CONVERTERS: Dict[str, Callable[[Any], Any]] = {
    "str": str,
    "bool": boolean,
    "int": as_int,
    "float": float,
    "list": as_list,
    "dict": as_dict,
    "path": lambda value: os.path.expanduser(os.path.expandvars(str(value))),
    "raw": lambda value: value,
    "json": as_json,
    "jsonarg": as_json,
    "bytes": as_size,
    "bits": as_size,
}


def convert(value: Any, kind: Any, subject: str) -> Any:
    converter = kind if callable(kind) else CONVERTERS[kind or "str"]
    try:
        return converter(value)
    except (TypeError, ValueError, SyntaxError) as error:
        raise Refusal(
            "{} is of type {} and we were unable to convert to {}: {}".format(
                subject, type(value), getattr(kind, "__name__", kind), error
            )
        )


def choose(name: str, value: Any, choices: List[Any]) -> Any:
    listed = ", ".join(map(str, choices))
    if isinstance(value, list):
        strays = ", ".join(str(item) for item in value if item not in choices)
        if strays:
            message = "value of {} must be one or more of: {}. Got no match for: {}"
            raise Refusal(message.format(name, listed, strays))
        return value
    if value in choices:
        return value
    # YAML reads a bare yes as a boolean, which then selects the choice that spells it.
    spellings = {"True": BOOLEANS_TRUE, "False": BOOLEANS_FALSE}.get(str(value), frozenset())
    meant = [choice for choice in choices if choice in spellings]
    if len(meant) == 1:
        return meant[0]
    raise Refusal(f"value of {name} must be one of: {listed}, got: {value}")


def names_in(names: Any) -> List[str]:
    return [names] if isinstance(names, str) else list(names)


def check_requirements(rules: Table, params: Table) -> None:
    def absent(names: Iterable[str]) -> List[str]:
        return [name for name in names if name not in params]

    for group in rules.get("required_together") or ():
        if 0 < len(absent(group)) < len(group):
            raise Refusal("parameters are required together: " + ", ".join(group))
    for group in rules.get("required_one_of") or ():
        if len(absent(group)) == len(group):
            raise Refusal("one of the following is required: " + ", ".join(group))
    for name, trigger, needs, *rest in rules.get("required_if") or ():
        one_is_enough, missing = bool(rest and rest[0]), absent(needs)
        broken = len(missing) == len(needs) if one_is_enough else bool(missing)
        if broken and name in params and params[name] == trigger:
            raise Refusal(
                "{} is {} but {} of the following are missing: {}".format(
                    name, trigger, "any" if one_is_enough else "all", ", ".join(missing)
                )
            )
    for name, needs in (rules.get("required_by") or {}).items():
        missing = [need for need in names_in(needs) if params.get(need) is None]
        if missing and params.get(name) is not None:
            message = "missing parameter(s) required by '{}': {}"
            raise Refusal(message.format(name, ", ".join(missing)))


def texts_in(value: Any) -> Set[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {text for item in value for text in texts_in(item)}
    return set() if value in (None, "") or isinstance(value, bool) else {str(value)}


class Validator:
    """Validates one module's arguments, and collects the values of its no_log options."""

    def __init__(self, module_name: str) -> None:
        self.module_name = module_name
        self.secrets: Set[str] = set()

    def validate(self, spec: Table, rules: Table, given: Table) -> Table:
        params = self.gather(spec, given)
        for group in rules.get("mutually_exclusive") or ():
            if sum(name in params for name in group) > 1:
                raise Refusal("parameters are mutually exclusive: " + "|".join(group))
        for name, option in spec.items():
            if name not in params and option.get("default") is not None:
                params[name] = option["default"]
        missing = [name for name in sorted(spec) if spec[name].get("required") and name not in params]
        if missing:
            raise Refusal("missing required arguments: " + ", ".join(missing))
        for name, option in spec.items():
            if params.get(name) is not None:
                params[name] = self.typed(name, option, params[name])
        check_requirements(rules, params)
        for name, option in spec.items():
            params[name] = self.nested(name, option, params.get(name))
        return params

    def gather(self, spec: Table, given: Table) -> Table:
        """Resolves aliases and fallbacks, and refuses unknown options."""
        params, aliases = dict(given), set()
        for name, option in spec.items():
            for alias in option.get("aliases") or ():
                aliases.add(alias)
                if alias in given:
                    params[name] = given[alias]
            if name not in params and option.get("fallback"):
                strategy, *extras = option["fallback"]
                positional = [x for extra in extras if not isinstance(extra, dict) for x in extra]
                named = {k: v for extra in extras if isinstance(extra, dict) for k, v in extra.items()}
                try:
                    params[name] = strategy(*positional, **named)
                except AnsibleFallbackNotFound:
                    pass
            if option.get("no_log"):
                self.secrets |= texts_in(params.get(name, option.get("default")))
        unknown = sorted(set(given) - set(spec) - aliases)
        if unknown:
            supported = ", ".join(sorted(spec))
            if aliases:
                supported += " ({})".format(", ".join(sorted(aliases)))
            message = "Unsupported parameters for ({}) module: {}. Supported parameters include: {}."
            raise Refusal(message.format(self.module_name, ", ".join(unknown), supported))
        return params

    def typed(self, name: str, option: Table, value: Any) -> Any:
        value = convert(value, option.get("type"), f"argument '{name}'")
        if option.get("elements"):
            subject = f"Elements value for option '{name}'"
            value = [convert(item, option["elements"], subject) for item in value]
        if option.get("choices") is not None:
            value = choose(name, value, list(option["choices"]))
        return value

    def nested(self, name: str, option: Table, value: Any) -> Any:
        if value is None and option.get("apply_defaults"):
            value = {}
        if value is None or option.get("options") is None:
            return value
        try:
            if isinstance(value, list):
                return [self.validate(option["options"], option, item) for item in value]
            return self.validate(option["options"], option, value)
        except Refusal as refusal:
            raise Refusal(f"{refusal} found in {name}")
