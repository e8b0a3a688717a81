import os
import shutil
import tempfile

from ansible import constants
from ansible.plugins import action

try:
    from ansible.template import trust_as_template
except ImportError:

    def trust_as_template(text):
        return text


class ActionModule(action.ActionBase):
    TRANSFERS_FILES = True

    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        text = ""
        for source in self._task.args["sources"]:
            self._templar.environment.loader.searchpath = [
                os.path.join(self._loader._basedir, "templates"),
                os.path.join(self._task._role._role_path, "templates"),
            ]
            with open(source) as f:
                text += self._templar.template(trust_as_template(f.read()))
        folder = tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)
        try:
            path = os.path.join(folder, "source")
            with open(path, "w") as f:
                f.write(text)
            task = self._task.copy()
            task.args.pop("sources")
            task.args.update(src=path)
            copy = self._shared_loader_obj.action_loader.get(
                "copy",
                task=task,
                connection=self._connection,
                play_context=self._play_context,
                loader=self._loader,
                templar=self._templar,
                shared_loader_obj=self._shared_loader_obj,
            )
            result.update(copy.run(task_vars=task_vars))
        finally:
            shutil.rmtree(folder)
        result["said"] = self._low_level_execute_command("cat; echo $0", in_data=b"in ")["stdout"]
        return result
