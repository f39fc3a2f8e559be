"""Triangles with their vertices, materials and bindings."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sprue.assets.checks import check_indices, freeze_field
from sprue.assets.material import BASE_COLOR, Material, Placement
from sprue.assets.morph import MorphTarget
from sprue.assets.vertices import Vertices
from sprue.core.arrays import Array, Doubles, Floats, Ints, frozen


@dataclass(frozen=True, eq=False, kw_only=True)
class Drawable:
    """The faces of one node. A posed vertex is `Σ weight · world(joint) · offset · position`.

    An unskinned drawable has one binding, to its own node. Front faces wind anticlockwise in geometry space.
    """

    name: str
    joint: int
    """The node that carries the drawable."""
    vertices: Vertices
    triangles: Ints
    """(T, 3) indices into `vertices`."""
    materials: tuple[Material, ...]
    """The file's materials in its order. There is at least one, and some may be unused."""
    triangle_materials: Ints
    """(T,) indices into `materials`."""
    joints: Ints
    """(B,) the joint of each binding."""
    offsets: Doubles
    """(B, 4, 4) geometry to joint, for each binding."""

    def __post_init__(self) -> None:
        check_indices(freeze_field(self, "triangles", np.int32, None, 3), len(self.vertices), "vertex")
        faces = freeze_field(self, "triangle_materials", np.int32, len(self.triangles))
        check_indices(faces, len(self.materials), "material")
        bindings = len(freeze_field(self, "joints", np.int32, None))
        freeze_field(self, "offsets", np.float64, bindings, 4, 4)
        check_indices(self.influences, bindings, "binding")

    @property
    def positions(self) -> Floats:
        """(V, 3) positions in geometry space."""
        return self.vertices.attributes["positions"]

    @property
    def normals(self) -> Floats:
        """(V, 3) normals in geometry space."""
        return self.vertices.attributes["normals"]

    @property
    def uvs(self) -> Floats:
        """(V, 2) places in the base-colour map, with the origin at the top left of the image."""
        return self.map_uvs(BASE_COLOR)

    def map_uvs(self, name: str) -> Floats:
        """Return the (V, 2) places in one map of each face's material, after its set and its transform."""
        uvs = self.vertices.attributes["uvs"]
        for index, material in enumerate(self.materials):
            if (placement := material.placement(name)) != Placement():
                own = np.isin(np.arange(len(uvs)), self.triangles[self.triangle_materials == index])
                uvs = frozen(np.where(own[:, None], self.vertices.placed(placement), uvs), np.float32)
        return uvs

    @property
    def morphs(self) -> tuple[MorphTarget, ...]:
        """The morph targets. `positions` and `normals` are as they are with every weight at 0."""
        return self.vertices.morphs

    @property
    def influences(self) -> Ints:
        """(V, K) indices of the bindings that move each vertex, heaviest first."""
        return self.vertices.influences

    @property
    def weights(self) -> Floats:
        """(V, K) weights of the `influences`. Each row sums to 1."""
        return self.vertices.weights

    @property
    def is_rigid(self) -> bool:
        """Whether the drawable only follows its own node, and so needs no skin."""
        return bool(self.joints.tolist() == [self.joint])

    @property
    def used_materials(self) -> list[int]:
        """The indices of the materials that have a face, ascending."""
        return [index for index, faces in enumerate(np.bincount(self.triangle_materials).tolist()) if faces]

    @property
    def shown_materials(self) -> list[Material]:
        """The materials that have a face, in the order of `materials`."""
        return [self.materials[index] for index in self.used_materials]

    def is_mirrored(self, world: Array) -> bool:
        """Whether (J, 4, 4) joint-to-model matrices mirror the binding that moves most of the vertices."""
        main = np.bincount(self.influences[:, 0]).argmax()
        return bool(np.linalg.det(world[self.joints[main]] @ self.offsets[main]) < 0)

    def posed(self, world: Array, morph_weights: Mapping[str, float] | None = None) -> Doubles:
        """Return the exact (..., V, 3) positions under (..., J, 4, 4) joint-to-model matrices.

        A morph target that `morph_weights` does not name has the weight that its file gives it.
        """
        palette = (world[..., self.joints, :, :] @ self.offsets)[..., :3, :]
        points = np.column_stack([self.vertices.morphed(morph_weights or {}), np.ones(len(self.positions))])
        posed = np.zeros((*world.shape[:-3], len(points), 3))
        for bindings, weights in zip(self.influences.T, self.weights.T, strict=True):
            posed += np.einsum("...vij,vj->...vi", palette[..., bindings, :, :], points * weights[:, None])
        return posed
