"""Parses the text encoding of `.x` files."""

import re
from collections.abc import Iterator

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.directx.objects import (
    LAST_NUMBERS,
    REFERENCE,
    DataObject,
    XFile,
    cut_short,
    described,
)
from sprue.formats.text import decimal_comma, parse_numbers, refuse_nul, without_padding

_STRING = re.compile(r'"[^"\r\n]*"')
_COMMENT_OR_STRING = re.compile(_STRING.pattern + r"|//[^\r\n]*|#(?<![^\s;,{}]#)[^\r\n]*")
_MARK = re.compile(_STRING.pattern + r"|\{|\}")
_GUID = re.compile(r"<[-0-9A-Fa-f\s]*+>")
_DECIMAL_POINT = re.compile(r"\.\d++\s*+[;,]")
_NOT_A_NUMBER = re.compile(r"-?1\.#(?:IND|QNAN)\d*")
_DECIMAL_COMMA = re.compile(r"(?<!\d)-?\d++,\d{6}(?=[;,])")
_HEADING = re.compile(r"[A-Za-z_](?<![^\s;,].)")
_PIECE = re.compile(r"\S.{0,65535}\S*+", re.DOTALL)
_SEPARATORS = str.maketrans(";,", "  ")


def parse_text(text: str, path: str) -> XFile:
    """Parse the text after the header. Exporters disagree on commas and semicolons, so both are spaces."""
    text = without_padding(text)
    if "\0" in text:
        refuse_nul(_STRING.sub("", text), ".x")  # in a texture's name, it only garbles that name
    text = _GUID.sub(" ", _COMMENT_OR_STRING.sub(_only_strings, text))
    if not _DECIMAL_POINT.search(text) and (comma := _DECIMAL_COMMA.search(text)):
        raise decimal_comma(comma[0])
    limits.DATA_OBJECTS.check(max(text.count("{"), text.count("}"), text.count('"') // 2), path)
    stack = [DataObject(b"", b"")]
    numbers: list[Array] = []
    total = at = 0
    for mark in _MARK.finditer(text):
        owner, between, at = stack[-1], text[at : mark.start()], mark.end()
        if len(stack) > 1 and owner.kind == REFERENCE:
            owner.name = " ".join(between.split()).encode() or mark[0].strip('"}').encode() or owner.name
            between = ""
        elif owner.kind == b"template":
            between = ""
        heading = _HEADING.search(between) if mark[0] == "{" else None
        for values in _numbers(between[: heading.start()] if heading else between, owner):
            numbers.append(values)
            total += len(values)
            if not owner.children:
                owner.last = total
        if mark[0] == "{":
            kind, *name = between[heading.start() :].split() if heading else [""]
            stack.append(DataObject(kind.lower().encode(), " ".join(name).encode(), total, total))
            owner.children.append(stack[-1])
            limits.NESTING.check(len(stack) - 1, path)
        elif mark[0] != "}":
            owner.strings = owner.strings or (mark[0][1:-1].encode(),)
        elif len(stack) > 1:
            stack.pop()
    if len(stack) > 1:
        raise cut_short()
    if rest := text[at:].translate(_SEPARATORS).strip():
        raise MalformedError(
            f"the file ends in {rest[:40]!r}, which is no whole object", "it may be cut short"
        )
    values = np.concatenate([*numbers, np.frombuffer(LAST_NUMBERS, "<f4")])
    stored = values.astype("<f4").tobytes()
    return XFile(
        stack[0].children, values.astype(np.int64).astype("<i4"), np.frombuffer(stored, "<f4"), stored
    )


def _only_strings(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith('"') else ""


def _numbers(text: str, owner: DataObject) -> Iterator[Array]:
    """Yield a text's numbers in pieces, to bound memory. Microsoft's NaNs are 0, as in other readers."""
    if "#" in text:
        text = _NOT_A_NUMBER.sub("0", text)
    try:
        for piece in _PIECE.finditer(text.translate(_SEPARATORS)):
            yield parse_numbers(piece[0].split())
    except MalformedError as error:
        place = f"in {described(owner)}" if owner.kind else "between two objects"
        raise MalformedError(f"{place}, {error.message}", error.hint) from error
