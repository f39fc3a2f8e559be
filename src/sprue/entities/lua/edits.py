"""Edits of Lua text that keep all other text, and every comment. Most return the whole new text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sprue.entities.lua.literals import INDENT
from sprue.entities.lua.syntax import Field, Outline, Token

_WIDTH = 100
_LINE_END = re.compile(r"\r\n|\r|\n")


class Splice(NamedTuple):
    """Text to put between two offsets."""

    start: int
    end: int
    text: str


def newline_of(text: str) -> str:
    """Return the line end that a text uses."""
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def spliced(outline: Outline, splices: Iterable[Splice]) -> str:
    """Make several changes that do not overlap."""
    pieces: list[str] = []
    at = 0
    for start, end, text in sorted(splices):
        pieces += outline.text[at:start], text
        at = end
    return "".join(pieces) + outline.text[at:]


def replacement(outline: Outline, first: int, last: int, code: str) -> Splice:
    """Return the change that puts code in the place of some tokens. Their comments come before it."""
    start, end = outline.tokens[first].start, outline.tokens[last].end
    indent = _indent(outline, first)
    comments = "".join(
        comment.text + (" " if _is_block(comment) else newline_of(outline.text) + indent + INDENT)
        for comment in outline.comments_in(start, end)
    )
    return Splice(start, end, comments + _laid(outline, code, indent))


def wrapping(outline: Outline, first: int, last: int, before: str, after: str) -> list[Splice]:
    """Return the changes that put code before and after some tokens."""
    start, end = outline.tokens[first].start, outline.tokens[last].end
    return [Splice(start, start, before), Splice(end, end, after)]


def insert_field(outline: Outline, table: int, entry: str) -> str:
    """Add an entry at the end of a table, in the layout that the table has."""
    text, tokens, closer = outline.text, outline.tokens, outline.closer(table)
    fields = outline.fields(table)
    leading = [field.first for field in fields if _leads(outline, field.first)]
    indent = _indent(outline, leading[-1]) if leading else _indent(outline, table) + INDENT
    end = tokens[closer - 1].end
    at = max([end, *(comment.end for comment in outline.comments_in(end, tokens[closer].start))])
    if _leads(outline, closer):
        at = _line_start(text, tokens[closer].start)
        added = indent + _laid(outline, f"{entry},", indent) + newline_of(text)
    elif not fields:
        added = _laid(outline, f"\n{entry},", indent) + newline_of(text) + _indent(outline, table)
    else:
        fits = not leading and "\n" not in entry and at - _line_start(text, at) + len(entry) < _WIDTH
        added = _laid(outline, (" " if fits else "\n") + entry, indent)
    comma = "," if fields and fields[-1].last == closer - 1 else ""
    return text[:end] + comma + text[end:at] + added + text[at:]


def insert_before(outline: Outline, field: Field, entry: str) -> str:
    """Add an entry before another, and above the comments that stand over that one."""
    text, start = outline.text, outline.tokens[field.first].start
    if not _leads(outline, field.first):
        return f"{text[:start]}{entry}, {text[start:]}"
    indent, at = (
        _indent(outline, field.first),
        _line_start(text, with_comments(outline, field.first, field.last)[0]),
    )
    return text[:at] + indent + _laid(outline, f"{entry},", indent) + newline_of(text) + text[at:]


def remove_field(outline: Outline, field: Field) -> str:
    """Take an entry out of its table, with one separator. Comments in it and beside it stay."""
    first, last = field.first, field.last
    if outline.word(last + 1) in (",", ";"):
        last += 1
    elif outline.word(first - 1) in (",", ";"):
        start, end = outline.tokens[first - 1].start, outline.tokens[last].end
        if not outline.comments_in(start, end):
            return outline.text[:start] + outline.text[end:]
    return remove(outline, first, last)


def remove(outline: Outline, first: int, last: int, *, keep_comments: bool = True) -> str:
    """Take out a run of tokens, and its line if nothing else is on it."""
    start, end = outline.tokens[first].start, outline.tokens[last].end
    before, after = outline.text[:start], outline.text[end:].lstrip(" \t")
    line_end = re.match(r"\r\n|\r|\n|\Z", after)
    if keep_comments and (comments := outline.comments_in(start, end)):
        line = newline_of(outline.text) + _indent(outline, first)
        return before + line.join(comment.text for comment in comments) + ("" if line_end else line) + after
    if not line_end:
        return before + after
    return before.rstrip(" \t") + (after[line_end.end() :] if _leads(outline, first) else after)


def with_comments(outline: Outline, first: int, last: int) -> tuple[int, int]:
    """Return the offsets of some tokens with their comments: those right above, and on their last line."""
    text, tokens = outline.text, outline.tokens
    start, end = tokens[first].start, tokens[last].end
    previous = tokens[first - 1].end if first else 0
    for comment in reversed(outline.comments_in(previous, start)):
        is_of_previous = first > 0 and not _LINE_END.search(text, previous, comment.start)
        if is_of_previous or len(_LINE_END.findall(text, comment.end, start)) > 1:
            break
        start = comment.start
    for comment in outline.comments_in(end, tokens[last + 1].start if last + 1 < len(tokens) else len(text)):
        if not _LINE_END.search(text, tokens[last].end, comment.start):
            end = comment.end
    return start, end


def parameters(outline: Outline, field: Field) -> list[str] | None:
    """Return the parameters of an entry's function, or `None` if the entry is no written-out function."""
    if outline.word(field.value) != "function" or outline.closer(field.value) != field.last:
        return None
    return [token.text for token in outline.tokens[field.value + 2 : outline.closer(field.value + 1) : 2]]


def body(outline: Outline, field: Field) -> list[tuple[int, int]]:
    """Return the first and last token of each statement of an entry's function, if that is written out."""
    if parameters(outline, field) is None:
        return []
    return outline.statements(field.value)


def with_parameters(outline: Outline, field: Field, names: Sequence[str]) -> str:
    """Make an entry a written-out function with enough named parameters, by wrapping it if need be."""
    known = parameters(outline, field)
    if known is not None and "..." not in known and len(set(known)) == len(known) >= len(names):
        return outline.text
    listed, (opener, closer) = ", ".join(names), ("", "") if field.value == field.last else ("(", ")")
    indent, line = _indent(outline, field.first), newline_of(outline.text)
    before, after = (
        f"function({listed}){line}{indent}{INDENT}{opener}",
        f"{closer}({listed}){line}{indent}end",
    )
    return spliced(outline, wrapping(outline, field.value, field.last, before, after))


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


def _is_block(comment: Token) -> bool:
    """Return whether a comment ends with brackets of its own, and not with its line."""
    return bool(re.match(r"--\[=*\[", comment.text))


def _indent(outline: Outline, token: int) -> str:
    before = _before(outline, token)
    return before[: len(before) - len(before.lstrip(" \t"))]
