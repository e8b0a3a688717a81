"""The file options that modules share: the plain ones. The rest need Ansible's own AnsibleModule."""

import contextlib
import grp
import os
import pwd
import stat
from typing import Any, Dict

from ansible.module_utils._options import Refusal

SUPPORTED: Dict[str, Any] = {"mode": {"type": "raw"}, "owner": {}, "group": {}}
UNSUPPORTED = ("seuser", "serole", "selevel", "setype", "attributes", "attr", "unsafe_writes")


def apply(options: Dict[str, Any], check_mode: bool, diff: Any) -> bool:
    """Gives options["path"] its owner, group and mode, and returns whether that changes it."""
    path, owner, group, mode = (options.get(key) for key in ("path", "owner", "group", "mode"))
    if check_mode and not os.path.lexists(str(path)):
        return True
    try:
        old = os.lstat(str(path))
        uid = old.st_uid if owner is None else int(owner) if owner.isdigit() else pwd.getpwnam(owner).pw_uid
        gid = old.st_gid if group is None else int(group) if group.isdigit() else grp.getgrnam(group).gr_gid
        bits = stat.S_IMODE(old.st_mode) if mode is None else mode if isinstance(mode, int) else int(mode, 8)
        new_owner = (uid, gid) != (old.st_uid, old.st_gid)
        new_mode = bits != stat.S_IMODE(old.st_mode) and not stat.S_ISLNK(old.st_mode)
        for key, before, after in (
            ("owner", old.st_uid, uid),
            ("group", old.st_gid, gid),
            ("mode", f"0{stat.S_IMODE(old.st_mode):03o}", f"0{bits:03o}"),
        ):
            if diff is not None and before != after:
                diff.setdefault("before", {})[key], diff.setdefault("after", {})[key] = before, after
        if new_owner and not check_mode:
            os.lchown(str(path), uid, gid)
        if new_mode and not check_mode:
            os.chmod(str(path), bits)
    except ValueError:
        raise Refusal("a symbolic mode needs ansible-core on the controller") from None
    except (KeyError, OSError) as error:
        raise Refusal(f"cannot set the attributes of {path}: {error}") from None
    return new_owner or new_mode


def describe(result: Dict[str, Any]) -> Dict[str, Any]:
    """Returns the keys that a result gains when its path or dest exists."""
    path = result.get("path", result.get("dest"))
    if not isinstance(path, str) or not os.path.exists(path):
        return {}
    info = os.lstat(path)
    state = "link" if os.path.islink(path) else "directory" if os.path.isdir(path) else "file"
    keys: Dict[str, Any] = {
        "uid": info.st_uid,
        "gid": info.st_gid,
        "owner": str(info.st_uid),
        "group": str(info.st_gid),
        "mode": f"0{stat.S_IMODE(info.st_mode):03o}",
        "state": "hard" if state == "file" and info.st_nlink > 1 else state,
        "size": info.st_size,
    }
    with contextlib.suppress(KeyError):
        keys["owner"] = pwd.getpwuid(info.st_uid).pw_name
    with contextlib.suppress(KeyError):
        keys["group"] = grp.getgrgid(info.st_gid).gr_name
    return keys
