"""Drawables as glTF meshes, with their materials and images."""

import posixpath
from collections.abc import Mapping
from urllib.parse import quote

import numpy as np

from sprue.assets import Drawable, Material
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array
from sprue.formats.gltf_writer.document import INDICES, VERTICES, Document, Json
from sprue.formats.portable_images import portable_image
from sprue.meshops.rebuild import is_rigid


class Meshes:
    """Adds meshes to a document. They share equal materials and images."""

    def __init__(self, document: Document, images: Mapping[str, bytes]) -> None:
        self._document = document
        self._images = images
        self._textures: dict[str, int] = {}

    def add(self, drawable: Drawable) -> int:
        """One primitive for each material that has faces."""
        primitives = [self._primitive(drawable, index) for index in np.unique(drawable.triangle_materials)]
        return self._document.share("meshes", {"name": drawable.name, "primitives": primitives})

    def _primitive(self, drawable: Drawable, material: int) -> Json:
        store = self._document.accessor
        used, indices = np.unique(
            drawable.triangles[drawable.triangle_materials == material], return_inverse=True
        )
        attributes = {
            "POSITION": store(drawable.positions[used], "f4", VERTICES, box=True),
            "NORMAL": store(_directions(drawable.normals[used]), "f4", VERTICES),
            "TEXCOORD_0": store(drawable.uvs[used], "f4", VERTICES),
        }
        if drawable.colors is not None:
            attributes["COLOR_0"] = store(_linear(drawable.colors[used]), "f4", VERTICES)
        if drawable.tangents is not None and (tangents := drawable.tangents[used]).any():
            sides = np.where(tangents[:, 3:] < 0, -1, 1)
            attributes["TANGENT"] = store(np.hstack([_directions(tangents[:, :3]), sides]), "f4", VERTICES)
        if not is_rigid(drawable):
            joints, weights = _skin_weights(drawable.influences[used], drawable.weights[used])
            for n in range(joints.shape[1] // 4):
                attributes[f"JOINTS_{n}"] = store(joints[:, 4 * n : 4 * n + 4], "u2", VERTICES)
                attributes[f"WEIGHTS_{n}"] = store(weights[:, 4 * n : 4 * n + 4], "f4", VERTICES)
        return {
            "attributes": attributes,
            "indices": store(indices.ravel(), "u2" if len(used) < 0xFFFF else "u4", INDICES),
            "material": self._material(drawable.materials[material]),
        }

    def _material(self, material: Material) -> int:
        surface: Json = {"baseColorFactor": _linear(np.array(material.color)).tolist(), "metallicFactor": 0}
        if material.texture:
            surface["baseColorTexture"] = {"index": self._texture(material.texture)}
        item: Json = {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "alphaMode": material.alpha.upper(),
            "doubleSided": material.double_sided,
        }
        if material.alpha == "mask":
            item["alphaCutoff"] = material.alpha_cutoff
        return self._document.share("materials", item)

    def _texture(self, name: str) -> int:
        if name not in self._textures:
            image: Json = {"uri": quote(name, errors="surrogateescape")}
            if name in self._images:
                kind, data = portable_image(self._images[name], name)
                image = {
                    "name": posixpath.basename(name).encode(errors="replace").decode(),
                    "mimeType": f"image/{kind}",
                    "bufferView": self._document.view(data),
                }
            self._textures[name] = self._document.add(
                "textures", {"source": self._document.add("images", image)}
            )
        return self._textures[name]


def _directions(vectors: Array) -> Array:
    """(V, 3) unit vectors. glTF allows no zero, which a face with no area may have."""
    return np.where(vectors.any(1, keepdims=True), normalised(vectors.astype(float)), (0, 1, 0))


def _linear(colors: Array) -> Array:
    """(..., 4) sRGB and alpha to linear light and alpha."""
    colors = colors.astype(float).clip(0, 1)
    rgb = colors[..., :3]
    colors[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return colors.clip(0, 1)


def _skin_weights(influences: Array, weights: Array) -> tuple[Array, Array]:
    """Both (V, 4n): heaviest first, summing to 1, with no joint twice, and joint 0 for no weight."""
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
