"""A case in the format of testdata/conformance."""
from __future__ import annotations

import shutil
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    files: dict[str, str]  # text by relative path: play.yml, and perhaps inventory.ini and cmd
    links: dict[str, str] = field(default_factory=dict)  # targets by relative path

    def script(self) -> str:
        """What bash runs, with the program in $PLAY."""
        inventory = "inventory.ini" if "inventory.ini" in self.files else "localhost,"
        return self.files.get("cmd", f'"$PLAY" -c local -i {inventory} play.yml')

    def text(self) -> str:
        """The whole input, for the differences file to match."""
        return "".join(f"==> {name}\n{text}\n" for name, text in sorted(self.files.items()))

    def write(self, folder: Path) -> None:
        for name in [*self.files, *self.links]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_bytes(text.encode(errors="surrogateescape"))
        for name, target in self.links.items():
            (folder / name).symlink_to(target)

    def save(self, folder: Path, level: str, expected: list[str]) -> None:
        """Write the case with Ansible's transcript, in place of an earlier one."""
        shutil.rmtree(folder, ignore_errors=True)
        self.write(folder)
        (folder / f"expected.{level}").write_text("\n".join(expected) + "\n")
