"""Samples to draw on. Only this module calls the kernels that draw faces."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints, Pixels, frozen
from sprue.kernels import raster, raster_normals, raster_pbr, raster_samples
from sprue.kernels.raster_light import Studio
from sprue.kernels.raster_shade import NEARNESS
from sprue.rendering.cpu.meshes import Mesh, Patch

_MOST_WAITING_VERTICES = 1_000_000
"""Faces that have claimed samples are shaded early once they keep this many vertices in memory."""
NO_WORDS: Array = np.zeros((0, 0), np.uint32)
"""Stands for samples or pixels that are not wanted."""
_NO_SHADOW: Pixels = frozen(np.zeros((0, 0)), np.uint8)


class Vertices(NamedTuple):
    """A mesh's vertices, projected and lit."""

    points: Doubles
    attributes: Floats
    uvs: Floats
    normals: Floats
    varyings: raster_pbr.Varyings | None

    def nearness(self, faces: Ints) -> Floats:
        """(T,): how near the centre of each of (T, 3) faces is."""
        with np.errstate(all="ignore"):
            return np.asarray(self.attributes[faces, 0, NEARNESS].mean(1))


class Canvas:
    """A frame of `samples` × `samples` samples to a pixel, at first transparent."""

    def __init__(
        self, width: int, height: int, samples: int, studio: Studio | None = None, *, normals: bool = False
    ) -> None:
        """Without a `studio` every patch is drawn as a plain one, which is enough to find what it covers.

        With `normals` each sample keeps its normal too, for which the view must be orthographic.
        """
        self._size, self._samples, self._studio = (height, width), samples, studio
        shape = height * samples, width * samples
        self._colours = np.empty(shape, np.uint32)
        self._solid = self._nearest = np.empty(shape, np.float32)
        self._facings = np.empty(shape, np.uint32) if normals else NO_WORDS
        raster_samples.clear(self._colours, self._solid, self._facings)
        self._waiting: list[tuple[Vertices, Patch, int]] = []
        """The faces that have claimed samples, with the number of the first of each patch."""
        self._waiting_vertices, self._next_number = 0, 1

    def transform(self, mesh: Mesh, matrix: Doubles, lights: Floats) -> Vertices:
        """Project and light a mesh by a `matrix` such as `Camera.matrix`, and read-only (L, 7) `lights`."""
        count = len(mesh.positions)
        positions, normals, uvs, colors = (mesh if mesh.is_frozen else mesh.frozen())[:4]
        points, attributes = np.empty((count, 2)), np.empty((count + 1, 2, 8), np.float32)
        matrix = matrix * _to_samples(self._samples)
        raster.transform(positions, normals, uvs, colors, matrix, lights, points, attributes)
        return Vertices(points, attributes, uvs, normals, mesh.varyings)

    def draw(self, vertices: Vertices, patch: Patch) -> None:
        """Draw a patch's solid samples, which hide what lies behind them."""
        if patch.cutoff or not (self._studio and patch.surface):
            self._draw(vertices, patch, patch.cutoff, False)
            return
        faces, first = frozen(patch.faces, np.int32), self._next_number
        faces = raster_pbr.claim(faces, *vertices[:2], patch.cull, first, self._colours, self._solid)
        if len(faces):
            self._waiting.append((vertices, patch._replace(faces=faces), first))
            self._next_number += len(faces)
            self._waiting_vertices += len(vertices.points)
        if self._waiting_vertices > _MOST_WAITING_VERTICES:
            self._shade_claims()

    def _shade_claims(self) -> None:
        for vertices, patch, first in self._waiting:
            self._draw(vertices, patch, 0, False, first)
        self._waiting, self._waiting_vertices, self._next_number = [], 0, 1

    def blend(self, vertices: Vertices, patch: Patch) -> None:
        """Once all that is solid is drawn, lay a patch's other samples over it, farthest face first."""
        if self._nearest is self._solid:
            self._shade_claims()
            self._nearest = self._solid.copy()
        order = np.argsort(vertices.nearness(patch.faces), kind="stable")
        self._draw(vertices, patch._replace(faces=patch.faces[order]), 1, True)

    def _draw(self, vertices: Vertices, patch: Patch, cutoff: int, blend: bool, first: int = 0) -> None:
        shape = frozen(patch.faces, np.int32), vertices.points, vertices.attributes
        target = patch.cull, cutoff, blend, self._colours, self._solid, self._nearest, self._facings
        if self._studio and (surface := patch.surface) and vertices.varyings:
            material = vertices.varyings, surface.textures, surface.factors, self._studio_in_samples
            raster_pbr.draw(*(*shape, *material, first, *target))
        else:
            raster.draw(*(*shape, vertices.uvs, vertices.normals, *patch.texture, patch.filtering, *target))

    @cached_property
    def _studio_in_samples(self) -> Studio:
        """The studio, made to find the viewer from a sample's column and row, and not from pixels."""
        assert self._studio
        to_pixels = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, self._samples]]) / self._samples
        return self._studio._replace(to_viewer=frozen(self._studio.to_viewer @ to_pixels, np.float32))

    def samples(self) -> tuple[Array, Floats, Array]:
        """Return the samples' finished colours, nearnesses and normals, as `kernels.raster` has them."""
        if self._waiting:
            self._shade_claims()
        return self._colours, self._nearest, self._facings

    def packed(self, shadow: Pixels | None = None) -> Array:
        """Return `pixels` as (H, W) uint32, red lowest."""
        packed = np.empty(self._size, np.uint32)
        raster_samples.resolve(
            self.samples()[0], _NO_SHADOW if shadow is None else frozen(shadow, np.uint8), packed
        )
        return packed

    def pixels(self, shadow: Pixels | None = None) -> Pixels:
        """Return (H, W, 4) RGBA, not premultiplied, over a black shadow of (H, W) alpha."""
        return self.packed(shadow).view(np.uint8).reshape(*self._size, 4)

    def nearness(self) -> Floats:
        """(H, W): how near the nearest sample of each pixel is; minus infinity where nothing was drawn."""
        raster_samples.nearest(self._nearest, nearest := np.empty(self._size, np.float32))
        return nearest

    def normals(self, view: Floats) -> Array:
        """Return the (H, W) packed pixels of a normal map, in the eye space of a (3, 3) `view`."""
        raster_normals.resolve_normals(self.samples()[2], view, packed := np.empty(self._size, np.uint32))
        return packed


@cache
def _to_samples(samples: int) -> Doubles:
    """Return the (4, 4) factors that turn a matrix to pixels into one to samples."""
    return frozen(np.tile([[samples], [samples], [1], [1]], 4), float)
