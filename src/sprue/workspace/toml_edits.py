"""Changes to `sprue.toml` that leave every other byte as it is."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import tree_sitter_toml
from tree_sitter import Language, Node, Parser

from sprue.core.config import CONFIG_FILE
from sprue.core.config.document import STRING_OR_COMMENT, Keys, TomlFile, toml_key
from sprue.core.errors import SprueError
from sprue.core.text import decode_limited, plain_spaces
from sprue.core.tree import Tree

_TOML = Language(tree_sitter_toml.language())


class _Entry(NamedTuple):
    """A pair, or a table with a header."""

    keys: Keys
    """Its whole path, from the top of the file."""
    words: list[Node]
    """The words of its key, which are the last of `keys`."""
    node: Node

    @property
    def value(self) -> Node:
        """A pair's value, or the table itself."""
        return self.node.children[2] if self.node.type == "pair" else self.node

    @property
    def end(self) -> int:
        """Where its last value, or else its header, ends. Comments after that belong to what follows."""
        if self.node.type == "pair":
            return self.value.end_byte
        return [child for child in self.node.children if child.type != "comment"][-1].end_byte - 1


class SettingsFile:
    """Collects edits to a tree's `sprue.toml`, which need not exist yet."""

    def __init__(self, tree: Tree) -> None:
        found = tree.find(CONFIG_FILE)
        TomlFile.read(tree, found)  # it tells a syntax error, with its line
        self._path = found or CONFIG_FILE
        self._before = decode_limited(tree.read(found) if found else b"", self._path)
        self._data = self._before.text.encode()
        self._newline = "\r\n" if b"\r\n" in self._data else "\n"

    def set(self, keys: Keys, value: object) -> None:
        """Set a key. A missing table gets a header, and a mapping is written as an inline table."""
        entries = self._entries()
        if own := next(
            (entry for entry in entries if entry.keys == keys and entry.node.type == "pair"), None
        ):
            self._replace(own.value.start_byte, own.value.end_byte, _spelt(value))
        elif any(entry.keys[: len(keys)] == keys for entry in entries):
            self.remove(keys)
            self.set(keys, value)
        else:
            self._add(entries, keys, _spelt(value))

    def remove(self, keys: Keys) -> None:
        """Remove a key with all below it, if it is there. A header that loses its last key goes too."""
        while found := [entry for entry in self._entries() if entry.keys[: len(keys)] == keys]:
            self._delete(found[-1])
        for entry in self._entries():
            is_bare = entry.node.type == "table" and not any(c.type == "pair" for c in entry.node.children)
            if is_bare and entry.keys == keys[:-1]:
                self._delete(entry)

    def rename(self, keys: Keys, name: str) -> None:
        """Give a key another name, if it is there. It keeps its place and its value."""
        entries, renamed = self._entries(), (*keys[:-1], name)
        if renamed != keys and any(entry.keys[: len(keys)] == renamed for entry in entries):
            raise SprueError(f"{self._path} has {_dotted(renamed)} already", "choose another name")
        for entry in reversed(entries):
            place = len(keys) - 1 - (len(entry.keys) - len(entry.words))
            if entry.keys[: len(keys)] == keys and place >= 0 and renamed != keys:
                self._replace(entry.words[place].start_byte, entry.words[place].end_byte, toml_key(name))

    def files(self) -> dict[str, bytes]:
        """Return the file's new bytes under its path, or nothing if the edits have changed nothing."""
        text = self._data.decode()
        try:
            tomllib.loads(plain_spaces(text, STRING_OR_COMMENT))
            return {self._path: self._before.encode(text)} if text != self._before.text else {}
        except tomllib.TOMLDecodeError as error:
            raise SprueError(f"{self._path} cannot take this edit: {error}", "edit it as text") from error
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            message = f"{self._path} is saved as {self._before.encoding}, which cannot spell {letters!r}"
            raise SprueError(message, "save it as UTF-8 first") from error

    def _entries(self) -> list[_Entry]:
        text = self._data.decode()
        plain = plain_spaces(text, STRING_OR_COMMENT)
        # An odd space becomes as many plain ones as it has bytes, so that offsets hold.
        data = b"".join(
            a.encode() if a == b else b" " * len(a.encode()) for a, b in zip(text, plain, strict=True)
        )
        return list(_entries(Parser(_TOML).parse(data).root_node, ()))

    def _add(self, entries: list[_Entry], keys: Keys, value: str) -> None:
        """Add a pair after its last sibling, or else to the table that holds it, or else in a new table."""
        holders = [e for e in entries if e.keys == keys[: len(e.keys)] and e.value.type.endswith("table")]
        holder = max(holders, key=lambda entry: len(entry.keys), default=None)
        depth = len(holder.keys) if holder else 0
        pairs = [e for e in entries if e.node.type == "pair" and len(e.keys) - len(e.words) == depth]
        pairs = [pair for pair in pairs if pair.keys[:depth] == keys[:depth]]
        pair = f"{_dotted(keys[depth:])} = {value}"
        if holder and holder.value.type == "inline_table":
            if pairs:
                self._replace(pairs[-1].end, pairs[-1].end, f", {pair}")
            else:
                self._replace(holder.value.start_byte, holder.value.end_byte, f"{{ {pair} }}")
        elif depth == len(keys) - 1 or any(other.keys[depth] == keys[depth] for other in pairs):
            last = pairs[-1] if pairs else holder
            self._insert_lines(self._line(last.end)[1] if last else 0, pair)
        else:
            gap = [""] if self._data.strip() else []
            self._insert_lines(
                len(self._data), *gap, f"[{_dotted(keys[:-1])}]", f"{toml_key(keys[-1])} = {value}"
            )

    def _delete(self, entry: _Entry) -> None:
        """Delete a pair of an inline table with its comma, or else the line of a pair or a header."""
        node, holder = entry.node, entry.node.parent
        if holder and holder.type == "inline_table":
            if before := node.prev_named_sibling:
                self._replace(before.end_byte, node.end_byte, "")
            elif after := node.next_named_sibling:
                self._replace(node.start_byte, after.start_byte, "")
            else:
                self._replace(holder.start_byte, holder.end_byte, "{}")
            return
        start, end = self._line(node.start_byte)[0], self._line(entry.end)[1]
        gap = 2 * self._newline.encode()
        if node.type == "table" and self._data[:start].endswith(gap):
            start -= len(self._newline)
        self._replace(start, end, "")

    def _line(self, offset: int) -> tuple[int, int]:
        """Return where the line of a byte starts, and where the next line does."""
        return self._data.rfind(b"\n", 0, offset) + 1, self._data.find(b"\n", offset) + 1 or len(self._data)

    def _insert_lines(self, offset: int, *lines: str) -> None:
        unfinished = self._newline if offset and self._data[offset - 1] != ord("\n") else ""
        self._replace(offset, offset, unfinished + "".join(line + self._newline for line in lines))

    def _replace(self, start: int, end: int, text: str) -> None:
        self._data = self._data[:start] + text.encode() + self._data[end:]


def _entries(holder: Node, above: Keys) -> Iterator[_Entry]:
    """Yield the pairs and tables within a node, in the file's order."""
    for node in holder.named_children:
        if node.type in ("pair", "table"):
            words = _words(node.named_children[0])
            names = (next(iter(tomllib.loads(f"{(word.text or b'').decode()} = 0"))) for word in words)
            entry = _Entry((*above, *names), words, node)
            yield entry
            yield from _entries(entry.value, entry.keys)


def _words(key: Node) -> list[Node]:
    return (
        [word for part in key.named_children for word in _words(part)] if key.type == "dotted_key" else [key]
    )


def _dotted(keys: Keys) -> str:
    return ".".join(map(toml_key, keys))


def _spelt(value: object) -> str:
    """Return a string, a number, a boolean, a list or a mapping as TOML."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{toml_key(key)} = {_spelt(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return json.dumps(value, ensure_ascii=False)
