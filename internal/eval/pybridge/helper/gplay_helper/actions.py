"""Action plugins. ActionBase keeps its own logic, but its ways to the host lead to gplay."""

import copy
import functools
import shlex
from types import SimpleNamespace
from typing import Any, Dict, List, Optional

from . import channel, library
from .connection import Connection
from .templar import Templar
from .variables import Variables


class Task(SimpleNamespace):
    """The attributes of Ansible's Task that plugins read."""

    def __init__(self, attributes: Dict[str, Any], search_path: List[str], role_path: Optional[str]) -> None:
        super().__init__(**attributes)
        self.search_path = search_path
        self._role = SimpleNamespace(_role_path=role_path) if role_path else None
        # gplay applies module_defaults itself.
        self.module_defaults: List[Any] = []
        self.play = SimpleNamespace(_action_groups={})
        self._parent = self._block = SimpleNamespace(_play=self.play, get_dep_chain=list)

    def copy(self, *unused: object, **also_unused: object) -> "Task":
        other = Task({}, [], None)
        vars(other).update(vars(self), args=copy.copy(self.args))
        return other

    def get_search_path(self) -> List[str]:
        return list(self.search_path)

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return str(self.name)


class HostMethods:
    """Takes the place of the methods of ActionBase that have these names."""

    _task: Any
    _connection: Connection

    def _execute_module(
        self,
        module_name: Optional[str] = None,
        module_args: Optional[Dict[str, Any]] = None,
        tmp: object = None,
        task_vars: object = None,
        persist_files: bool = False,
        delete_remote_tmp: object = None,
        wrap_async: bool = False,
        ignore_unknown_opts: bool = False,
    ) -> Any:
        return channel.callback(
            "module",
            name=module_name or self._task.action,
            args=self._task.args if module_args is None else module_args,
            check=bool(self._task.check_mode),
            diff=bool(self._task.diff),
            background=bool(wrap_async),
            ignore_unknown=ignore_unknown_opts,
        )

    def _low_level_execute_command(
        self,
        cmd: str,
        sudoable: bool = True,
        in_data: object = None,
        executable: Optional[str] = None,
        encoding_errors: object = None,
        chdir: Optional[str] = None,
    ) -> Any:
        command = f"cd {shlex.quote(chdir)} && {cmd}" if chdir else cmd
        return self._connection.run(command, in_data, sudoable, executable)

    def _make_tmp_path(self, remote_user: object = None) -> str:
        return self._connection.make_folder()

    def _remove_tmp_path(self, tmp_path: Optional[str], force: bool = False) -> None:
        self._connection.remove_folder(tmp_path)

    def _fixup_perms2(self, remote_paths: List[str], remote_user: object = None, execute: bool = True) -> Any:
        if execute:
            self._connection.run("chmod u+x " + " ".join(map(shlex.quote, remote_paths)))
        return remote_paths

    def _find_needle(self, dirname: str, needle: str) -> Any:
        return channel.callback("find", subfolder=dirname, name=needle)

    def _compute_environment_string(self, raw_environment_out: Optional[Dict[str, str]] = None) -> Any:
        environment = {name: text for mapping in self._task.environment for name, text in mapping.items()}
        if raw_environment_out is not None:
            raw_environment_out.update(environment)
        return self._connection._shell.env_prefix(**environment)


@functools.lru_cache(maxsize=None)
def redirect_action_base() -> None:
    """Changes the class itself, because plugins make instances of one another."""
    from ansible.plugins.action import ActionBase

    for name, method in vars(HostMethods).items():
        if callable(method) and not name.startswith("__"):
            setattr(ActionBase, name, method)


def outcome(plugin: Any, variables: Variables) -> Any:
    from ansible import errors

    try:
        return plugin.run(task_vars=variables)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as error:
        verdict = "failed" if isinstance(error, errors.AnsibleActionFail) else "skipped"
        return {**error.result, verdict: True, "msg": str(error)}
    except errors.AnsibleConnectionFailure as error:
        return {"unreachable": True, "msg": str(error)}


def run(
    name: str,
    task: Dict[str, Any],
    connection: Dict[str, Any],
    variables: Variables,
    search_path: List[str],
    base_dir: str,
    folders: Dict[str, List[str]],
) -> Any:
    loaders, loader = library.plugin_loaders(folders), library.data_loader(base_dir)
    redirect_action_base()
    play_context = SimpleNamespace(**connection)
    shell = loaders.shell_loader.get("sh")
    shell.set_options()
    link = Connection(play_context, shell)
    plugin = loaders.action_loader.get(
        name,
        task=Task(task, search_path, variables.get("role_path")),
        connection=link,
        play_context=play_context,
        loader=loader,
        templar=Templar(loader, variables),
        shared_loader_obj=loaders,
    )
    if plugin is None:
        raise LookupError(f"Ansible could not load {name}")
    try:
        result = outcome(plugin, variables)
        plugin.cleanup()
    finally:
        loader.cleanup_all_tmp_files()
        for folder in list(link.folders):
            link.remove_folder(folder)
    return result
