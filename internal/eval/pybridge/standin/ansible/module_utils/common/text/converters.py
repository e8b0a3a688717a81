"""Conversions between text and bytes."""

from typing import Any, Optional


def _handler(errors: Optional[str]) -> str:
    return "surrogateescape" if errors is None or errors.startswith("surrogate_") else errors


def to_text(
    obj: Any, encoding: str = "utf-8", errors: Optional[str] = None, nonstring: str = "simplerepr"
) -> Any:
    if isinstance(obj, bytes):
        return obj.decode(encoding, _handler(errors))
    if isinstance(obj, str) or nonstring == "passthru":
        return obj
    if nonstring == "strict":
        raise TypeError("obj must be a string type")
    return "" if nonstring == "empty" else str(obj)


def to_bytes(
    obj: Any, encoding: str = "utf-8", errors: Optional[str] = None, nonstring: str = "simplerepr"
) -> Any:
    if isinstance(obj, bytes):
        return obj
    text = to_text(obj, nonstring=nonstring)
    return text.encode(encoding, _handler(errors)) if isinstance(text, str) else text


to_native = to_text
