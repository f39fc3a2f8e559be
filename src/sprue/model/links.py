"""Links: what a description does to a model, always or for one layer value."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import field

from sprue.assets.transforms import rotation, scaling, translation
from sprue.core.arrays import Doubles, frozen
from sprue.core.diagnostics import Source

Triple = tuple[float, float, float]

LARGEST = 1e18
"""A move, a scale or a speed past this would overflow a 32-bit float when it is squared."""

HEAVIEST_MORPH = 10
"""The weight of a `Morph` line lies within this of zero, as that of a shape key in Blender does."""


class DisabledLayer(msgspec.Struct, frozen=True, array_like=True):
    """One item of a `DisableLayer`."""

    layer: int
    source: Source


class DisabledMesh(msgspec.Struct, frozen=True, array_like=True):
    """One item of a `DisableMesh`, or of an `EnableMesh`."""

    mesh: str
    """A drawable, or "" for all."""
    source: Source


class Override(msgspec.Struct, frozen=True, array_like=True):
    """A `Texture` or an `Effect` line."""

    mesh: str
    """The drawable that `Mesh` selected, or "" for all."""
    slot: int | None
    """The texture slot; `None` for an effect."""
    name: str
    """A resource path, or a reference to the parent if `from_parent` is set."""
    source: Source
    from_parent: bool = False
    mesh_source: Source | None = None


class Tint(msgspec.Struct, frozen=True, array_like=True):
    """A `Tint` line."""

    mesh: str
    """The drawable that `Mesh` selected, or "" for all."""
    color: Triple
    """sRGB, from 0 to 1."""
    source: Source
    mesh_source: Source | None = None


class Morph(msgspec.Struct, frozen=True, array_like=True):
    """A `Morph` line."""

    name: str
    weight: float
    source: Source


class Cover(msgspec.Struct, frozen=True, array_like=True):
    """One layer of a `Cover`."""

    layer: int
    source: Source


class Cut(msgspec.Struct, frozen=True):
    """A `Cut`, with its `All` forms spelt out once it is baked."""

    file: str
    layers: tuple[int, ...]
    shapes: tuple[str, ...]
    source: Source
    bone1: str = ""
    bone2: str = ""
    unskin_shape: str = ""
    unskin_inverted: bool = False


class Link(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A `Root`, `Attach` or `AttachParticles` with its modifiers. A zero field changes nothing."""

    kind: Literal["default", "root", "attach", "particles"]
    source: Source
    layer: int = 0
    value: int = 0
    child: str = ""
    """The resource path of the attached model or particle system."""
    bone: str = ""
    """What `Link` names. An attachment without one shares its parent's skeleton."""
    move: Triple = (0.0, 0.0, 0.0)
    rot: Triple = (0.0, 0.0, 0.0)
    scale: Triple = (0.0, 0.0, 0.0)
    speed: float = 0.0
    disabled_layers: tuple[DisabledLayer, ...] = ()
    disabled_meshes: tuple[DisabledMesh, ...] = ()
    overrides: tuple[Override, ...] = ()
    cuts: tuple[Cut, ...] = ()
    set_by: dict[str, tuple[Source, ...]] = field(default_factory=dict)
    """For "Link", "Speed", "MoveX" and the like: the argument of each statement that set it, in order."""
    tints: tuple[Tint, ...] = ()
    morphs: tuple[Morph, ...] = ()
    covers: tuple[Cover, ...] = ()
    enabled_meshes: tuple[DisabledMesh, ...] = ()

    @property
    def largest_scale(self) -> float:
        """The largest factor by which the link scales any axis, without its sign."""
        return max(abs(factor or 1.0) for factor in self.scale)

    @property
    def is_moving(self) -> bool:
        """Whether the link has a move, a turn, a scale or a speed."""
        return not self.move == self.rot == self.scale == (0, 0, 0) or self.speed != 0

    def hides(self, drawable: str) -> DisabledMesh | None:
        """Return the `DisableMesh` item that names a drawable, if there is one."""
        return next((item for item in self.disabled_meshes if item.mesh in ("", drawable)), None)

    def shows(self, drawable: str) -> bool:
        """Return whether an `EnableMesh` names a drawable."""
        return any(item.mesh in ("", drawable) for item in self.enabled_meshes)


class Transform(NamedTuple):
    """The translation, rotation and scale that links add up to, each (4, 4), and their speed."""

    translation: Doubles
    rotation: Doubles
    scale: Doubles
    speed: float

    @property
    def matrix(self) -> Doubles:
        """The (4, 4) product T · R · S."""
        return self.translation @ self.rotation @ self.scale


def accumulate(links: Iterable[Link]) -> Transform:
    """Apply links in order. The engine negates `MoveZ` and `RotX`."""
    moved, turned, scaled, speed = np.eye(4), np.eye(4), np.eye(4), 1.0
    for link in links:
        if any(link.move):
            moved = moved @ translation(link.move[0], link.move[1], -link.move[2])
        if any(link.rot):
            turned = turned @ rotation(0, -link.rot[0]) @ rotation(1, link.rot[1]) @ rotation(2, link.rot[2])
        if any(link.scale):
            scaled = scaled @ scaling(*(factor or 1.0 for factor in link.scale))
        speed *= link.speed or 1.0
    return Transform(frozen(moved, float), frozen(turned, float), frozen(scaled, float), speed)


def link_angles(matrix: Doubles, near: Doubles) -> Doubles:
    """Return the (3,) angles nearest to `near` for which `Rx(−x) · Ry(y) · Rz(z)` is `matrix`, in degrees."""
    gimbal_lock = np.hypot(matrix[1, 2], matrix[2, 2]) < 1e-9  # X and Z share an axis, so X stays
    first = near[0] if gimbal_lock else np.degrees(np.arctan2(matrix[1, 2], matrix[2, 2]))
    choices = []
    for x in (first, first + 180):
        rest = rotation(0, x) @ matrix
        y, z = np.degrees(np.arctan2([rest[0, 2], rest[1, 0]], [rest[2, 2], rest[1, 1]]))
        choices.append(near + (np.array([x, y, z]) - near + 180) % 360 - 180)
    return np.asarray(min(choices, key=lambda angles: np.abs(angles - near).sum()))


def hiding_item(drawable: str, hiding: Sequence[Link], showing: Iterable[Link]) -> DisabledMesh | None:
    """Return the item of the `hiding` links that hides a drawable, or `None` if it shows.

    The first of them is the default link. An `EnableMesh` of a `showing` link overrules it, and no other.
    """
    is_enabled = any(link.shows(drawable) for link in showing if link.enabled_meshes)
    return next(filter(None, (link.hides(drawable) for link in hiding[is_enabled:])), None)


def parent_reference(name: str) -> str | None:
    """Return the drawable that `Parent_name` means, "" for a bare `Parent`, or `None` for other names."""
    return name.removeprefix("Parent").removeprefix("_") if name.startswith("Parent") else None


def morph_lines(*links: Link) -> dict[str, float]:
    """Return the weight that the `Morph` lines of some links give each name. Later lines win."""
    return {morph.name: morph.weight for link in links for morph in link.morphs}
