DOCUMENTATION = """
name: gate
options:
  become_user: {description: Who., default: keeper, vars: [{name: ansible_become_user}], keyword: [{name: become_user}]}
  become_pass: {description: The word., vars: [{name: ansible_become_password}, {name: gate_word}]}
  colour: {description: Its own option., default: grey, vars: [{name: gate_colour}]}
"""

import os

from ansible.plugins.become import BecomeBase


class BecomeModule(BecomeBase):
    name = "gate"
    fail = ("the gate stays shut",)

    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        self.prompt = "say-" + self._id
        words = ["sh", os.environ["CASE"] + "/gate.sh", self.prompt, self.get_option("become_user"), self.get_option("colour")]
        return " ".join(words + [self._build_success_command(cmd, shell)])
