"""Ansible's answers, kept in the user's cache so that checking a fix costs only gplay's time."""
from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any


class Answers:
    """Questions and answers are JSON values. A question must hold everything that decides its answer."""

    def __init__(self, generator: str, reference: Path) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._folder = cache / "gplay-differential" / generator
        self._folder.mkdir(parents=True, exist_ok=True)
        # Installing another release rewrites the program, and so retires the answers of the last.
        self._release = [str(reference), (reference / "bin/ansible-playbook").stat().st_mtime_ns]

    def get(self, question: object) -> Any:
        """The stored answer, or None."""
        try:
            return json.loads(self._path(question).read_text())
        except FileNotFoundError:
            return None

    def put(self, question: object, answer: object) -> None:
        path = self._path(question)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(answer))
        draft.replace(path)

    def _path(self, question: object) -> Path:
        return self._folder / hashlib.sha256(json.dumps([self._release, question]).encode()).hexdigest()
