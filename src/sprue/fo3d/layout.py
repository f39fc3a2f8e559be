"""A file's words apart from where its lines lie, so that an edit of its comments can be told from others."""

import msgspec

from sprue.core.digests import digest
from sprue.fo3d.words import Page, without_comment

Moves = dict[int, tuple[int, int]]
"""For the old number of each line that has words: its new number, and how many bytes later it starts."""


class Layout(msgspec.Struct, frozen=True, array_like=True):
    """Where the lines that have words lie in a description or a template."""

    code: str
    """A digest of all that parsing reads: all but comments, blank lines and line ends."""
    size: int
    """The size of the file in bytes."""
    lines: list[int]
    starts: list[int]
    """The offset of the first byte of each of the `lines`."""

    @classmethod
    def of(cls, page: Page) -> "Layout":
        """Return the layout of a file."""
        texts = (without_comment(text).rstrip(" \t") for text in page.lines.texts)
        code = {line: text for line, text in enumerate(texts, 1) if text}
        faults = " ".join(fault for fault, _ in page.faults)
        joined = "\n".join(code.values())
        # The bytes stand for the encoding, whose name a comment can change while the words stay the same.
        read = digest(page.lines.text.encode(joined), joined, faults)
        return cls(read, page.size, [*code], [page.lines.starts[line - 1] for line in code])

    def moves_to(self, new: "Layout") -> Moves:
        """Return how the lines have moved in a file that has the same `code`."""
        rows = zip(self.lines, new.lines, self.starts, new.starts, strict=True)
        return {line: (new_line, new_start - start) for line, new_line, start, new_start in rows}
