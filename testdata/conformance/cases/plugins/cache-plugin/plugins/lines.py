DOCUMENTATION = """
name: lines
options:
  _uri: {description: The folder., type: path, ini: [{section: defaults, key: fact_caching_connection}]}
  _prefix: {description: The start of each name., default: facts-}
  _timeout: {description: Seconds., type: integer, default: 0}
"""

import json

from ansible.plugins.cache import BaseFileCacheModule


class CacheModule(BaseFileCacheModule):
    def _load(self, path):
        with open(path) as file:
            return json.load(file)

    def _dump(self, value, path):
        with open(path, "w") as file:
            json.dump(value, file)
