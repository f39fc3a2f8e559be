"""Why each part of an outfit is shown or hidden, with the line that decides it."""

from sprue.api.explain.entry import Entry
from sprue.api.explain.subjects import explain

__all__ = ["Entry", "explain"]
