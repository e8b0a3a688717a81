"""Prints a line for each file in the folders that are named, and for those beside them whose names start alike."""
from __future__ import annotations

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import stat
import sys
import tarfile
import zipfile
from collections.abc import Iterator

START_OF_2024 = 1704067200
PACKINGS = {b"\x1f\x8b": gzip.decompress, b"BZh": bz2.decompress, b"\xfd7zXZ": lzma.decompress}


def content(data: bytes) -> str:
    """An archive is shown by its members, since its bytes hold the time."""
    for magic, unpack in PACKINGS.items():
        if data.startswith(magic):
            return f"{magic!r} of {content(unpack(data))}"
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return f"zip {sorted((name, archive.read(name)) for name in archive.namelist())}"
    if data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return f"tar {sorted((part.name, oct(part.mode), part.size, part.linkname) for part in tar)}"
    return repr(data)


def describe(path: str) -> Iterator[str]:
    info = os.lstat(path)
    name = re.sub(r"\.\d+\.\d{4}-\d\d-\d\d@[\d:]{8}~", ".BACKUP", path)
    name = re.sub(r"(?<=ansible\.)\w{8}|(?<=/pre-)\w{8}", "RANDOM", name)
    line = f"{name!a} {stat.filemode(info.st_mode)} {info.st_uid}:{info.st_gid}"
    if stat.S_ISLNK(info.st_mode):
        yield f"{line} -> {os.readlink(path)!a}"
        return
    line += "".join(f" {key}={os.getxattr(path, key).hex()}" for key in sorted(os.listxattr(path)))
    if stat.S_ISREG(info.st_mode):
        with open(path, "rb") as file:
            time = int(info.st_mtime) if info.st_mtime < START_OF_2024 else "now"
            line += f" links={info.st_nlink} time={time} {content(file.read())}"
    yield line
    if stat.S_ISDIR(info.st_mode) and not path.endswith(".git"):
        for child in os.listdir(path):
            yield from describe(f"{path}/{child}")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        for text in sorted(line for top in glob.glob(folder + "*") for line in describe(top)):
            print(folder, text)
