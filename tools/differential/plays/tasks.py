"""Lists of tasks, with the blocks, files and roles that they lead to."""
from __future__ import annotations

from dataclasses import dataclass, replace

from . import keywords, values
from .actions import META, action
from .dice import Dice
from .project import Data, Project

ROLES = ("ro", "rp", "rq")  # one uses only those after it
DEEPEST = 3
MOST_TASKS = 14  # beyond which lists hold one task, and nothing nests


@dataclass(frozen=True)
class Place:
    role: str = ""
    depth: int = 0

    def home(self) -> str:
        return f"roles/{self.role}/" if self.role else ""

    def roles_in_reach(self) -> tuple[str, ...]:
        return ROLES[ROLES.index(self.role) + 1 :] if self.role else ROLES

    def inside(self) -> Place:
        return replace(self, depth=self.depth + 1)


class Tasks:
    """Adds the files that its tasks need to a project."""

    def __init__(self, dice: Dice, project: Project) -> None:
        self.dice = dice
        self.project = project
        self._count = 0

    def name(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def several(self, place: Place, most: int) -> list[Data]:
        count = self.dice.between(1, most) if self._count < MOST_TASKS else 1
        return [self.one(place) for _ in range(count)]

    def one(self, place: Place) -> Data:
        dice, name = self.dice, self.name()
        if dice.uses("lost hosts", 0.1):
            return self.loss(name)
        weights = {"meta": 1.2}
        if place.depth < DEEPEST and self._count < MOST_TASKS:
            weights |= {"block": 2.5, "task files": 1.5, "role tasks": 1.5 * bool(place.roles_in_reach())}
        match dice.weighted({"action": 6} | {kind: weight for kind, weight in weights.items() if dice.has(kind)}):
            case "meta":
                when = {"when": values.condition(dice)} if dice.chance(0.5) else {}
                return {"name": name, "meta": dice.pick(*META), **when}
            case "block":
                return self.block(name, place.inside())
            case "task files":
                return self.bring(name, "tasks", {"file": self.task_file(name, place)}, place)
            case "role tasks":
                return self.bring(name, "role", self.role_arguments(place), place)
        return self.plain(name, place)

    def plain(self, name: str, place: Place) -> Data:
        dice = self.dice
        task = keywords.keywords(dice, keywords.OF_TASK, name) | keywords.verdicts(dice)
        if dice.uses("loops", 0.3):
            task |= keywords.loop(dice)
        own = action(dice, self.project, name, place.home())
        if "local_action" in own:
            task.pop("delegate_to", None)
        if dice.uses("templated names", 0.1):
            name += dice.pick(" {{ word }}", " {{ inventory_hostname }}", " {{ va }}")
        return {"name": name} | own | task | own

    def loss(self, name: str) -> Data:
        """A task that cannot reach some hosts, as their way in is a program that fails."""
        dice = self.dice
        lost = dice.pick("inventory_hostname == 'h1'", "inventory_hostname == 'h2'", "inventory_hostname != 'h1'", "true")
        task = keywords.keywords(dice, keywords.OF_TASK, name) | keywords.verdicts(dice)
        if dice.uses("loops", 0.3):
            task |= keywords.loop(dice)
        if dice.chance(0.25):
            task["ignore_unreachable"] = True
        way = {"ansible_connection": f"{{{{ 'ssh' if {lost} else 'local' }}}}", "ansible_ssh_args": "-o ProxyCommand=false"}
        return {"name": name, "raw": "true"} | task | {"vars": task.get("vars", {}) | way}

    def failure(self) -> Data:
        return {"name": self.name(), "fail": None, "when": self.dice.pick(True, values.one_condition(self.dice))}

    def block(self, name: str, place: Place) -> Data:
        dice = self.dice
        block = {"name": name, **keywords.keywords(dice, keywords.OF_BLOCK, name, 1.5)}
        block["block"] = self.several(place, 2)
        if dice.chance(0.6):
            block["block"].insert(dice.between(0, len(block["block"])), self.failure())
        for section, probability in (("rescue", 0.65), ("always", 0.4)):
            if dice.chance(probability):
                block[section] = self.several(place, 2)
        return block

    def task_file(self, name: str, place: Place) -> str:
        file = self.dice.pick("", "", "sub/") + f"{name}.yml"
        folder = place.home() + "tasks/" if place.role else ""
        self.project.files[folder + file] = self.several(place.inside(), 2)
        return file

    def bring(self, name: str, what: str, arguments: Data, place: Place) -> Data:
        """An import or an include, of tasks or of a role."""
        dice = self.dice
        if dice.chance(0.4):
            return {"name": name, f"import_{what}": arguments, **keywords.keywords(dice, keywords.OF_ROLE, name, 1.5)}
        if what == "tasks" and dice.chance(0.25):  # each host may get a file of its own
            other = self.task_file(self.name(), place)
            arguments["file"] = f"{{{{ {arguments['file']!r} if inventory_hostname == 'h1' else {other!r} }}}}"
        if dice.uses("apply", 0.4):
            arguments["apply"] = keywords.keywords(dice, keywords.OF_BLOCK, f"{name} apply")
        if what == "role" and dice.chance(0.3):
            arguments["public"] = dice.chance(0.8)
        task = {"name": name, f"include_{what}": arguments, **keywords.keywords(dice, keywords.OF_INCLUDE, name)}
        return task | (keywords.loop(dice) if dice.uses("loops", 0.3) else {})

    def role_arguments(self, place: Place) -> Data:
        dice = self.dice
        role = self.role(dice.pick(*place.roles_in_reach()))
        arguments: Data = {"name": role}
        if dice.chance(0.2):
            arguments["allow_duplicates"] = dice.chance(0.3)
        for part in ("tasks", "vars", "defaults"):
            if dice.uses("entry points", 0.25):
                name = arguments[f"{part}_from"] = self.name()
                content = self.several(Place(role, DEEPEST - 1), 2) if part == "tasks" else None
                self.project.files[f"roles/{role}/{part}/{name}.yml"] = content or values.definitions(dice, name)
        return arguments

    def role_entry(self, choices: tuple[str, ...]) -> Data | str:
        """An item of a play's roles, or of a role's dependencies."""
        dice = self.dice
        role = self.role(dice.pick(*choices))
        if dice.chance(0.4):
            return role
        name = self.name()
        parameters = values.definitions(dice, f"{name} parameter") if dice.uses("role parameters", 0.5) else {}
        return {"role": role, **parameters, **keywords.keywords(dice, keywords.OF_ROLE, name, 1.5)}

    def role(self, name: str) -> str:
        dice, files, place = self.dice, self.project.files, Place(name, 1)
        if f"{place.home()}tasks/main.yml" in files:
            return name
        files[f"{place.home()}tasks/main.yml"] = self.several(place, 2)
        for part in ("defaults", "vars"):
            if dice.chance(0.6):
                files[f"{place.home()}{part}/main.yml"] = values.definitions(dice, f"{name} {part}")
        meta: Data = {"allow_duplicates": True} if dice.chance(0.15) else {}
        if place.roles_in_reach() and dice.uses("dependencies", 0.8):
            meta["dependencies"] = [self.role_entry(place.roles_in_reach()) for _ in range(dice.between(1, 2))]
        if dice.uses("argument_specs", 0.2):
            option = {"type": dice.pick("str", "raw", "int"), "required": dice.chance(0.3)}
            meta["argument_specs"] = {"main": {"options": {"va": option}}}
        if meta:
            files[f"{place.home()}meta/main.yml"] = meta
        if dice.uses("handlers", 0.5):
            files[f"{place.home()}handlers/main.yml"] = [self.handler(dice.pick("first", "second", "own"), place)]
        return name

    def handler(self, name: str, place: Place) -> Data:
        dice, label = self.dice, self.name()
        weights = {"fail": 1.2, "task files": 1.0, "meta": 0.5}
        match dice.weighted({"debug": 6} | {kind: weight for kind, weight in weights.items() if dice.has(kind)}):
            case "meta":
                handler: Data = {"meta": dice.pick("noop", "end_host", "end_play")}
            case "fail":
                handler = self.failure()
            case "task files":
                handler = {"include_tasks": f"{label}.yml"}
                tasks = [{"name": label, "debug": {"msg": values.text(dice)}}]
                self.project.files[f"{place.home()}{'handlers/' if place.role else ''}{label}.yml"] = tasks
            case _:
                handler = {"debug": {"msg": f"{label} {values.text(dice)}"}}
                handler |= keywords.keywords(dice, ("when", "run_once", "tags", "delegate_to"), label, 2)
                if dice.uses("loops", 0.15):
                    handler |= keywords.loop(dice)
                if dice.chance(0.25):
                    others = [other for other in ("first", "second") if other != name]
                    handler |= {"changed_when": True, "notify": dice.pick(*others)}
        listens = name == "second" and not place.role or dice.chance(0.3)
        return handler | {"name": name} | ({"listen": "topic"} if listens else {})
