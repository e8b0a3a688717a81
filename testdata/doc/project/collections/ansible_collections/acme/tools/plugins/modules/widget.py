#!/usr/bin/python
DOCUMENTATION = r'''
module: widget
short_description: Keeps a widget
version_added: 1.2.0
description:
  - Makes the widget O(name) in C(/srv), as M(ansible.builtin.file) would. See L(the manual,https://example.org/m).
author: Acme
extends_documentation_fragment:
  - acme.tools.login
  - acme.tools.login.proxy
options:
  name:
    description: Its name, such as V(a\b).
    type: str
    required: true
    aliases: [widget]
  state:
    description: Whether it exists.
    choices: [present, absent]
    default: present
    version_added: 1.3.0
  parts:
    description: What it is made of.
    type: list
    elements: dict
    suboptions:
      size:
        description: In millimetres.
        type: int
  user:
    default: admin
notes:
  - Supports check mode.
'''

EXAMPLES = """
- acme.tools.widget:
    name: "a\\tb"
"""

RETURN = '''
path:
  description: Where it is.
  returned: always
  type: str
'''
