"""Inventories in each form, with the variables beside them."""
from __future__ import annotations

from . import values
from .dice import Dice
from .project import Data, Lines, Project

GROUPS = ("ga", "gb")


def add_inventory(dice: Dice, project: Project) -> None:
    hosts = dice.some(values.HOSTS, 3, 3) if dice.chance(0.3) else dice.some(values.HOSTS[:2], 2, 2)
    members = {group: dice.some(hosts, 1, 2) for group in GROUPS}
    nested = dice.chance(0.3)
    folder = dice.pick("", "", "inventory/")
    match dice.weighted({"ini": 5, "yaml": 3, "list": 0.5}):
        case "ini":
            source = folder + "hosts"
            project.files[source] = as_ini(dice, hosts, members, nested)
        case "yaml":
            source = folder + "hosts.yml"
            project.files[source] = as_yaml(dice, hosts, members, nested)
        case _:
            source, folder = ",".join(hosts) + ",", ""
    project.options.append(["-i", folder if folder and dice.chance(0.5) else source])
    for owner in ("all", *GROUPS, *hosts):
        for beside in dict.fromkeys(("", folder)):
            if dice.uses("vars folders", 0.25):
                path = f"{beside}{'host' if owner in hosts else 'group'}_vars/{owner}"
                project.files[path + dice.pick("", ".yml", "/a.yml")] = values.definitions(dice, path)


def literal(dice: Dice, level: str) -> str:
    """Text that Python may or may not read as a value."""
    if not dice.uses("literals", 0.8):
        return level
    atom = dice.pick(
        "1", "-0", "010", "0x1F", "0o17", "1_000", "1.10", "1e3", "1.", ".5", "56L", "10-2", "1.2.3", "True", "true",
        "FALSE", "yes", "2024-01-05", "a=b", "a#b", "{{word}}", "'text'", '"1"', "'it''s'", r"'a\tb'", "",
    )
    if atom.startswith("'") and dice.chance(0.5):
        atom = dice.pick("r", "u", "b", "R", "f") + atom
    shape = dice.pick(*["@"] * 6, "@,", "@,2", "[@]", "(@)", "{'k':@}", "[(@,)]", '"@"', "@ # a note", "@ ; a note")
    return shape.replace("@", atom)


def as_ini(dice: Dice, hosts: list[str], members: dict[str, list[str]], nested: bool) -> Lines:
    def host_line(host: str) -> str:
        if not dice.uses("inventory vars", 0.5):
            return host
        return f"{host} {dice.pick(*values.NAMES)}={literal(dice, host).split(' ;')[0]}"

    lines = Lines(host_line(host) for host in hosts)
    for group in GROUPS:
        lines += [f"[{group}]", *(host_line(host) for host in members[group])]
    if nested:
        lines += ["[gb:children]", "ga"]
    for group in ("all", *GROUPS):
        if dice.uses("inventory vars", 0.6):
            lines.append(f"[{group}:vars]")
            lines += [name + dice.pick("=", " = ") + literal(dice, group) for name in dice.some(values.NAMES, 1, 2)]
            if dice.chance(0.2):
                lines.append("ansible_group_priority=5")
    return lines


def as_yaml(dice: Dice, hosts: list[str], members: dict[str, list[str]], nested: bool) -> Data:
    def group(name: str, names: list[str]) -> Data:
        own = {host: values.definitions(dice, host) if dice.uses("inventory vars", 0.3) else None for host in names}
        return {"hosts": own} | ({"vars": values.definitions(dice, name)} if dice.uses("inventory vars", 0.6) else {})

    groups = {name: group(name, members[name]) for name in dice.some(GROUPS, 2, 2)}
    if nested:
        groups["gb"]["children"] = {"ga": groups.pop("ga")}
    everyone = group("all", hosts)
    return dice.pick({"all": everyone | {"children": groups}}, {"all": everyone} | groups)
