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
            if entity.name == "web" and path.endswith("inventory"):
                found.update(against_before="before", of_before=1, pair="before")
        return found
