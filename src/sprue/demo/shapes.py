"""A small modelling kit: painted solids that are moved about and added together.

Lengths are metres and angles degrees. Y is up, and a model faces +Z.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets.transforms import normalised, rotation, scaling, transform_points, translation
from sprue.core.arrays import Array, Doubles
from sprue.demo.palette import SWATCHES

Point = tuple[float, float, float]


def turn(x: ArrayLike = 0, y: ArrayLike = 0, z: ArrayLike = 0) -> Doubles:
    """Return (..., 4, 4) rotations about Z, then X, then Y."""
    return np.asarray(rotation(1, y) @ rotation(0, x) @ rotation(2, z))


@dataclass(frozen=True)
class Shape:
    """A painted mesh. Its faces are shaded smoothly across the vertices that they share."""

    points: Doubles
    """(V, 3) positions."""
    faces: Array
    """(T, 3) indices of points, anticlockwise."""
    swatches: Array
    """(T,) numbers in the palette."""
    shades: Doubles
    """(V,) places in the swatch's gradient, from 0 to 1."""
    weights: Mapping[str, Doubles] = field(default_factory=dict)
    """(V,) weights for each joint that moves the shape."""

    def __add__(self, other: "Shape") -> "Shape":
        weights = {
            joint: np.concatenate([s.weights.get(joint, np.zeros(len(s.points))) for s in (self, other)])
            for joint in {**self.weights, **other.weights}
        }
        return Shape(
            np.concatenate([self.points, other.points]),
            np.concatenate([self.faces, other.faces + len(self.points)]),
            np.concatenate([self.swatches, other.swatches]),
            np.concatenate([self.shades, other.shades]),
            weights,
        )

    def transformed(self, matrix: Array) -> "Shape":
        """Apply a (4, 4) matrix. If it mirrors, the faces are reversed so that they still face outwards."""
        faces = self.faces[:, ::-1] if np.linalg.det(matrix) < 0 else self.faces
        return replace(self, points=transform_points(matrix, self.points), faces=faces)

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Translate the shape."""
        return self.transformed(translation(x, y, z))

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Rotate the shape about the origin: around Z, then X, then Y."""
        return self.transformed(turn(x, y, z))

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Shape":
        """Scale the shape about the origin."""
        return self.transformed(scaling(x, y, z))

    def paired(self) -> "Shape":
        """Add the shape's mirror image across X."""
        return self + self.scaled(x=-1)

    def painted(self, colour: str, where: Callable[[Array, Array, Array], Array]) -> "Shape":
        """Recolour the faces whose centres `where(x, y, z)` picks."""
        picked = where(*self.points[self.faces].mean(1).T)
        return replace(self, swatches=np.where(picked, list(SWATCHES).index(colour), self.swatches))

    def without(self, where: Callable[[Array, Array, Array], Array]) -> "Shape":
        """Drop the faces whose centres `where(x, y, z)` picks."""
        kept = ~where(*self.points[self.faces].mean(1).T)
        return replace(self, faces=self.faces[kept], swatches=self.swatches[kept])

    def faceted(self) -> "Shape":
        """Make every edge sharp."""
        corners = self.faces.ravel()
        weights = {joint: weight[corners] for joint, weight in self.weights.items()}
        faces = np.arange(len(corners)).reshape(-1, 3)
        return Shape(self.points[corners], faces, self.swatches, self.shades[corners], weights)


def loft(colour: str, rings: Array) -> Shape:
    """Stretch a surface over (R, S, 3) rings, each anticlockwise when seen from the next.

    A ring that is given twice makes a crease, and one that has shrunk to a point closes the surface.
    """
    count, sides = rings.shape[:2]
    points, index = rings.reshape(-1, 3), np.arange(count * sides).reshape(count, sides)
    index = np.where((np.ptp(rings, axis=1).max(1) < 1e-9)[:, None], index[:, :1], index)
    a, b, c, d = index[:-1], np.roll(index[:-1], -1, 1), np.roll(index[1:], -1, 1), index[1:]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    edges = points[faces[:, 1:]] - points[faces[:, :1]]
    faces = faces[np.abs(np.cross(edges[:, 0], edges[:, 1])).max(1) > 1e-12]
    shades = (points[:, 1].max() - points[:, 1]) / max(np.ptp(points[:, 1]), 1e-9)
    return Shape(points, faces, np.full(len(faces), list(SWATCHES).index(colour)), shades)


