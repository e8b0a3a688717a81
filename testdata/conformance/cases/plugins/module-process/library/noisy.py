#!/usr/bin/python
import sys

from ansible.module_utils.basic import AnsibleModule

print("careful", file=sys.stderr)
AnsibleModule({}).exit_json()
