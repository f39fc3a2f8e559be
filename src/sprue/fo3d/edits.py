"""Changes to a description's text that leave every other byte as it is."""

import re
from itertools import groupby

from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.fo3d.description import Statement
from sprue.fo3d.words import Page


class Editor:
    """Collects edits to one file. Places refer to the original bytes, so edits may come in any order.

    An edit that is asked for twice, as happens when many models include one template, is made once.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self._data = data
        self._page = Page(path, data, strict=False)
        self._lines = self._page.lines
        ending = re.search(r"\r\n|\n|\r", self._lines.text.text)
        self._newline = ending[0] if ending else "\n"
        self._edits: dict[tuple[int, int, str], None] = {}
        self._commented: dict[int, str] = {}

    def replace(self, source: Source, text: str) -> None:
        """Replace a word, or a whole statement, with text."""
        self._edits[source.start, source.end, text] = None

    def insert_after(self, source: Source, text: str) -> None:
        """Add words on the same line, right after a word or a statement."""
        self._edits[source.end, source.end, f" {text}"] = None

    def remove(self, source: Source) -> None:
        """Delete a word or a statement, with the white space between it and the word before."""
        before = self._lines.texts[source.line - 1][: source.column - 1]
        gap = before[len(before.rstrip()) :] if before.strip() else ""
        self._edits[source.start - self._lines.size(gap), source.end, ""] = None

    def insert_line(self, line: int, text: str) -> None:
        """Add a line before the line with this number. One past the last line adds it at the end."""
        if line <= len(self._lines.starts):
            start = self._lines.starts[line - 1]
            self._edits[start, start, text + self._newline] = None
        else:
            unfinished = self._newline if self._lines.texts[-1] else ""
            self._edits[len(self._data), len(self._data), unfinished + text + self._newline] = None

    def comment_out(self, statement: Statement, note: str = "") -> None:
        """Turn a statement into a comment that starts with `note`. Live words after it move to a new line."""
        for word in statement.words:
            self._commented.setdefault(word.source.start, note)

    def result(self) -> bytes:
        """Return the file's new bytes, in its own encoding."""
        pieces, done = [], 0
        for start, end, text in sorted([*self._edits, *self._comment_marks()], key=lambda edit: edit[:2]):
            if start < done:
                raise SprueError(f"two edits to {self._page.path} overlap at byte {start}")
            pieces += [self._data[done:start], self._encode(text)]
            done = end
        return b"".join([*pieces, self._data[done:]])

    def _comment_marks(self) -> list[tuple[int, int, str]]:
        marks = []
        words = self._page.words() if self._commented else []
        for line, on_line in groupby((word.source for word in words), lambda source: source.line):
            runs = [(dead, next(run)) for dead, run in groupby(on_line, lambda s: s.start in self._commented)]
            text = self._lines.texts[line - 1]
            indent = text[: len(text) - len(text.lstrip())]
            for index, (dead, first) in enumerate(runs):
                if dead:
                    note = " ".join(self._commented[first.start].split())
                    marks.append((first.start, first.start, f"# {note}: " if note else "# "))
                elif index:
                    marks.append((first.start, first.start, self._newline + indent))
        return marks

    def _encode(self, text: str) -> bytes:
        encoding = self._lines.text.encoding
        try:
            return text.encode(encoding)
        except UnicodeEncodeError as error:
            message = f"{self._page.path} is saved as {encoding}, which cannot spell {text.strip()!r}"
            raise SprueError(message, "save it as UTF-8 first") from error
