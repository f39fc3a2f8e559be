"""Finds the drawable of a parent from which a `Texture` or an `Effect` copies."""

from sprue.baking.source_mesh import SourceMesh
from sprue.fo3d.subsets import parent_selector
from sprue.model import Override, parent_reference


def selector_of(parent: SourceMesh, override: Override) -> str:
    """Return the selector in an override's `Parent` word, which is "" for the parent's first drawable."""
    return parent_selector(override.name, numbered=parent.settings.flags.numbered_meshes) or ""


def plain_reference(parent: SourceMesh, override: Override) -> str | None:
    """Return an override's `Parent` word as today's engine spells it, or `None` if it names no drawable."""
    if parent_reference(override.name) in ("", *parent.drawables):
        return override.name
    if selector := selector_of(parent, override):
        return next((f"Parent_{name}" for name in parent.selected(selector)), None)
    return "Parent"
