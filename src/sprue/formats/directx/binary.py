"""Parses the binary encoding of `.x` files: 16-bit tokens, some followed by a size and data."""

import struct

import numpy as np

from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.formats.directx import shortcuts
from sprue.formats.directx.objects import IDENTITY_NUMBERS, REFERENCE, DataObject, XFile, cut_short

_NAME, _STRING, _INTEGER, _GUID, _INTEGERS, _FLOATS, _OPEN, _CLOSE = 1, 2, 3, 5, 6, 7, 10, 11
_TEMPLATE, _LAST_TOKEN = 31, 52
_TOKEN_AND_SIZE = struct.Struct("<HI")
_DEEPEST, _MOST_OBJECTS = limits.NESTING.most, limits.DATA_OBJECTS.most


def parse_binary(data: bytes, start: int, float_size: int, path: str) -> XFile:
    """Parse the objects from byte `start` on. Floats of 8 bytes are narrowed to 4."""
    return _Parser(data, float_size, path).run(start)


class _Parser:
    """Reads tokens into objects. Each method takes a token's offset, and returns the next unread one's."""

    def __init__(self, data: bytes, float_size: int, path: str) -> None:
        self._data = data
        self._narrow = float_size == 4
        self._path = path
        self._stack = [DataObject(b"", b"")]
        self._numbers = bytearray()
        self._names: list[bytes] = []
        """The kind and name that the next opening brace will take."""
        self._objects = self._tokens = 0

    def run(self, at: int) -> XFile:
        data, stack, end = self._data, self._stack, len(self._data)
        while at < end - 1:
            if data[at] == _CLOSE and len(stack) > 1:
                closed, at = stack.pop(), at + 2
                if self._names:
                    closed.name = self._names[0] if closed.kind == REFERENCE else closed.name
                    self._names = []
            elif data[at] == _NAME and not self._names and (after := self._shortcut(at)):
                at = after
            else:
                at = self._token(at)
        if len(stack) > 1 or self._names or at > end:
            raise cut_short()
        numbers = self._numbers
        numbers += IDENTITY_NUMBERS
        return XFile(stack[0].children, np.frombuffer(numbers, "<i4"), np.frombuffer(numbers, "<f4"))

    def _shortcut(self, at: int) -> int | None:
        data, numbers = self._data, self._numbers
        first = len(numbers) >> 2
        length = data[at + 2 : at + 3] if self._narrow else b""  # of the name, which hints at the kind
        if length == b"\5" and (match := shortcuts.frame(data, at)):
            numbers += match[2]
            self._open(DataObject(b"frame", match[1] or b"", first, first + 16))
        elif length == b"\t" and (match := shortcuts.animation(data, at)):
            frame, *lists = match.groups()
            children = [DataObject(REFERENCE, frame)]
            for keys in lists:
                if keys:
                    numbers += keys
                    last = len(numbers) >> 2
                    children.append(DataObject(b"animationkey", b"", first, last, shortcuts.KEY_GAP))
                    first = last
            self._objects += len(children)
            self._open(DataObject(b"animation", b"", children=children))
            self._stack.pop()
        elif match := shortcuts.heading(data, at):
            self._open(DataObject(match[1].lower(), match[2] or b"", first, first))
        return match.end() if match else None

    def _token(self, at: int) -> int:
        self._tokens += 1
        limits.X_TOKENS.check(self._tokens, self._path)
        token, size = _TOKEN_AND_SIZE.unpack(self._data[at : at + 6].ljust(6, b"\0"))
        if token in (_FLOATS, _INTEGERS):
            return self._list(at + 6, size, wide=token == _FLOATS and not self._narrow)
        if token == _INTEGER:
            return self._list(at + 2, 1, wide=False)
        if token in (_NAME, _STRING):
            word = self._data[at + 6 : at + 6 + size].partition(b"\0")[0]
            if token == _NAME:
                self._names = [*self._names[:1], word]
            elif not self._stack[-1].strings:
                self._stack[-1].strings = (word,)
            return int(at + 6 + size)
        if token == _OPEN:
            kind, name, *_ = *self._names, REFERENCE, b""
            self._names, first = [], len(self._numbers) >> 2
            self._open(DataObject(kind.lower(), name, first, first))
        elif token == _TEMPLATE:
            if match := shortcuts.templates(self._data, at):
                return match.end()
            self._names = [b"template"]
        elif token > _LAST_TOKEN or token == _CLOSE:
            raise MalformedError(f"the data is damaged at byte {at:,}")
        return at + (18 if token == _GUID else 2)

    def _list(self, first: int, count: int, *, wide: bool) -> int:
        end = first + count * (8 if wide else 4)
        if end > len(self._data):
            raise cut_short()
        stored = self._data[first:end]
        self._numbers += np.frombuffer(stored, "<f8").astype("<f4").tobytes() if wide else stored
        if not (owner := self._stack[-1]).children:
            owner.last = len(self._numbers) >> 2
        return end

    def _open(self, item: DataObject) -> None:
        stack = self._stack
        stack[-1].children.append(item)
        stack.append(item)
        self._objects += 1
        if len(stack) > _DEEPEST or self._objects > _MOST_OBJECTS:
            limits.NESTING.check(len(stack) - 1, self._path)
            limits.DATA_OBJECTS.check(self._objects, self._path)
