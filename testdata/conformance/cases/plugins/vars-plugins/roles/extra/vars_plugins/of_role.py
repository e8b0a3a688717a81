import os

from ansible import template
from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

trusted = getattr(template, "trust_as_template", str)


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities):
        found = {}
        for entity in entities:
            found.update(of_role=True)
        return found