def lathe(colour: str, profile: Sequence[tuple[float, float]], sides: int = 12) -> Shape:
    """Spin (radius, y) points about Y. They run from the bottom up along the outside."""
    radii, heights = np.array(profile, float).T[..., None]
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return loft(colour, np.dstack([radii * np.sin(angles), heights + 0 * angles, radii * np.cos(angles)]))


def ball(colour: str, x: float, y: float | None = None, z: float | None = None, sides: int = 10) -> Shape:
    """Make an ellipsoid with these radii, or a sphere if only one is given."""
    angles = np.linspace(0, np.pi, sides * 2 // 3 + 1)
    return lathe(colour, list(zip(np.sin(angles), -np.cos(angles), strict=True)), sides).scaled(
        x, y or x, z or x
    )


def hoop(colour: str, radius: float, thickness: float, height: float | None = None, sides: int = 12) -> Shape:
    """Make a ring about Y, whose section has a radius of `thickness` across and of `height` upwards."""
    angles = np.radians([150, 210, 270, 330, 30, 90, 150])
    profile = zip(radius + thickness * np.cos(angles), (height or thickness) * np.sin(angles), strict=True)
    return lathe(colour, list(profile), sides)


def tube(colour: str, path: Sequence[tuple[float, float, float, float]], sides: int = 8) -> Shape:
    """Make a tube through (x, y, z, radius) points. Its direction must never be along X."""
    centres, radii = np.array(path, float)[:, :3], np.array(path, float)[:, 3, None, None]
    ahead = normalised(np.gradient(centres, axis=0))
    first = normalised(np.cross([1.0, 0, 0], ahead))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    around = first[:, None] * np.cos(angles) + np.cross(ahead, first)[:, None] * np.sin(angles)
    return loft(colour, centres[:, None] + around * radii)


def slab(colour: str, outline: Sequence[tuple[float, float]], depth: float, bevel: float = 0.2) -> Shape:
    """Make a plate `depth` thick along Z, from anticlockwise (x, y) points all visible from their mean.

    It thins to an edge over the outer `bevel` of the way to its centre; 1 makes a gem or a blade.
    """
    flat = np.array(outline, float)
    centre, inner = flat.mean(0), 1 - bevel
    steps = [(0, -1), (inner, -1), (1, 0), (inner, 1), (0, 1)]
    rings = [
        np.column_stack([centre + (flat - centre) * s, np.full(len(flat), z * depth / 2)]) for s, z in steps
    ]
    return loft(colour, np.array(rings)).faceted()


def box(colour: str, x: float, y: float, z: float, bevel: float = 0.01) -> Shape:
    """Make a block of this size, centred on the origin, with its edges cut off."""

    def ring(inset: float, height: float) -> list[Point]:
        a, b, cut = x / 2 - inset, z / 2 - inset, bevel - inset
        half = [(a - cut, height, b), (a, height, b - cut), (a, height, cut - b), (a - cut, height, -b)]
        return half + [(-px, py, -pz) for px, py, pz in half]

    low, high = -y / 2, y / 2
    sides = [ring(bevel, low), ring(0, low + bevel), ring(0, high - bevel), ring(bevel, high)]
    return loft(colour, np.array([[(0, low, 0)] * 8, *sides, [(0, high, 0)] * 8], float)).faceted()


def star(colour: str, radius: float, depth: float) -> Shape:
    """Make a five-pointed star that faces Z."""
    angles, radii = np.radians(90 + 36 * np.arange(10)), np.tile([radius, radius / 2], 5)
    return slab(colour, list(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True)), depth, 1)
