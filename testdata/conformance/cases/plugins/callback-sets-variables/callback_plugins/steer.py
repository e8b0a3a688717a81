import os
import sys

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"

    def v2_playbook_on_play_start(self, play):
        if play.name == "forbidden":
            sys.exit(7)
        self.manager = manager = play.get_variable_manager()
        manager.extra_vars["extra"] = "set"
        play.vars["of_play"] = "set"
        os.environ["FROM_CALLBACK"] = "set"
        for host in manager._inventory.get_hosts("all"):
            host.set_variable("of_host", host.name)
            manager.set_host_variable(host.name, "included", "set")
            manager.set_host_facts(host.name, {"fact": "set"})

    def v2_runner_on_ok(self, result):
        self.manager.set_nonpersistent_facts(result._host.name, {"last_done": result._task.name})
