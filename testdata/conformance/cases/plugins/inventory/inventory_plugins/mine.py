from ansible.plugins.inventory import BaseInventoryPlugin, Constructable

DOCUMENTATION = """
name: mine
short_description: x
extends_documentation_fragment: [constructed]
options:
  plugin: {description: x, required: true}
  count: {description: x, type: int, default: 1}
  token: {description: x, type: str}
"""


class InventoryModule(BaseInventoryPlugin, Constructable):
    NAME = "mine"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        for i in range(self.get_option("count")):
            name = inventory.add_host(f"h{i}")
            inventory.set_variable(name, "n", i)
            inventory.set_variable(name, "token", str(self.get_option("token")))
            self._set_composite_vars(self.get_option("compose"), {"n": i}, name)
            self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {"n": i}, name)
