"""Keeps a scenario's programs from writing outside its scratch folder, as a bug in either might, with Linux's Landlock."""
from __future__ import annotations

import ctypes
import os
import struct
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PATH_BENEATH = 1
NO_NEW_PRIVILEGES = 38
WRITING = 0b111_1111_1111_0010  # to write, and to remove, make, move or truncate anything


def confine_to(home: Path) -> None:
    """Binds this process and its children. A kernel before 6.2, or one with Landlock off, leaves them free."""
    libc = ctypes.CDLL(None, use_errno=True)
    ruleset = libc.syscall(CREATE_RULESET, struct.pack("Q", WRITING), 8, 0)
    if ruleset < 0:
        return
    for folder in (home, "/dev"):  # /dev holds null, terminals and Python's semaphores
        libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", WRITING, os.open(folder, os.O_PATH)), 0)
    if libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) or libc.syscall(RESTRICT_SELF, ruleset, 0):
        raise OSError(ctypes.get_errno(), "cannot confine the scenarios")
