#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

AnsibleModule({"name": {}}).exit_json(whose="the project's pip")
