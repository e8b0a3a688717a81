"""Checks the tables against Ansible's own list of plugins and options, so that none is forgotten."""
from __future__ import annotations

import json
import subprocess

from core.session import Session

from .grammar import RULES

# Run by the reference's Python: the parameters of each plugin, from its signature or its documentation.
LISTING = """
import importlib, inspect, json, pkgutil, yaml, jinja2.defaults as jinja
from ansible.plugins import filter, lookup, test
from ansible.plugins.loader import init_plugin_loader
init_plugin_loader()
def modules(package):
    return [importlib.import_module(f"{package.__name__}.{m.name}") for m in pkgutil.iter_modules(package.__path__)]
def optional(function):
    try:
        return [p.name for p in inspect.signature(function).parameters.values() if p.default is not p.empty]
    except ValueError:
        return []
filters, tests = dict(jinja.DEFAULT_FILTERS), dict(jinja.DEFAULT_TESTS)
for module in modules(filter):
    filters.update(module.FilterModule().filters())
for module in modules(test):
    tests.update(module.TestModule().tests())
print(json.dumps({
    "filter": {name: optional(f) for name, f in filters.items()},
    "test": {name: optional(f) for name, f in tests.items() if name.isidentifier()},
    "lookup": {m.__name__.split(".")[-1]: list(yaml.safe_load(m.DOCUMENTATION).get("options") or []) for m in modules(lookup)},
}))
"""
# Written out in syntax.txt, or left out for the reason given.
ELSEWHERE = {
    "filter fileglob",
    # Not meant for a playbook: the input itself, and parameters that Ansible fills in.
    "filter regex_replace value", "test regex value", "filter sha1 hash_func", "filter checksum hash_func",
    "filter urlsplit alias", "filter to_json profile", "filter from_json profile",
    # These take Python functions.
    "filter from_json cls", "filter from_json object_hook", "filter from_json object_pairs_hook",
    "filter from_json parse_constant", "filter from_json parse_float", "filter from_json parse_int",
    # An old spelling of vault_id.
    "filter vault vaultid", "filter unvault vaultid",
    # These need TLS, Kerberos or a socket of their own.
    "lookup url ca_path", "lookup url ciphers", "lookup url use_gssapi", "lookup url unix_socket",
    # A plugin's options are checked by a recorded case.
    "lookup config plugin_type", "lookup config plugin_name",
}  # fmt: skip


def forgotten(session: Session) -> list[str]:
    listing = session.answers.get(LISTING)
    if listing is None:
        command = [str(session.reference / "bin/python"), "-W", "ignore", "-c", LISTING]
        listing = json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))
        session.answers.put(LISTING, listing)
    generated = set(ELSEWHERE)
    for rule in RULES:
        for name in rule.names:
            generated.add(f"{rule.form} {name}")
            generated.update(f"{rule.form} {name} {parameter.name}" for parameter in rule.parameters)
    wanted = set()
    for form, plugins in listing.items():
        for name, options in plugins.items():
            wanted.add(f"{form} {name}")
            wanted.update(f"{form} {name} {option}" for option in options if not option.startswith("_"))
    return sorted(wanted - generated)
