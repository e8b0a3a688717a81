DOCUMENTATION = """
name: size
short_description: Gives a widget's size
description: Reads it.
options:
  _terms:
    description: The widgets.
    required: true
  unit:
    description: The unit.
    default: mm
"""
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    pass
