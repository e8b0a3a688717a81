"""Spares Ansible work that has no bearing on its answers. batches.py adds this to the action plugin."""
import functools
import gc
import sys

from ansible.plugins.loader import filter_loader, test_loader

# Each new Jinja environment would search for its filters again.
for loader in (filter_loader, test_loader):
    loader.get = functools.cache(loader.get)

# ansible.utils copies its arguments, and from 2.19 a list leads to the engine and all its variables.
if engine := sys.modules.get("ansible._internal._templating._engine"):
    engine.TemplateEngine.__deepcopy__ = lambda self, _memo: self

gc.set_threshold(100_000)
