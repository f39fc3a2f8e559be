"""The Parts tab: the batches, and why each part is shown or hidden."""

from typing import Any

from sprue.workbench.exhibit import Exhibit
from sprue.workbench.workspace import Workspace


def panel(workspace: Workspace, exhibit: Exhibit | None) -> dict[str, Any]:
    """For every instance on show."""
    instances = exhibit.top.walk() if exhibit else []
    batches = [
        {
            "textures": list(filter(None, batch.textures)),
            "effect": batch.effect,
            "bones": len(batch.geometry.bindings),
            "triangles": len(batch.triangles),
        }
        for instance in instances
        for batch in instance.batches
    ]
    return {"batches": batches, "triangles": sum(batch["triangles"] for batch in batches), "rows": []}
