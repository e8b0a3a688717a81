"""Lookup plugins."""

from typing import Any, Dict, List

from . import library
from .templar import Templar
from .variables import Variables


def run(
    name: str,
    terms: List[Any],
    options: Dict[str, Any],
    variables: Variables,
    base_dir: str,
    folders: Dict[str, List[str]],
) -> Any:
    loaders, loader = library.plugin_loaders(folders), library.data_loader(base_dir)
    plugin = loaders.lookup_loader.get(name, loader=loader, templar=Templar(loader, variables))
    if plugin is None:
        raise LookupError(f"Ansible could not load {name}")
    try:
        return plugin.run(terms, variables=variables, **options)
    finally:
        loader.cleanup_all_tmp_files()
