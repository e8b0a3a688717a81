"""Values as JSON, with {"$": tag, "v": content} for what JSON has no form for. See codec.go."""

from __future__ import annotations

import gc
import json
import marshal
import sys
from collections.abc import Iterable, Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TAG = "$"
INFINITY = float("inf")

kept: dict[int, bytes] = {}  # large arguments, by position; see kept.go


class Template:
    """Text that gplay is to evaluate. Every other string is inert."""

    def __init__(self, source: str) -> None:
        self.source = source


def has_syntax(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def trust_marks() -> Any:
    """Returns ansible.template if it marks what may be evaluated, as it does from 2.19."""
    module = sys.modules.get("ansible.template")
    return module if hasattr(module, "trust_as_template") else None


def is_trusted(text: str) -> bool:
    marks = trust_marks()
    return bool(marks.is_trusted_as_template(text)) if marks else not hasattr(text, "__UNSAFE__")


class Inert(str):
    """Text from gplay that only looks like a template, when Ansible is not there to mark it."""

    __UNSAFE__ = True


def inert(text: str) -> str:
    if trust_marks():
        return text
    marked: str = getattr(sys.modules.get("ansible.utils.unsafe_proxy"), "AnsibleUnsafeText", Inert)(text)
    return marked


def decode(fields: dict[str, Any]) -> Any:
    if TAG not in fields:
        return fields
    tag, content = fields[TAG], fields["v"]
    if tag == "inert":
        return inert(content)
    if tag == "template":
        return trust_marks().trust_as_template(content) if trust_marks() else content
    if tag == "mapping":
        from .variables import Variables

        return Variables(content)
    if tag == "keep":
        position, argument = content
        kept[position] = marshal.dumps(argument)
        return argument
    if tag == "kept":
        return marshal.loads(kept[content])
    if tag == "pairs":
        return dict(zip(content[::2], content[1::2]))
    return decode_scalar(tag, content) if tag != "tuple" else tuple(content)


def decode_scalar(tag: str, content: str) -> object:
    import base64
    import datetime

    if tag == "bytes":
        return base64.b64decode(content)
    if tag == "undecodable":
        return inert(base64.b64decode(content).decode(errors="surrogateescape"))
    if tag == "time":
        return (datetime.datetime if "T" in content else datetime.date).fromisoformat(content)
    return float(content)


def parse(line: bytes) -> dict[str, Any]:
    collects = gc.isenabled()
    gc.disable()  # a message has no cycles, and a large one would be searched for them many times
    try:
        message: dict[str, Any] = json.loads(line, object_hook=decode)
        return message
    finally:
        if collects:
            gc.enable()


def tagged(tag: str, content: object) -> dict[str, object]:
    return {TAG: tag, "v": content}


def encode_text(text: str) -> object:
    if str.isascii(text):
        return text
    try:
        str.encode(text)
    except UnicodeEncodeError:
        import base64

        return tagged("undecodable", base64.b64encode(str.encode(text, errors="surrogateescape")).decode())
    return text


def encode_mapping(mapping: Any) -> object:
    handle = getattr(mapping, "unchanged_handle", None)
    if isinstance(handle, int):
        return tagged("mapping", handle)
    if all(isinstance(key, str) and key != TAG for key in mapping):
        return {key: encode(item) for key, item in mapping.items()}
    return tagged("pairs", [encode(part) for pair in mapping.items() for part in pair])


def encode(value: Any) -> object:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return encode_text(value)
    if type(value) is list:  # most of a large value, for which the questions below would be slow
        return [encode(item) for item in value]
    if type(value) is dict:
        return encode_mapping(value)
    if type(value) is float and abs(value) < INFINITY:
        return value
    return encode_rare(value)


def encode_rare(value: Any) -> object:
    import base64
    import datetime
    import math
    import numbers

    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else tagged("float", str(value))
    if isinstance(value, (bytes, bytearray)):
        return tagged("bytes", base64.b64encode(value).decode())
    if isinstance(value, datetime.date):
        return tagged("time", value.isoformat())
    if isinstance(value, Template):
        return tagged("template", value.source)
    if hasattr(type(value), "_fail_with_undefined_error"):
        value._fail_with_undefined_error()
    if isinstance(value, Mapping):
        return encode_mapping(value)
    if isinstance(value, tuple):
        return tagged("tuple", [encode(item) for item in value])
    if isinstance(value, Iterable) and not is_text_like(value):
        return [encode(item) for item in value]
    return str(value)


def is_text_like(value: object) -> bool:
    """Vaulted strings and networks can be iterated, but stand for their text."""
    return hasattr(value, "splitlines") or hasattr(value, "prefixlen")
