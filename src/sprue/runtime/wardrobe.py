"""All that the outfits of a crowd are made of, shared by part. `kernels.frame` explains the words.

Python looks at an outfit once, to list its wearings, and builds a mesh only if no other outfit has it.
"""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.frame import ALWAYS, LEVELS, WEARING, Lists
from sprue.model import Model, MorphSlot
from sprue.outfit.compose import LinkPath, Outfit, Part
from sprue.outfit.geometry import BatchGeometry
from sprue.outfit.palette_blocks import PaletteBlocks
from sprue.outfit.passes import edits_of
from sprue.outfit.rest_pose import anchors, followed_joints, rest_pose, stretch_of
from sprue.outfit.sections import Section, section_drawables, section_of
from sprue.runtime.context import Context
from sprue.runtime.reach import Reaches, binding_radii
from sprue.runtime.shared_mesh import Levels, SharedMesh


class Wearing(NamedTuple):
    """One mesh on one part. The first four fields are those of a `WEARING`."""

    source: int
    block: int
    mesh: int
    group: int
    outfit: Outfit
    """An outfit that has it."""
    part: int
    """Its part in that outfit."""


class Wardrobe:
    """The meshes, blocks and lists of wearings of some outfits. It only grows.

    With `rows_for_fixed`, fixed parts have mixers, as an instance's do, whose joints may have been turned.
    """

    def __init__(self, context: Context, *, rows_for_fixed: bool) -> None:
        self._context, self._rows_for_fixed = context, rows_for_fixed
        self.options = context.outfits.options
        self.blocks, self.meshes, self.wearings = PaletteBlocks(), list[SharedMesh](), list[Wearing]()
        self.geometries: list[BatchGeometry] = []
        """Each mesh at full detail."""
        self.sources: dict[LinkPath, int] = {}
        self.switched: set[int] = set()
        """The sources whose visibility groups hide some wearing."""
        self._levels: dict[str, Levels] = {}
        self._mesh_numbers: dict[Hashable, int] = {}
        self._by_section: dict[Hashable, list[Wearing]] = {}
        self._by_part: dict[Hashable, list[int]] = {}
        self._radii: list[tuple[Doubles, Doubles]] = []
        self._reaches: tuple[object, Reaches] = None, Reaches(context)
        self._measured = self._with_levels = 0
        empty = np.zeros(0, np.int32)
        self._lists = Lists(
            np.zeros(1, np.int32), empty, np.zeros(0, WEARING), empty, np.zeros(0, np.float32)
        )

    @property
    def lists(self) -> Lists:
        """The lists as the kernels read them."""
        return self._lists._replace(block_starts=self.blocks.packed[0])

    def add(self, outfits: list[Outfit], is_mirrored: bool = False) -> Array:
        """List the wearings of some outfits, and return the numbers of the lists.

        `is_mirrored` says whether something outside the outfits mirrors their wearers.
        """
        listed, old = [[*self._wearings_of(outfit, is_mirrored)] for outfit in outfits], self._lists
        wearings = np.zeros(len(self.wearings) - len(old.wearings), WEARING)
        for record, each in zip(wearings, self.wearings[len(old.wearings) :], strict=True):
            record["source"], record["block"], record["mesh"], record["group"] = each[:4]
            record["morphs"] = self.geometries[each.mesh].morphs is not None
        self._lists = old._replace(
            starts=np.append(old.starts, old.starts[-1] + np.cumsum([*map(len, listed)])).astype(np.int32),
            items=np.append(old.items, np.array([item for own in listed for item in own], np.int32)),
            wearings=np.concatenate([old.wearings, wearings], dtype=WEARING),
            errors=np.append(
                old.errors, np.full(len(self.meshes) * LEVELS - len(old.errors), np.inf, np.float32)
            ),
        )
        return len(old.starts) - 1 + np.arange(len(outfits), dtype=np.int32)

    def clear_lists(self) -> None:
        """Forget the lists, but not what they were made of."""
        self._lists = self._lists._replace(starts=self._lists.starts[:1], items=self._lists.items[:0])

    def measure(self, clips: object, heaviest: float, *, levels: bool) -> None:
        """Bring up to date what a camera needs: the wearings' sizes, and with `levels` the meshes' errors.

        `clips` must change whenever a wearer has played a new clip. `heaviest` is the largest size of a
        weight that `set_morph` has given.
        """
        heaviest = 2.0 ** np.ceil(np.log2(max(heaviest, 1)))
        if self._reaches[0] != (clips, heaviest):
            self._reaches, self._measured = ((clips, heaviest), Reaches(self._context)), 0
        self._radii += map(binding_radii, self.geometries[len(self._radii) :])
        for number in range(self._measured, len(self._lists.wearings)):
            *_, mesh, _, outfit, part = self.wearings[number]
            record = self._lists.wearings[number]
            radii, growths = self._radii[mesh]
            model = outfit.parts[part].model
            radii = (
                radii + growths * max(heaviest, self._heaviest_in(outfit, part)) if growths.any() else radii
            )
            record["radius"] = self._reaches[1].radius(
                outfit.parts, part, self.geometries[mesh].bindings[:, 1], radii
            )
            record["scale"] = record["scale"] or stretch_of(model, rest_pose(outfit.parts, part))
        self._measured = len(self._lists.wearings)
        errors = self._lists.errors.reshape(-1, LEVELS)
        for number in range(self._with_levels, len(errors) if levels else 0):
            errors[number], self._with_levels = self.meshes[number].levels.errors, number + 1

    def morph_slots(self, mesh: int, geometry: BatchGeometry) -> list[MorphSlot]:
        """Return a target of its part's model for each of the morph targets of one level of a mesh."""
        own = self.meshes[mesh]
        slots = {source: slot for slot, source in own.outfit.morph_sources[own.look.part].items()}
        return [slots[source] for source in geometry.morphs.sources] if geometry.morphs else []

    def _heaviest_in(self, outfit: Outfit, part: int) -> float:
        """Return the largest size of a weight that a file, a line or a clip gives a target of one part."""
        sources = outfit.morph_sources[part].values()
        rigs = {self._context.packed_rig(outfit.parts[source.part].model) for source in sources}
        keyed = [np.abs(rig.curves[2]).max(initial=0) for rig in rigs if rig.curves]
        return float(max(*keyed, 0, *(abs(s.slot.weight if s.fixed is None else s.fixed) for s in sources)))

    def _wearings_of(self, outfit: Outfit, is_mirrored: bool) -> Iterator[int]:
        top, settings = outfit.parts[0].model, list[tuple[object, tuple[object, ...]]]()
        for number, (part, edits) in enumerate(zip(outfit.parts, edits_of(outfit), strict=True)):
            # What a part takes from those that carry it: where they put it, and the lines that morph it.
            above = (
                (top, is_mirrored, part.fit.is_mirrored)
                if part.parent is None
                else (settings[part.parent][0], part.fit)
            )
            lines = (*(() if part.parent is None else settings[part.parent][1]), *part.morphs.items())
            settings.append((above, lines))
            key = part.model, part.path, above, edits
            if not part.is_fixed:
                yield from self._listed(outfit, number, key, lines if part.model.morphs else (), is_mirrored)
                continue
            whole = part, above, edits, lines if part.model.morphs else ()
            if whole not in self._by_part:
                self._by_part[whole] = [*self._listed(outfit, number, key, whole[-1], is_mirrored)]
            yield from self._by_part[whole]

    def _listed(
        self, outfit: Outfit, number: int, key: Hashable, lines: Hashable, is_mirrored: bool
    ) -> Iterator[int]:
        """Yield the wearings of one part. `key` and its morph `lines` are all else that they depend on."""
        part = outfit.parts[number]
        for drawables in section_drawables(part.model):
            if not (shown := tuple(d for d in drawables if d not in part.hidden)):
                continue
            own = key, shown, tuple(part.surfaces[d].key for d in shown)
            if (own, lines) not in self._by_part:
                if own not in self._by_section:
                    section = section_of(part.model, number, shown, self._context.outfits.meshes(outfit))
                    self._by_section[own] = [*self._worn(section, outfit, number, is_mirrored)]
                first = len(self.wearings)
                self.wearings += (each._replace(outfit=outfit, part=number) for each in self._by_section[own])
                self._by_part[own, lines] = [*range(first, len(self.wearings))]
            yield from self._by_part[own, lines]

    def _worn(self, section: Section, outfit: Outfit, number: int, is_mirrored: bool) -> Iterator[Wearing]:
        """Yield a wearing for each material of a section, and add the meshes and bindings that are new."""
        if not section.items:
            return
        part, shape = outfit.parts[number], section.shape
        group = part.model.visibility.groups[section.items[0].drawable]
        if group is not None and part.is_fixed and not self._rows_for_fixed:
            if not part.model.visibility.rest >> group & 1:
                return
            group = None
        meshes = [item.mesh for item in section.items]
        joints = np.concatenate([m.joints for m in meshes])
        offsets = np.concatenate([m.offsets for m in meshes])
        path, joints, offsets = self._bound(outfit, part, joints, offsets, is_switched=group is not None)
        rig = outfit.parts[0].model, path
        block, places = (self.blocks.own if part.bone else self.blocks.share)(rig, joints, offsets)
        source = self.sources.setdefault(path, len(self.sources))
        self.switched |= set() if group is None else {source}

        world = outfit.parts[0].matrix @ rest_pose(outfit.parts, number)
        alike = dict[tuple[Any, ...], list[int]]()
        for place, item in enumerate(section.items):
            look: tuple[Any, ...] = (
                item.mesh.materials,
                item.textures,
                item.effect,
                item.mesh.is_mirrored(world) != is_mirrored,
            )
            alike.setdefault(look, []).append(place)
        by_item = np.split(places, np.cumsum([len(mesh.joints) for mesh in meshes])[:-1])
        levels = self._levels.setdefault(shape, Levels(section, self._context.resources.derived))
        for look, chosen in alike.items():
            own, first = np.concatenate([by_item[place] for place in chosen]), section.items[chosen[0]]
            mesh = SharedMesh(levels, tuple(chosen), first, outfit, own, look[-1])
            key = shape, look, mesh.chosen, own.tobytes(), outfit.has_cuts, _morph_leaders(outfit, number)
            if key not in self._mesh_numbers and (geometry := mesh.geometry(0, self.options.atlas)):
                self.geometries.append(geometry)
                self.meshes.append(mesh)
                self._mesh_numbers[key] = len(self.meshes) - 1
            yield Wearing(
                source, block, self._mesh_numbers[key], ALWAYS if group is None else group, outfit, number
            )

    def _bound(
        self, outfit: Outfit, part: Part, joints: Array, offsets: Doubles, *, is_switched: bool
    ) -> tuple[LinkPath, Array, Doubles]:
        """Return the source of some bindings of a part, and the bindings in its terms.

        That is the part's wearer, if the joints only follow that.
        """
        if part.parent is None or is_switched:
            return part.path, joints, offsets
        wearer: Model = outfit.parts[part.parent].model
        if (followed_joints(part, wearer)[joints] < 0).any() and (self._rows_for_fixed or not part.is_fixed):
            return part.path, joints, offsets
        theirs, matrices = anchors(part, wearer)
        return part.path[:-1], theirs[joints], matrices[joints] @ offsets


def _morph_leaders(outfit: Outfit, part: int) -> tuple[int, ...]:
    """Number a part's morph targets, alike for those that always have one weight and so are merged."""
    sources = [*outfit.morph_sources[part].values()] if outfit.parts[part].model.morphs else []
    numbers = {source: number for number, source in enumerate(sources)}
    return tuple(numbers[source] for source in sources)
