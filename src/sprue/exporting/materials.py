"""The distinct materials of a scene, with their images."""

import posixpath
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sprue.assets import Material
from sprue.core.arrays import Array
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.exporting.hierarchy import stem
from sprue.exporting.losses import Loss
from sprue.exporting.meshes import SceneMesh
from sprue.formats.images import decode_strips
from sprue.model import Resources
from sprue.model.resources import image_bytes


class _Texture(NamedTuple):
    key: str | None = None
    """The texture's key among the scene's images."""
    alphas: Array = np.ones(1)
    """The values of alpha that occur, from 0 to 1."""


class Materials:
    """Gives meshes that look the same one material, whatever their files call it."""

    def __init__(self) -> None:
        self._names, self._image_names = Names(), Names()
        self._materials: dict[tuple[Material, str | None], Material] = {}
        self._textures: dict[tuple[Resources, str], _Texture] = {}
        self._keys: dict[bytes, str] = {}
        self.losses: list[Loss] = []
        """The textures that could not be read."""

    @property
    def images(self) -> dict[str, bytes]:
        """The files of the materials' textures."""
        return {key: data for data, key in self._keys.items()}

    def of(self, item: SceneMesh) -> Material:
        """Return a mesh's material. An effect is part of its name, so that a shader can be assigned by it."""
        (source,), resources = item.mesh.materials, item.rig.posed.context.resources
        base = self._texture(resources, source.texture) if source.texture else _Texture()
        alphas = base.alphas * source.color[3] * item.mesh.vertices.values("colors")[:, 3].min()
        plain = replace(source.with_keys(lambda key: self._texture(resources, key).key), name="")
        if source.alpha != "mask":
            # Engines sort blended faces poorly, so blending is asked for only where something half shows.
            solid = source.alpha == "opaque" or alphas.min() >= 1
            cut_out = alphas.max() == 1 and np.isin(alphas, (0, 1)).all()
            alpha = "opaque" if solid else "mask" if cut_out else "blend"
            plain = replace(plain, alpha=alpha, alpha_cutoff=Material().alpha_cutoff)
        if (plain, item.effect) not in self._materials:
            file = stem(base.key) if base.key and resources.tree.exists(base.key) else ""
            name = file or source.name or "material"
            name = self._names.claim(f"{name}_{stem(item.effect)}" if item.effect else name)
            self._materials[plain, item.effect] = replace(plain, name=name)
        return self._materials[plain, item.effect]

    def _texture(self, resources: Resources, key: str) -> _Texture:
        """Read a texture once. Equal files share a key, and two trees' files of one name get two."""
        if (resources, key) not in self._textures:
            try:
                strips = decode_strips(data := image_bytes(resources, key), key).rows
                counts = np.sum([np.bincount(rows[..., 3].ravel(), minlength=256) for rows in strips], 0)
                if data not in self._keys:
                    self._keys[data] = self._image_names.claim(*posixpath.splitext(key))
                self._textures[resources, key] = _Texture(self._keys[data], np.flatnonzero(counts) / 255)
            except SprueError as error:
                self._textures[resources, key] = _Texture()
                finding = Finding(Source(key), f"a texture is left out: {error.message}", error.hint)
                self.losses.append(("export-texture-unreadable", finding))
        return self._textures[resources, key]
