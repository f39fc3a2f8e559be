"""Edits of Lua text that leave all other text as it is. Each returns the whole new text."""

import re
from collections.abc import Sequence

from sprue.entities.lua.literals import INDENT
from sprue.entities.lua.syntax import Field, Outline

_WIDTH = 100


def newline_of(text: str) -> str:
    """Return the line end that a text uses."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def replace_value(outline: Outline, field: Field, code: str) -> str:
    """Put code in the place of an entry's value."""
    return _with_value(outline, field, _laid(outline, code, _indent(outline, field.value)))


def insert_field(outline: Outline, table: int, entry: str) -> str:
    """Add an entry at the end of a table, in the layout that the table has."""
    text, tokens, closer = outline.text, outline.tokens, outline.closer(table)
    fields = outline.fields(table)
    leading = [field.first for field in fields if _leads(outline, field.first)]
    indent = _indent(outline, leading[-1]) if leading else _indent(outline, table) + INDENT
    end = tokens[closer - 1].end
    comma = "," if fields and fields[-1].last == closer - 1 else ""
    if _leads(outline, closer):
        line = _line_start(text, tokens[closer].start)
        added = indent + _laid(outline, f"{entry},", indent) + newline_of(text)
        return text[:end] + comma + text[end:line] + added + text[line:]
    if not fields:
        added = _laid(outline, f"\n{entry},", indent) + newline_of(text) + _indent(outline, table)
        return text[: tokens[closer].start].rstrip(" ") + added + text[tokens[closer].start :]
    fits = not leading and "\n" not in entry and end - _line_start(text, end) + len(entry) < _WIDTH
    return text[:end] + comma + _laid(outline, (" " if fits else "\n") + entry, indent) + text[end:]


def remove_field(outline: Outline, field: Field) -> str:
    """Take an entry out of its table, with one separator. Comments beside it stay."""
    first, last = field.first, field.last
    if outline.word(last + 1) in (",", ";"):
        last += 1
    elif outline.word(first - 1) in (",", ";") and _adjacent(outline, first):
        start, end = outline.tokens[first - 1].start, outline.tokens[last].end
        return outline.text[:start] + outline.text[end:]
    return remove(outline, first, last)


def remove(outline: Outline, first: int, last: int) -> str:
    """Take out a run of tokens, and its line if nothing else is on it."""
    before = outline.text[: outline.tokens[first].start]
    after = outline.text[outline.tokens[last].end :].lstrip(" \t")
    line_end = re.match(r"\r\n|\r|\n|\Z", after)
    if not line_end:
        return before + after
    return before.rstrip(" \t") + (after[line_end.end() :] if _leads(outline, first) else after)


def parameters(outline: Outline, field: Field) -> list[str] | None:
    """Return the parameters of an entry's function, or `None` if the entry is no written-out function."""
    if outline.word(field.value) != "function" or outline.closer(field.value) != field.last:
        return None
    return [token.text for token in outline.tokens[field.value + 2 : outline.closer(field.value + 1) : 2]]


def body(outline: Outline, field: Field) -> list[tuple[int, int]]:
    """Return the first and last token of each statement of an entry's function, if that is written out."""
    if parameters(outline, field) is None:
        return []
    return list(outline.statements(outline.closer(field.value + 1) + 1, field.last))


def with_parameters(outline: Outline, field: Field, names: Sequence[str]) -> str:
    """Make an entry a written-out function with enough named parameters, by wrapping it if need be."""
    known = parameters(outline, field)
    if known is not None and "..." not in known and len(set(known)) == len(known) >= len(names):
        return outline.text
    old, listed = outline.between(field.value, field.last), ", ".join(names)
    callee = old if field.value == field.last else f"({old})"
    indent, line = _indent(outline, field.first), newline_of(outline.text)
    wrapped = f"function({listed}){line}{indent}{INDENT}{callee}({listed}){line}{indent}end"
    return _with_value(outline, field, wrapped)


def append_statement(outline: Outline, field: Field, statement: str) -> str:
    """Add a statement to an entry's function: at its end, or before its closing `return`."""
    statements = body(outline, field)
    returns = bool(statements) and outline.word(statements[-1][0]) == "return"
    following = statements[-1][0] if returns else field.last
    leading = [first for first, _ in statements if _leads(outline, first)]
    outer = _indent(outline, field.first)
    indent = _indent(outline, leading[-1]) if leading else outer + INDENT
    text, start = outline.text, outline.tokens[following].start
    added = indent + _laid(outline, statement, indent) + newline_of(text)
    if _leads(outline, following):
        return text[: _line_start(text, start)] + added + text[_line_start(text, start) :]
    return (
        text[:start].rstrip(" \t") + newline_of(text) + added + (indent if returns else outer) + text[start:]
    )


def _with_value(outline: Outline, field: Field, code: str) -> str:
    start, end = outline.tokens[field.value].start, outline.tokens[field.last].end
    return outline.text[:start] + code + outline.text[end:]


def _laid(outline: Outline, code: str, indent: str) -> str:
    return code.replace("\n", newline_of(outline.text) + indent)


def _line_start(text: str, offset: int) -> int:
    return max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1


def _before(outline: Outline, token: int) -> str:
    start = outline.tokens[token].start
    return outline.text[_line_start(outline.text, start) : start]


def _leads(outline: Outline, token: int) -> bool:
    """Return whether a token is the first thing on its line."""
    return not _before(outline, token).strip()


def _adjacent(outline: Outline, token: int) -> bool:
    """Return whether no comment lies between a token and the one before it."""
    return not outline.text[outline.tokens[token - 1].end : outline.tokens[token].start].strip()


def _indent(outline: Outline, token: int) -> str:
    before = _before(outline, token)
    return before[: len(before) - len(before.lstrip(" \t"))]
