"""Pieces: the meshes that a game shows and hides to change outfits.

Drawables of one part that always show together and look alike are one piece. Each other texture, tint or cut
that layer values can give them is another piece, so that a game needs to change no material.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets import Drawable
from sprue.core.names import Names
from sprue.covering import Hiding, hiding_of
from sprue.exporting.hierarchy import stem
from sprue.exporting.layers.cases import Cases, Condition, gathered, product, within, without_overruled
from sprue.exporting.layers.covers import regions_of
from sprue.exporting.layers.parts import Wardrobe, Wearable
from sprue.meshops.select import split_by_material
from sprue.model import Cut
from sprue.model.links import Triple
from sprue.outfit.covers import coverages_of
from sprue.outfit.meshes import OutfitMesh, PassContext
from sprue.outfit.overrides import Surface
from sprue.outfit.passes.cuts import apply_cuts
from sprue.outfit.sections import Section
from sprue.scene import PosedRig


class _Look(NamedTuple):
    """What links have done to a drawable."""

    texture: str | None
    effect: str | None
    tints: tuple[Triple, ...] = ()
    cuts: tuple[int, ...] = ()
    """Numbers among all the cuts of the wardrobe."""


class Piece(NamedTuple):
    """One mesh node of the file."""

    part: int
    name: str
    """The stem of the node's name."""
    items: list[OutfitMesh]
    """The node's meshes, with one material each."""


class Pieces:
    """The pieces of all that an instance can wear, and the cases that choose among them."""

    def __init__(self, worn: tuple[PosedRig, ...]) -> None:
        """`worn` is the instance, followed by what it wears now."""
        self.wardrobe = wardrobe = Wardrobe(worn)
        self.pieces: list[Piece] = []
        self.choices: list[Cases[int | None]] = []
        """The rules for meshes. Each shows one of `pieces`, or none."""
        self._cuts: list[tuple[Condition, Cut]] = [
            (condition, cut)
            for each in wardrobe.wearables
            for condition, link in each.applied
            for cut in link.cuts
        ]
        self._sections: list[range] = []
        """The regions of one skin in one look, which are simplified as one."""
        resources, outfit = wardrobe.resources, wardrobe.outfit
        self._coverages = coverages_of(outfit, resources.derived, resources.texture, {})
        names = Names(outfit.morph_names)
        garments = {garment for over in self._coverages.values() for garment, *_ in over}
        self.tucks = {g: names.claim(f"under_{stem(outfit.parts[g].model.path)}") for g in sorted(garments)}
        """For each part that covers another, the morph target that moves the other under it."""
        for number, wearable in enumerate(wardrobe.wearables):
            self._add_part(number, wearable)

    def meshes(self, ratio: float) -> Iterator[tuple[int, OutfitMesh]]:
        """Yield each mesh with the number of its piece. Each part keeps `ratio` of its own triangles."""
        for numbers in self._sections:
            owners = [number for number in numbers for _ in self.pieces[number].items]
            items = [item for number in numbers for item in self.pieces[number].items]
            if ratio < 1 and items:
                section = Section(self.wardrobe.outfit.parts[items[0].part].model, items)
                collapses = section.collapses(self.wardrobe.resources.derived)
                too_many = np.count_nonzero(collapses.counts[:-1] > ratio * collapses.counts[0])
                items = section.simplified(collapses, int(too_many))
            for owner, item in zip(owners, items, strict=True):
                if len(item.mesh.triangles):
                    yield owner, _without_idle_targets(item)

    def _add_part(self, number: int, wearable: Wearable) -> None:
        drawables, wearables = wearable.part.model.mesh.drawables, self.wardrobe.wearables
        hidings = {
            garment: hiding_of(drawables, [coverage])
            for garment, _, coverage in self._coverages.get(number, ())
            if wearable.worn.along_with(wearables[garment].worn)
        }
        reaching = [(when, n) for n, (when, cut) in enumerate(self._cuts) if wearable.part.tag in cut.layers]
        cuts = gathered(wearable.worn, reaching, wearable.part.model.path)
        alike: dict[Cases[_Look | None], list[int]] = {}
        for index, drawable in enumerate(drawables):
            if len(drawable.triangles):
                alike.setdefault(_looks(wearable, index, cuts), []).append(index)
        for looks, indices in alike.items():
            own = {garment: [each[index] for index in indices] for garment, each in hidings.items()}
            self._add_section(number, indices, looks, own)

    def _add_section(
        self, number: int, indices: list[int], looks: Cases[_Look | None], hidings: dict[int, list[Hiding]]
    ) -> None:
        """Add the pieces of some drawables of one part, and a choice for each of their regions."""
        wearables = self.wardrobe.wearables
        model = wearables[number].part.model
        regions = regions_of([model.mesh.drawables[index] for index in indices], hidings, self.tucks)
        is_whole = len(indices) == len(model.mesh.drawables)
        name = stem(model.path) + ("" if is_whole else f"_{model.mesh.drawables[indices[0]].name}")
        firsts = {}
        for look in dict.fromkeys(look for _, look in looks if look):
            firsts[look] = first = len(self.pieces)
            self._sections.append(range(first, first + len(regions)))
            for region in regions:
                items = self._dressed(number, [*zip(indices, region.meshes, strict=True)], look)
                self.pieces.append(Piece(number, name, items))
        for place, region in enumerate(regions if firsts else ()):
            shown = tuple((when, firsts[look] + place if look else None) for when, look in looks)
            self.choices.append(shown + tuple((wearables[g].worn, None) for g in region.garments))

    def _dressed(self, number: int, meshes: Sequence[tuple[int, Drawable]], look: _Look) -> list[OutfitMesh]:
        """Return some of a part's drawables, each given with its index, painted and cut."""
        wearable, outfit = self.wardrobe.wearables[number], self.wardrobe.outfit
        overrides = {slot: name for slot, name in ((0, look.texture), (None, look.effect)) if name}
        surface = Surface(1, overrides, [*look.tints])
        # Textures in further slots are not written, and are listed only so that they are reported.
        further = [line.name for _, link in wearable.applied for line in link.overrides if line.slot]
        items = []
        for index, whole in meshes:
            painted = replace(whole, materials=tuple(map(surface.applied_to, whole.materials)))
            for mesh in split_by_material(painted):
                (material,) = mesh.materials
                textures, maps = (material.texture, *further), material.with_texture(None).maps
                items.append(OutfitMesh(number, index, textures, maps, look.effect, mesh))
        if not look.cuts:
            return items
        top = replace(outfit.parts[0], cuts=tuple(self._cuts[cut][1] for cut in look.cuts))
        cutting = replace(outfit, parts=(top, *outfit.parts[1:]))
        options = self.wardrobe.top.context.outfits.options
        items = apply_cuts(items, PassContext(cutting, self.wardrobe.resources, options, None))
        return [_double_sided(item) for item in items if len(item.mesh.triangles)]


