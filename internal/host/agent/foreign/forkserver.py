"""A warm interpreter that runs each module in a forked child. It needs Python 3.6.

A request is a line of JSON on standard input: sources, args, env, dir, respawned and open_files.
The reply is an empty line when the task starts, and a line of JSON when it ends. Any further input
kills the running task; the end of the input leaves it to finish.

Only AnsibleModule and the standard library are kept warm. Anything else may note the host's state
as it is imported, so each child imports it anew, from code that is compiled once.
"""

import atexit
import contextlib
import gc
import importlib
import importlib.machinery
import io
import json
import os
import resource
import runpy
import select
import signal
import site
import sys
import traceback
import types
from typing import Any, Dict, List, Optional

Message = Dict[str, Any]

# How long output is awaited between looks at a child whose pipes a daemon may be holding.
POLL_SECONDS = 0.2
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
# Importing these touches the terminal or the display.
NEVER_WARM = ("readline", "rlcompleter", "curses", "tkinter", "antigravity", "this", "test")


class Report:
    """What a child tells the server beside its output."""

    pipe = -1
    leave = -1  # ends when a child that has asked for a respawn may exit

    @classmethod
    def send(cls, **facts: object) -> None:
        with contextlib.suppress(OSError):  # the module may have closed every descriptor
            os.write(cls.pipe, json.dumps(facts).encode() + b"\n")


def respawn_module(interpreter_path: str) -> None:
    """Replaces Ansible's function, so that the agent reruns the task on another warm interpreter."""
    if hasattr(sys.modules["__main__"], "_respawned"):
        raise RuntimeError("module has already been respawned")
    Report.send(respawn=interpreter_path)
    close(1, 2, Report.pipe)
    os.read(Report.leave, 1)  # the interpreter may be among the temporary files that exiting removes
    atexit._run_exitfuncs()
    os._exit(0)


def probe(interpreter_paths: List[str], module_name: str) -> Optional[str]:
    """Replaces Ansible's function, which from 2.19 expects Ansible's library to be on disk."""
    import subprocess

    oldest = getattr(sys.modules["ansible.module_utils.basic"], "_PY_MIN", (3, 6))
    check = f"import sys, {module_name}; sys.exit(sys.version_info < {oldest})"
    for path in interpreter_paths:
        with contextlib.suppress(OSError):
            if subprocess.call([path, "-c", check], cwd="/", stderr=subprocess.DEVNULL) == 0:
                return path
    return None


class Importer:
    """Imports the current request's sources, which are compiled once and never written to disk."""

    def __init__(self) -> None:
        self.texts: Dict[str, str] = {}
        self.compiled: Dict[str, types.CodeType] = {}
        self.sources: Dict[str, Message] = {}

    def offer(self, sources: List[Message]) -> None:
        self.sources = {source["name"]: source for source in sources}
        for source in sources:
            if "text" in source:
                self.texts[source["digest"]] = source["text"]
        for source in sources:
            try:
                self.get_code(source["name"])
            except (SyntaxError, ValueError):
                pass  # reported by the task, if it imports this source

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        source = self.sources.get(name)
        if source is None:
            return None
        loader: Any = self
        spec = importlib.machinery.ModuleSpec(name, loader, is_package=source["package"])
        spec.origin, spec.has_location = self.file_of(name), True
        return spec

    def file_of(self, name: str) -> str:
        suffix = "/__init__.py" if self.sources[name]["package"] else ".py"
        return "/gplay/" + name.replace(".", "/") + suffix

    def get_source(self, name: str) -> str:
        if name == "__main__":  # as a traceback names the module
            name = next(iter(self.sources))
        return self.texts[self.sources[name]["digest"]].lstrip("\ufeff")

    def get_code(self, name: str) -> types.CodeType:
        key = name + self.sources[name]["digest"]
        if key not in self.compiled:
            self.compiled[key] = compile(self.get_source(name), self.file_of(name), "exec")
        return self.compiled[key]

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        exec(self.get_code(module.__name__), module.__dict__)  # noqa: S102
        if module.__name__ == "ansible.module_utils.common.respawn":
            vars(module).update(respawn_module=respawn_module, probe_interpreters_for_module=probe)


def installation_stamp() -> List[Optional[int]]:
    """Changes when packages are installed in a way that only a new interpreter would see."""
    paths = [sys.executable, "/etc/ld.so.cache"] + sys.path
    if hasattr(site, "getsitepackages"):
        paths += site.getsitepackages() + [site.getusersitepackages()]
    return [os.stat(path).st_mtime_ns if os.path.exists(path) else None for path in paths]


