"""The distinct materials of a scene, with their images."""

import msgspec
import numpy as np

from sprue.assets import Material
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.exporting.hierarchy import stem
from sprue.exporting.meshes import SceneMesh
from sprue.model import Resources
from sprue.model.resources import image_bytes


class Materials:
    """Pieces that look the same get one material, whatever their files call it."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._names = Names()
        self._materials: dict[tuple[Material, str | None], Material] = {}
        self._textures: dict[str, tuple[str | None, Array]] = {}
        self._keys: dict[bytes, str] = {}
        self.problems: list[str] = []
        """The textures that could not be read."""

    @property
    def images(self) -> dict[str, bytes]:
        """The files of the materials' textures."""
        return {key: data for data, key in self._keys.items()}

    def of(self, piece: SceneMesh) -> Material:
        """An effect keeps materials apart and is part of their name, so that a shader can be assigned."""
        (source,), colors = piece.mesh.materials, piece.mesh.vertices.values("colors")
        look = source.with_keys(lambda key: self._texture(key)[0])
        look = msgspec.structs.replace(look, name="", alpha="opaque", alpha_cutoff=Material().alpha_cutoff)
        texture, alphas = self._texture(source.texture) if source.texture else (None, np.ones(1))
        alphas = alphas * source.color[3] * colors[:, 3].min()
        if source.alpha == "mask":
            look = msgspec.structs.replace(look, alpha="mask", alpha_cutoff=source.alpha_cutoff)
        elif source.alpha == "blend" and alphas.min() < 1:
            # Engines sort blended faces poorly, so blending is asked for only where something half shows.
            cut_out = alphas.max() == 1 and np.isin(alphas, (0, 1)).all()
            look = msgspec.structs.replace(look, alpha="mask" if cut_out else "blend")
        if (look, piece.effect) not in self._materials:
            embedded = texture is None or not self._resources.tree.exists(texture)
            name = source.name or "material" if embedded else stem(texture or "")
            name = self._names.claim(f"{name}_{stem(piece.effect)}" if piece.effect else name)
            self._materials[look, piece.effect] = msgspec.structs.replace(look, name=name)
        return self._materials[look, piece.effect]

    def _texture(self, key: str) -> tuple[str | None, Array]:
        """The first key that had the same bytes, and the values of alpha that occur, from 0 to 1."""
        if key not in self._textures:
            try:
                alphas = np.flatnonzero(np.bincount(self._resources.texture(key)[..., 3].ravel())) / 255
                self._textures[key] = self._keys.setdefault(image_bytes(self._resources, key), key), alphas
            except SprueError as error:
                self._textures[key] = None, np.ones(1)
                self.problems.append(f"a texture is left out: {error.message}")
        return self._textures[key]
