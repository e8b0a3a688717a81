"""Callback plugins. They keep state, so one worker serves the whole run, and each request brings it some events."""

import atexit
import copy
import importlib
import os
import sys
import traceback
from types import SimpleNamespace
from typing import Any, Dict, List, Optional

from . import library, outbox, worker


class Run:
    def __init__(self, base_dir: str, extra: Dict[str, Any]) -> None:
        self.objects: Any = importlib.import_module(".run_objects", __package__)
        self.manager = self.objects.VariableManager(base_dir, extra)
        self.plugins: List[Any] = []
        self.play: Any = None
        self.tasks: Dict[int, Any] = {}
        self.environment = dict(os.environ)

    def load(self, name: str, is_stdout: bool, folders: Dict[str, List[str]]) -> None:
        plugin_class = library.plugin("callback", name, folders, class_only=True)
        if getattr(plugin_class, "CALLBACK_TYPE", "") == "stdout" and not is_stdout:
            return
        if any(type(plugin) is plugin_class for plugin in self.plugins):
            return
        plugin = library.plugin("callback", name, folders)
        plugin.set_options()
        plugin.gplay_name = name
        self.plugins.append(plugin)

    def tell(self, method: str, *args: Any, **kwargs: Any) -> None:
        for plugin in self.plugins:
            for name in () if getattr(plugin, "disabled", False) else (method, "v2_on_any"):
                if self.is_heard(plugin, name):
                    try:
                        getattr(plugin, name)(*map(self.own_copy, args), **kwargs)
                    except Exception as error:  # noqa: BLE001
                        complain(f"The callback '{plugin.gplay_name}' failed in {name}", error)

    @staticmethod
    def is_heard(plugin: Any, method: str) -> bool:
        """Is false for a method that does nothing. Ansible's own pass an event on to its name without v2_."""
        from ansible.plugins.callback import CallbackBase

        names = (method, method[len("v2_") :])
        return any(
            name in vars(plugin) or getattr(type(plugin), name, None) is not getattr(CallbackBase, name, None)
            for name in names
        ) and hasattr(plugin, method)

    def own_copy(self, argument: Any) -> Any:
        """Plugins take keys out of a result as they print it."""
        if not isinstance(argument, self.objects.Result):
            return argument
        return self.objects.Result(argument.host, argument.task, copy.deepcopy(argument.result), argument.status)

    def on_playbook(self, path: str, base_dir: str, plays: List[Any], listing: Dict[str, Any]) -> None:
        self.manager.list_hosts(listing)
        entries = [self.objects.new_play(about, self.manager) for about in plays]
        self.tell("v2_playbook_on_start", self.objects.Playbook(path, base_dir, entries, self.manager._loader))

    def on_play(self, play: Dict[str, Any], files: List[str], has_hosts: bool, listing: Any) -> None:
        if listing:
            self.manager.list_hosts(listing)
        self.play, self.manager._loader._FILE_CACHE.paths = self.objects.new_play(play, self.manager), files
        from ansible.playbook.play_context import PlayContext

        for plugin in self.plugins:
            if hasattr(plugin, "set_play_context"):
                plugin.set_play_context(PlayContext())
        self.tell("v2_playbook_on_play_start", self.play)
        if not has_hosts:
            self.tell("v2_playbook_on_no_hosts_matched")

    def on_prompt(self, question: Dict[str, Any]) -> None:
        self.tell("v2_playbook_on_vars_prompt", *question.values())

    def on_no_hosts_left(self) -> None:
        self.tell("v2_playbook_on_no_hosts_remaining")

    def on_task(self, task: Dict[str, Any], is_handler: bool) -> None:
        started = self.tasks[task["number"]] = self.objects.new_task(task, self.play, self.manager)
        if is_handler:
            self.tell("v2_playbook_on_handler_task_start", started)
        else:
            self.tell("v2_playbook_on_task_start", started, is_conditional=False)

    def on_host(self, task: int, host: str) -> None:
        self.tell("v2_runner_on_start", self.manager.host(host), self.tasks[task])

    def on_result(
        self, methods: List[str], task: int, host: str, keywords: Dict[str, Any], data: Any, status: str
    ) -> None:
        result = self.objects.Result(self.manager.host(host), self.tasks[task].on_host(keywords), data, status)
        for method in methods:
            more = {"ignore_errors": keywords["ignore_errors"]} if method == "v2_runner_on_failed" else {}
            self.tell(method, result, **more)

    def on_notified(self, handler: Dict[str, Any], host: str) -> None:
        due = self.objects.new_task(handler, self.play, self.manager)
        self.tell("v2_playbook_on_notify", due, self.manager.host(host))

    def on_include(self, task: int, target: str, hosts: List[str], variables: Dict[str, Any]) -> None:
        included = SimpleNamespace(_filename=target, _task=self.tasks[task], _vars=variables, _args={})
        included._hosts = [self.manager.host(name) for name in hosts]
        self.tell("v2_playbook_on_include", included)

    def on_recap(self, hosts: Dict[str, Dict[str, int]], custom: Dict[str, Any]) -> None:
        from ansible.executor.stats import AggregateStats

        stats = AggregateStats()
        stats.processed, stats.custom = dict.fromkeys(hosts, 1), custom
        for host, counts in hosts.items():
            for name, count in counts.items():
                if count:
                    getattr(stats, "dark" if name == "unreachable" else name)[host] = count
        self.tell("v2_playbook_on_stats", stats)

    def news(self) -> List[Dict[str, Any]]:
        changed = {name: text for name, text in os.environ.items() if self.environment.get(name) != text}
        if changed:
            self.environment.update(changed)
            outbox.post("set", level="environment", owner="", variables=changed)
        return outbox.collect()


