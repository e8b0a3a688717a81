#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

AnsibleModule({"url": {}}).exit_json(whose="the project's uri")
