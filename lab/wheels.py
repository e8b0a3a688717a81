"""Packs installed Python packages back into wheels, for an index that needs no internet.

    PYTHON lab/wheels.py FOLDER [PACKAGE...]

PYTHON is one that has the packages, which are by default ansible-core and pip. What they require is packed too.
"""

import base64
import hashlib
import re
import sys
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

LEFT_BY_INSTALLER = {"INSTALLER", "REQUESTED", "RECORD", "direct_url.json"}


def with_requirements(names: Iterable[str]) -> dict[str, metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = list(names)
    while waiting:
        package = metadata.distribution(waiting.pop())
        name = re.sub(r"[-_.]+", "_", package.metadata["Name"]).lower()
        if name in found:
            continue
        found[name] = package
        for line in package.requires or []:
            required = re.split(r"[^\w.-]", line)[0]
            # One that is not installed is for another platform or Python.
            if "extra" not in line and any(metadata.distributions(name=required)):
                waiting.append(required)
    return found


def pack(name: str, package: metadata.Distribution, folder: Path) -> Path:
    tag = re.findall(r"^Tag: (\S+)", package.read_text("WHEEL") or "", re.MULTILINE)[-1]
    path = folder / f"{name}-{package.version}-{tag}.whl"
    record, info = [], ""
    with zipfile.ZipFile(path, "w") as wheel:
        for file in sorted(package.files or []):
            is_info = file.parts[0].endswith(".dist-info")
            info = file.parts[0] if is_info else info
            if file.parts[0] == ".." or file.suffix == ".pyc" or (is_info and file.name in LEFT_BY_INSTALLER):
                continue
            content = file.read_binary()
            wheel.writestr(zipfile.ZipInfo(str(file)), content, zipfile.ZIP_DEFLATED, 1)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f"{file},sha256={digest},{len(content)}\n")
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), "".join(record) + f"{info}/RECORD,,\n")
    return path


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, package in with_requirements(sys.argv[2:] or ["ansible-core", "pip"]).items():
        print(pack(name, package, folder))


if __name__ == "__main__":
    main()
