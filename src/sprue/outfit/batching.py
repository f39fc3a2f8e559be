"""Sorts an outfit's drawables into batches, splitting those that no single batch can hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.core.arrays import Array
from sprue.outfit.compose import Outfit
from sprue.outfit.overrides import Textures


class Submesh(NamedTuple):
    """Faces of one drawable that have the same textures, and fit the bone limit."""

    part: int
    drawable: int
    mesh: Drawable
    textures: Textures
    effect: str | None


@dataclass
class BatchPlan:
    """The submeshes of one batch."""

    effect: str | None
    pages: Textures
    """The textures, or the atlas pages that they lie on."""
    bindings: int = 0
    submeshes: list[Submesh] = field(default_factory=list)

    def takes(self, submesh: Submesh, pages: Textures, most_bindings: int) -> bool:
        """A slot that only one side uses is no conflict."""
        agree = all(a is None or b is None or a == b for a, b in zip(self.pages, pages, strict=True))
        return (
            agree
            and self.effect == submesh.effect
            and self.bindings + len(submesh.mesh.joints) <= most_bindings
        )


def bundle(outfit: Outfit, most_bindings: int, page_of: Callable[[str], str]) -> list[BatchPlan]:
    """Each submesh joins the first batch that takes it."""
    bundles: list[BatchPlan] = []
    for submesh in _submeshes(outfit, most_bindings):
        pages = tuple(key and page_of(key) for key in submesh.textures)
        chosen = next((b for b in bundles if b.takes(submesh, pages, most_bindings)), None)
        if chosen is None:
            bundles.append(chosen := BatchPlan(submesh.effect, pages))
        chosen.pages = tuple(a or b for a, b in zip(chosen.pages, pages, strict=True))
        chosen.bindings += len(submesh.mesh.joints)
        chosen.submeshes.append(submesh)
    return bundles


def _submeshes(outfit: Outfit, most_bindings: int) -> Iterator[Submesh]:
    for number, part in enumerate(outfit.parts):
        for index, (drawable, surface) in enumerate(
            zip(part.model.mesh.drawables, part.surfaces, strict=True)
        ):
            if index in part.hidden:
                continue
            by_textures: dict[Textures, list[int]] = {}
            for material in np.flatnonzero(np.bincount(drawable.triangle_materials)).tolist():
                by_textures.setdefault(surface.textures(drawable.materials[material]), []).append(material)
            for textures, materials in by_textures.items():
                whole = len(by_textures) == 1
                mesh = drawable if whole else _only(drawable, np.isin(drawable.triangle_materials, materials))
                for fitting in within_limit(mesh, most_bindings):
                    yield Submesh(number, index, fitting, textures, surface.effect)


def within_limit(mesh: Drawable, most: int) -> Iterator[Drawable]:
    """First fit, face by face. A face that needs more bindings than `most` by itself is kept whole."""
    if len(mesh.joints) <= most:
        yield mesh
        return
    corners = np.where(mesh.weights > 0, mesh.influences, mesh.influences[:, :1])[mesh.triangles]
    needs, kinds = np.unique(np.sort(corners.reshape(len(corners), -1)), axis=0, return_inverse=True)
    palettes: list[set[int]] = []
    homes = []
    for need in map(set, needs.tolist()):
        home = next((i for i, have in enumerate(palettes) if len(have | need) <= most), len(palettes))
        if home == len(palettes):
            palettes.append(set())
        palettes[home] |= need
        homes.append(home)
    face_homes = np.array(homes)[kinds.ravel()]
    for home in range(len(palettes)):
        yield _only(mesh, face_homes == home)


def _only(mesh: Drawable, faces: Array) -> Drawable:
    """Some faces, with only the bindings that they use."""
    vertices = np.unique(mesh.triangles[faces])
    used = np.union1d(mesh.influences[vertices][mesh.weights[vertices] > 0], mesh.influences[vertices, 0])
    renumbered = np.zeros(len(mesh.joints), np.int32)
    renumbered[used] = np.arange(len(used))
    return replace(
        mesh,
        triangles=mesh.triangles[faces],
        triangle_materials=mesh.triangle_materials[faces],
        joints=mesh.joints[used],
        offsets=mesh.offsets[used],
        influences=renumbered[mesh.influences],
    )
