"""Converts glTF primitives and skins to drawables."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile

import numpy as np

from sprue.assets import ATTRIBUTES, Drawable
from sprue.assets.color import to_srgb
from sprue.assets.transforms import area_normals, normalised
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats import skins
from sprue.formats.geometry import Faces, check_range, clamped_colors, make_drawable, take
from sprue.formats.gltf import schema
from sprue.formats.gltf.file import GltfFile, pick
from sprue.formats.gltf.materials import Materials, PlacedMaterial
from sprue.formats.gltf.morphs import default_weights, read_targets, with_flat_normals
from sprue.formats.polygons import note_lines
from sprue.meshops.merge import merge, weld

_TRIANGLES, _STRIP = 4, 5


class Meshes:
    """Builds the drawables of one file. `joints` gives the joint of every node."""

    def __init__(self, gltf: GltfFile, joints: Sequence[int]) -> None:
        self.materials = Materials(gltf)
        self._gltf = gltf
        self._reading = gltf.reading
        self._joints = joints
        drawn = [pick(gltf.root.meshes, n.mesh, "mesh") for n in gltf.root.nodes if n.mesh is not None]
        limits.MESH_PARTS.check(sum(len(mesh.primitives) for mesh in drawn), self._reading.path)

    def drawable(self, node: schema.Node, joint: int) -> Drawable | None:
        """Merge the primitives of a node's mesh into a drawable, or return `None` if it has no triangle."""
        if node.mesh is None:
            return None
        mesh = pick(self._gltf.root.meshes, node.mesh, "mesh")
        weights = default_weights(self._gltf, node, mesh)
        parts = [part for each in mesh.primitives if (part := self._part(each, node, joint, weights))]
        return merge(parts) if parts else None

    def _part(
        self, primitive: schema.Primitive, node: schema.Node, joint: int, weights: Mapping[str, float]
    ) -> Drawable | None:
        if primitive.mode < _TRIANGLES:
            note_lines(node.name, self._reading)
            return None
        if "POSITION" not in primitive.attributes or not len(corners := self._corners(primitive)):
            return None
        rows, triangles = np.unique(corners, return_inverse=True)
        self._reading.spend(limits.VERTICES, len(rows))
        placed = self.materials[primitive.material]
        vertices = self._vertices(primitive, rows, placed, node.name)
        skin = self._skin(primitive, rows, node, joint)
        morphs = read_targets(self._gltf, primitive, rows, weights)
        if "NORMAL" not in primitive.attributes:  # the format then asks for flat shading
            sources, points = triangles.ravel(), vertices["positions"][triangles.reshape(-1, 3)]
            normals = np.repeat(normalised(area_normals(points.astype(float))), 3, axis=0)
            morphs = [with_flat_normals(self._gltf, each.take(sources, len(rows)), points) for each in morphs]
            apart = np.zeros(len(sources))  # faces that a target turns share no vertex
            for target in morphs:
                apart[target.rows] = target.rows // 3 + 1
            firsts, triangles = weld(sources, normals, apart)
            morphs = [target.take(firsts, len(sources)) for target in morphs]
            self._reading.spend(limits.VERTICES, len(firsts) - len(rows))
            vertices = take(vertices, sources[firsts]) | {"normals": normals[firsts]}
            vertices.pop("tangents", None)
            skin = skin.take(sources[firsts])
        faces = Faces(triangles.reshape(-1, 3), [placed.material])
        return make_drawable(node.name, joint, vertices, faces, skin, morphs=morphs)

    def _corners(self, primitive: schema.Primitive) -> Array:
        """Return a primitive's (T, 3) triangles, from a list, a strip or a fan."""
        accessors = self._gltf.root.accessors
        counts = {pick(accessors, index, "accessor").count for index in primitive.attributes.values()}
        if len(counts) > 1:
            raise MalformedError("the attributes of a primitive differ in length")
        vertices = counts.pop()
        length = (
            vertices if primitive.indices is None else pick(accessors, primitive.indices, "accessor").count
        )
        self._reading.spend(limits.TRIANGLES, length // 3 if primitive.mode == _TRIANGLES else length)
        if primitive.indices is None:
            order = np.arange(length)
        else:
            order = check_range(self._gltf.integers(primitive.indices, "SCALAR")[:, 0], vertices, "vertex")
        if primitive.mode == _TRIANGLES:
            if length % 3:
                raise MalformedError(f"{length} corners do not make whole triangles")
            return order.reshape(-1, 3)
        step = np.arange(max(length - 2, 0))
        if primitive.mode == _STRIP:
            return order[np.column_stack([step, step + 1 + step % 2, step + 2 - step % 2])]
        return order[np.column_stack([step + 1, step + 2, step * 0])]

    def _vertices(
        self, primitive: schema.Primitive, rows: Array, placed: PlacedMaterial, node: str
    ) -> dict[str, Array]:
        """Read some rows of each attribute in `ATTRIBUTES` that the primitive has, and note the others."""
        found = {}
        unread = {
            key: i for key, i in primitive.attributes.items() if not key.startswith(("JOINTS_", "WEIGHTS_"))
        }
        for name, row in ATTRIBUTES.items():
            key = f"TEXCOORD_{placed.far_sets[name]}" if name in placed.far_sets else row.gltf
            if (index := unread.pop(key, None)) is None:
                continue
            types = ("VEC3", "VEC4") if row.kind == "color" else (schema.TYPE_OF_WIDTH[len(row.default)],)
            values = self._gltf.floats(index, *types, rows=rows)
            if row.kind == "color":
                opaque = np.pad(values, ((0, 0), (0, 4 - values.shape[1])), constant_values=1)
                values = to_srgb(clamped_colors(opaque, node, self._reading))
            elif row.kind == "normal":
                values = normalised(values)
            found[name] = values
        for key in unread:
            self._reading.note("mesh-extras-dropped", "these vertex attributes are not read: {}", key)
        return found

    def _skin(self, primitive: schema.Primitive, rows: Array, node: schema.Node, joint: int) -> skins.Skin:
        attributes, own = primitive.attributes, skins.Binding(joint)
        sets = [*takewhile(lambda n: f"JOINTS_{n}" in attributes and f"WEIGHTS_{n}" in attributes, count())]
        if node.skin is None or not sets:
            return skins.rigid(len(rows), own)
        self._reading.spend(limits.WEIGHTS, len(rows) * len(sets) * 4)
        slots = np.hstack([self._gltf.integers(attributes[f"JOINTS_{n}"], "VEC4")[rows] for n in sets])
        amounts = np.hstack([self._gltf.floats(attributes[f"WEIGHTS_{n}"], "VEC4", rows=rows) for n in sets])
        vertices, columns = np.nonzero(amounts)
        used, numbers = np.unique(slots[vertices, columns], return_inverse=True)
        bindings = self._bindings(pick(self._gltf.root.skins, node.skin, "skin"), used)
        weights = skins.Weights(vertices, numbers, amounts[vertices, columns])
        return skins.weighted(len(rows), weights, bindings, own, node.name, self._reading)

    def _bindings(self, skin: schema.Skin, used: Array) -> skins.Bindings:
        nodes = [pick(skin.joints, slot, "skin joint") for slot in used.tolist()]
        joints = [pick(self._joints, node, "node") for node in nodes]
        if (index := skin.inverse_bind_matrices) is None:
            return skins.Bindings(joints, np.tile(skins.IDENTITY, (len(joints), 1, 1)))
        check_range(used, len(self._gltf.stored(index, "MAT4")), "inverse bind matrix")
        offsets = self._gltf.floats(index, "MAT4", rows=used).reshape(-1, 4, 4).transpose(0, 2, 1)
        offsets[:, 3] = 0, 0, 0, 1  # as the format demands, and as a shader would take it
        return skins.Bindings(joints, offsets)
