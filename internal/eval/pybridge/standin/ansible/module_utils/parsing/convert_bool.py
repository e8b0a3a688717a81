"""The spellings of true and false."""

from typing import Any

BOOLEANS_TRUE = frozenset(["y", "yes", "on", "1", "true", "t", 1])
BOOLEANS_FALSE = frozenset(["n", "no", "off", "0", "false", "f", 0])
BOOLEANS = BOOLEANS_TRUE | BOOLEANS_FALSE


def boolean(value: Any, strict: bool = True) -> bool:
    spelling = value.strip().lower() if isinstance(value, str) else value
    if isinstance(spelling, (str, int, float)) and spelling in BOOLEANS:
        return spelling in BOOLEANS_TRUE
    if strict:
        raise TypeError(f"The value '{value}' is not a valid boolean.")
    return False
