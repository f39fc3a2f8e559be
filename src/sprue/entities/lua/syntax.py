"""Finds declarations and their entries in Lua text, for diagnostics and edits. Values come from Lua."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from sprue.core.text import ODD_SPACES, plain_spaces
from sprue.entities.lua.literals import KEYWORDS, unquote

Key = str | int
"""The name of a field, or its place in a list, from 1."""

_SHEBANG = r"\A\#[^\r\n]*"
_COMMENT = r"--\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|--[^\r\n]*"
_STRING = (
    r"\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)"
    r"""|"(?:[^"\\\r\n]|\\z\s*|\\\r\n|\\.)*+"?|'(?:[^'\\\r\n]|\\z\s*|\\\r\n|\\.)*+'?"""
)
_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT}|{_SHEBANG})
    |(?P<string>{_STRING})
    |(?P<name>[A-Za-z_]\w*)
    |(?P<number>0[xX](?:[pP][+-]|[\w.])*|\.?\d(?:[eEpP][+-]|[\w.])*)
    |(?P<symbol>\.{{1,3}}|[=~<>]=|::|<<|>>|//|[^\s{ODD_SPACES}])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_OPENERS = frozenset(["(", "[", "{", "function", "do", "if", "repeat"])
_CLOSERS = frozenset([")", "]", "}", "end", "until"])


class Token(NamedTuple):
    """A "name", "keyword", "string", "number" or "symbol", with its offsets in characters."""

    kind: str
    text: str
    start: int
    end: int


class Field(NamedTuple):
    """An entry of a table constructor, as indices of tokens."""

    key: Key | None
    """The entry's name or number, or `None` if the key is computed."""
    first: int
    value: int
    last: int


class Written(NamedTuple):
    """A `Model "name" { … }` or an `Object "name" { … }`, as indices of tokens."""

    kind: str
    name: str | None
    """The declared name, or `None` if it is computed."""
    first: int
    table: int | None
    """The opening brace of the body, if the body is written out there."""


class Outline:
    """The tokens of a Lua text, with brackets and blocks paired. The text may have syntax errors."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            Token("keyword" if found[0] in KEYWORDS else str(found.lastgroup), found[0], *found.span())
            for found in _TOKEN.finditer(text)
            if found.lastgroup != "comment"
        ]
        self._closers: dict[int, int] = {}
        self._fields: dict[int, list[Field]] = {}
        self._keyed: dict[int, dict[Key | None, Field]] = {}
        opened = []
        for index, token in enumerate(self.tokens):
            if token.text in _OPENERS:
                opened.append(index)
            elif token.text in _CLOSERS and opened:
                self._closers[opened.pop()] = index

    def word(self, index: int) -> str:
        """Return the text of a token, or "" for an index outside the text."""
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def closer(self, index: int) -> int:
        """Return the token that closes a bracket or a block. Any other token closes itself."""
        return self._closers.get(index, index)

    def between(self, first: int, last: int) -> str:
        """Return the text from token `first` to token `last`, with the comments among them."""
        return self.text[self.tokens[first].start : self.tokens[last].end]

    @cached_property
    def declarations(self) -> list[Written]:
        """The Models and Objects, in the order of the text."""
        return [
            self._declaration(index)
            for index, token in enumerate(self.tokens[:-1])
            if token.text in ("Model", "Object")
            and self.word(index - 1) not in (".", ":", "function")
            and (self.word(index + 1) == "(" or self.tokens[index + 1].kind == "string")
        ]

    def fields(self, table: int) -> list[Field]:
        """Return the entries of the table that opens at a token."""
        if table not in self._fields:
            self._fields[table] = list(self._scan(table))
        return self._fields[table]

    def field(self, table: int, key: Key) -> Field | None:
        """Return a table's entry for a key. Of several, the last counts, as in Lua."""
        if table not in self._keyed:
            self._keyed[table] = {field.key: field for field in self.fields(table)}
        return self._keyed[table].get(key)

    def table_of(self, field: Field) -> int | None:
        """Return the opening brace of an entry's value, if that is a written-out table."""
        return (
            field.value if self.word(field.value) == "{" and self.closer(field.value) == field.last else None
        )

    def follow(self, table: int | None, keys: Sequence[Key]) -> list[Field]:
        """Return the entries along a path of keys, as far as they are written out."""
        found = []
        for key in keys:
            field = None if table is None else self.field(table, key)
            if field is None:
                break
            found.append(field)
            table = self.table_of(field)
        return found

    def statements(self, first: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        """Yield the first and last token of each statement in the file, or from `first` up to `end`."""
        index, end = first, len(self.tokens) if end is None else end
        while index < end:
            last = self.closer(index)
            index = last + 1
            if index >= end or self._divides(first, last):
                yield first, last
                first = index

    def _divides(self, first: int, last: int) -> bool:
        """Return whether a statement ends at token `last`, since the next word cannot continue it."""
        before, after = self.tokens[last], self.tokens[last + 1]
        endings = (")", "]", "}", ";", "...", "end", "nil", "true", "false")
        complete = before.kind in ("name", "string", "number") or before.text in endings
        in_loop = self.word(first) in ("for", "while") and before.text != "end"
        word = after.kind in ("name", "keyword") and after.text not in ("and", "or")
        return complete and word and not in_loop

    def _declaration(self, first: int) -> Written:
        name, table = first + 1, self.closer(first + 1) + 1
        if self.word(name) == "(":
            name += 1
            if self.word(name + 1) == ",":
                table = name + 2
        literal = name < len(self.tokens) and self.tokens[name].kind == "string"
        literal = literal and (name == first + 1 or self.word(name + 1) in (",", ")"))
        table += self.word(table) == "("
        written_out = self.word(table) == "{" and self.closer(table) > table
        text = unquote(self.word(name)) if literal else None
        return Written(self.word(first), text, first, table if written_out else None)

    def _scan(self, table: int) -> Iterator[Field]:
        first, end, position = table + 1, self.closer(table), 0
        while first < end:
            after = first
            while after < end and self.word(after) not in (",", ";"):
                after = self.closer(after) + 1
            key: Key | None
            if self.word(first) == "[":
                value = self.closer(first) + 2
                literal = value == first + 4 and self.tokens[first + 1].kind == "string"
                key = unquote(self.word(first + 1)) if literal else None
            elif self.word(first + 1) == "=":
                key, value = self.word(first), first + 2
            else:
                position += 1
                key, value = position, first
            yield Field(key, first, value, after - 1)
            first = after + 1


def count_tokens(text: str, most: int) -> int:
    """Count the tokens and comments of a text, up to `most`."""
    return sum(1 for _ in islice(_TOKEN.finditer(text), most))


def runnable(text: str) -> str:
    """Blank a `#!` line, and make no-break spaces plain outside strings. Line numbers stay the same."""
    return plain_spaces(re.sub(_SHEBANG, " ", text), f"{_COMMENT}|{_STRING}")
