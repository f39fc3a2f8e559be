"""The diagnostics of many models as one list, in which each fault stands once."""

from collections import Counter
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic
from sprue.fo3d import Description


class Report:
    """A fault in a template is one diagnostic that lists the models, though its message names one's mesh."""

    def __init__(self) -> None:
        self._faults: dict[Hashable, tuple[Diagnostic, dict[str, None]]] = {}

    def add(self, diagnostics: Iterable[Diagnostic], description: Description | None = None) -> None:
        """Add what was found in one description, or apart from any."""
        seen: Counter[Hashable] = Counter()
        for diagnostic in diagnostics:
            source = diagnostic.source
            key: Hashable = diagnostic.code, source.file, source.line, diagnostic.message
            if description and source.line:
                # One place has several faults if `%name%` makes it different words, or one rule finds more.
                place = (
                    diagnostic.code,
                    source.file,
                    source.line,
                    source.start,
                    description.replacements(source),
                )
                seen[place, source] += 1
                key = place, seen[place, source]
            models = self._faults.setdefault(key, (diagnostic, {}))[1]
            if description:
                models[description.path] = None

    def diagnostics(self) -> list[Diagnostic]:
        """By file and place."""
        merged = [replace(first, models=tuple(sorted(models))) for first, models in self._faults.values()]
        return sorted(merged, key=_place)


def _place(diagnostic: Diagnostic) -> tuple[str, bool, int, int, str, str]:
    """What is said of a whole file often follows from one of its lines, so it comes after them."""
    source = diagnostic.source
    return source.file, not source.line, source.line, source.column, diagnostic.code, diagnostic.message
