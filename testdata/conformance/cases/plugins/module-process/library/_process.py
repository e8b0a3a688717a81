#!/usr/bin/python
import os
import resource
import sys

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.respawn import has_respawned, respawn_module

module = AnsibleModule({"respawn": {"type": "bool"}})
if module.params["respawn"] and not has_respawned():
    link = os.path.join(module.tmpdir, "linked")
    os.symlink(sys.executable, link)
    respawn_module(link)
module.exit_json(python=sys.executable, shell=module._shell, open_files=resource.getrlimit(resource.RLIMIT_NOFILE)[0])
