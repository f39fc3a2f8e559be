"""Why each part of a look is shown or hidden, with the line that decides it."""

from sprue.api.explain.entry import Entry
from sprue.api.explain.outfits import explain
from sprue.api.explain.subjects import explain_entity, explain_subject

__all__ = ["Entry", "explain", "explain_entity", "explain_subject"]
