"""An action plugin for real Ansible, which answers many tasks in one process.

Each task is loaded and templated by the calls that Ansible's executor makes for it. Only the fork
and the action are spared.
"""
from __future__ import annotations

import json
from typing import Any

from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.plugins.callback import CallbackBase


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        self._has_engine = hasattr(self._templar, "_engine")  # from 2.19
        trust = {"trusted_as_template": True} if self._has_engine else {}
        vault = getattr(task_vars["to_unvault"], "vault", None)
        named = self._watch_undefined()
        with open("answers", "w") as answers:
            for written in self._loader.load_from_file("tasks.yml", **trust):
                name = written["name"]
                if vault:  # up to 2.18 unvault leaves its own there, which a task's fork would take with it
                    task_vars["to_unvault"].vault = vault
                named.clear()
                try:
                    answer = self._answer(written, {**task_vars, **written.get("vars", {})})
                    answer["remark"] = "UNDEFINED MADE TEXT" * bool(named)
                except Exception as error:  # noqa: BLE001 - any of them fails a task
                    answer = {"error": str(error).partition("The error appears to be")[0][-400:]}
                print("CHECK", name, json.dumps(answer), file=answers, flush=True)
        return {}

    def _watch_undefined(self) -> list[str]:
        """A list that gains an item whenever Python writes the name of an undefined value, as it does up to 2.18."""
        named: list[str] = []
        if not self._has_engine:
            from ansible.template import AnsibleUndefined

            name_of = AnsibleUndefined.__repr__

            def noting(value: object) -> str:
                named.append(name_of(value))
                return named[-1]

            AnsibleUndefined.__repr__ = noting
        return named

    def _answer(self, written: Any, variables: dict[str, Any]) -> dict[str, Any]:
        task = Task.load(written, block=self._task._parent, loader=self._loader)
        if self._has_engine:
            templar = type(self._templar._engine)(loader=self._loader, variables=variables)
            runs = task._resolve_conditional(task.when, variables)
        else:
            templar = type(self._templar)(loader=self._loader, variables=variables)
            runs = task.evaluate_conditional(templar, variables)
        if not runs:
            return {"skipped": True}
        arguments = self._arguments(task, templar, variables)
        shown = CallbackBase()._dump_results({"msg": arguments.get("msg", "Hello world!")}, sort_keys=False)
        return {"shown": json.loads(shown)}

    def _arguments(self, task: Any, templar: Any, variables: dict[str, Any]) -> Any:
        if self._has_engine:
            return task._post_validate_args("args", task.args, templar)
        from ansible.executor.task_executor import remove_omit

        return remove_omit(templar.template(task.args), variables["omit"])
