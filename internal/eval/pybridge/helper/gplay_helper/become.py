"""Become plugins. They word the command and read what it prints; gplay runs it."""

import importlib
from typing import Any, Dict, List

from . import library

KEYWORDS = ("become_user", "become_pass", "become_exe", "become_flags")


def variable_names(name: str, folders: Dict[str, List[str]]) -> List[str]:
    plugin = library.plugin("become", name, folders)
    from ansible import constants

    options = constants.config.get_configuration_definitions("become", plugin._load_name).values()
    return [variable["name"] for option in options for variable in option.get("vars") or ()]


def prepared(
    name: str, keywords: Dict[str, Any], variables: Dict[str, Any], key: str, folders: Dict[str, List[str]]
) -> Any:
    plugin = library.plugin("become", name, folders)
    # A prompt has a random key, and the worker that reads it need not be the one that made it.
    vars(importlib.import_module("ansible.plugins.become"))["_gen_id"] = lambda *unused: key
    plugin.set_options(task_keys=keywords, var_options=variables)
    for option in KEYWORDS:  # which Ansible gives even to a plugin that does not declare them
        plugin._options.setdefault(option, keywords.get(option))
    return plugin


def line_for(plugin: Any, command: str) -> Any:
    shell = library.plugin("shell", "sh", {})
    shell.executable = "/bin/sh"
    return plugin.build_become_command(command, shell)


def describe(**choice: Any) -> Dict[str, Any]:
    plugin = prepared(**choice)
    return {
        "user": plugin.get_option("become_user") or "",
        "password": plugin.get_option("become_pass") or "",
        "terminal": bool(plugin.require_tty),
    }


def wrap(command: str, **choice: Any) -> Any:
    return line_for(prepared(**choice), command)


def read(output: bytes, **choice: Any) -> Dict[str, bool]:
    plugin = prepared(**choice)
    line_for(plugin, "true")  # which sets the prompt
    return {
        "prompt": bool(plugin.prompt and plugin.check_password_prompt(output)),
        "incorrect": bool(plugin.check_incorrect_password(output)),
        "missing": bool(plugin.check_missing_password(output)),
    }