run: Optional[Run] = None


def complain(what: str, error: Exception) -> None:
    if library.settings["verbosity"] >= 3:
        traceback.print_exc()
    place = worker.place_of(error)
    outbox.post("warning", text=f"{what}: {worker.describe(error)}" + (f" ({place})" if place else ""))


def take_over_output(terminal: Dict[str, Any]) -> None:
    from ansible.utils import color
    from ansible.utils.display import Display

    sys.stdout = outbox.Stream("stdout", terminal["color"]).as_text()
    sys.stderr = outbox.Stream("stderr", terminal["color"]).as_text()
    color.ANSIBLE_COLOR, Display().columns = terminal["color"], terminal["columns"]
    Display.warning = lambda display, msg, *args, **kwargs: outbox.post("warning", text=str(msg))


def start(
    stdout: str,
    others: List[str],
    arguments: Dict[str, Any],
    extra: Dict[str, Any],
    terminal: Dict[str, Any],
    base_dir: str,
    folders: Dict[str, List[str]],
) -> List[Dict[str, Any]]:
    global run
    os.setpgid(0, 0)  # so that after Ctrl-C the plugins still hear how the run ends
    atexit._clear()  # the helper's own
    library.load()
    from ansible import context
    from ansible.utils.context_objects import CLIArgs

    context.CLIARGS = CLIArgs(arguments)
    take_over_output(terminal)
    run = Run(base_dir, extra)
    for name in filter(None, [stdout, *others]):
        try:
            run.load(name, name == stdout, folders)
        except Exception as error:  # noqa: BLE001
            complain(f"Skipping the callback '{name}', which cannot be loaded", error)
            outbox.post("skipped", text=name)
        except SystemExit as ending:
            post_exit(ending)
    return run.news()


def post_exit(ending: SystemExit) -> None:
    if isinstance(ending.code, str):
        print(ending.code, file=sys.stderr)
    outbox.post("exit", status=ending.code if isinstance(ending.code, int) else int(ending.code is not None))


def hear(events: List[Dict[str, Any]]) -> List[Dict[str, Any]]:
    assert run
    for event in events:
        kind = event.pop("event")
        try:
            getattr(run, "on_" + kind)(**event)
        except Exception as error:  # noqa: BLE001
            complain(f"The callbacks could not be told of a {kind}", error)
        except SystemExit as ending:
            post_exit(ending)
            run.plugins.clear()
    return run.news()


def finish() -> List[Dict[str, Any]]:
    assert run
    run.plugins.clear()
    atexit._run_exitfuncs()
    return outbox.collect()
