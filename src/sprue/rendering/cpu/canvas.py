"""Samples to draw on. Only this module calls the raster kernels."""

from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Doubles, Floats, Ints, Pixels, frozen
from sprue.kernels import raster, raster_pbr
from sprue.kernels.raster_light import Studio
from sprue.kernels.raster_shade import NEARNESS
from sprue.rendering.cpu.meshes import Mesh, Patch

_MOST_WAITING_VERTICES = 1_000_000
"""Faces that have claimed samples are shaded early once they keep this many vertices in memory."""


class Vertices(NamedTuple):
    """A mesh's vertices, projected and lit."""

    points: Doubles
    attributes: Floats
    uvs: Floats
    varyings: raster_pbr.Varyings | None

    def nearness(self, faces: Ints) -> Floats:
        """(T,): how near the centre of each of (T, 3) faces is."""
        with np.errstate(all="ignore"):
            return np.asarray(self.attributes[faces, 0, NEARNESS].mean(1))


class Canvas:
    """A frame of `samples` × `samples` samples to a pixel, at first transparent."""

    def __init__(self, width: int, height: int, samples: int, studio: Studio | None = None) -> None:
        """Without a `studio` every patch is drawn as a plain one, which is enough to find what it covers."""
        self._size, self._samples = (height, width), samples
        self._colours = np.zeros((height * samples, width * samples), np.uint32)
        self._solid = self._nearest = np.full(self._colours.shape, -np.inf, np.float32)
        self._scale = np.array([[samples], [samples], [1], [1]], float)
        self._studio = studio and _in_samples(studio, samples)
        self._waiting: list[tuple[Vertices, Patch, int]] = []
        """The faces that have claimed samples, with the number of the first of each patch."""
        self._waiting_vertices, self._next_number = 0, 1

    def transform(self, mesh: Mesh, matrix: Doubles, lights: Floats) -> Vertices:
        """Project and light a mesh's vertices. `matrix` leads to pixels, as `Camera.matrix` does."""
        count = len(mesh.positions)
        # Read-only and writable arrays are different types to Numba, and each mix would be compiled anew.
        positions, normals, uvs, colors, lights = (frozen(array, np.float32) for array in (*mesh[:4], lights))
        points, attributes = np.empty((count, 2)), np.zeros((count + 1, 2, 8), np.float32)
        raster.transform(positions, normals, uvs, colors, matrix * self._scale, lights, points, attributes)
        return Vertices(points, attributes, uvs, mesh.varyings)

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
        target = patch.cull, cutoff, blend, self._colours, self._solid, self._nearest
        if self._studio and (surface := patch.surface) and vertices.varyings:
            material = vertices.varyings, surface.textures, surface.factors, self._studio
            raster_pbr.draw(*(*shape, *material, first, *target))
        else:
            raster.draw(*(*shape, vertices.uvs, *patch.texture, patch.filtering, *target))

    def pixels(self, shadow: Pixels | None = None) -> Pixels:
        """Return (H, W, 4) RGBA, not premultiplied, over a black shadow of (H, W) alpha."""
        self._shade_claims()
        packed = np.empty(self._size, np.uint32)
        shadow = np.zeros(self._size, np.uint8) if shadow is None else shadow
        raster.resolve(self._colours, frozen(shadow, np.uint8), packed)
        return packed.view(np.uint8).reshape(*self._size, 4)

    def nearness(self) -> Floats:
        """(H, W): how near the nearest sample of each pixel is; minus infinity where nothing was drawn."""
        step = self._samples
        rows = self._nearest.reshape(-1, step, self._nearest.shape[1]).max(1)
        nearest = rows[:, ::step].copy()
        for column in range(1, step):
            np.maximum(nearest, rows[:, column::step], out=nearest)
        return np.asarray(nearest)


def _in_samples(studio: Studio, samples: int) -> Studio:
    """Return a studio that finds the viewer from a sample's column and row, and not from pixels."""
    to_pixels = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, samples]]) / samples
    return studio._replace(to_viewer=frozen(studio.to_viewer @ to_pixels, np.float32))
