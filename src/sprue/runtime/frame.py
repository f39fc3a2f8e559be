"""A frame: all that an engine draws of a crowd or a fleet, as one array of palettes and a few draws."""

from typing import Generic, Protocol, TypeVar

import numpy as np

from sprue.assets import Material
from sprue.core.arrays import Array, Floats, Ints, sealed
from sprue.outfit.geometry import BatchGeometry
from sprue.runtime.batch import GeometryView

Palettes = TypeVar("Palettes")


class Wearers(Protocol):
    """Knows who wears each draw in the latest frame. A draw asks by its slot."""

    def ids(self, slot: int) -> Array: ...

    def palette_starts(self, slot: int) -> Ints: ...

    def tints(self, slot: int) -> Floats | None: ...

    def morph_weights(self, slot: int) -> Floats: ...


class Draw(GeometryView):
    """One mesh with one material, at one level of detail, for all k who wear it.

    It is the same object in every frame that has it, so an engine can keep what it has uploaded under it.
    Its geometry never changes. `ids`, `palette_starts`, `tints` and `morph_weights` are the latest frame's.
    """

    def __init__(
        self,
        geometry: BatchGeometry,
        places: Array,
        is_mirrored: bool,
        level: int,
        slot: int,
        wearers: Wearers,
    ) -> None:
        """`places` has the place of each of the geometry's bindings in a wearer's run of palettes."""
        super().__init__(geometry)
        self.level = level
        """0 for full detail. Each further level has about half the triangles."""
        self._joint_indices = sealed(places[geometry.joint_indices], np.int32)
        self._triangles = (
            sealed(geometry.triangles[:, (0, 2, 1)], np.int32) if is_mirrored else geometry.triangles
        )
        self._slot, self._wearers = slot, wearers

    def __repr__(self) -> str:
        return f"<Draw of {len(self.triangles):,} triangles for {len(self.ids):,} wearers>"

    @property
    def material(self) -> Material:
        """The material of all its faces, with the texture that the description has left in slot 0."""
        return self._geometry.ranges[0].material

    @property
    def joint_indices(self) -> Ints:
        """(V, 4): wearer i skins a vertex with `frame.palettes[palette_starts[i] + joint_indices]`."""
        return self._joint_indices.view()

    @property
    def triangles(self) -> Ints:
        """(T, 3): the faces, anticlockwise seen from outside, even on a mirrored part."""
        return self._triangles.view()

    @property
    def ids(self) -> Array:
        """(k,) int64: its wearers. One who wears it twice is there twice."""
        return self._wearers.ids(self._slot)

    @property
    def palette_starts(self) -> Ints:
        """(k,): where each wearer's matrices start in `frame.palettes`."""
        return self._wearers.palette_starts(self._slot)

    @property
    def tints(self) -> Floats:
        """(k, 3) sRGB: what multiplies each wearer's `colors`. It is made on reading."""
        tints = self._wearers.tints(self._slot)
        return np.broadcast_to(np.float32(1), (len(self.ids), 3)) if tints is None else tints

    @property
    def morph_weights(self) -> Floats:
        """(k, M): the weight that each of `morphs` has on each wearer. It is made on reading."""
        return (
            self._wearers.morph_weights(self._slot)
            if self._geometry.morphs
            else np.zeros((len(self.ids), 0), np.float32)
        )


class Frame(Generic[Palettes]):
    """What there is to draw now. The next frame of the same crowd reuses its arrays."""

    def __init__(self, palettes: Palettes, draws: list[Draw], ids: Array, palette_count: int) -> None:
        self.palettes = palettes
        """(n, 3, 4) float32: the top three rows of everyone's skinning matrices, from bind pose to world."""
        self.palette_count = palette_count
        self.draws = draws
        """One for each distinct mesh, material and level of detail that somebody in view wears."""
        self.ids = ids
        """Who is in view, rising."""

    def __repr__(self) -> str:
        return f"<Frame of {len(self.ids):,} in {len(self.draws):,} draws>"

    @property
    def triangle_count(self) -> int:
        """How many triangles all the draws have, for all their wearers."""
        return sum(len(draw.triangles) * len(draw.ids) for draw in self.draws)
