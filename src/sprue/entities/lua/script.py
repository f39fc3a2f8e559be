"""The decoded text of a Lua file, and the source positions of its tokens."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

from sprue.core import limits
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.text import decode_limited
from sprue.entities.lua.grammar import count_tokens
from sprue.entities.lua.syntax import Outline, Written

_LINE_END = re.compile(r"\r\n|\n\r|[\r\n]")
_STRIDE = 1024
"""The byte offset is stored for every so many characters."""


class Script:
    """The text of a Lua file, in any encoding that `core.text` reads."""

    def __init__(self, path: str, data: bytes) -> None:
        if data.startswith(b"\x1bLua"):
            raise SprueError(f"{path} is compiled Lua", "only source text is loaded")
        self.path = path
        self.saved = decode_limited(data, path)
        self.text = self.saved.text
        self._has_byte_offsets = len(self.saved.mark) + len(self.text) == len(data)
        if len(self.text) > limits.LUA_TOKENS.most:
            limits.LUA_TOKENS.check(count_tokens(self.text, limits.LUA_TOKENS.most + 1), path)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def source(self, first: int, last: int) -> Source:
        """Return the position of the tokens from `first` to `last`."""
        return self.place(self.outline.starts[first], self.outline.ends[last])

    def place(self, start: int, end: int) -> Source:
        """Return the position of the text between two offsets."""
        line = bisect_right(self._line_starts, start)
        column = start - self._line_starts[line - 1] + 1
        return Source(self.path, line, column, self._byte(start), self._byte(end))

    def before(self, source: Source, count: int) -> str:
        """Return the `count` characters before a position."""
        offset = self._line_starts[source.line - 1] + source.column - 1 if source.column else 0
        return self.text[max(offset - count, 0) : offset]

    def own_fields(self) -> dict[str, list[int]]:
        """Return the names that are used as fields, as in `self.items`, each with the lines that call it."""
        outline, fields = self.outline, set()
        calls: dict[str, list[int]] = {}
        for index, (before, word) in enumerate(pairwise(outline.words), 1):
            if before not in (".", ":", "["):
                continue
            is_quoted = before == "["
            name = (
                (outline.string(index, index) if outline.word(index + 1) == "]" else None)
                if is_quoted
                else word
            )
            if name is None:
                continue
            if before == ":" or outline.word(index + 1 + is_quoted) == "(":
                calls.setdefault(name, []).append(bisect_right(self._line_starts, outline.starts[index]))
            else:
                fields.add(name)
        return {name: calls.get(name, []) for name in fields}

    def written(self, kind: str, name: str, line: int) -> Written | None:
        """Find the text of the declaration that Lua ran at a line."""
        known = self._declarations
        return known.get((kind, name, line)) or known.get((kind, None, line)) or known.get((kind, name, None))

    @cached_property
    def _declarations(self) -> dict[tuple[str, str | None, int | None], Written]:
        return {
            (found.kind, found.name, line): found
            for found in reversed(self.outline.declarations)
            for line in (None, self.source(found.first, found.first).line)
        }

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self.text))]

    @cached_property
    def _byte_marks(self) -> list[int]:
        spans = pairwise(range(0, len(self.text) + 1, _STRIDE))
        return list(accumulate((self._size(*span) for span in spans), initial=len(self.saved.mark)))

    def _byte(self, offset: int) -> int:
        if self._has_byte_offsets:
            return len(self.saved.mark) + offset
        return self._byte_marks[offset // _STRIDE] + self._size(offset - offset % _STRIDE, offset)

    def _size(self, start: int, end: int) -> int:
        return len(self.text[start:end].encode(self.saved.encoding))
