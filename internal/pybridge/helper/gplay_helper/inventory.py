"""Inventory plugins. They run with Ansible's own templating, as no task's variables exist yet."""

from collections.abc import Mapping
from typing import Any, Dict, List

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


def parse(name: str, path: str, base_dir: str, folders: Dict[str, List[str]]) -> Dict[str, Any]:
    """Returns the inventory in the form that a script prints for --list."""
    loaders = library.plugin_loaders(folders)
    from ansible.errors import AnsibleError
    from ansible.inventory.data import InventoryData

    plugin = loaders.inventory_loader.get(name)
    if plugin is None:
        raise AnsibleError(f"Ansible could not load {name}")
    if not plugin.verify_file(path):
        raise AnsibleError("it does not accept this file; most plugins need its name to end in a certain way")
    inventory = InventoryData()
    inventory.current_source = path
    plugin.parse(inventory, library.data_loader(base_dir), path, cache=True)
    if getattr(plugin, "_cache", None) and hasattr(plugin, "update_cache_if_changed"):
        plugin.update_cache_if_changed()
    inventory.reconcile_inventory()

    listing: Dict[str, Any] = {
        group.name: {
            "hosts": [host.name for host in group.hosts],
            "children": [child.name for child in group.child_groups],
            "vars": listed(group.get_vars()),
        }
        for group in inventory.groups.values()
    }
    hostvars = {
        host.name: {key: listed(item) for key, item in host.vars.items() if key not in SOURCE_VARIABLES}
        for host in inventory.hosts.values()
    }
    return {**listing, "_meta": {"hostvars": hostvars}}
