"""gplay's stand-in for AnsibleModule: arguments, results and running programs."""

# A module that imports * from here counts on getting these standard modules too.
import atexit
import datetime
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time  # noqa: F401
import traceback  # noqa: F401
from typing import Any, Dict, List, NoReturn, Optional, Set, Tuple

from ansible.module_utils import _files
from ansible.module_utils._options import (  # noqa: F401
    AnsibleFallbackNotFound,
    Refusal,
    Validator,
    env_fallback,
)
from ansible.module_utils.common.text.converters import to_bytes, to_native, to_text  # noqa: F401
from ansible.module_utils.parsing.convert_bool import (  # noqa: F401
    BOOLEANS,
    BOOLEANS_FALSE,
    BOOLEANS_TRUE,
    boolean,
)

# The task's arguments as JSON, which the fork server sets.
_ANSIBLE_ARGS = b""

_INSTALL_ANSIBLE = "this module needs ansible-core, which 'gplay galaxy install' fetches"


def missing_required_lib(library: str, reason: Optional[str] = None, url: Optional[str] = None) -> str:
    message = f"Failed to import the required Python library ({library}) on {os.uname().nodename}'s Python {sys.executable}."
    if reason:
        message += f" This is required {reason}."
    return message + (f" See {url} for more info." if url else "")


def _plain(value: Any, secrets: Set[str]) -> Any:
    """Returns value as JSON can hold it, with the secrets hidden."""
    if isinstance(value, dict):
        return {to_text(k, nonstring="passthru"): _plain(v, secrets) for k, v in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_plain(item, secrets) for item in value]
    if isinstance(value, (datetime.date, datetime.datetime)):
        return value.isoformat()
    if value is None or isinstance(value, bool):
        return value
    text = to_text(value)
    if text in secrets:
        return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
    if not isinstance(value, (str, bytes)):
        return value
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "********")
    return text


