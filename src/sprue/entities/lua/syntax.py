"""Finds declarations and their fields in Lua text, for diagnostics and for edits. Lua itself gives values."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from sprue.core.text import ODD_SPACES
from sprue.entities.lua.literals import KEYWORDS, unquote

Key = str | int
"""The name of a field, or its place in a list, from 1."""

_TOKEN = re.compile(
    rf"""(?P<comment>--\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|--[^\r\n]*|\A\#[^\r\n]*)
    |(?P<string>\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)
        |"(?:[^"\\\r\n]|\\z\s*|\\\r\n|\\.)*+"?|'(?:[^'\\\r\n]|\\z\s*|\\\r\n|\\.)*+'?)
    |(?P<name>[A-Za-z_]\w*)
    |(?P<number>\.?\d(?:[eEpP][+-]|[\w.])*)
    |(?P<symbol>\.{{1,3}}|[=~<>]=|::|[^\s{ODD_SPACES}])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ODD_SPACE = re.compile(f"[{ODD_SPACES}]")
_OPENERS = frozenset(["(", "[", "{", "function", "do", "if", "repeat"])
_CLOSERS = frozenset([")", "]", "}", "end", "until"])


class Token(NamedTuple):
    """Its kind is "name", "keyword", "string", "number" or "symbol". Offsets count characters."""

    kind: str
    text: str
    start: int
    end: int


class Field(NamedTuple):
    """An entry of a table constructor, as indices of tokens."""

    key: Key | None
    """`None` if it is computed."""
    first: int
    value: int
    last: int


class Written(NamedTuple):
    """A `Model "name" { … }` or an `Object "name" { … }`, as indices of tokens."""

    kind: str
    name: str | None
    """`None` if it is computed."""
    first: int
    table: int | None
    """The opening brace, if the body is written out there."""


class Outline:
    """The tokens of a text, with brackets and blocks paired. It takes faulty text too."""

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
        """The text of a token, or "" outside the text."""
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def closer(self, index: int) -> int:
        """The token that closes a bracket or a block. Any other token closes itself."""
        return self._closers.get(index, index)

    def between(self, first: int, last: int) -> str:
        """The text of a run of tokens, with the comments among them."""
        return self.text[self.tokens[first].start : self.tokens[last].end]

    @cached_property
    def declarations(self) -> list[Written]:
        """In the order of the text."""
        return [
            self._declaration(index)
            for index, token in enumerate(self.tokens[:-1])
            if token.text in ("Model", "Object")
            and self.word(index - 1) not in (".", ":", "function")
            and (self.word(index + 1) == "(" or self.tokens[index + 1].kind == "string")
        ]

    def fields(self, table: int) -> list[Field]:
        """The entries of the table that opens at a token."""
        if table not in self._fields:
            self._fields[table] = list(self._scan(table))
        return self._fields[table]

    def field(self, table: int, key: Key) -> Field | None:
        """The entry with a key; the last, as in Lua, if there are several."""
        if table not in self._keyed:
            self._keyed[table] = {field.key: field for field in self.fields(table)}
        return self._keyed[table].get(key)

    def table_of(self, field: Field) -> int | None:
        """The opening brace of an entry's value, if that is a table written out."""
        return (
            field.value if self.word(field.value) == "{" and self.closer(field.value) == field.last else None
        )

    def follow(self, table: int | None, keys: Sequence[Key]) -> list[Field]:
        """The entries along a path of keys, as far as they are written out."""
        found = []
        for key in keys:
            field = None if table is None else self.field(table, key)
            if field is None:
                break
            found.append(field)
            table = self.table_of(field)
        return found

    def statements(self, first: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        """The first and last token of each statement of the file, or of a block from `first` up to `end`."""
        index, end = first, len(self.tokens) if end is None else end
        while index < end:
            last = self.closer(index)
            index = last + 1
            if index >= end or self._divides(first, last):
                yield first, last
                first = index

    def _divides(self, first: int, last: int) -> bool:
        """Whether something complete is followed by a word that cannot continue it."""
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
    """Counting stops at `most`."""
    return sum(1 for _ in islice(_TOKEN.finditer(text), most))


def runnable(text: str) -> str:
    """The text without a `#!` line, and with odd spaces made plain outside strings. Lines stay in place."""
    if not text.startswith("#") and not _ODD_SPACE.search(text):
        return text

    def plain(found: re.Match[str]) -> str:
        shebang = found.start() == 0 and found[0][0] == "#"
        return " " if shebang or _ODD_SPACE.fullmatch(found[0]) else found[0]

    return re.sub(f"{_TOKEN.pattern}|{_ODD_SPACE.pattern}", plain, text, flags=_TOKEN.flags)
