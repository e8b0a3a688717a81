import json

from ansible import context
from ansible.playbook.task_include import TaskInclude
from ansible.plugins.callback import CallbackBase


def note(*words):
    with open("trace", "a") as trace:
        print(*words, file=trace)


def on_result(kind):
    def method(self, result, **more):
        task, data = result._task, result._result
        shown = {key: data[key] for key in ("msg", "item", "censored", "attempts") if key in data and (key != "msg" or task.action != "command")}
        note(kind, result._host.get_name(), task.get_name(), task._uuid == self.started, result.is_changed(), json.dumps(shown), bool(more.get("ignore_errors")), task.delegate_to)

    return method


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"

    def v2_playbook_on_start(self, playbook):
        note("playbook", playbook._file_name, len(playbook.get_plays()), context.CLIARGS["check"], context.CLIARGS["forks"])

    def v2_playbook_on_play_start(self, play):
        note("play", play.get_name(), play.strategy, play.get_variable_manager().get_vars(play=play).get("colour"))

    def v2_playbook_on_no_hosts_matched(self):
        note("no hosts")

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.started = task._uuid
        note("task", task.get_name(), repr(task.name), task.action, task.get_path().split("/")[-1], task.tags, task._role, isinstance(task, TaskInclude))

    def v2_playbook_on_handler_task_start(self, task):
        self.started = task._uuid
        note("handler", task.get_name())

    def v2_playbook_on_notify(self, handler, host):
        note("notify", handler.get_name(), host.name)

    def v2_runner_on_start(self, host, task):
        note("start", host.name)

    def v2_playbook_on_include(self, included):
        note("include", included._filename.split("/")[-1], included._hosts)

    def v2_runner_retry(self, result):
        note("retry", result._result["retries"] - result._result["attempts"])

    def v2_on_file_diff(self, result):
        if result._result.get("diff"):
            note("diff", result._task.get_name())

    def playbook_on_stats(self, stats):  # by its old name
        note("stats", json.dumps({host: stats.summarize(host) for host in stats.processed}, sort_keys=True), stats.custom)

    v2_runner_on_ok = on_result("ok")
    v2_runner_on_failed = on_result("failed")
    v2_runner_on_skipped = on_result("skipped")
    v2_runner_item_on_ok = on_result("item ok")
    v2_runner_item_on_skipped = on_result("item skipped")
