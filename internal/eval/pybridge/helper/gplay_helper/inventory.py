"""Inventory plugins. They run with Ansible's own templating, as no task's variables exist yet."""

from collections.abc import Mapping
from typing import Any, Dict, List, Optional

from . import codec, library

# gplay sets these itself.
SOURCE_VARIABLES = ("inventory_file", "inventory_dir")


def listed(value: Any) -> Any:
    """Marks the text that must not be evaluated, as an inventory script would."""
    if isinstance(value, str):
        return (
            {"__ansible_unsafe": value} if codec.has_syntax(value) and not codec.is_trusted(value) else value
        )
    if isinstance(value, Mapping):
        return {key: listed(item) for key, item in value.items()}
    return [listed(item) for item in value] if isinstance(value, (list, tuple)) else value


def seed(inventory: Any, earlier: Dict[str, Any]) -> None:
    """Fills the inventory with what earlier sources gave, for a plugin that builds on them."""
    groups = {name: group for name, group in earlier.items() if name != "_meta"}
    for name, group in groups.items():
        inventory.groups[inventory.add_group(name)].vars.update(group["vars"])
    for name, variables in earlier["_meta"]["hostvars"].items():
        inventory.add_host(name)
        inventory.hosts[name].vars.update(variables)
    for name, group in groups.items():
        for child in group["children"]:
            inventory.groups[name].add_child_group(inventory.groups[child])
        for host in group["hosts"]:
            inventory.add_host(host, group=name)


def added(variables: Dict[str, Any], before: Dict[str, Any]) -> Dict[str, Any]:
    """Returns what the plugin has set, so that the rest keeps its origin and its vaults."""
    return {
        key: listed(item)
        for key, item in variables.items()
        if key not in SOURCE_VARIABLES and (key not in before or before[key] != item)
    }


def listing_of(inventory: Any, earlier: Dict[str, Any]) -> Dict[str, Any]:
    listing: Dict[str, Any] = {
        group.name: {
            "hosts": [host.name for host in group.hosts],
            "children": [child.name for child in group.child_groups],
            "vars": added(group.get_vars(), earlier.get(group.name, {}).get("vars", {})),
        }
        for group in inventory.groups.values()
    }
    listing["ungrouped"]["hosts"] += [host.name for host in inventory.hosts.values() if not host.groups]
    hostvars = {
        host.name: added(host.vars, earlier["_meta"]["hostvars"].get(host.name, {}))
        for host in inventory.hosts.values()
    }
    return {**listing, "_meta": {"hostvars": hostvars}}


def parse(
    name: str,
    path: str,
    earlier: Dict[str, Any],
    extra: Dict[str, Any],
    base_dir: str,
    folders: Dict[str, List[str]],
) -> Optional[Dict[str, Any]]:
    """Returns the inventory in the form that a script prints for --list, which earlier has too.

    It is None if the plugin does not take the source for its own.
    """
    loaders = library.plugin_loaders(folders)
    from ansible.errors import AnsibleError
    from ansible.inventory.data import InventoryData
    from ansible.utils.vars import load_extra_vars

    load_extra_vars.extra_vars = extra  # where Ansible keeps them once it has read its command line
    plugin = loaders.inventory_loader.get(name)
    if plugin is None:
        raise AnsibleError(f"Ansible could not load {name}")
    if not plugin.verify_file(path):
        return None
    inventory = InventoryData()
    seed(inventory, earlier)
    inventory.current_source = path
    plugin.parse(inventory, library.data_loader(base_dir), path, cache=True)
    if getattr(plugin, "_cache", None) and hasattr(plugin, "update_cache_if_changed"):
        plugin.update_cache_if_changed()
    return listing_of(inventory, earlier)
