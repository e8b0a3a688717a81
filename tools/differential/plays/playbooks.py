"""A whole project: its plays, and the command line that runs them."""
from __future__ import annotations

import json

from . import keywords, values
from .dice import Dice
from .inventories import add_inventory
from .project import Data, Project
from .settings import add_settings
from .tasks import ROLES, Place, Tasks

PATTERNS = (
    "ga", "gb", "h1", "h2,h1", "all:!h1", "ga:&gb", "h*", "all[0:1]", "all[-1]", "~h[13]", "ungrouped", "gb:ga",
    "localhost", "nowhere", "{{ 'ga' }}",
)


def generate(dice: Dice) -> Project:
    project = Project(through_link=dice.chance(0.05))
    add_inventory(dice, project)
    tasks = Tasks(dice, project)
    plays = [play(dice, tasks, 5)]
    if dice.chance(0.45):
        plays.append(play(dice, tasks, 1))
    if dice.chance(0.08):
        plays[0].setdefault("pre_tasks", []).insert(0, add_settings(dice, project))
    if dice.uses("import_playbook", 0.3):
        project.files["more.yml"] = [plays.pop()]
        plays.append({"import_playbook": "more.yml", **keywords.keywords(dice, ("when", "tags"), "import")})
    project.files["play.yml"] = plays
    project.options += options(dice)
    return project


def play(dice: Dice, tasks: Tasks, most: int) -> Data:
    name = tasks.name()
    hosts = dice.pick(*PATTERNS) if dice.uses("patterns", 0.4) else "all"
    play: Data = {"name": name, "hosts": hosts, "gather_facts": False}
    play |= keywords.keywords(dice, keywords.OF_PLAY, name, 2)
    play["vars"] = values.CONSTANTS | play.get("vars", {})
    own = {
        "serial": dice.pick(1, 2, "50%", [1, 2], "{{ 1 }}"),
        "max_fail_percentage": dice.pick(0, 34, 50, 100),
        "force_handlers": True,
        "order": dice.pick("sorted", "reverse_sorted", "reverse_inventory"),
    }
    play |= {keyword: setting for keyword, setting in own.items() if dice.uses(keyword, 0.3)}
    if hosts == "h1" and dice.chance(0.7):  # with more, the order of the output is a race
        play["strategy"] = dice.pick("free", "host_pinned")
    if dice.uses("vars_files", 0.4):
        tasks.project.files[f"{dice.pick('', 'vars/')}{name}.yml"] = values.definitions(dice, f"{name} file")
        play["vars_files"] = [dice.pick(f"{name}.yml", ["missing.yml", f"{name}.yml"], f"{{{{ '{name}' }}}}.yml")]
    if dice.uses("sections", 0.3):
        play["pre_tasks"] = tasks.several(Place(), 1)
    if dice.uses("roles", 0.9):
        play["roles"] = [tasks.role_entry(ROLES) for _ in range(dice.between(1, 2))]
    play["tasks"] = tasks.several(Place(), most)
    state = " ".join(f"{{{{ {variable} | default('-') }}}}" for variable in values.NAMES)
    last = {"name": tasks.name(), "debug": {"msg": f"{state} {values.text(dice, others=True)}"}}
    play.setdefault("post_tasks" if dice.uses("sections", 0.5) else "tasks", []).append(last)
    if dice.has("handlers") or dice.has("notify"):
        play["handlers"] = [tasks.handler(handler, Place()) for handler in ("first", "second")]
    return play


def options(dice: Dice) -> list[list[str]]:
    selections = ("ta", "tb", "ta,tc", "tagged", "untagged", "all", "never", "always")
    chosen = [[flag, dice.pick(*selections)] for flag in ("--tags", "--skip-tags") if dice.uses("tags", 0.35)]
    extra = values.definitions(dice, "extra")
    rare = [
        ["--check"], ["--check"], ["--diff"], ["--force-handlers"], ["--limit", dice.pick(*PATTERNS[:8])],
        ["--start-at-task", f"t{dice.between(2, 6)}"], ["-e", json.dumps(extra)], ["-e", "vc=extra vb='two words'"],
    ]
    return chosen + [option for option in rare if dice.chance(0.06)]
