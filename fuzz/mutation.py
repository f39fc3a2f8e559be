"""Mutations that keep an input's syntax valid. Changes of single bytes seldom get past the first check."""

import copy
import json
import re
import struct
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

_INTEGERS = (0, 1, 2, 3, 4, 7, 16, 255, 65_536, 2**31 - 1, 2**31, 2**32, 2**63, 10**30, -1, -(2**31))
_FLOATS = (0.0, 0.5, -1.0, 1e-30, 1e-320, 1e8, 1e29, 3e38, 1e300, -1e300)
_STRINGS = ("", ".", "a.b", "../a", "\0", "é", "\ud800", "9" * 5000)
_NUMERALS = [*(repr(number).encode() for number in _INTEGERS + _FLOATS), b"nan", b"inf", b"1,5", b"9" * 5000]
_FOUR_BYTES = [
    *(struct.pack("<I", number % 2**32) for number in _INTEGERS),
    *(struct.pack("<f", number) for number in (1, -1, 1e-40, 1e29, 3e38, float("inf"), float("nan"))),
]


def mutate(data: bytes, words: Sequence[str], chance: Random) -> bytes:
    """Return a changed copy of JSON, other text or binary data. A zero and binary data may follow JSON."""
    head, zero, tail = data.partition(b"\0")
    try:
        document = json.loads(head)
    except (ValueError, RecursionError):
        return _binary(data, chance) if zero else _text(data, words, chance)
    if tail and chance.random() < 0.3:
        return head + zero + _binary(tail, chance)
    return json.dumps(_json(document, words, chance), separators=(",", ":")).encode() + zero + tail


def _binary(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data)) & chance.choice((-1, -4))
    return data[:at] + chance.choice(_FOUR_BYTES)[: len(data) - at] + data[at + 4 :]


def _text(data: bytes, words: Sequence[str], chance: Random) -> bytes:
    """Replace, repeat or remove one word or line."""
    pieces = re.split(rb"([\s;,/]+)" if chance.random() < 0.7 else rb"(\n)", data)
    at = chance.randrange(0, len(pieces), 2)
    other, word = chance.choice(pieces[::2]), chance.choice([*words, ""]).encode()
    pieces[at] = chance.choice((other, b"%b\n%b" % (pieces[at], other), word, chance.choice(_NUMERALS), b""))
    return b"".join(pieces)


def _json(document: Any, words: Sequence[str], chance: Random) -> Any:
    """Replace one value by another of its type, copy one from elsewhere, or remove one."""
    places = [*_places(document)]
    if not places:
        return document
    owner, key = chance.choice(places)
    value, roll = owner[key], chance.random()
    if roll < 0.15:
        del owner[key]
    elif roll < 0.25 and isinstance(owner, list):
        owner.append(copy.deepcopy(value))
    elif roll < 0.25:
        source, name = chance.choice(places)
        owner[str(name)] = copy.deepcopy(source[name])
    elif roll < 0.55 or isinstance(value, list | dict):
        alike = [source[name] for source, name in places if type(source[name]) is type(value)]
        owner[key] = copy.deepcopy(chance.choice(alike))
    else:
        odd = {int: _INTEGERS, float: _FLOATS, str: (*_STRINGS, *words), bool: (True, False)}
        owner[key] = chance.choice((*odd.get(type(value), (0, "", [])), None))
    return document


def _places(document: Any) -> Iterator[tuple[Any, Any]]:
    pending = [document]
    while pending:
        owner = pending.pop()
        for key in range(len(owner)) if isinstance(owner, list) else owner if isinstance(owner, dict) else ():
            yield owner, key
            pending.append(owner[key])
