"""Finds declarations and their entries in Lua text, for diagnostics and edits. Values come from Lua."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from sprue.entities.lua.grammar import comment_spans, leaves, parse
from sprue.entities.lua.literals import KEYWORDS, unquote

Key = str | int
"""The name of a field, or its place in a list, from 1."""
Span = tuple[int, int]
"""The first and the last token of something."""

_KINDS = {
    **dict.fromkeys([*KEYWORDS, "break_statement"], "keyword"),
    "identifier": "name",
    "string": "string",
    "number": "number",
}
_OPENERS = frozenset(["(", "[", "{", "function", "do", "if", "repeat"])
_CLOSERS = frozenset([")", "]", "}", "end", "until"])


class Token(NamedTuple):
    """A "name", "keyword", "string", "number", "symbol" or "comment", with its offsets in characters."""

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
    """The syntax tree of a Lua text, in which each place is the index of a token.

    Of a text with an `error`, only the tokens and the names of the declarations are known.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse(text)
        self._types, self.starts, self.ends = leaves(self.root)
        self.words = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        """The text of each token. `starts` and `ends` have their offsets."""
        self._fields: dict[int, list[Field]] = {}
        self._keyed: dict[int, dict[Key | None, Field]] = {}
        self._closers: dict[int, int] = {}
        opened = []
        for index, word in enumerate(self.words if self.error is None else ()):
            if word in _OPENERS:
                opened.append(index)
            elif word in _CLOSERS:
                self._closers[opened.pop()] = index

    @cached_property
    def tokens(self) -> list[Token]:
        """The tokens as objects, which only edits need."""
        kinds = (_KINDS.get(each, "symbol") for each in self._types)
        return [*map(Token, kinds, self.words, self.starts, self.ends)]

    @cached_property
    def comments(self) -> list[Token]:
        """The comments, which are not among the `tokens`."""
        return [Token("comment", self.text[start:end], start, end) for start, end in comment_spans(self.text)]

    @cached_property
    def error(self) -> int | None:
        """The offset of the first text that the grammar cannot read, or `None` if it reads all."""
        node = self.root
        if node is None:
            return 0
        if not node.has_error:  # the grammar takes a keyword for a name where no keyword can stand
            tokens = zip(self._types, self.words, self.starts, strict=True)
            return next(
                (start for kind, word, start in tokens if kind == "identifier" and word in KEYWORDS), None
            )
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return node.start_byte

    def word(self, index: int) -> str:
        """Return the text of a token, or "" for an index outside the text."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def span(self, node: Node) -> Span:
        """Return the first and the last token of a node."""
        start, end = node.byte_range
        return bisect_left(self.starts, start), bisect_left(self.ends, end)

    def closer(self, index: int) -> int:
        """Return the token that closes a bracket or a block. Any other token closes itself."""
        return self._closers.get(index, index)

    def between(self, first: int, last: int) -> str:
        """Return the text from token `first` to token `last`, with the comments among them."""
        return self.text[self.starts[first] : self.ends[last]]

    def comments_in(self, start: int, end: int) -> list[Token]:
        """Return the comments between two offsets."""
        low, high = (bisect_left(self.comments, at, key=lambda comment: comment.start) for at in (start, end))
        return self.comments[low:high]

    def string(self, first: int, last: int) -> str | None:
        """Return the value of some tokens, if they are one string."""
        return unquote(self.word(first)) if first == last and self._types[first] == "string" else None

    @cached_property
    def declarations(self) -> list[Written]:
        """The Models and Objects, in the order of the text."""
        return [
            self._declaration(index)
            for index, word in enumerate(self.words[:-1])
            if word in ("Model", "Object")
            and self.word(index - 1) not in (".", ":", "function")
            and (self.word(index + 1) == "(" or self._types[index + 1] == "string")
        ]

    def arguments(self, opener: int) -> list[Span] | None:
        """Return the arguments of a call, given the token after what it calls; or `None` if it is no call."""
        if opener >= len(self.words) or self.error is not None:
            return None
        node = self._node(opener)
        listed = node if self.word(opener) == "(" else node.parent
        if listed is None or listed.type != "arguments" or self.span(listed)[0] != opener:
            return None
        return [self.span(argument) for argument in listed.named_children]

    def fields(self, table: int) -> list[Field]:
        """Return the entries of the table that opens at a token."""
        if table not in self._fields:
            self._fields[table] = list(self._entries(self._node(table)))
        return self._fields[table]

    def field(self, table: int, key: Key) -> Field | None:
        """Return a table's entry for a key. Of several, the last counts, as in Lua."""
        if table not in self._keyed:
            self._keyed[table] = {field.key: field for field in self.fields(table)}
        return self._keyed[table].get(key)

    def table_at(self, first: int, last: int) -> int | None:
        """Return the opening brace of some tokens, if they are one written-out table."""
        return first if self.word(first) == "{" and self.closer(first) == last else None

    def table_of(self, field: Field) -> int | None:
        """Return the opening brace of an entry's value, if that is a written-out table."""
        return self.table_at(field.value, field.last)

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

    def statements(self, function: int | None = None) -> list[Span]:
        """Return the statements of the file, or of the function at a token. Each has its `;`."""
        block = self.root if function is None else self._node(function).child_by_field_name("body")
        spans: list[Span] = []
        for node in parts_of(block):
            start, last = self.span(node)
            spans.append((spans.pop()[0] if spans and node.type == "empty_statement" else start, last))
        return spans

    def _node(self, index: int) -> Node:
        """Return the node of a token, or of all from an opening one to its closer."""
        start, end = self.starts[index], self.ends[self.closer(index)]
        node = self.root.descendant_for_byte_range(start, end) if self.root else None
        assert node
        return node

    def _declaration(self, first: int) -> Written:
        given = self.arguments(first + 1)
        if not given:  # the text has an error
            name = min(first + 1 + (self.word(first + 1) == "("), len(self.words) - 1)
            return Written(self.word(first), self.string(name, name), first, None)
        body = given[1:] or self.arguments(self.closer(first + 1) + 1)
        table = self.table_at(*body[0]) if body else None
        return Written(self.word(first), self.string(*given[0]), first, table)

    def _entries(self, table: Node) -> Iterator[Field]:
        position = 0
        for entry in table.named_children:
            first, last = self.span(entry)
            key: Key | None
            if self.words[first] == "[":
                value = self.closer(first) + 2
                key = self.string(first + 1, value - 3)
            elif self.words[first + 1] == "=":
                key, value = self.words[first], first + 2
            else:
                position += 1
                key, value = position, first
            yield Field(key, first, value, last)


def parts_of(node: Node | None) -> list[Node]:
    """Return the children of a node, without its punctuation and keywords."""
    return node.named_children if node else []
