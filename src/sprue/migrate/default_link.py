"""Moves the default link's statements ahead of the layers. Only old engines could return to that link."""

import posixpath

from sprue.core.tree import beside
from sprue.fo3d import NO_LAYER
from sprue.migrate.new_tree import spelling
from sprue.migrate.revision import Revision, Rewrite


def gather_default_link(revision: Revision) -> None:
    """Remove each `Layer -1`, and put what it led to before the first `Layer`. Revise the links first."""
    first: Rewrite | None = None
    returned = False
    for rewrite in revision.live():
        directive = rewrite.statement.directive
        if directive.action == "layer":
            if returned := rewrite.statement.values[0] == NO_LAYER:
                reason = "moved" if first else "removed"  # a comment shows the reason of its first statement
                revision.disable(rewrite, reason, "a layer can no longer be negative", "change")
            else:
                first = first or rewrite
        elif first and returned and (directive.modifies_link or directive.action in ("root", "subset")):
            _move(revision, rewrite, first)


def _move(revision: Revision, rewrite: Rewrite, layer: Rewrite) -> None:
    place, words = layer.statement.source, [*rewrite.leading, *filter(None, rewrite.texts), *rewrite.added]
    if rewrite.statement.directive.action == "cut":
        path = beside(rewrite.statement.source.file, words[1])
        words[1] = spelling(words[1], posixpath.dirname(place.file), path)
    layer.leading += words
    revision.disable(rewrite, "moved", f"it is now before the Layer at {place.file}:{place.line}", "change")
