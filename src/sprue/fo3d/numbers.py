"""Numbers as the engine spells them."""

import re
from functools import lru_cache

import numpy as np

_OVERFLOW = 2.0**128 - 2.0**103
"""The least magnitude that rounds to infinity as a 32-bit float."""
_LARGEST = float(np.finfo(np.float32).max)
_LONGEST = 80
_DECIMAL = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?f?")
_HEX = re.compile(r"-?0[xX][0-9a-fA-F]+")
_LEADING_DIGITS = re.compile(r"-?[0-9]+")
_NOT_ZERO = re.compile(r"[-0.]*[1-9]")
_BOOLEANS = {"true": 1, "false": 0}
_HINTS = (
    (r"[-+]?\d*,\d+f?", "that is a decimal comma; write a decimal point"),
    (r"\+[\d.].*", "leave out the plus sign"),
    (r"-?[\d.]+F", "the suffix f must be in lower case"),
    (r"[−–—][\d.].*", "that is a typographic dash; type a hyphen for the minus sign"),
)


@lru_cache(maxsize=4096)
def parse_float(text: str) -> float | None:
    """Return the value of a float argument, or `None` if the text is not one."""
    value = _number(text)
    return None if value is None else single(value)


@lru_cache(maxsize=4096)
def parse_int(text: str) -> int | None:
    """Return the value of an integer argument other than an enum member, or `None` if it is not one."""
    value = _BOOLEANS.get(text.lower(), _number(text))
    return int(value) if value is not None and -(2**31) - 1 < value < 2**31 else None


@lru_cache(maxsize=4096)
def engine_reading(text: str, *, whole: bool) -> str:
    """Return the number that the engine takes a valid one for, as text, or "" if it refuses it.

    It refuses what underflows a double. It reads hex digits into 64 bits, and so too the digits that a
    `whole` number starts with. Any other text is returned as it is.
    """
    if _HEX.fullmatch(text):
        return _wrapped(value) if abs(value := int(text, 16)) >= 2**63 else text
    if _number(text) == 0 and _NOT_ZERO.match(text):
        return ""
    digits = _LEADING_DIGITS.match(text) if whole else None
    return _wrapped(int(digits[0])) if digits and abs(int(digits[0])) >= 2**64 else text


def single(value: float) -> float | None:
    """Return the shortest decimal that is the same 32-bit float, or `None` on overflow."""
    return saturated(value) if abs(value) < _OVERFLOW else None


def saturated(value: float) -> float:
    """Return the shortest decimal that is the same 32-bit float, clamped to that type's range."""
    return float(str(np.float32(min(max(value, -_LARGEST), _LARGEST))))


def format_float(value: float) -> str:
    """Return the shortest way to write a float argument."""
    return np.format_float_positional(np.float32(value + 0.0), trim="-")


def number_hint(text: str) -> str:
    """Return why a word that looks like a number is refused, or ""."""
    if len(text) > _LONGEST:
        return f"a number has at most {_LONGEST} characters"
    if not engine_reading(text, whole=False):
        return "it is too near zero for the engine to read; write 0"
    if _number(text) is not None:
        return "it does not fit in 32 bits"
    return next((hint for pattern, hint in _HINTS if re.fullmatch(pattern, text)), "")


def _wrapped(value: int) -> str:
    """Return what becomes of an integer past the range of 64 signed bits."""
    return str(-(2**63) if value < 0 else min(value - 2**64, -1))


def _number(text: str) -> float | None:
    if len(text) > _LONGEST:
        return None
    if _DECIMAL.fullmatch(text):
        return float(text.removesuffix("f"))
    return float(int(text, 16)) if _HEX.fullmatch(text) else None
