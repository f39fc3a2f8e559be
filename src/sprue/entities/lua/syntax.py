"""Finds declarations and their entries in Lua text, for diagnostics and edits. Values come from Lua."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from sprue.entities.lua.grammar import comment_spans, parse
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
        self.tokens: list[Token] = []
        self._leaves: list[Node] = []
        self._starts: list[int] = []
        self._fields: dict[int, list[Field]] = {}
        self._keyed: dict[int, dict[Key | None, Field]] = {}
        waiting = self.root.children[::-1] if self.root else []
        while waiting:
            node = waiting.pop()
            kind = node.type
            if node.child_count and kind != "string":
                waiting += node.children[::-1]
                continue
            start, end = node.byte_range
            if start < end:  # or else the grammar has made it up, to get past an error
                self.tokens.append(Token(_KINDS.get(kind, "symbol"), text[start:end], start, end))
                self._leaves.append(node)
                self._starts.append(start)

    @cached_property
    def comments(self) -> list[Token]:
        """The comments, which are not among the `tokens`."""
        return [Token("comment", self.text[start:end], start, end) for start, end in comment_spans(self.text)]

    @cached_property
    def error(self) -> int | None:
        """The offset of the first text that the grammar cannot read, or `None` if it reads all."""
        node = self.root
        if node is None or not node.has_error:
            return None if node else 0
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return node.start_byte

    def word(self, index: int) -> str:
        """Return the text of a token, or "" for an index outside the text."""
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def span(self, node: Node) -> Span:
        """Return the first and the last token of a node."""
        return bisect_left(self._starts, node.start_byte), bisect_left(self._starts, node.end_byte) - 1

    def closer(self, index: int) -> int:
        """Return the token that closes a bracket or a block. Any other token closes itself."""
        if self.word(index) not in _OPENERS or self.error is not None:
            return index
        owner = self._owner(index)
        closers = (child for child in reversed(owner.children) if child.type in (*")]}", "end", "until"))
        return self.span(next(closers))[0]

    def between(self, first: int, last: int) -> str:
        """Return the text from token `first` to token `last`, with the comments among them."""
        return self.text[self.tokens[first].start : self.tokens[last].end]

    def comments_in(self, start: int, end: int) -> list[Token]:
        """Return the comments between two offsets."""
        low, high = (bisect_left(self.comments, at, key=lambda comment: comment.start) for at in (start, end))
        return self.comments[low:high]

    def string(self, first: int, last: int) -> str | None:
        """Return the value of some tokens, if they are one string."""
        return unquote(self.word(first)) if first == last and self.tokens[first].kind == "string" else None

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

    def arguments(self, opener: int) -> list[Span] | None:
        """Return the arguments of a call, given the token after what it calls; or `None` if it is no call."""
        if opener >= len(self.tokens) or self.error is not None:
            return None
        owner = self._owner(opener)
        listed = owner.parent if self.word(opener) == "{" else owner
        if listed is None or listed.type != "arguments" or self.span(listed)[0] != opener:
            return None
        return [self.span(argument) for argument in parts_of(listed)]

    def fields(self, table: int) -> list[Field]:
        """Return the entries of the table that opens at a token."""
        if table not in self._fields:
            self._fields[table] = list(self._entries(self._owner(table)))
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
        """Return the statements of the file, or of the function that starts at a token. Each has its `;`."""
        block = self.root if function is None else self._owner(function).child_by_field_name("body")
        spans: list[Span] = []
        for node in parts_of(block):
            start, last = self.span(node)
            spans.append((spans.pop()[0] if spans and node.type == "empty_statement" else start, last))
        return spans

    def _owner(self, index: int) -> Node:
        """Return the node that a token is directly in."""
        owner = self._leaves[index].parent
        assert owner
        return owner

    def _declaration(self, first: int) -> Written:
        given = self.arguments(first + 1)
        if not given:  # the text has an error
            name = min(first + 1 + (self.word(first + 1) == "("), len(self.tokens) - 1)
            return Written(self.word(first), self.string(name, name), first, None)
        body = given[1:] or self.arguments(self.closer(first + 1) + 1)
        table = self.table_at(*body[0]) if body else None
        return Written(self.word(first), self.string(*given[0]), first, table)

    def _entries(self, table: Node) -> Iterator[Field]:
        position = 0
        for entry in parts_of(table):
            (first, last), value = self.span(entry), self.span(parts_of(entry)[-1])[0]
            key: Key | None
            if value == first:
                key = position = position + 1
            else:
                key = self.string(first + 1, value - 3) if self.word(first) == "[" else self.word(first)
            yield Field(key, first, value, last)


def parts_of(node: Node | None) -> list[Node]:
    """Return the children of a node, without its punctuation and keywords."""
    return node.named_children if node else []
