"""The plugin that keeps facts. It remembers what it has read, so one worker serves the whole run."""

from typing import Any, Dict, List

from . import library

plugin: Any = None


def start(name: str, folders: Dict[str, List[str]]) -> None:
    global plugin
    plugin = library.plugin("cache", name, folders)


def load(host: str) -> Any:
    try:
        return plugin.get(host) if plugin.contains(host) else None
    except KeyError:  # it has just expired
        return None


def store(host: str, facts: Dict[str, Any]) -> None:
    plugin.set(host, facts)


def remove(host: str) -> None:
    if plugin.contains(host):
        plugin.delete(host)
