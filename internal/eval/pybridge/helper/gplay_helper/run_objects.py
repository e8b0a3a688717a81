"""The playbook, plays, tasks and results that callbacks are given. Importing this needs Ansible."""

import uuid
from types import SimpleNamespace
from typing import Any, Dict, List, Optional

from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.playbook.handler import Handler
from ansible.playbook.play import Play
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude

from . import channel, inventory, library, outbox
from .variables import as_written

RUN = uuid.uuid4()


def uuid_of(number: int) -> str:
    return str(uuid.uuid5(RUN, str(number)))


class Watched(Dict[str, Any]):
    """Variables whose changes reach the run."""

    def __init__(self, variables: Any, level: str, owner: str = "") -> None:
        super().__init__(variables)
        self.level, self.owner = level, owner

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        outbox.post("set", level=self.level, owner=self.owner, variables=as_written({name: value}))

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def setdefault(self, name: str, default: Any = None) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def __reduce__(self) -> Any:
        return dict, (dict(self),)  # a copy is the plugin's own


class Files(Dict[str, Any]):
    """A loader's cache, which callbacks read for the names of the run's files."""

    paths: List[str] = []  # noqa: RUF012

    def keys(self) -> Any:
        return list(self.paths)


class VariableManager:
    def __init__(self, base_dir: str, extra: Dict[str, Any]) -> None:
        self._loader = library.data_loader(base_dir)
        self._loader._FILE_CACHE = Files()
        self.extra_vars = self._extra_vars = Watched(extra, "extra")
        self._inventory = InventoryManager(self._loader, sources=[], parse=False)

    def list_hosts(self, listing: Dict[str, Any]) -> None:
        self._inventory = InventoryManager(self._loader, sources=[], parse=False)
        inventory.seed(self._inventory._inventory, listing)
        for level, owners in (("host", self._inventory.hosts), ("group", self._inventory.groups)):
            for name, owner in owners.items():
                owner.vars = Watched(owner.vars, level, name)
                owner.set_variable = owner.vars.__setitem__

    def host(self, name: str) -> Any:
        return self._inventory.hosts.get(name) or Host(name)

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, **unused: object) -> Any:
        place = getattr(task or play, "number", None)
        variables = channel.callback("variables", place=place, host=host.name if host else None)
        for name in ("ansible_play_batch", "ansible_play_hosts") if play else ():
            variables.setdefault(name, [])  # a play that has no hosts never sets them
        variables["vars"] = variables.copy()
        return variables

    def set_host_variable(self, host: object, varname: str, value: object) -> None:
        Watched({}, "included", str(host))[varname] = value

    def set_nonpersistent_facts(self, host: object, facts: Dict[str, Any]) -> None:
        outbox.post("set", level="set_fact", owner=str(host), variables=dict(facts))

    def set_host_facts(self, host: object, facts: Dict[str, Any]) -> None:
        outbox.post("set", level="facts", owner=str(host), variables=dict(facts))


class Playbook:
    def __init__(self, path: str, base_dir: str, plays: List[Any], loader: Any) -> None:
        self._file_name, self._basedir, self._entries, self._loader = path, base_dir, plays, loader

    def get_plays(self) -> List[Any]:
        return list(self._entries)

    def get_loader(self) -> Any:
        return self._loader


class Described:
    """Fills one of Ansible's own classes from gplay's description, so that isinstance and the defaults hold."""

    name: str

    def fill(self, about: Dict[str, Any], manager: VariableManager) -> Any:
        self.number, self.place = about["number"], about["path"]
        self._uuid, self._variable_manager, self._loader = uuid_of(self.number), manager, manager._loader
        for keyword, value in about["keywords"].items():
            setattr(self, keyword, value)
        return self

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self.name

    def get_path(self) -> Any:
        return self.place


class RunPlay(Described, Play):  # type: ignore[misc]
    task_count = 0

    def get_tasks(self) -> List[List[None]]:
        return [[None] * self.task_count]


def new_play(about: Dict[str, Any], manager: VariableManager) -> Any:
    play = RunPlay().fill(about, manager)
    play.vars, play.task_count = Watched(about["vars"], "play"), about["tasks"]
    return play


class Role(SimpleNamespace):
    def get_name(self, include_role_fqcn: bool = True) -> Any:
        return self.full_name if include_role_fqcn else self._role_name

    def __repr__(self) -> str:
        return str(self.full_name)


class DescribedTask(Described):
    title = ""

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self.title

    def on_host(self, keywords: Dict[str, Any]) -> Any:
        """Returns a copy with the keywords as one host has evaluated them."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        for keyword, value in keywords.items():
            setattr(other, keyword, value)
        return other


TASK_CLASSES = {
    kind: type(base.__name__, (DescribedTask, base), {})
    for kind, base in (("task", Task), ("handler", Handler), ("include", TaskInclude))
}


def new_task(about: Dict[str, Any], play: Any, manager: VariableManager) -> Any:
    task = TASK_CLASSES[about["kind"]]().fill(about, manager)
    task.title, task._ds = about["title"], about["written"]
    task._resolved_action = vars(task)["resolved_action"] = about["resolved_action"]
    task._role = Role(name=about["role"]["_role_name"], **about["role"]) if about["role"] else None
    task._play = play
    return task


class Result:
    """A task's result, under the names that it had before 2.19 and those that it has since."""

    exception: Optional[str] = None
    warnings = deprecations = ()

    def __init__(self, host: Any, task: Any, data: Dict[str, Any], status: str) -> None:
        self.host = self._host = host
        self.task = self._task = task
        self.result = self._result = data
        self.task_name, self.status = task.name or task.get_name(), status

    @property
    def task_fields(self) -> Dict[str, Any]:
        return {name: getattr(self.task, name, None) for name in self.task.fattributes}

    _task_fields = task_fields

    def is_changed(self) -> bool:
        return bool(self.result.get("changed"))

    def is_skipped(self) -> bool:
        return self.status == "skipped"

    def is_failed(self) -> bool:
        return self.status == "failed"

    def is_unreachable(self) -> bool:
        return self.status == "unreachable"