def report_crash(error: BaseException) -> None:
    missing = getattr(error, "name", None) or ""
    if isinstance(error, SyntaxError) and (error.filename or "").startswith("/gplay/ansible/module_utils/"):
        message = (
            f"{sys.executable} (Python {sys.version.split()[0]}) cannot read {error.filename}: {error.msg}. "
            "It may be too old for the controller's ansible-core: set ansible_python_interpreter to a newer one."
        )
        print(json.dumps({"failed": True, "msg": message}))
    elif isinstance(error, ImportError) and missing.startswith("ansible"):
        message = (
            f"{error}. This module needs more of Ansible's library than gplay was able to send: "
            "'gplay galaxy install' fetches ansible-core and the collections of a requirements.yml."
        )
        print(json.dumps({"failed": True, "msg": message}))
    traceback.print_exc()


def run_module(request: Message) -> int:
    """Runs in the child, as a new process of the module would."""
    os.environ.clear()
    os.environ.update(pair.split("=", 1) for pair in request["env"] if pair.find("=") > 0)
    try:
        os.chdir(request["dir"] or "/")
        if request["open_files"] > 0:
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(request["open_files"], hard), hard))
        basic: Any = importlib.import_module("ansible.module_utils.basic")
        basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": request["args"]}).encode()
        basic._ANSIBLE_PROFILE = "legacy"
        marks = {"_respawned": True} if request["respawned"] else {}
        runpy.run_module(request["sources"][0]["name"], marks, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        report_crash(error)
        return 1
    return 0


def is_standard(name: str) -> bool:
    path = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
    return (
        path.startswith(STANDARD_LIBRARY)
        and "-packages/" not in path
        and name.split(".")[0] not in NEVER_WARM
    )


def warm(names: List[str]) -> None:
    """Imports what it can. What fails here fails again in a task that needs it, and is reported there."""
    for name in names:
        with contextlib.suppress(BaseException), contextlib.redirect_stdout(io.StringIO()):
            importlib.import_module(name)
    if names and hasattr(gc, "freeze"):
        gc.freeze()  # or a child's collector would copy every page


def be_child(request: Message, stdout: int, stderr: int, report: int) -> None:
    status, inherited, Report.pipe = 1, set(sys.modules), report
    try:
        os.setsid()
        for target, source in enumerate([os.open(os.devnull, os.O_RDONLY), stdout, stderr]):
            os.dup2(source, target)
            os.close(source)
        status = run_module(request)
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        Report.send(
            imported=[name for name in list(sys.modules) if name not in inherited and is_standard(name)]
        )
    finally:
        os._exit(status)


def close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def run_task(request: Message, aftermath: contextlib.ExitStack) -> Message:
    """A child that has asked for a respawn is left waiting until aftermath is closed."""
    Report.leave, dismissal = os.pipe()
    (stdout, child_stdout), (stderr, child_stderr), (report, child_report) = os.pipe(), os.pipe(), os.pipe()
    child = os.fork()
    if child == 0:
        close(stdout, stderr, report, dismissal)
        be_child(request, child_stdout, child_stderr, child_report)
    close(child_stdout, child_stderr, child_report, Report.leave)

    output = {stdout: bytearray(), stderr: bytearray(), report: bytearray()}
    unfinished, ended, status = list(output), 0, 0
    controls = [0]
    while unfinished:
        ready = select.select(controls + unfinished, [], [], 0 if ended else POLL_SECONDS)[0]
        if 0 in ready and not os.read(0, 1):
            controls = []
            continue
        if 0 in ready:
            os.kill(child, signal.SIGSTOP)  # it may not have made its group yet
            if os.getpgid(child) == child:
                os.killpg(child, signal.SIGKILL)
            os.kill(child, signal.SIGKILL)
            sys.exit(1)
        for pipe in ready:
            data = os.read(pipe, 1 << 16)
            output[pipe] += data
            if not data:
                unfinished.remove(pipe)
        if ended and not ready:
            break
        if not ended:
            ended, status = os.waitpid(child, os.WNOHANG)
    if not ended and output[report].startswith(b'{"respawn"'):
        aftermath.callback(os.waitpid, child, 0)
    elif not ended:
        status = os.waitpid(child, 0)[1]
    aftermath.callback(os.close, dismissal)
    close(*output)
    reply: Message = {
        "stdout": output[stdout].decode(errors="replace"),
        "stderr": output[stderr].decode(errors="replace"),
        "status": -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status),
    }
    for line in output[report].splitlines():
        reply.update(json.loads(line.decode()))
    return reply


def main() -> None:
    sys.path = [path for path in sys.path if path]
    importer = Importer()
    finder: Any = importer
    sys.meta_path.insert(0, finder)
    stamp, aftermath = None, contextlib.ExitStack()
    for line in sys.stdin.buffer:
        aftermath.close()
        if stamp not in (None, installation_stamp()):
            return
        request = json.loads(line.decode(errors="surrogateescape"))
        importer.offer(request["sources"])
        if stamp is None:
            warm([source["name"] for source in request["sources"] if source["preload"]])
            stamp = installation_stamp()
        print(flush=True)
        reply = run_task(request, aftermath)
        imported = reply.pop("imported", [])
        print(json.dumps(reply), flush=True)
        warm(imported)
    aftermath.close()


if __name__ == "__main__":
    main()
