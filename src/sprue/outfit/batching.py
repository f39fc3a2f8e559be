"""Sorts an outfit's meshes into batches, splitting those that no single batch can hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sprue.meshops.select import split_by_bindings
from sprue.outfit.meshes import AtlasPlace, Maps, OutfitMesh
from sprue.outfit.overrides import Textures


@dataclass
class BatchPlan:
    """The meshes of one batch."""

    effect: str | None
    maps: Maps
    pages: Textures
    """The textures, or the atlas pages that they lie on."""
    bindings: int = 0
    meshes: list[OutfitMesh] = field(default_factory=list)

    def accepts(self, item: OutfitMesh, pages: Textures, most_bindings: int) -> bool:
        """Whether a mesh can join the batch. A slot that only one of the two uses is no conflict."""
        return (
            (self.effect, self.maps) == (item.effect, item.maps)
            and self.bindings + len(item.mesh.joints) <= most_bindings
            and all(a is None or b is None or a == b for a, b in zip(self.pages, pages, strict=True))
        )


def plan_batches(
    meshes: Iterable[OutfitMesh], most_bindings: int, atlas: Mapping[str, AtlasPlace]
) -> list[BatchPlan]:
    """Put each mesh into the first batch that accepts it."""
    plans: list[BatchPlan] = []
    for whole in meshes:
        pages = pages_of(whole, atlas)
        for mesh in split_by_bindings(whole.mesh, most_bindings):
            item = whole._replace(mesh=mesh)
            plan = next((plan for plan in plans if plan.accepts(item, pages, most_bindings)), None)
            if plan is None:
                plans.append(plan := BatchPlan(item.effect, item.maps, pages))
            plan.pages = tuple(a or b for a, b in zip(plan.pages, pages, strict=True))
            plan.bindings += len(mesh.joints)
            plan.meshes.append(item)
    return plans


def pages_of(item: OutfitMesh, atlas: Mapping[str, AtlasPlace]) -> Textures:
    """Return a mesh's textures, with the name of its page for each that lies in the atlas."""
    return tuple(atlas[key].page if key and key in atlas else key for key in item.textures)
