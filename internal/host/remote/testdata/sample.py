"""A module that reports what the AnsibleModule stand-in gave it."""

import importlib
import os
import sys

from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "count": {"type": "int", "required": True, "aliases": ["n"]},
            "state": {"choices": ["yes", "gone"]},
            "items": {"type": "list", "elements": "int"},
            "inner": {"type": "dict", "options": {"flag": {"type": "bool", "default": "no"}}},
            "secret": {"no_log": True},
            "run": {},
            "load": {},
        },
        mutually_exclusive=[["load", "run"]],
        required_if=[["state", "gone", ["run"]]],
    )
    got = [module.params[name] for name in ("count", "state", "items", "inner")]
    if module.params["run"]:
        got.append(module.run_command(module.params["run"])[1])
    if module.params["load"]:
        importlib.import_module(module.params["load"])
    tainted = "taint" in sys.path
    sys.path.append("taint")
    module.exit_json(got=got, interpreter=os.getppid(), tainted=tainted)


if __name__ == "__main__":
    main()
