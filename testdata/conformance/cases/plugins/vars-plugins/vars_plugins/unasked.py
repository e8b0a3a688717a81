import os

from ansible import template
from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

trusted = getattr(template, "trust_as_template", str)


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities):
        found = {}
        for entity in entities:
            if entity.name == "web" and path.endswith("inventory"):
                found.update(against_unasked="unasked", pair="unasked", made=trusted("{{ own }}!"))
            if isinstance(entity, Host):
                found.update(last_folder=os.path.basename(path), groups_seen=sorted(g.name for g in entity.get_groups()))
        return found
