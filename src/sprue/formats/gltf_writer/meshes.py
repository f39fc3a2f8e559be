"""Writes drawables as glTF meshes, with their materials and images."""

import posixpath
from collections.abc import Mapping
from functools import reduce
from urllib.parse import quote

import numpy as np

from sprue.assets import ATTRIBUTES, MAPS, Drawable, Material
from sprue.assets.color import to_linear
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array
from sprue.formats.gltf_writer.builder import INDICES, VERTICES, GlbBuilder, Json
from sprue.formats.images import portable_image
from sprue.meshops.select import compacted


class Meshes:
    """Adds meshes to a GLB file. The meshes share equal materials and images."""

    def __init__(self, glb: GlbBuilder, images: Mapping[str, bytes]) -> None:
        self._glb = glb
        self._images = images
        self._textures: dict[str, int] = {}

    def add(self, drawable: Drawable) -> int:
        """Add a mesh with one primitive for each material that has faces, and return its index.

        A primitive has tangents throughout or not at all, so faces that lack them get one of their own.
        """
        with_tangents = drawable.vertices.values("tangents")[drawable.triangles, 3].all(1)
        kinds = drawable.triangle_materials * 2 + with_tangents
        primitives = [self._primitive(drawable, kinds == kind) for kind in np.unique(kinds)]
        return self._glb.share("meshes", {"name": drawable.name, "primitives": primitives})

    def _primitive(self, drawable: Drawable, faces: Array) -> Json:
        store, attributes = self._glb.accessor, {}
        used, indices = compacted(drawable.triangles[faces])
        for name, values in drawable.vertices.attributes.items():
            row, values = ATTRIBUTES[name], values[used]
            if row.kind != "tangent" or values[:, 3].all():
                values = _encoded(values, row.kind)
                attributes[row.gltf] = store(values, "f4", VERTICES, box=row.kind == "point")
        if not drawable.is_rigid:
            joints, weights = _skin_weights(drawable.influences[used], drawable.weights[used])
            for n in range(joints.shape[1] // 4):
                attributes[f"JOINTS_{n}"] = store(joints[:, 4 * n : 4 * n + 4], "u2", VERTICES)
                attributes[f"WEIGHTS_{n}"] = store(weights[:, 4 * n : 4 * n + 4], "f4", VERTICES)
        return {
            "attributes": attributes,
            "indices": store(indices.ravel(), "u2" if len(used) < 0xFFFF else "u4", INDICES),
            "material": self._material(drawable.materials[drawable.triangle_materials[faces][0]]),
        }

    def _material(self, material: Material) -> int:
        surface: Json = {"baseColorFactor": to_linear(np.array(material.color)).tolist()}
        surface["metallicFactor"] = material.metallic or 0
        if material.roughness != 1:
            surface["roughnessFactor"] = material.roughness
        item: Json = {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "alphaMode": material.alpha.upper(),
            "doubleSided": material.double_sided,
        }
        if material.alpha == "mask":
            item["alphaCutoff"] = material.alpha_cutoff
        if any(material.emissive):
            item["emissiveFactor"] = material.emissive
        for name, ref in material.maps:
            *above, key = MAPS[name].split("/")
            if above[:1] == ["extensions"]:
                self._glb.use(above[1])
            place = reduce(lambda json, step: json.setdefault(step, {}), above, item)
            place[key] = {"index": self._texture(ref.key)}
        return self._glb.share("materials", item)

    def _texture(self, name: str) -> int:
        if name not in self._textures:
            image: Json = {"uri": quote(name, errors="surrogateescape")}
            if name in self._images:
                kind, data = portable_image(self._images[name], name)
                image = {
                    "name": posixpath.basename(name).encode(errors="replace").decode(),
                    "mimeType": f"image/{kind}",
                    "bufferView": self._glb.view(data),
                }
            self._textures[name] = self._glb.add("textures", {"source": self._glb.add("images", image)})
        return self._textures[name]


def _encoded(values: Array, kind: str) -> Array:
    """Convert an attribute of some `Attribute.kind` to what glTF demands of it."""
    if kind == "tangent":
        return np.hstack([_directions(values[:, :3]), np.sign(values[:, 3:])])
    return _directions(values) if kind == "normal" else to_linear(values) if kind == "color" else values


def _directions(vectors: Array) -> Array:
    """Return (V, 3) unit vectors. glTF allows no zero, which a face with no area may have."""
    return np.where(vectors.any(1, keepdims=True), normalised(vectors.astype(float)), (0, 1, 0))


def _skin_weights(influences: Array, weights: Array) -> tuple[Array, Array]:
    """Return (V, 4n) joints and weights: heaviest first, summing to 1, no joint twice, and 0 as padding."""
    weights = weights.astype(float).clip(0)
    for column in range(1, weights.shape[1]):
        first = (influences == influences[:, column, None]).argmax(1)
        moved, weights[:, column] = weights[:, column].copy(), 0
        weights[np.arange(len(first)), first] += moved
    weights[~weights.any(1), 0] = 1
    order = np.argsort(-weights, axis=1, kind="stable")[:, : np.count_nonzero(weights, axis=1).max()]
    padding = ((0, 0), (0, -order.shape[1] % 4))
    joints = np.pad(np.take_along_axis(influences, order, 1), padding)
    weights = np.pad(np.take_along_axis(weights, order, 1), padding)
    weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return np.where(weights > 0, joints, 0), weights
