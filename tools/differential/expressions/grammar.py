"""Builds expressions from the tables beside this file."""
from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from .tree import Input, Node

SLOT = re.compile(r"<([a-z][a-z_0-9]{2,}!?)>")
PARAMETER = re.compile(r"(=?)(\w*)([:?])(\w+!?)")
DEEPEST = 2
ODD_INPUT, ODD_ARGUMENT, NESTED, HELD = 0.12, 0.04, 0.25, 0.08
READERS = ("{{ held }}", "{{ [held] }}", "is {{ held }}.", "{{ held is defined }}", "{{ held is string }}")
# The results that can stand for a type, besides its own.
KINDS_OF = {
    "text": ("json", "yaml", "path", "base64"),
    "number": ("int",),
    "numeric": ("text", "number", "int"),
    "scalar": ("text", "number", "int", "bool"),
    "flag": ("bool", "any"),
    "list": ("texts", "numbers", "records"),
    "any": ("text", "number", "int", "bool", "list", "texts", "dict", "records", "json", "time"),
    "maybe": ("any", "text", "list", "dict"),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    optional: bool
    keyword_only: bool


@dataclass(frozen=True)
class Rule:
    weight: int
    result: str
    form: str  # filter, test, method, function or lookup; or else syntax with slots
    names: tuple[str, ...] = ()
    input: str = ""
    parameters: tuple[Parameter, ...] = ()


def table(name: str) -> Iterator[str]:
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return (line for line in lines if line and not line.startswith("#"))


def read_parameter(text: str) -> Parameter:
    match = PARAMETER.fullmatch(text)
    if not match:
        raise SystemExit(f"plugins.txt: {text} is no parameter")
    return Parameter(match[2], match[4], optional=match[3] == "?", keyword_only=bool(match[1]))


def read_rules() -> Iterator[Rule]:
    for line in table("plugins.txt"):
        weight, form, names, given, _, result, *parameters = line.split()
        if form == "lookup":
            parameters += ["=wantlist?bool", "=errors?on_error!"]
        yield Rule(int(weight), result, form, tuple(names.split(",")), given, tuple(map(read_parameter, parameters)))
    for line in table("syntax.txt"):
        weight, result, form = line.split(" ", 2)
        yield Rule(int(weight), result, form)


def read_values() -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for line in table("values.txt"):
        name, *forms = re.split(r" {2,}", line)
        values[name] += forms
    return dict(values)


RULES = list(read_rules())
VALUES = read_values()
PLACES = [rule for rule in RULES if rule.result in ("template", "condition")]
EXPRESSIONS = [rule for rule in RULES if rule not in PLACES]


def simplest(kind: str) -> Node:
    return Node(kind, (SLOT.sub(lambda slot: simplest(slot[1]).text(), VALUES[kind][0]),))


class Builder:
    def __init__(self, source: Random, only: list[str]) -> None:
        self._random = source
        self._subjects = [rule for rule in EXPRESSIONS if not only or set(only) & {rule.form, *rule.names}]
        if not self._subjects:
            raise SystemExit("--only takes the name of a plugin or method, or a form such as lookup")

    def input(self) -> Input:
        root = replace(self._expand(self._pick(PLACES), -1), compound=False)
        held = root.type == "template" and self._random.random() < HELD
        return Input(root, self._random.choice(READERS) if held else "")

    def _pick(self, rules: list[Rule]) -> Rule:
        return self._random.choices(rules, [rule.weight for rule in rules])[0]

    def _slot(self, kind: str, depth: int, odd: float) -> Node:
        if kind == "subject":
            return replace(self._expand(self._pick(self._subjects), 0), compound=False)
        if kind.endswith("!"):
            return replace(self._leaf(kind[:-1]), fixed=True)
        if self._random.random() < odd:
            return replace(self._leaf("odd"), type=kind)
        if depth < DEEPEST and self._random.random() < NESTED:
            results = (kind, *KINDS_OF.get(kind, ()))
            if rules := [rule for rule in EXPRESSIONS if rule.result in results]:
                return replace(self._expand(self._pick(rules), depth + 1), type=kind)
        return self._leaf(kind)

    def _leaf(self, kind: str) -> Node:
        form = self._random.choice(VALUES[kind])
        parts = [self._leaf(piece) if i % 2 else piece for i, piece in enumerate(SLOT.split(form))]
        return Node(kind, tuple(parts), compound=" ~ " in form)

    def _expand(self, rule: Rule, depth: int) -> Node:
        if not rule.names:
            pieces = enumerate(SLOT.split(rule.form))
            parts = [self._slot(piece, depth, ODD_INPUT) if i % 2 else piece for i, piece in pieces]
            return Node(rule.result, tuple(parts), compound=True)
        name = self._random.choice(rule.names)
        arguments = self._arguments(rule.parameters, depth)
        if rule.form == "lookup":
            function = self._random.choice(("lookup", "lookup", "query"))
            return Node(rule.result, (f"{function}('{name}', ", *arguments, ")"))
        if rule.form == "function":
            return Node(rule.result, (f"{name}(", *arguments, ")"))
        given = self._slot(rule.input, depth, ODD_INPUT)
        if rule.form == "method":
            given = replace(given, compound=given.compound or given.text()[0].isdigit())
            return Node(rule.result, (given, f".{name}(", *arguments, ")"))
        joint = " | " if rule.form == "filter" else self._random.choice((" is ", " is ", " is not "))
        call: tuple[str | Node, ...] = ("(", *arguments, ")") if arguments else ()
        return Node(rule.result, (given, joint + name, *call), compound=True)

    def _arguments(self, parameters: tuple[Parameter, ...], depth: int) -> list[Node]:
        """Each ends with a comma, so that the shrinker can drop any."""
        chance = min(0.4, 1.2 / max(1, sum(parameter.optional for parameter in parameters)))
        arguments = []
        by_position = True
        for parameter in parameters:
            if parameter.optional and self._random.random() > chance:
                by_position = False
                continue
            prefers_name = parameter.optional and parameter.name and self._random.random() < 0.5
            by_position = by_position and not parameter.keyword_only and not prefers_name
            if by_position or parameter.name:
                label = "" if by_position else f"{parameter.name}="
                given = self._slot(parameter.type, depth + 1, ODD_ARGUMENT)
                arguments.append(Node("argument", (label, given, ", "), optional=parameter.optional))
        return arguments
