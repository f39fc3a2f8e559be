"""Diagnostics as text for people, as JSON, and as GitHub annotations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import PurePosixPath

from rich.cells import cell_len
from rich.text import Text

from sprue.cli.json_text import json_text
from sprue.core.diagnostics import Diagnostic, Excerpt, Source
from sprue.core.printable import MARK, printable, visible
from sprue.core.rules import RULES
from sprue.core.wording import abridged, counted

_COLOURS = {"error": "bold red", "warning": "bold yellow"}
_MOST_IN_FULL = 5
"""The most faults of one code that are all shown in full. Past that, the others get a line each."""
_MOST_LISTED = 12
"""The most faults of one code that are all listed. Past that, a sample is shown."""
_SAMPLE = 3
_SHORT_HINT = 60
"""The most characters in a hint that stands beside the marks. A longer one has a line of its own."""
_ODD_SPACE = re.compile(r"[^\S ]")
"""A space such as the no-break one. It does not separate words, so an excerpt must show it."""


def as_text(diagnostics: Iterable[Diagnostic], *, grouped: bool = True) -> Iterator[Text]:
    """Yield a paragraph for each diagnostic, by code and with errors last. `grouped` abridges repeats."""
    causes: dict[tuple[str, str], list[Diagnostic]] = {}
    for found in sorted(diagnostics, key=lambda found: found.severity == "error"):
        causes.setdefault((found.severity, found.code), []).append(found)
    for group in causes.values():
        if grouped and len(group) > _MOST_IN_FULL:
            yield Text("\n").join(_abridged(group))
        else:
            yield from (Text("\n").join(_in_full(found)) for found in group)


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    """Count diagnostics by severity, as in "2 errors, 1 warning"."""
    counts = Counter(found.severity for found in diagnostics)
    return (
        ", ".join(counted(counts[kind], kind) for kind in ("error", "warning") if counts[kind]) or "no faults"
    )


def as_json(diagnostics: Iterable[Diagnostic]) -> str:
    """Return diagnostics as one JSON object. A line or a column of 0 stands for the whole file or line."""
    rows = [
        {
            "severity": found.severity,
            "code": found.code,
            **_place(found.source),
            "message": found.message,
            "hint": found.hint,
            "included_from": [_place(source) for source in found.included_from],
            "models": found.models,
        }
        for found in diagnostics
    ]
    return json_text({"diagnostics": rows})


def as_annotation(found: Diagnostic, root: PurePosixPath) -> str:
    """Return a GitHub workflow command. `root` is the tree's path from the top of the repository."""
    source = found.source
    fields = {"file": root / source.file, "line": source.line, "col": source.column, "title": found.code}
    written = ",".join(f"{key}={_escaped(printable(str(at)), ':,')}" for key, at in fields.items() if at)
    lines = [found.message, found.hint, *(f"included from {_line(place)}" for place in source.chain)]
    body = _escaped("\n".join(map(printable, filter(None, lines))))
    return f"::{found.severity} {written}::{body}"


def _in_full(found: Diagnostic) -> Iterator[Text]:
    colour, hint = _COLOURS[found.severity], visible(found.hint)
    yield Text.assemble((f"{found.severity}[{found.code}]", colour), (f": {visible(found.message)}", "bold"))
    yield Text(f"  {visible(found.source.in_full)}")
    beside_marks = found.excerpt and found.excerpt.marked and len(hint) <= _SHORT_HINT
    if found.excerpt:
        yield from _quoted(found.source.line, found.excerpt, hint if beside_marks else "", colour)
    if hint and not beside_marks:
        yield _note("hint", hint)
    if found.models and found.models != ((found.source, *found.included_from)[-1].file,):
        yield _note(f"in {counted(len(found.models), 'model')}", _some(found.models))


def _quoted(line: int, excerpt: Excerpt, hint: str, colour: str) -> Iterator[Text]:
    pieces = excerpt.before, excerpt.marked, excerpt.after
    before, marked, after = (_ODD_SPACE.sub(MARK, visible(piece)) for piece in pieces)
    yield Text.assemble((f"{line} | ", "blue"), (before + marked + after).rstrip())
    if marked:
        margin = f"{' ' * len(str(line))} | {' ' * cell_len(before)}"
        yield Text.assemble((margin, "blue"), (f"{'^' * max(cell_len(marked), 1)} {hint}".rstrip(), colour))


def _abridged(group: Sequence[Diagnostic]) -> Iterator[Text]:
    first, *rest = group
    yield from _in_full(first)
    yield _note(f"{len(rest):,} more", RULES[first.code].summary)
    if len(group) > _MOST_LISTED:
        rest = _by_turns(group)[1:]
    shown = rest if len(group) <= _MOST_LISTED else rest[:_SAMPLE]
    for found in shown:
        place = "" if str(found.source) in found.message else f"{found.source}: "
        hint = f" ({found.hint})" if found.hint not in ("", first.hint) else ""
        yield Text(visible(f"    {place}{found.message}{hint}"))
    if hidden := Counter(found.source.file for found in rest[len(shown) :]):
        files = _some(list(hidden)) if len(hidden) <= _SAMPLE else counted(len(hidden), "file")
        yield Text(f"    and {hidden.total():,} in {files}; `sprue check --all` shows each", "dim")


def _by_turns(group: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Reorder faults to take each offending word in turn, so that a sample is varied."""
    alike: dict[str, list[Diagnostic]] = {}
    for found in group:
        alike.setdefault(found.excerpt.marked if found.excerpt else "", []).append(found)
    return [found for found in chain(*zip_longest(*alike.values())) if found]


def _note(label: str, text: str) -> Text:
    return Text.assemble((f"  {label}", "cyan"), f": {text}")


def _some(paths: Sequence[str]) -> str:
    return visible(abridged(paths, _MOST_LISTED if len(paths) <= _MOST_LISTED else _SAMPLE))


def _line(source: Source) -> str:
    return f"{source.file}:{source.line}"


def _place(source: Source) -> dict[str, str | int]:
    return {"file": source.file, "line": source.line, "column": source.column}


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)