def _looks(wearable: Wearable, drawable: int, cuts: Cases[tuple[int, ...]]) -> Cases[_Look | None]:
    """Return the cases that decide how a drawable looks. It is hidden in those of `None`."""
    part, worn = wearable.part, wearable.worn
    name, joined = part.model.mesh.drawables[drawable].name, partial(product, where=part.model.path)
    if part.link and part.link.hides(name):
        return ()
    lines = [(when, tint) for when, link in wearable.applied for tint in link.tints]
    tints = gathered(worn, [(when, t.color) for when, t in lines if t.mesh in ("", name)], part.model.path)
    looks = joined(wearable.overrides(drawable, 0), wearable.overrides(drawable, None), _Look)
    looks = joined(looks, tints, lambda look, own: look._replace(tints=own))
    looks = joined(looks, cuts, lambda look, own: look._replace(cuts=own))
    if part.model.definition.default.hides(name):
        enabling = (when for when, link in wearable.applied if link.shows(name))
        looks = tuple(case for when in enabling for case in within(when, looks))
    return without_overruled((*looks, *((when, None) for when, link in wearable.roots if link.hides(name))))


def _double_sided(item: OutfitMesh) -> OutfitMesh:
    material = msgspec.structs.replace(item.mesh.materials[0], double_sided=True)
    return item._replace(mesh=replace(item.mesh, materials=(material,)))


def _without_idle_targets(item: OutfitMesh) -> OutfitMesh:
    """Drop the morph targets that move none of a mesh's vertices. Engines store each for every vertex."""
    vertices = item.mesh.vertices.with_morphs([target for target in item.mesh.morphs if len(target.rows)])
    return item._replace(mesh=replace(item.mesh, vertices=vertices))
