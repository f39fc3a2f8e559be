"""Changes to a description's text that leave every other byte as it is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, groupby, pairwise

from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.fo3d.description import Statement
from sprue.fo3d.words import Page, without_comment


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
        self._appended: list[str] = []
        self._deleted: set[int] = set()
        self._uncommented: set[int] = set()
        self._paragraphs: set[int] = set()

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

    def delete(self, statement: Statement, *, with_comment: bool = False, with_gap: bool = False) -> None:
        """Delete a statement, and its line too if no word or comment is left there.

        With `with_comment`, a comment does not keep a line that has lost all its words. With `with_gap`, the
        blank line above goes too if the whole paragraph that the statement starts has gone.
        """
        self._deleted.update(word.source.start for word in statement.words)
        if with_gap:
            self._paragraphs.add(self._line_at(statement.source))
        if with_comment:
            self._uncommented.add(self._line_at(statement.source))

    def comment(self, source: Source) -> str:
        """Return the text of the comment on a word's line, without its mark and the spaces round it."""
        text = self._lines.texts[self._line_at(source) - 1]
        return text[len(without_comment(text)) + 1 :].strip()

    def set_comment(self, source: Source, comment: str) -> None:
        """Replace the text of the comment on a word's line, or give the line a comment if it has none."""
        line = self._line_at(source)
        text, old = self._lines.texts[line - 1], self.comment(source)
        end, mark = len(text.rstrip()), "  # " if without_comment(text) == text else " " * (not old)
        self.replace(self._lines.source(line, end - len(old), end), mark + comment)

    def before(self, source: Source) -> str:
        """Return the text that precedes a word on its line."""
        line = self._line_at(source)
        return self._lines.texts[line - 1][: self._lines.column(line, source.start)]

    def insert_below(self, source: Source, text: str) -> None:
        """Add a line after the line of a word."""
        self.insert_line(self._line_at(source) + 1, text)

    def append_paragraph(self, text: str) -> None:
        """Add lines at the end of the file, after a blank line."""
        *_, last = "", *self._lines.texts[: None if self._lines.texts[-1] else -1]
        self.append_line(f"\n{text}" if last.strip() else text)

    def append_line(self, text: str) -> None:
        """Add a line at the end of the file. A `text` with several lines gets the file's own line ends."""
        self.insert_line(len(self._lines.starts) + 1, text)

    def insert_line(self, line: int, text: str) -> None:
        """Add a line before the line with this number. One past the last line adds it at the end."""
        text = text.replace("\n", self._newline) + self._newline
        if line <= len(self._lines.starts):
            start = self._lines.starts[line - 1]
            self._edits[start, start, text] = None
        elif text not in self._appended:
            self._appended.append(text)

    def comment_out(self, statement: Statement, note: str = "") -> None:
        """Turn a statement into a comment that starts with `note`. Live words after it move to a new line."""
        for word in statement.words:
            self._commented.setdefault(word.source.start, note)

    def result(self) -> bytes:
        """Return the file's new bytes, in its own encoding."""
        pieces, done = [], 0
        edits = [*self._edits, *self._comment_marks(), *self._deletions()]
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            if start < done:
                raise SprueError(f"two edits to {self._page.path} overlap at byte {start}")
            pieces += [self._data[done:start], self._encode(text)]
            done = end
        data = b"".join([*pieces, self._data[done:]])
        is_finished = data == self._lines.text.mark or data.endswith((self._encode("\n"), self._encode("\r")))
        ending = self._newline if self._appended and not is_finished else ""
        return data + self._encode(ending + "".join(self._appended))

    def _line_at(self, source: Source) -> int:
        """Return the number of a word's line. `source.line` differs where a dialect ends no line at a CR."""
        return bisect_right(self._lines.starts, source.start)

    def _deletions(self) -> Iterator[tuple[int, int, str]]:
        starts, gone = [*self._lines.starts, len(self._data)], set()
        for line, on_line in groupby(self._page.spans if self._deleted else (), lambda span: span[1]):
            words = [(start, end) for *_, start, end in on_line]
            kept = [start for start, _ in words if start not in self._deleted]
            text = self._lines.texts[line - 1]
            code = without_comment(text)
            if not kept and (code == text or line in self._uncommented):
                gone.add(line)
                continue
            first_kept = kept[0] if kept else starts[line - 1] + self._lines.size(code)
            if words[0][0] < first_kept:  # what is left takes the place of the first word
                yield words[0][0], first_kept, ""
            for (_, before), (start, end) in pairwise(words):
                if start > first_kept and start in self._deleted:
                    yield before, end, ""
        for line in (*gone, *self._gaps(gone)):
            yield starts[line - 1], starts[line], ""

    def _gaps(self, gone: set[int]) -> Iterator[int]:
        """Yield the blank line above each of the `_paragraphs` whose lines are all `gone`."""
        texts = ["start", *self._lines.texts, ""]
        for first in self._paragraphs & gone:
            after = next(line for line in count(first) if line not in gone)
            if not (texts[first - 1].strip() or texts[after].strip()):
                yield first - 1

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
