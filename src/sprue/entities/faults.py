"""Makes diagnostics at their default severity. `Registry.graded` applies the tree's own severities."""

from collections.abc import Iterable

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.rules import RULES


def fault(code: str, source: Source, message: str, hint: str = "") -> Diagnostic:
    """Return a diagnostic for one of the rules in `core.rules.entities`."""
    return Diagnostic(RULES[code].standard, code, source, message, hint)


def stopping(faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the errors that keep an Object from being spawned, without repeats."""
    return [found for found in errors(faults) if RULES[found.code].stops_model]


def errors(faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the diagnostics that are errors, without repeats."""
    return [found for found in dict.fromkeys(faults) if found.severity == "error"]


def distinct(faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return each fault once. One that is a warning in a Model and an error in an Object is an error."""
    unique = dict.fromkeys(faults)
    certain = {(found.source, found.message) for found in errors(unique)}
    return [f for f in unique if f.severity == "error" or (f.source, f.message) not in certain]
