"""The Parts tab, which lists the batches and `explain`'s reasons for what is shown or hidden."""

from collections.abc import Iterator
from typing import Any

from sprue.api.explain import Entry, explain
from sprue.core.tree import Tree
from sprue.scene import Scene, capture
from sprue.workbench.panels.excerpts import excerpt
from sprue.workbench.preview import Preview


def panel(preview: Preview | None) -> dict[str, Any]:
    """Return the batches of every instance that is shown, and the rows of the explanation."""
    if preview is None:
        return {"batches": [], "triangles": 0, "rows": []}
    scene = capture(preview.subject)
    return {
        "batches": [
            {
                "textures": list(filter(None, item.geometry.textures)),
                "effect": item.geometry.effect,
                "bones": len(item.geometry.bindings),
                "triangles": Scene((item,)).triangle_count,
            }
            for item in scene.items
        ],
        "triangles": scene.triangle_count,
        "rows": list(_rows(preview.library.resources.tree, explain(preview.subject), 0)),
    }


def _rows(tree: Tree, entry: Entry, depth: int) -> Iterator[dict[str, Any]]:
    """Yield an entry and all below it as rows. A hidden one quotes the line that hides it."""
    yield {
        **{name: getattr(entry, name) for name in ("kind", "name", "state", "detail")},
        "depth": depth,
        "place": entry.source and entry.source.in_full,
        "excerpt": excerpt(tree, entry.source) if entry.state == "hidden" else None,
    }
    for child in entry.children:
        yield from _rows(tree, child, depth + 1)
