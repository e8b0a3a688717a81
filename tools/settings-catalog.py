"""Prints internal/content/config/catalog.txt: the names, sources and defaults of Ansible's settings.

Run it with the Python of each reference, the oldest first, and pipe each one's output into the next:

    REF/2.17/bin/python tools/settings-catalog.py </dev/null | REF/2.20/bin/python tools/settings-catalog.py
"""
from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins import loader

PLUGINS = [
    "become/su", "become/sudo", "cache/jsonfile",
    "connection/local", "connection/paramiko_ssh", "connection/ssh", "shell/sh",
]  # fmt: skip
TYPES = {
    "bool": "bool", "boolean": "bool", "int": "int", "integer": "int", "float": "float", "list": "list",
    "path": "path", "tmppath": "path", "pathspec": "paths", "pathlist": "sources",
}  # fmt: skip
SETTINGS = Path(__file__).parents[1] / "internal/content/config/settings.go"


def is_flat(definition: dict[str, Any]) -> bool:
    """Whether ansible.cfg could spell the default."""
    default = definition.get("default")
    return not any(isinstance(item, dict) for item in (default if isinstance(default, list) else [default]))


def default_of(name: str, definition: dict[str, Any]) -> Any:
    default = definition.get("default")
    if definition.get("type") == "tmppath":  # Ansible makes a new folder in this one
        return "~/.ansible/tmp"
    if isinstance(default, str) and "{{" in default:
        default = getattr(constants, name)
    if isinstance(default, (list, tuple)):
        default = (":" if definition.get("type") == "pathspec" else ",").join(default)
    return default if default is None else str(default).replace(str(Path.home()), "~")


def tag_of(name: str, definition: dict[str, Any]) -> str:
    fields = {
        "kind": TYPES.get(definition.get("type", "")),
        "ini": ",".join(f"{entry['section']}.{entry['key']}" for entry in definition.get("ini") or []) or None,
        "env": ",".join(entry["name"] for entry in definition.get("env") or []) or None,
        "vars": ",".join(entry["name"] for entry in definition.get("vars") or []) or None,
        "default": default_of(name, definition),
    }
    return " ".join(f"{key}:{json.dumps(text)}" for key, text in fields.items() if text is not None)


def main() -> None:
    rows = dict(line.partition(" ")[::2] for line in sys.stdin.read().splitlines() if not line.startswith("#"))
    honoured = re.findall(r'name:"(\w+)"', SETTINGS.read_text())
    for name, definition in constants.config.get_configuration_definitions().items():
        if name not in honoured and not name.startswith("_") and is_flat(definition):
            rows[name] = tag_of(name, definition)
    loader.init_plugin_loader()
    for plugin in PLUGINS:
        kind, plugin_name = plugin.split("/")
        getattr(loader, f"{kind}_loader").get(plugin_name, class_only=True)
        for name, definition in constants.config.get_configuration_definitions(kind, plugin_name).items():
            if is_flat(definition):
                rows[f"{plugin}/{name}"] = tag_of(name, definition)
    print("# Made by tools/settings-catalog.py. Do not edit.")
    for name, tag in sorted(rows.items()):
        print(f"{name} {tag}".rstrip())


main()
