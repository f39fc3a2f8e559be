"""Fetches the lines that diagnostics point at."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache

from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic, Excerpt, Source
from sprue.core.errors import SprueError
from sprue.core.text import Lines, decode_limited

_REACH = 160
"""The most characters that are kept of each piece of a line."""
_LONGEST_LINE = 50_000
"""The longest line that is quoted, since finding a place in a line takes time for each of its faults."""


def with_excerpts(diagnostics: Iterable[Diagnostic], read: Callable[[str], bytes]) -> list[Diagnostic]:
    """Return diagnostics with their lines, where these can be had. `read` returns the bytes of a file."""

    @cache
    def lines_of(file: str) -> Lines | None:
        try:
            return Lines(file, decode_limited(read(file), file))
        except SprueError:
            return None

    def completed(diagnostic: Diagnostic) -> Diagnostic:
        source = diagnostic.source
        lines = lines_of(source.file) if source.line and not diagnostic.excerpt else None
        return replace(diagnostic, excerpt=excerpt_at(lines, source)) if lines else diagnostic

    return [completed(diagnostic) for diagnostic in diagnostics]


def excerpt_at(lines: Lines, source: Source) -> Excerpt | None:
    """Return the line at a place. Byte offsets come first, since dialects disagree on what ends a line."""
    spans = source.end > source.start
    index = bisect_right(lines.starts, source.start) - 1 if spans else source.line - 1
    if not 0 <= index < len(lines.texts) or len(lines.texts[index]) > _LONGEST_LINE:
        return None
    text = lines.texts[index]
    first = last = max(source.column - 1, 0)
    if spans:
        first, last = (lines.column(index + 1, offset) for offset in (source.start, source.end))
    before = "…" + text[first - _REACH : first] if first > _REACH else text[:first]
    return Excerpt(
        before,
        _shortened(text[first : min(last, first + _REACH + 1)]),
        _shortened(text[last : last + _REACH + 1]),
    )


def _shortened(text: str) -> str:
    return text[:_REACH] + "…" if len(text) > _REACH else text
