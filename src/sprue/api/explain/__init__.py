"""Why each part of an outfit is shown or hidden, with the line that decides it."""

from typing import Any

from sprue.api.explain import subjects
from sprue.api.explain.entry import Entry

__all__ = ["Entry", "explain", "explain_entity"]


def explain(*arguments: Any) -> Entry:
    """Explain the last argument. This goes once the workbench passes only its subject."""
    return subjects.explain(arguments[-1])


explain_entity = explain
