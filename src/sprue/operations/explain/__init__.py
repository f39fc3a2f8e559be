"""Why each part of a look is shown or hidden, with the line that decides it."""

from sprue.operations.explain.entry import Entry
from sprue.operations.explain.outfits import explain
from sprue.operations.explain.subjects import explain_entity, explain_subject

__all__ = ["Entry", "explain", "explain_entity", "explain_subject"]
