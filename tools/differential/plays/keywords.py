"""The keywords of plays, roles, blocks and tasks."""
from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import values
from .dice import Dice
from .project import Data

NOTIFICATIONS = ("first", "second", "topic")


def environment(dice: Dice) -> Any:
    one = {"A": dice.pick("a", "{{ word }}", "{{ va }}", "{{ ansible_env.HOME }}", "{{ omit }}", 1)}
    return dice.pick(one, [one, {"B": "b"}], "{{ table | default({}) }}", "{{ table }}")


def delegate(dice: Dice) -> str:
    return dice.pick(*values.HOSTS, "localhost", "{{ groups.all | last }}", "{{ inventory_hostname }}")


def notifications(dice: Dice) -> Any:
    return dice.pick(dice.pick(*NOTIFICATIONS), dice.some(NOTIFICATIONS, 1, 2))


# For each keyword: how often a project that has it at all gives it to a task, and how to make its value.
TABLE: dict[str, tuple[float, Callable[[Dice], Any]]] = {
    "when": (0.4, values.condition),
    "tags": (0.3, values.tags),
    "run_once": (0.2, values.switch),
    "ignore_errors": (0.25, values.switch),
    "any_errors_fatal": (0.12, values.switch),
    "check_mode": (0.12, values.switch),
    "no_log": (0.06, values.switch),
    "delegate_to": (0.2, delegate),
    "delegate_facts": (0.2, values.switch),
    "environment": (0.08, environment),
    "throttle": (0.05, lambda dice: dice.pick(1, 2, "{{ 1 }}")),
    "module_defaults": (0.08, lambda dice: {"debug": {"msg": values.text(dice)}}),
    "notify": (0.1, notifications),
}
OF_TASK = OF_BLOCK = tuple(TABLE)
OF_ROLE = tuple(name for name in TABLE if name != "notify")
OF_PLAY = tuple(name for name in OF_ROLE if name not in ("when", "delegate_to", "delegate_facts"))
OF_INCLUDE = ("when", "tags", "run_once", "ignore_errors", "no_log")


def keywords(dice: Dice, allowed: tuple[str, ...], level: str, rarity: float = 1) -> Data:
    chosen = {name: TABLE[name][1](dice) for name in allowed if dice.uses(name, TABLE[name][0] / rarity)}
    if dice.uses("vars keyword", 0.35):
        chosen["vars"] = values.definitions(dice, level)
    return chosen


def loop(dice: Dice) -> Data:
    table = "table | default({'k': 1})"
    key, items = dice.pick(
        ("loop", ["p", "q"]), ("loop", "{{ pair }}"), ("loop", []), ("loop", ["{{ word }}", ["p"]]),
        ("loop", f"{{{{ {table} | dict2items }}}}"), ("loop", f"{{{{ {table} | list }}}}"),
        ("loop", ["{{ inventory_hostname }}", "p"]), ("loop", ["p", "p"]), ("loop", "{{ va }}"),
        ("with_items", ["{{ pair }}", "r"]), ("with_items", "{{ va | default([]) }}"),
        ("with_items", f"{{{{ {table} | list }}}}"), ("with_dict", f"{{{{ {table} }}}}"),
        ("with_list", "{{ pair }}"), ("with_nested", [["p"], "{{ pair }}"]), ("with_sequence", "count=2"),
        ("with_together", ["{{ pair }}", [1]]), ("with_indexed_items", "{{ pair }}"),
    )
    controls: Data = {"loop_var": "outer", "index_var": "place", "extended": True, "label": "{{ word }}"}
    control = {name: setting for name, setting in controls.items() if dice.uses("loop_control", 0.3)}
    return {key: items} | ({"loop_control": control} if control else {})


def verdicts(dice: Dice) -> Data:
    """What a task makes of its result."""
    chosen: Data = {}
    if dice.uses("register", 0.45):
        chosen["register"] = dice.pick(*values.RESULTS)
    if dice.uses("changed_when", 0.25):
        chosen["changed_when"] = values.condition(dice)
    if dice.uses("failed_when", 0.15):
        chosen["failed_when"] = values.condition(dice)
    if dice.uses("until", 0.15):
        chosen |= {"register": "ra", "retries": dice.pick(0, 1, 2, "{{ 1 }}"), "delay": 0}
        if dice.chance(0.8):
            chosen["until"] = dice.pick("ra.attempts | default(0) > 1", "ra is success", values.condition(dice))
    if dice.uses("handlers", 0.5):
        chosen = {"changed_when": True, "notify": notifications(dice)} | chosen
    return chosen
