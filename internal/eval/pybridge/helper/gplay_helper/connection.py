"""What an action plugin knows as its connection. gplay does the work, over its own."""

import os
import shlex
from types import SimpleNamespace
from typing import Any, Dict, List, Optional, Tuple

from . import channel

MAKE_FOLDER = (
    "umask 77; { mkdir -p ~/.ansible/tmp && mktemp -d ~/.ansible/tmp/gplay-XXXXXXXX; } 2>/dev/null "
    "|| mktemp -d /tmp/gplay-XXXXXXXX"
)


def as_text(data: Any) -> str:
    return data.decode(errors="surrogateescape") if isinstance(data, bytes) else data or ""


class Connection:
    """Files and temporary folders belong to the user that the task becomes, so none changes hands."""

    socket_path = None
    has_pipelining = supports_persistence = True
    has_native_async = always_pipeline_modules = _remote_is_local = False
    allow_executable = connected = True
    module_implementation_preferences = ("",)

    def __init__(self, play_context: Any, shell: Any) -> None:
        self._play_context, self._shell = play_context, shell
        self.transport = self._load_name = play_context.connection
        self.ansible_name = "ansible.builtin." + self.transport
        self._options: Dict[str, Any] = {
            "host": play_context.remote_addr,
            "port": play_context.port,
            "remote_user": play_context.remote_user,
            "private_key_file": play_context.private_key_file,
        }
        self.become = None
        if play_context.become:
            options = {"become_user": play_context.become_user}
            self.become = SimpleNamespace(name=play_context.become_method, get_option=options.__getitem__)
        self.folders: List[str] = []

    def get_option(self, option: str, hostvars: object = None) -> Any:
        return self._options[option]

    def run(self, command: str, stdin: Any = None, become: bool = True, shell: Optional[str] = None) -> Any:
        become = become or any(folder in command for folder in self.folders)
        argv = [shell or self._play_context.executable, "-c", command]
        return channel.callback("command", argv=argv, stdin=as_text(stdin), become=become)

    def exec_command(self, cmd: str, in_data: Any = None, sudoable: bool = True) -> Tuple[int, bytes, bytes]:
        result = self.run(as_text(cmd), in_data, become=False)  # only an action wraps a command in sudo
        stdout, stderr = (str.encode(result[name], errors="surrogateescape") for name in ("stdout", "stderr"))
        return result["rc"], stdout, stderr

    def put_file(self, in_path: Any, out_path: Any) -> None:
        channel.callback("put", local=os.path.abspath(as_text(in_path)), remote=as_text(out_path))

    def fetch_file(self, in_path: Any, out_path: Any) -> None:
        channel.callback("fetch", remote=as_text(in_path), local=os.path.abspath(as_text(out_path)))

    def reset(self) -> None:
        channel.callback("reset")

    close = reset

    def make_folder(self) -> str:
        result = self.run(MAKE_FOLDER, shell="/bin/sh")
        if result["rc"]:
            raise OSError("cannot make a temporary folder on the host: " + result["stderr"])
        self.folders.append(result["stdout"].strip())
        self._shell.tmpdir = self.folders[-1] + "/"
        return self.folders[-1] + "/"

    def remove_folder(self, path: Optional[str]) -> None:
        folder = (path or "").rstrip("/")
        if folder in self.folders:
            self.run("rm -rf " + shlex.quote(folder))
            self.folders.remove(folder)
            self._shell.tmpdir = None
