class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  user:
    description: Who logs in.
    type: str
    default: root
notes:
  - Logs in each time.
requirements: [requests]
"""

    PROXY = r"""
options:
  proxy:
    description: A proxy's URL.
    type: str
"""
