"""The distinct materials of a scene, with their images."""

import posixpath
from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec.structs import replace

from sprue.assets import Material
from sprue.assets.material import OPACITY, Alpha
from sprue.core.arrays import Array
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.exporting.hierarchy import stem
from sprue.exporting.losses import Loss
from sprue.exporting.meshes import SceneMesh
from sprue.formats.images import check_image, decode_strips
from sprue.formats.loose_maps import MapPacker
from sprue.model import Resources
from sprue.model.resources import image_bytes


class Materials:
    """Gives meshes that look the same one material, whatever their files call it."""

    def __init__(self, *, packs: bool) -> None:
        """With `packs`, loose maps are packed into those of glTF."""
        self._packs = packs
        self._names, self._image_names = Names(), Names()
        self._materials: dict[tuple[Material, str | None], Material] = {}
        self._keys: dict[bytes, str] = {}
        self._files: dict[str, bytes] = {}
        self._packer = MapPacker(self._files.__getitem__)
        self._key: Callable[..., str | None] = cache(self._read)
        self._alphas = cache(self._find_alphas)
        self.losses: list[Loss] = []
        """The textures that could not be read."""

    @property
    def images(self) -> dict[str, bytes]:
        """The files of the materials' textures."""
        keys = (key for material in self._materials.values() for key in material.texture_keys())
        return {key: self._packer.image(key) for key in keys}

    def of(self, item: SceneMesh) -> Material:
        """Return a mesh's material. An effect is part of its name, so that a shader can be assigned by it."""
        (source,), resources = item.mesh.materials, item.rig.posed.context.resources
        plain = replace(source.with_keys(lambda key: self._key(resources, key)), name="")
        file = stem(plain.texture) if plain.texture and resources.tree.exists(plain.texture) else ""
        if source.alpha != "mask":
            plain = replace(plain, alpha=self._alpha(plain, item), alpha_cutoff=Material().alpha_cutoff)
        if self._packs:
            plain = self._packer.packed(plain)
        if (plain, item.effect) not in self._materials:
            # A material that is only its texture is named after that, since its own name is mostly a default.
            name = (source.name if len(source.maps) > 1 else "") or file or source.name or "material"
            name = self._names.claim(f"{name}_{stem(item.effect)}" if item.effect else name)
            self._materials[plain, item.effect] = replace(plain, name=name)
        return self._materials[plain, item.effect]

    def _alpha(self, material: Material, item: SceneMesh) -> Alpha:
        """Return the simplest mode that shows a mesh rightly. Engines sort blended faces poorly."""
        if material.alpha == "opaque":
            return "opaque"
        key = (self._packer.packed(material) if material.map(OPACITY) else material).texture
        alphas = (self._alphas(key) if key else np.ones(1)) * material.color[3]
        alphas *= item.mesh.vertices.values("colors")[:, 3].min()
        cut_out = alphas.max() == 1 and np.isin(alphas, (0, 1)).all()
        return "opaque" if alphas.min() >= 1 else "mask" if cut_out else "blend"

    def _read(self, resources: Resources, key: str) -> str | None:
        """Return a texture's key in the scene. Equal files share one, and two files of one name get two."""
        try:
            check_image(data := image_bytes(resources, key), key)
        except SprueError as error:
            finding = Finding(Source(key), f"a texture is left out: {error.message}", error.hint)
            self.losses.append(("export-texture-unreadable", finding))
            return None
        if data not in self._keys:
            self._keys[data] = self._image_names.claim(*posixpath.splitext(key))
            self._files[self._keys[data]] = data
        return self._keys[data]

    def _find_alphas(self, key: str) -> Array:
        """Return the values of alpha that occur in an image, from 0 to 1."""
        strips = decode_strips(self._packer.image(key), key).rows
        counts = np.sum([np.bincount(rows[..., 3].ravel(), minlength=256) for rows in strips], 0)
        return np.flatnonzero(counts) / 255
