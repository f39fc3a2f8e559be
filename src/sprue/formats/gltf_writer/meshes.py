"""Writes drawables as glTF meshes, with their morph targets."""

from collections.abc import Mapping

import numpy as np

from sprue.assets import ATTRIBUTES, Drawable, Material, Vertices
from sprue.assets.color import to_linear
from sprue.assets.material import NORMAL, UV_SETS
from sprue.assets.morph import MORPHED
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array
from sprue.formats.gltf_writer.builder import INDICES, VERTICES, GlbBuilder, Json
from sprue.formats.gltf_writer.materials import Materials
from sprue.meshops.select import compacted
from sprue.meshops.tangents import with_tangents


class Meshes:
    """Adds meshes to a GLB file. The meshes share equal materials and images."""

    def __init__(self, glb: GlbBuilder, images: Mapping[str, bytes]) -> None:
        self._glb = glb
        self._materials = Materials(glb, images)

    def add(self, drawable: Drawable) -> int:
        """Add a mesh with one primitive for each material that has faces, and return its index.

        A primitive has tangents throughout or not at all, so faces that lack them get one of their own.
        """
        if (lacking := _want_tangents(drawable) & ~_have_tangents(drawable)).any():
            drawable = with_tangents(drawable, lacking)
        kinds = drawable.triangle_materials * 2 + _have_tangents(drawable)
        primitives = [self._primitive(drawable, kinds == kind) for kind in np.unique(kinds)]
        mesh: Json = {"name": drawable.name, "primitives": primitives}
        if drawable.morphs:
            mesh["weights"] = [float(target.weight) for target in drawable.morphs]
            mesh["extras"] = {"targetNames": [target.name for target in drawable.morphs]}
        return self._glb.share("meshes", mesh)

    def _primitive(self, drawable: Drawable, faces: Array) -> Json:
        store, attributes = self._glb.accessor, {}
        used, indices = compacted(drawable.triangles[faces])
        vertices, material = (
            drawable.vertices.take(used),
            drawable.materials[drawable.triangle_materials[faces][0]],
        )
        names = _written_attributes(vertices, material)
        for name in names:
            row = ATTRIBUTES[name]
            values = _encoded(vertices.values(name), row.kind)
            attributes[row.gltf] = (
                self._glb.fractions(values, "u2", VERTICES)
                if row.kind in ("plain", "color")
                else store(values, "f4", VERTICES, box=row.kind == "point")
            )
        if not drawable.is_rigid:
            joints, weights = _skin_weights(vertices.influences, vertices.weights, self._glb.compact)
            index = "u1" if self._glb.compact and len(drawable.joints) <= 256 else "u2"
            for n in range(joints.shape[1] // 4):
                attributes[f"JOINTS_{n}"] = store(joints[:, 4 * n : 4 * n + 4], index, VERTICES)
                attributes[f"WEIGHTS_{n}"] = self._glb.fractions(
                    weights[:, 4 * n : 4 * n + 4], "u1", VERTICES
                )
        return {
            "attributes": attributes,
            "indices": store(indices.ravel(), "u2" if len(used) < 0xFFFF else "u4", INDICES),
            "material": self._materials.add(material),
        } | ({"targets": self._targets(vertices, names)} if vertices.morphs else {})

    def _targets(self, vertices: Vertices, written: list[str]) -> list[Json]:
        """Store a primitive's targets. All get the same attributes, or three.js misreads them."""
        changed = {
            name for target in vertices.morphs for name, values in target.deltas.items() if values.any()
        }
        names = [name for name in MORPHED if name in written and (name in changed or name == "positions")]
        return [
            {
                ATTRIBUTES[name].gltf: self._glb.sparse_accessor(
                    target.rows, target.changes(name), len(vertices)
                )
                for name in names
            }
            for target in vertices.morphs
        ]


def primitive_count(drawable: Drawable) -> int:
    """Return how many primitives a drawable is written as. Each takes a draw call."""
    tangents = _have_tangents(drawable) | _want_tangents(drawable)
    return len(np.unique(drawable.triangle_materials * 2 + tangents))


def _want_tangents(drawable: Drawable) -> Array:
    """Return the (T,) mask of the faces that get tangents if they have none."""
    return np.asarray(
        np.take([*map(_takes_generated_tangents, drawable.materials)], drawable.triangle_materials)
    )


def _have_tangents(drawable: Drawable) -> Array:
    """Return the (T,) mask of the faces that have a tangent at each corner."""
    return np.asarray(drawable.vertices.values("tangents")[drawable.triangles, 3].all(1))


def _takes_generated_tangents(material: Material) -> bool:
    """Whether a material has a normal map, and one set of tangents suits those of its extensions too.

    Otherwise viewers make their own. With tangents, three.js would invert a clear coat's lone normal map.
    """
    others = {ref.placement for name, ref in material.maps if name.endswith("NormalTexture")}
    return material.map(NORMAL) is not None and others <= {material.placement(NORMAL)}


def _written_attributes(vertices: Vertices, material: Material) -> list[str]:
    """List the attributes of a primitive: its UV sets without a gap, up to the last that matters."""
    filled = (
        n for n, name in enumerate(UV_SETS) if name in vertices.attributes and vertices.attributes[name].any()
    )
    last = max([0, *filled, *(ref.placement.uv_set for _, ref in material.maps)])
    names = {*vertices.attributes, *UV_SETS} - {*UV_SETS[last + 1 :]}
    if not vertices.values("tangents")[:, 3].all():
        names.discard("tangents")
    return [name for name in ATTRIBUTES if name in names]


def _encoded(values: Array, kind: str) -> Array:
    """Convert an attribute of some `Attribute.kind` to what glTF demands of it."""
    if kind == "tangent":
        return np.hstack([_directions(values[:, :3]), np.sign(values[:, 3:])])
    return _directions(values) if kind == "normal" else to_linear(values) if kind == "color" else values


def _directions(vectors: Array) -> Array:
    """Return (V, 3) unit vectors. glTF allows no zero, which a face with no area may have."""
    return np.where(vectors.any(1, keepdims=True), normalised(vectors.astype(float)), (0, 1, 0))


def _skin_weights(influences: Array, weights: Array, in_bytes: bool) -> tuple[Array, Array]:
    """Return (V, 4n) joints and weights: heaviest first, summing to 1, no joint twice, and 0 as padding.

    With `in_bytes`, each weight is a whole number of 255ths.
    """
    weights = weights.astype(float).clip(0)
    for column in range(1, weights.shape[1]):
        first = (influences == influences[:, column, None]).argmax(1)
        moved, weights[:, column] = weights[:, column].copy(), 0
        weights[np.arange(len(first)), first] += moved
    weights[~weights.any(1), 0] = 1
    if in_bytes:
        weights = np.diff(np.rint(255 * weights.cumsum(1) / weights.sum(1, keepdims=True)), prepend=0)
    order = np.argsort(-weights, axis=1, kind="stable")[:, : np.count_nonzero(weights, axis=1).max()]
    padding = ((0, 0), (0, -order.shape[1] % 4))
    joints = np.pad(np.take_along_axis(influences, order, 1), padding)
    weights = np.pad(np.take_along_axis(weights, order, 1), padding)
    weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return np.where(weights > 0, joints, 0), weights
