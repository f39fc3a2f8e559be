"""Diagnostics at their default severity. The registry applies a tree's own."""

from collections.abc import Iterable

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.rules import RULES


def fault(code: str, source: Source, message: str, hint: str = "") -> Diagnostic:
    """A finding of one of the rules in `core.rules.entities`."""
    return Diagnostic(RULES[code].standard, code, source, message, hint)


def errors(faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Those that stop what has them, each once."""
    return [found for found in dict.fromkeys(faults) if found.severity == "error"]
