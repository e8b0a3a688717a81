from ansible.plugins.inventory import BaseInventoryPlugin


class InventoryModule(BaseInventoryPlugin):
    NAME = "racks"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path, cache)
        for host in list(inventory.groups["web"].hosts):
            inventory.add_host(host.name, group=inventory.add_group("rack_" + host.vars["rack"]))
        inventory.set_variable("lone", "rack", "none")
        inventory.add_host("spare")
