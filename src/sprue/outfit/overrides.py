"""Which textures and effect each drawable ends up with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sprue.assets import Material
from sprue.core.diagnostics import Finding
from sprue.model import Link, Model, Override, parent_reference

Textures = tuple[str | None, ...]
"""A texture key for each slot."""


@dataclass
class Surface:
    """What a description has changed about one drawable."""

    slots: int
    overrides: dict[int | None, str] = field(default_factory=dict)
    """Textures by slot, and the effect under `None`."""

    @property
    def effect(self) -> str | None:
        """The effect's path, or `None` for the host's default."""
        return self.overrides.get(None)

    def textures(self, material: Material) -> Textures:
        """Return the textures of one of the drawable's materials, whose own is the default of slot 0."""
        return (self.overrides.get(0, material.texture), *map(self.overrides.get, range(1, self.slots)))


def apply_overrides(
    model: Model, links: Iterable[Link], parent: tuple[Model, Sequence[Surface]] | None, slots: int
) -> tuple[list[Surface], list[Finding]]:
    """Apply the `Texture` and `Effect` lines of links, later ones last. Also return what was skipped."""
    surfaces = [Surface(slots) for _ in model.mesh.drawables]
    skipped = []
    for override in (override for link in links for override in link.overrides):
        name = _inherited(override, parent) if override.from_parent else override.name
        if name is None:
            lacking = "effect" if override.slot is None else f"texture in slot {override.slot}"
            skipped.append(
                Finding(override.source, f"{override.name} is ignored: the parent has no {lacking}")
            )
            continue
        for drawable, surface in zip(model.mesh.drawables, surfaces, strict=True):
            if override.mesh in ("", drawable.name):
                surface.overrides[override.slot] = name
    return surfaces, skipped


def _inherited(override: Override, parent: tuple[Model, Sequence[Surface]] | None) -> str | None:
    """Return the texture or effect that the parent's drawable has now, even if it is hidden."""
    if parent is None:
        return None
    wanted = parent_reference(override.name)
    for drawable, surface in zip(parent[0].mesh.drawables, parent[1], strict=True):
        if wanted in ("", drawable.name):
            if override.slot != 0:
                return surface.overrides.get(override.slot)
            used = drawable.triangle_materials.min(initial=len(drawable.materials) - 1)
            return surface.textures(drawable.materials[used])[0]
    return None
