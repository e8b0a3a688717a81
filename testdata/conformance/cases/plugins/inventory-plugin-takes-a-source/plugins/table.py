from typing import Any

from ansible.plugins.inventory import BaseInventoryPlugin


class InventoryModule(BaseInventoryPlugin):
    NAME = "table"

    def verify_file(self, path: str) -> bool:
        return path.endswith(".csv")

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path)
        with open(path) as table:
            for host in table.read().strip().split(","):
                inventory.add_host(host)
                inventory.set_variable(host, "site", self._vars.get("region", "none"))
