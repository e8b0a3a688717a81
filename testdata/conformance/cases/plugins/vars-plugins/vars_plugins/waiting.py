import os

from ansible import template
from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

trusted = getattr(template, "trust_as_template", str)


class VarsModule(BaseVarsPlugin):
    REQUIRES_ENABLED = True

    def get_vars(self, loader, path, entities):
        found = {}
        for entity in entities:
            found.update(own="waiting")
        return found
