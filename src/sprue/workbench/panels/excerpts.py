"""Source positions and lines, as the panels quote them."""

from functools import lru_cache
from typing import Any

import msgspec

from sprue.core.diagnostics import Excerpt, Source
from sprue.core.errors import SprueError
from sprue.core.excerpts import excerpt_at
from sprue.core.text import Lines, decode_limited
from sprue.core.tree import Tree


def excerpt(tree: Tree, source: Source | None, known: Excerpt | None = None) -> dict[str, Any] | None:
    """Return the line at a position, split around the marked words, or `None` if there is no such line.

    A `known` excerpt is used in place of what the tree holds.
    """
    try:
        found = known or (
            source and source.line and excerpt_at(_lines(source.file, tree.read(source.file)), source)
        )
    except SprueError:
        return None
    return {"line": source.line, **msgspec.structs.asdict(found)} if source and found else None


@lru_cache(maxsize=8)
def _lines(file: str, data: bytes) -> Lines:
    return Lines(file, decode_limited(data, file))
