"""Parses the binary encoding of `.x` files: 16-bit tokens, some followed by a size and data."""

import struct
from itertools import accumulate, chain, compress

import numpy as np

from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.formats.directx import shortcuts
from sprue.formats.directx.objects import ANIMATIONS, LAST_NUMBERS, REFERENCE, DataObject, XFile, cut_short

_NAME, _STRING, _INTEGER, _GUID, _INTEGERS, _FLOATS, _OPEN, _CLOSE = 1, 2, 3, 5, 6, 7, 10, 11
_TEMPLATE, _LAST_TOKEN = 31, 52
_CLOSING, _SEMICOLON = b"\v\0", b"\x14\0"
_TOKEN_AND_SIZE = struct.Struct("<HI")
_DEEPEST, _MOST_OBJECTS, _MOST_TOKENS = limits.NESTING.most, limits.DATA_OBJECTS.most, limits.X_TOKENS.most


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
        self._numbers: list[bytes] = []
        self._names: list[bytes] = []
        """The kind and name that the next opening brace will take."""
        self._count = self._objects = self._tokens = 0
        """How many numbers, objects and separate tokens have been read."""

    def run(self, at: int) -> XFile:
        data, stack, end = self._data, self._stack, len(self._data)
        while at < end - 1:
            token = data[at]
            if token == _CLOSE and len(stack) > 1:
                closed, at = stack.pop(), at + 2
                if self._names:
                    closed.name = self._names[0] if closed.kind == REFERENCE else closed.name
                    self._names = []
            elif token == _NAME and not self._names and (after := self._shortcut(at)) > at:
                at = after
            else:
                at = self._token(at)
            if len(stack) > _DEEPEST or self._objects > _MOST_OBJECTS or self._tokens > _MOST_TOKENS:
                self._check_limits()
        if len(stack) > 1 or self._names or at > end:
            raise cut_short()
        self._numbers.append(LAST_NUMBERS)
        stored = b"".join(self._numbers)
        return XFile(stack[0].children, np.frombuffer(stored, "<i4"), np.frombuffer(stored, "<f4"), stored)

    def _shortcut(self, at: int) -> int:
        """Read what starts with a name in few steps, or read nothing if no pattern matches."""
        data = self._data
        length = data[at + 2 : at + 3] if self._narrow else b""  # of the name, which hints at the kind
        if length == b"\5" and (after := self._frames(at)) > at:
            return after
        if length == b"\t" and (after := self._animations(at)) > at:
            return after
        if length == b"\f" and (match := shortcuts.key_list(data, at)):
            first = self._count
            self._numbers.append(match[1])
            self._count += len(match[1]) >> 2
            self._add(DataObject(b"animationkey", b"", first, self._count, shortcuts.KEY_GAP))
            return match.end()
        if match := shortcuts.heading(data, at):
            kind, name = match.groups(b"")
            item = DataObject(kind.lower(), name, self._count, self._count)
            at = self._contents(match.end(), self._add(item))
            if data[at : at + 2] == _CLOSING and len(self._stack) < _DEEPEST:
                return at + 2
            self._stack.append(item)
        return at

    def _frames(self, at: int) -> int:
        """Read a run of frames' openings and closing braces."""
        data, stack, numbers, first = self._data, self._stack, self._numbers, self._count
        while match := shortcuts.frame(data, at):
            name, matrix, closings = match.groups(b"")
            frame = DataObject(b"frame", name, first, first + 16)
            stack[-1].children.append(frame)
            stack.append(frame)
            numbers.append(matrix)
            at, first = match.end(), first + 16
            depth = len(stack) - (len(closings) >> 1)
            if depth < 1 or len(stack) > _DEEPEST:  # `run` reports either fault
                at -= len(closings)
                break
            del stack[depth:]
        self._objects += (first - self._count) // 16
        self._count = first
        return at

    def _animations(self, at: int) -> int:
        """Read a run of whole animations as one object."""
        groups: list[bytes] = []  # for each animation, its frame and three lists of keys, some absent
        while match := shortcuts.animation(self._data, at):
            groups += match.groups(b"")
            at = match.end()
        if names := groups[::4]:
            del groups[::4]
            frames = tuple(compress(chain.from_iterable(zip(names, names, names, strict=True)), groups))
            lists = [*filter(None, groups)]
            edges = [*accumulate([len(keys) >> 2 for keys in lists], initial=self._count)]
            self._add(DataObject(ANIMATIONS, b"", gap=shortcuts.KEY_GAP, strings=frames, edges=edges))
            self._objects += 2 * len(names) + len(lists) - 1  # as if each had been read alone
            self._numbers += lists
            self._count = edges[-1]
        return at

    def _contents(self, at: int, owner: DataObject) -> int:
        """Read a run of strings and of lists of numbers."""
        data, count, tokens = self._data, self._count, self._tokens
        last = len(data) - 6
        while at <= last and data[at] != _CLOSE and tokens <= _MOST_TOKENS:
            token, size = _TOKEN_AND_SIZE.unpack_from(data, at)
            if token == _INTEGERS or (token == _FLOATS and self._narrow):
                self._numbers.append(data[at + 6 : (at := at + 6 + 4 * size)])
                count += size
            elif token == _STRING:
                word = data[at + 6 : (at := at + 6 + size)]
                owner.strings = owner.strings or (word.partition(b"\0")[0],)
                if data.startswith(_SEMICOLON, at):
                    at, tokens = at + 2, tokens + 1
            elif token == _FLOATS:
                stored = data[at + 6 : (at := at + 6 + 8 * size)]
                self._numbers.append(np.frombuffer(stored, "<f8", len(stored) // 8).astype("<f4").tobytes())
                count += size
            else:
                break
            tokens += 1
        self._count, self._tokens = count, tokens
        if not owner.children:
            owner.last = count
        return at

    def _token(self, at: int) -> int:
        token, size = _TOKEN_AND_SIZE.unpack(self._data[at : at + 6].ljust(6, b"\0"))
        if token in (_INTEGERS, _FLOATS, _STRING):
            return self._contents(at, self._stack[-1]) if at + 6 <= len(self._data) else at + 6
        self._tokens += 1
        if token == _INTEGER:
            self._numbers.append(self._data[at + 2 : at + 6])
            self._count += 1
            return self._contents(at + 6, self._stack[-1])
        if token == _NAME:
            self._names = [*self._names[:1], self._data[at + 6 : at + 6 + size].partition(b"\0")[0]]
            return int(at + 6 + size)
        if token == _OPEN:
            kind, name, *_ = *self._names, REFERENCE, b""
            self._names = []
            self._stack.append(self._add(DataObject(kind.lower(), name, self._count, self._count)))
        elif token == _TEMPLATE:
            if match := shortcuts.templates(self._data, at):
                return match.end()
            self._names = [b"template"]
        elif token > _LAST_TOKEN or token == _CLOSE:
            raise MalformedError(f"the data is damaged at byte {at:,}")
        return at + (18 if token == _GUID else 2)

    def _add(self, item: DataObject) -> DataObject:
        self._stack[-1].children.append(item)
        self._objects += 1
        return item

    def _check_limits(self) -> None:
        limits.NESTING.check(len(self._stack) - 1, self._path)
        limits.DATA_OBJECTS.check(self._objects, self._path)
        limits.X_TOKENS.check(self._tokens, self._path)
