"""A task's action. None changes anything, and only the shell, which is slow in Ansible, runs a module."""
from __future__ import annotations

import json
from typing import Any

from . import values
from .dice import Dice
from .project import Data, Lines, Project

META = (
    "flush_handlers", "flush_handlers", "end_host", "end_host", "end_play", "end_batch", "noop",
    "clear_facts", "clear_host_errors",
)
VARS_FOLDERS = ("", "a/", "a-b/", "a/deep/", "B/")


def action(dice: Dice, project: Project, level: str, home: str) -> Data:
    """`home` is the folder of the task's role, or empty."""
    weights = {"set_fact": 4, "fail": 3, "assert": 0.7, "include_vars": 1.5, "inventory": 0.6}
    weights |= {"dry run": 0.4, "shell": 0.3}
    match dice.weighted({"debug": 6} | {kind: weight for kind, weight in weights.items() if dice.has(kind)}):
        case "set_fact":
            facts = values.definitions(dice, level)
            if dice.chance(0.3):
                facts[dice.pick("va", "v{{ 'b' }}")] = values.text(dice)
            return written(dice, "set_fact", facts | ({"cacheable": True} if dice.chance(0.2) else {}))
        case "fail":
            return written(dice, "fail", {"msg": level}) | {"when": values.condition(dice)}
        case "assert":
            return {"assert": {"that": values.condition(dice), "quiet": dice.chance(0.5)}}
        case "include_vars":
            return written(dice, "include_vars", vars_to_include(dice, project, level, home))
        case "inventory" if dice.chance(0.5):
            return written(dice, "group_by", {"key": dice.pick("ga", "new", "of_{{ inventory_hostname }}")})
        case "inventory":
            host = {"name": dice.pick("h1", "h3", "h4"), "groups": dice.pick("ga", "gb,new"), "va": level}
            return written(dice, "add_host", host)
        case "shell":  # braces in a result are text
            script = dice.pick('echo "$A $B"', "printf '{%s word }}' '{'", "exit 3")
            return {"shell": {"cmd": script}, "register": "rb"}
        case "dry run":  # these skip themselves, and would fail before they reached anything
            skipping = dice.pick({"uri": {"url": "none"}}, {"fetch": {"src": "none", "dest": "none"}})
            return {**skipping, "check_mode": True}
    if dice.chance(0.12):
        return written(dice, "debug", {"var": dice.pick(*values.NAMES, "table", "item", "ra.changed")})
    return written(dice, "debug", {"msg": values.text(dice, others=True)})


def written(dice: Dice, module: str, arguments: Data) -> Data:
    """One of the ways to write a module with its arguments."""
    if dice.uses("full names", 0.3):
        module = "ansible.builtin." + module
    if dice.uses("key=value", 0.5) and not any(isinstance(v, (list, dict)) for v in arguments.values()):
        pairs = " ".join(f"{key}={quoted(dice, v)}" for key, v in arguments.items())
        return dice.pick({module: pairs}, {module: pairs}, {"action": f"{module} {pairs}"})
    if dice.uses("other forms", 0.2):
        return dice.pick({module: None, "args": arguments}, {"local_action": {"module": module, **arguments}})
    return {module: arguments}


def quoted(dice: Dice, value: Any) -> str:
    text = str(value)
    needs_quotes = " " in text and not text.startswith("{") or "}} {{" in text
    return json.dumps(text) if needs_quotes or dice.chance(0.3) else text


def vars_to_include(dice: Dice, project: Project, level: str, home: str) -> Data:
    options: Data = {}
    if dice.chance(0.5):
        folder = dice.pick(home + "vars/", home + "vars/", "")
        project.files[f"{folder}{level}.yml"] = values.definitions(dice, level)
        options["file"] = f"{level}.yml"
    else:
        options["dir"] = level
        root = f"{home}vars/{level}/" if home else dice.pick(*[f"{level}/"] * 5, f"vars/{level}/")
        for folder in dice.some(VARS_FOLDERS, 2, 4):
            name = folder + dice.pick("x.yml", "y.yaml", "Z.yml")
            project.files[root + name] = values.definitions(dice, name)
        if dice.chance(0.15):
            project.files[root + "README.md"] = Lines(["words"])
        filters = {
            "depth": dice.between(0, 2), "files_matching": "^[xZ]", "ignore_files": ["x.yml"],
            "ignore_unknown_extensions": True, "extensions": ["yml"],
        }
        options |= {name: setting for name, setting in filters.items() if dice.chance(0.2)}
    if dice.chance(0.2):
        options["name"] = dice.pick("table", "vc")
    if dice.chance(0.15):
        options["hash_behaviour"] = dice.pick("merge", "replace")
    return options
