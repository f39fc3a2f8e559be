"""Writes values as Lua text that reads back the same."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sprue.entities.values import Flagged, Quaternion, Random, Vector, as_value

KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        "and break do else elseif end false for function goto if in local nil not or repeat return then "
        "true until while",
    )
)
INDENT = "  "

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\r\n": "\n"}
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|(\d{1,3})|u\{([0-9a-fA-F]+)\}|z\s*|(\r\n|.))", re.DOTALL)
_SHORT_LINE = 72


@dataclass(frozen=True)
class Code:
    """Lua source that is written as it is. Users' text must go into it only through `literal`."""

    text: str


def literal(value: Any, *, ascii_only: bool = False) -> str:
    """Return Lua text for a value, `Random`, `Flagged`, `Code`, list or mapping. Integer keys go first."""

    def spell(item: Any) -> str:
        return literal(item, ascii_only=ascii_only)

    if isinstance(value, Code):
        return value.text
    if isinstance(value, Flagged):
        return f"{value.flag}({'' if value.value is None else spell(value.value)})"
    if isinstance(value, Random):
        return f"Random({spell(value.low)}, {spell(value.high)})"
    if isinstance(value, list):
        return _table([spell(item) for item in value])
    if isinstance(value, Mapping):
        listed = [spell(item) for key, item in value.items() if isinstance(key, int)]
        named = [(key, item) for key, item in value.items() if not isinstance(key, int)]
        return _table(listed + [f"{key_text(k, ascii_only=ascii_only)} = {spell(item)}" for k, item in named])
    value = as_value(value)
    if isinstance(value, Vector | Quaternion):
        return f"{type(value).__name__}({', '.join(map(repr, value))})"
    if isinstance(value, bytes):
        spelt = (_ESCAPES.get(chr(b), chr(b)) if 32 <= b < 127 else f"\\x{b:02x}" for b in value)
        return f'Blob("{"".join(spelt)}")'
    if isinstance(value, str):
        return f'"{"".join(_letter(letter, ascii_only) for letter in value)}"'
    return "math.mininteger" if value == -(2**63) and isinstance(value, int) else repr(value)


def brief(value: Any) -> str:
    """Return a value's Lua text for a person to read. A long one is cut short, and given a checksum."""
    text = literal(value)
    return text if len(text) <= 120 else f"{text[:100]}... (checksum {zlib.crc32(text.encode()):08x})"


def is_name(text: str) -> bool:
    """Return whether a key can be written without brackets."""
    return text.isascii() and text.isidentifier() and text not in KEYWORDS


def key_text(key: str, *, ascii_only: bool = False) -> str:
    """Return a key as it is written before the `=` of an entry."""
    return key if is_name(key) else f"[{literal(key, ascii_only=ascii_only)}]"


def unquote(token: str) -> str:
    """Return the value of a string token."""
    if token.startswith("["):
        fence = token.index("[", 1) + 1
        return re.sub(r"\r\n?", "\n", token[fence:-fence]).removeprefix("\n")
    return _ESCAPE.sub(_unescape, token[1:-1].encode()).decode(errors="surrogateescape")


def requoted(token: str, like: str) -> str:
    """Return a string token in the quotes of another, unless it would need an escape in them."""
    fence = like.index("[", 1) + 1 if like.startswith("[") else 1
    text, closer = token[1:-1], like[-fence:]
    return token if "\\" in text or closer[0] in text else like[:fence] + text + closer


def _table(entries: list[str]) -> str:
    line = f"{{ {', '.join(entries)} }}" if entries else "{}"
    if len(line) <= _SHORT_LINE and "\n" not in line:
        return line
    lines = "".join(f"\n{entry}," for entry in entries)
    return "{" + lines.replace("\n", f"\n{INDENT}") + "\n}"


def _letter(letter: str, ascii_only: bool) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    return (
        letter if letter.isprintable() and (letter.isascii() or not ascii_only) else f"\\u{{{ord(letter):x}}}"
    )


def _unescape(found: re.Match[bytes]) -> bytes:
    hexadecimal, decimal, point, other = found.groups()
    if point:
        return chr(min(int(point, 16), 0x10FFFF)).encode(errors="surrogatepass")
    if hexadecimal or decimal:
        return bytes([int(hexadecimal, 16) if hexadecimal else min(int(decimal), 255)])
    letter = (other or b"").decode("latin-1")
    return _UNESCAPES.get(letter, letter).encode("latin-1")
