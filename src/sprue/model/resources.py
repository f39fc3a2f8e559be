"""What the runtime needs from a tree, whether that is a source tree or a baked one."""

from collections.abc import Mapping
from typing import Protocol

from sprue.assets import Asset
from sprue.core.arrays import Doubles, Pixels
from sprue.core.settings import Settings
from sprue.core.tree import Tree
from sprue.model.model import Model
from sprue.model.recipes import Derive


class Bounds(Protocol):
    """The padded (2, 3) boxes of one model, before its own links' transforms."""

    @property
    def aggregate(self) -> Doubles:
        """The box around every mapped clip, or around the rest pose if there is none."""

    @property
    def view(self) -> Doubles:
        """The box around the clip that the model idles in."""

    def clip(self, clip: int) -> Doubles:
        """Return the box around one of `Model.measured_clips`, which start with `Model.clips`."""

    def link(self, link: int, clip: int | None = None) -> Doubles:
        """Return the box around a link's child, through one of the parent's clips or through all."""

    def with_morphs(self, weights: Mapping[str, float]) -> "Bounds":
        """Return the boxes that the model has while these weights overrule its clips and `Morph` lines."""


class Resources(Protocol):
    """Baked things by resource path. Each is made on first use and then shared. Faults are `SprueError`s."""

    @property
    def settings(self) -> Settings: ...

    @property
    def tree(self) -> Tree:
        """Every resource path, and the bytes of those that are not converted, such as Lua files."""

    @property
    def derived(self) -> Derive:
        """Returns the result of slow work, such as retargeting, from the cache or the bake if it is there."""

    def model(self, path: str) -> Model:
        """Return the model of a description, or of a bare mesh file."""

    def asset(self, path: str) -> Asset:
        """Return a mesh file as the dialect and settings have it.

        Drawables are ordered by depth and then by file order, have at most `bones_per_vertex` influences,
        and name their textures by key.
        """

    def texture(self, key: str) -> Pixels:
        """Return (height, width, 4) RGBA. A key is a resource path, or `mesh#name` if it is embedded."""

    def bounds(self, model: Model) -> Bounds:
        """Return the boxes of a model."""


def image_bytes(resources: Resources, key: str) -> bytes:
    """Return the image file behind a texture key. Paths and names may have a `#` of their own."""
    if not resources.tree.exists(key):
        for cut in (index for index, character in enumerate(key) if character == "#"):
            mesh, name = key[:cut], key[cut + 1 :]
            if resources.tree.exists(mesh) and name in resources.asset(mesh).images:
                return resources.asset(mesh).images[name]
    return resources.tree.read(key)
