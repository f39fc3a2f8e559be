"""Which textures, effect and tint each drawable ends up with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sprue.assets import Material
from sprue.core.diagnostics import Finding
from sprue.model import Link, Model, Override, parent_reference
from sprue.model.links import Triple

Textures = tuple[str | None, ...]
"""A texture key for each slot."""


@dataclass
class Surface:
    """What a description has changed about one drawable."""

    slots: int
    overrides: dict[int | None, str] = field(default_factory=dict)
    """Textures by slot, and the effect under `None`."""
    tints: list[Triple] = field(default_factory=list)
    """The sRGB colours that multiply the drawable's own."""

    @property
    def effect(self) -> str | None:
        """The effect's path, or `None` for the host's default."""
        return self.overrides.get(None)

    @property
    def key(self) -> tuple[object, ...]:
        """A value that is equal for surfaces that are changed alike."""
        return (*self.overrides.items(), *self.tints)

    def textures(self, material: Material) -> Textures:
        """Return the textures of one of the drawable's materials, whose own is the default of slot 0."""
        return (self.overrides.get(0, material.texture), *map(self.overrides.get, range(1, self.slots)))

    def applied_to(self, material: Material) -> Material:
        """Return one of the drawable's materials with the texture of slot 0 and the tints."""
        for tint in self.tints:
            material = material.tinted(tint)
        return material.with_texture(self.overrides[0]) if self.overrides.get(0) else material


def apply_overrides(
    model: Model, links: Sequence[Link], parent: tuple[Model, Sequence[Surface]] | None, slots: int
) -> tuple[list[Surface], list[Finding]]:
    """Apply the `Texture`, `Effect` and `Tint` lines of links in order. Also return what was skipped."""
    surfaces = [Surface(slots) for _ in model.mesh.drawables]
    skipped = []

    def selected(mesh: str) -> list[Surface]:
        return [s for d, s in zip(model.mesh.drawables, surfaces, strict=True) if mesh in ("", d.name)]

    for override in (override for link in links for override in link.overrides):
        name = _inherited(override, parent) if override.from_parent else override.name
        if name is None:
            lacking = "effect" if override.slot is None else f"texture in slot {override.slot}"
            skipped.append(
                Finding(override.source, f"{override.name} is ignored: the parent has no {lacking}")
            )
            continue
        for surface in selected(override.mesh):
            surface.overrides[override.slot] = name
    for tint in (tint for link in links for tint in link.tints):
        for surface in selected(tint.mesh):
            surface.tints.append(tint.color)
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
