"""Vars plugins, which are asked about one host or group at a time."""

from typing import Any, Dict, List

from . import library
from .variables import as_written

plugins: Dict[str, Any] = {}


def plugin_named(name: str, folders: Dict[str, List[str]]) -> Any:
    if name not in plugins:
        plugins[name] = library.plugin("vars", name, folders)
    return plugins[name]


def stage(name: str, folders: Dict[str, List[str]]) -> Any:
    """Returns the plugin's option of that name, which it need not have."""
    try:
        return plugin_named(name, folders).get_option("stage")
    except (AttributeError, KeyError):
        return None


def get(name: str, path: str, owner: Dict[str, Any], base_dir: str, folders: Dict[str, List[str]]) -> Any:
    plugin = plugin_named(name, folders)
    from ansible.inventory.group import Group
    from ansible.inventory.host import Host

    entity = Host(owner["name"]) if owner["is_host"] else Group(owner["name"])
    entity.vars = owner["vars"]
    if owner["is_host"]:
        entity.groups = [Group(group) for group in owner["related"]]
    else:
        entity.hosts = [Host(host) for host in owner["related"]]
    return as_written(plugin.get_vars(library.data_loader(base_dir), path, [entity]) or {})
