"""The faults that the rules found in one file, and the merging of many such results."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic
from sprue.fo3d import Description

Faults = dict[str, Diagnostic]
"""Diagnostics, by a key that is the same in every model that has the fault."""


class CheckResult(msgspec.Struct, frozen=True, array_like=True):
    """The faults of one model or mesh file. They hold until one of `files` changes, comes or goes."""

    model: str
    """The description or bare mesh that was checked, or "" for a mesh file that no model uses."""
    faults: Faults
    files: frozenset[str] = frozenset()
    meshes: tuple[str, ...] = ()
    """The mesh files that were checked with the model."""
    children: tuple[str, ...] = ()
    """The attachments that have results of their own: descriptions, and meshes with a sidecar."""
    count: int = 0
    """How many faults counted towards `limits.FAULTS`. Those of a template count at each `Include`."""
    first: str = ""
    """The key of the fault to list before the others, or ""."""


def keyed(diagnostics: Iterable[Diagnostic], description: Description | None = None) -> Faults:
    """Key diagnostics so that a template's fault has one key, whichever mesh its message names."""
    faults: Faults = {}
    seen: Counter[object] = Counter()
    for diagnostic in diagnostics:
        source = diagnostic.source
        place = diagnostic.code, source.file, source.line, source.start
        if description and source.line:
            # One place has several faults if `%name%` makes it different words, or one rule finds more.
            words = description.replacements(source)
            seen[diagnostic.code, source] += 1
            faults.setdefault(repr((*place, words, seen[diagnostic.code, source])), diagnostic)
        else:
            faults.setdefault(repr((*place, diagnostic.message)), diagnostic)
    return faults


def merged(results: Sequence[CheckResult]) -> list[Diagnostic]:
    """Return each fault once, with the models that have it: each result's `first`, then the rest by place."""
    faults: dict[str, tuple[Diagnostic, set[str]]] = {}
    for result in results:
        for key, diagnostic in result.faults.items():
            faults.setdefault(key, (diagnostic, set()))[1].add(result.model)
    listed = {key: replace(one, models=tuple(sorted(models - {""}))) for key, (one, models) in faults.items()}
    firsts = [listed.pop(result.first) for result in results if result.first in listed]
    return firsts + sorted(listed.values(), key=_place)


def _place(diagnostic: Diagnostic) -> tuple[str, bool, int, int, str, str]:
    """Return a sort key. A fault of a whole file often follows from one of its lines, so it comes last."""
    source = diagnostic.source
    return source.file, not source.line, source.line, source.column, diagnostic.code, diagnostic.message
