"""The Parts tab, which lists the batches and `explain`'s reasons for what is shown or hidden."""

from collections.abc import Iterator
from typing import Any

from sprue.api.explain import Entry, explain
from sprue.core.tree import Tree
from sprue.workbench.panels.excerpts import excerpt, place
from sprue.workbench.preview import Preview


def panel(preview: Preview | None) -> dict[str, Any]:
    """Return the batches of every instance that is shown, and the rows of the explanation."""
    if preview is None:
        return {"batches": [], "triangles": 0, "rows": []}
    resources, top = preview.library.resources, preview.top
    batches = [batch for instance in top.walk() for batch in instance.batches]
    entry = explain(top if preview.entity is None else preview.entity)
    return {
        "batches": [
            {
                "textures": list(filter(None, batch.textures)),
                "effect": batch.effect,
                "bones": len(batch.geometry.bindings),
                "triangles": len(batch.triangles),
            }
            for batch in batches
        ],
        "triangles": sum(len(batch.triangles) for batch in batches),
        "rows": list(_rows(resources.tree, entry, 0)),
    }


def _rows(tree: Tree, entry: Entry, depth: int) -> Iterator[dict[str, Any]]:
    """Yield an entry and all below it as rows. A hidden one quotes the line that hides it."""
    yield {
        **{name: getattr(entry, name) for name in ("kind", "name", "state", "detail")},
        "depth": depth,
        "place": entry.source and place(entry.source),
        "excerpt": excerpt(tree, entry.source) if entry.state == "hidden" else None,
    }
    for child in entry.children:
        yield from _rows(tree, child, depth + 1)