class AnsibleModule:
    def __init__(
        self,
        argument_spec: Dict[str, Any],
        bypass_checks: bool = False,
        no_log: bool = False,
        mutually_exclusive: Any = None,
        required_together: Any = None,
        required_one_of: Any = None,
        add_file_common_args: bool = False,
        supports_check_mode: bool = False,
        required_if: Any = None,
        required_by: Any = None,
    ) -> None:
        given = json.loads(_ANSIBLE_ARGS.decode())["ANSIBLE_MODULE_ARGS"]
        settings = {key: given.pop(key) for key in list(given) if key.startswith("_ansible_")}
        self.argument_spec = argument_spec
        self.supports_check_mode = supports_check_mode
        self.check_mode: bool = settings["_ansible_check_mode"]
        self.no_log: bool = no_log or settings["_ansible_no_log"]
        self.ansible_version: str = settings["_ansible_version"]
        self.run_command_environ_update: Dict[str, str] = {}
        self._name: str = settings["_ansible_module_name"]
        self._syslog_facility: str = settings["_ansible_syslog_facility"]
        self._diff: bool = settings["_ansible_diff"]
        self._debug: bool = settings["_ansible_debug"]
        self._verbosity: int = settings["_ansible_verbosity"]
        self._warnings: List[str] = []
        self._deprecations: List[Dict[str, Any]] = []
        self._tmpdir = ""

        validator = Validator(self._name)
        self.no_log_values = validator.secrets
        rules = {
            "mutually_exclusive": mutually_exclusive,
            "required_together": required_together,
            "required_one_of": required_one_of,
            "required_if": required_if,
            "required_by": required_by,
        }
        if add_file_common_args:
            for option in _files.UNSUPPORTED:
                if option in given and option not in argument_spec:
                    self.fail_json(f"gplay's AnsibleModule has no file option {option}: {_INSTALL_ANSIBLE}")
            if re.search("[^0-9o]", str(given.get("mode") or "")):  # later, the file would be there already
                self.fail_json(f"gplay's AnsibleModule takes no symbolic mode: {_INSTALL_ANSIBLE}")
            argument_spec = dict(_files.SUPPORTED, **argument_spec)
        try:
            self.params = validator.validate(argument_spec, rules, given)
        except Refusal as refusal:
            self.fail_json(str(refusal))
        if self.check_mode and not supports_check_mode:
            message = f"remote module ({self._name}) does not support check mode"
            self.exit_json(skipped=True, msg=message)
        self._log_invocation()

    def _log_invocation(self) -> None:
        options = dict(self.argument_spec)
        for option in self.argument_spec.values():
            options.update(dict.fromkeys(option.get("aliases") or [], option))
        pairs = []
        for name, value in self.params.items():
            no_log = options.get(name, {}).get("no_log")
            if no_log:
                text = "NOT_LOGGING_PARAMETER"
            elif no_log is None and "pass" in name.lower():
                text = "NOT_LOGGING_PASSWORD"
            else:
                parts = _plain(str(_plain(value, self.no_log_values)), self.no_log_values).split("://")
                text = "://".join(re.sub(r"(?s)^([^:]*:).*@", r"\1********@", part) for part in parts)
            pairs.append(f"{name}={text}")
        self.log("Invoked with " + " ".join(pairs) if pairs else "Invoked")

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"gplay's AnsibleModule has no {name}: {_INSTALL_ANSIBLE}")

    def exit_json(self, **result: Any) -> NoReturn:
        self._print(result)
        sys.exit(0)

    def fail_json(self, msg: Any, **result: Any) -> NoReturn:
        if isinstance(result.get("exception"), BaseException):
            result["exception"] = repr(result["exception"])
        self._print(dict(result, failed=True, msg=msg))
        sys.exit(1)

    def _print(self, result: Dict[str, Any]) -> None:
        for key, collected in (("warnings", self._warnings), ("deprecations", self._deprecations)):
            passed = result.pop(key, None) or []
            everything = list(collected) + (passed if isinstance(passed, list) else [passed])
            if everything:
                result[key] = everything
        result.update(_files.describe(result))
        print("\n" + json.dumps(_plain(result, self.no_log_values)))

    def load_file_common_arguments(self, params: Dict[str, Any], path: Optional[str] = None) -> Dict[str, Any]:
        path = path or params.get("path") or params.get("dest")
        if path is None:
            return {}
        options = {option: params.get(option) for option in _files.SUPPORTED}
        return dict(options, path=os.path.expanduser(os.path.expandvars(path)))

    def set_fs_attributes_if_different(
        self, file_args: Dict[str, Any], changed: bool, diff: Any = None, expand: bool = True
    ) -> bool:
        if file_args and expand:
            file_args = dict(file_args, path=os.path.expanduser(os.path.expandvars(file_args["path"])))
        try:
            return (bool(file_args) and _files.apply(file_args, self.check_mode, diff)) or changed
        except Refusal as refusal:
            self.fail_json(str(refusal))

    def warn(self, warning: str, **details: Any) -> None:
        self._warnings.append(warning)

    def deprecate(self, msg: str, version: Optional[str] = None, *unused: Any, **details: Any) -> None:
        self._deprecations.append(dict(details, msg=msg, version=version))

    def log(self, msg: Any, log_args: Any = None) -> None:
        if not self.no_log:
            import syslog

            syslog.openlog("ansible-" + self._name, 0, getattr(syslog, self._syslog_facility, syslog.LOG_USER))
            text = _plain(to_text(msg), self.no_log_values).replace("\0", "\\x00")
            syslog.syslog(syslog.LOG_INFO, text.encode(errors="backslashreplace").decode())

    def debug(self, msg: Any) -> None:
        if self._debug:
            self.log("[debug] " + to_text(msg))

    def boolean(self, value: Any) -> Optional[bool]:
        try:
            return None if value is None else boolean(value)
        except TypeError as error:
            self.fail_json(str(error))

    def jsonify(self, data: Any) -> str:
        return json.dumps(_plain(data, set()))

    def from_json(self, data: str) -> Any:
        return json.loads(data)

    @property
    def tmpdir(self) -> str:
        if not self._tmpdir:
            self._tmpdir = tempfile.mkdtemp(prefix="gplay-")
            atexit.register(shutil.rmtree, self._tmpdir, ignore_errors=True)
        return self._tmpdir

    def digest_from_file(self, filename: str, algorithm: str) -> Optional[str]:
        if not os.path.exists(filename):
            return None
        digest = hashlib.new(algorithm)
        with open(filename, "rb") as file:
            for block in iter(lambda: file.read(1 << 16), b""):
                digest.update(block)
        return digest.hexdigest()

    def sha1(self, filename: str) -> Optional[str]:
        return self.digest_from_file(filename, "sha1")

    def sha256(self, filename: str) -> Optional[str]:
        return self.digest_from_file(filename, "sha256")

    def get_bin_path(
        self, arg: str, required: bool = False, opt_dirs: Optional[List[str]] = None
    ) -> Optional[str]:
        folders = list(opt_dirs or []) + os.get_exec_path() + ["/sbin", "/usr/sbin", "/usr/local/sbin"]
        path = os.pathsep.join(folder for folder in folders if folder)
        found = shutil.which(arg, path=path)
        if found is None and required:
            self.fail_json(f'Failed to find required executable "{arg}" in paths: {path}')
        return found

    def run_command(
        self,
        args: Any,
        check_rc: bool = False,
        close_fds: bool = True,
        executable: Optional[str] = None,
        data: Any = None,
        binary_data: bool = False,
        path_prefix: Optional[str] = None,
        cwd: Optional[str] = None,
        use_unsafe_shell: bool = False,
        *,
        environ_update: Optional[Dict[str, str]] = None,
        umask: Optional[int] = None,
        encoding: Optional[str] = "utf-8",
        errors: str = "surrogate_or_strict",
        expand_user_and_vars: bool = True,
        ignore_invalid_cwd: bool = True,
        handle_exceptions: bool = True,
    ) -> Tuple[int, Any, Any]:
        is_line = isinstance(args, (str, bytes))
        words = [to_text(args)] if is_line else [to_text(word) for word in args if word is not None]
        shown = words[0] if is_line else " ".join(map(shlex.quote, words))
        if use_unsafe_shell:
            words, executable = [executable or "/bin/sh", "-c", shown], None
        elif is_line:
            words = shlex.split(shown)
        if expand_user_and_vars and not use_unsafe_shell:
            words = [os.path.expanduser(os.path.expandvars(word)) for word in words]

        env = {**os.environ, **self.run_command_environ_update, **(environ_update or {})}
        if path_prefix:
            env["PATH"] = os.pathsep.join(filter(None, [path_prefix, env.get("PATH")]))
        cwd = os.path.expanduser(cwd) if cwd else None
        if cwd and not os.path.isdir(cwd):
            if not ignore_invalid_cwd:
                self.fail_json("Provided cwd is not a valid directory: " + cwd)
            cwd = None
        stdin = to_bytes(data) + (b"" if binary_data else b"\n") if data else None

        previous_umask = None if umask is None else os.umask(umask)
        try:
            done = subprocess.run(
                words,
                executable=executable,
                input=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                close_fds=close_fds,
                cwd=cwd,
                env=env,
                check=False,
            )
        except OSError as error:
            if not handle_exceptions:
                raise
            self.fail_json(str(error), rc=error.errno, stdout="", stderr="", cmd=shown)
        finally:
            if previous_umask is not None:
                os.umask(previous_umask)

        stdout, stderr = done.stdout, done.stderr
        if check_rc and done.returncode != 0:
            self.fail_json(stderr.rstrip(), cmd=shown, rc=done.returncode, stdout=stdout, stderr=stderr)
        if encoding is None:
            return done.returncode, stdout, stderr
        return done.returncode, to_text(stdout, encoding, errors), to_text(stderr, encoding, errors)
