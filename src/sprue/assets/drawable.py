"""Triangles with their materials and skin."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from sprue.assets.checks import check_indices, freeze_field
from sprue.core.arrays import Array, Doubles, Floats, Ints


class Material(msgspec.Struct, frozen=True):
    """How a surface looks before a description changes it."""

    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    """sRGB and alpha, from 0 to 1. It multiplies the texture."""
    texture: str | None = None
    """The diffuse texture. As read, its name in the file; once baked, a key for `Resources.texture`."""
    alpha: Literal["opaque", "mask", "blend"] = "blend"
    """What alpha means. Only glTF says; other formats blend."""
    alpha_cutoff: float = 0.5
    double_sided: bool = False


@dataclass(frozen=True, eq=False)
class Drawable:
    """The faces of one node. A posed vertex is `Σ weight · world(joint) · offset · position`.

    An unskinned drawable has one binding, to its own node. Front faces wind anticlockwise in geometry space.
    """

    name: str
    joint: int
    """The node that carries it."""
    positions: Floats
    """(V, 3) in geometry space."""
    normals: Floats
    """(V, 3)."""
    uvs: Floats
    """(V, 2), with the origin at the top left of the image."""
    triangles: Ints
    """(T, 3)."""
    materials: tuple[Material, ...]
    """At least one, in the file's order. Some may be unused."""
    triangle_materials: Ints
    """(T,) indices into `materials`."""
    joints: Ints
    """(B,) the joint of each binding."""
    offsets: Doubles
    """(B, 4, 4) geometry to joint, for each binding."""
    influences: Ints
    """(V, K) indices of bindings, heaviest first."""
    weights: Floats
    """(V, K); each row sums to 1."""
    colors: Floats | None = None
    """(V, 4) sRGB and alpha."""
    tangents: Floats | None = None
    """(V, 4); the last number is the sign of the bitangent."""

    def __post_init__(self) -> None:
        vertices = len(freeze_field(self, "positions", np.float32, None, 3))
        freeze_field(self, "normals", np.float32, vertices, 3)
        freeze_field(self, "uvs", np.float32, vertices, 2)
        check_indices(freeze_field(self, "triangles", np.int32, None, 3), vertices, "vertex")
        faces = freeze_field(self, "triangle_materials", np.int32, len(self.triangles))
        check_indices(faces, len(self.materials), "material")
        bindings = len(freeze_field(self, "joints", np.int32, None))
        freeze_field(self, "offsets", np.float64, bindings, 4, 4)
        check_indices(freeze_field(self, "influences", np.int32, vertices, None), bindings, "binding")
        freeze_field(self, "weights", np.float32, *self.influences.shape)
        for optional in ("colors", "tangents"):
            if getattr(self, optional) is not None:
                freeze_field(self, optional, np.float32, vertices, 4)

    def posed(self, world: Array) -> Doubles:
        """(..., V, 3) exact positions under (..., J, 4, 4) joint-to-model matrices."""
        palette = (world[..., self.joints, :, :] @ self.offsets)[..., :3, :]
        points = np.column_stack([self.positions, np.ones(len(self.positions))])
        posed = np.zeros((*world.shape[:-3], len(points), 3))
        for bindings, weights in zip(self.influences.T, self.weights.T, strict=True):
            posed += np.einsum("...vij,vj->...vi", palette[..., bindings, :, :], points * weights[:, None])
        return posed
