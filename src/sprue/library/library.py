"""An open tree, and the instances, crowds and entities that are made from it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sprue.core.arguments import wrong
from sprue.core.arrays import Pixels, frozen
from sprue.core.files import AnyPath
from sprue.core.layers import LayerChoice, LayerChoices
from sprue.core.tree import join
from sprue.formats.images import decode_image
from sprue.model import Model, Resources

if TYPE_CHECKING:
    from sprue.entities import Entity, Fleet
    from sprue.entities.catalog import Catalog
    from sprue.runtime import Context, Crowd, Instance

_PAGES_KEPT = 16
"""So many pages of outfits' atlases are kept as pixels, and the others only as files."""


class Library:
    """An open tree, as `sprue.open` returns it. All that it creates shares the files it has loaded."""

    def __init__(self, root: Path, resources: Resources) -> None:
        self.root = root
        self.resources = resources
        self.settings = resources.settings
        self._page = lru_cache(_PAGES_KEPT)(_decoded)

    def __repr__(self) -> str:
        return f"<Library {self.root}>"

    @cached_property
    def context(self) -> "Context":
        """The caches that instances and crowds share. It is made on first use, as it imports Numba."""
        from sprue.runtime import Context

        return Context(self.resources)

    @cached_property
    def catalog(self) -> "Catalog":
        """The tree's Lua Models and Objects. Its Lua files are all run on first use, in one Lua state."""
        from sprue.entities.catalog import Catalog

        return Catalog(self.context)

    def model(self, path: AnyPath) -> Model:
        """Return the baked form of a description or a mesh file, by its `path` within the root.

        Raises `SprueError` if the file is missing, and `ContentError` if it has errors.
        """
        if not isinstance(path, str | os.PathLike):
            raise wrong(path, "path", "the path of a model")
        return self.resources.model(join("", os.fspath(path)))

    def instance(self, path: AnyPath, layers: LayerChoice | None = None) -> "Instance":
        """Create an instance of the model at `path`, stopped at the start of its first `Anim`.

        `layers` maps layers to values, each by name or number. A wrong path or layer raises `SprueError`.
        """
        from sprue.runtime import Instance

        return Instance(self.context, self.model(path), layers)

    def crowd(self, path: AnyPath, count: int, layers: LayerChoices | None = None) -> "Crowd":
        """Create a crowd of `count` members of the model at `path`, who wear `layers` as in `Crowd.add`.

        A wrong path, count or layer raises `SprueError`.
        """
        from sprue.runtime import Crowd

        return Crowd(self.context, self.model(path), count, layers)

    def spawn(self, name: str, seed: int = 0) -> "Entity":
        """Create an Entity of the Lua Object `name`. One `seed` always gives the same random choices.

        An unknown name or a faulty script raises `SprueError`.
        """
        return self.catalog.spawn(name, seed)

    def fleet(self, entities: Iterable["Entity"] = ()) -> "Fleet":
        """Create a fleet of some of this library's Entities, which are then moved, updated and drawn at once.

        Anything but such an Entity, or one that is in another fleet, raises `SprueError`.
        """
        from sprue.entities import Fleet

        return Fleet(self.context, entities)

    def restore(self, save: str | bytes) -> "Entity":
        """Create the Entity that `Entity.save` wrote. A damaged or newer `save` raises `SprueError`."""
        return self.catalog.restore(save)

    @property
    def speed(self) -> float:
        """The factor on the clock of every instance, crowd and entity of this library."""
        return self.context.speed

    @speed.setter
    def speed(self, value: float) -> None:
        self.context.speed = value

    def set_atlas(self, places: Mapping[str, tuple[str, Sequence[float]]]) -> None:
        """Map texture keys to an atlas: a page, and (left, top, width, height) from 0 to 1.

        Batches then merge by page, and their UVs point into it. An empty mapping undoes that.
        """
        self.context.outfits.set_atlas(places)

    def pack_textures(self, size: int | None) -> None:
        """Pack the textures of each outfit into pages of at most `size` pixels a side. `None` undoes that.

        Batches then merge by page, and `texture` returns the pages. The draws of `frame` keep their own
        textures, since outfits share them. A wrong `size` raises `UsageError`, as does reading the batches
        of an outfit that it is too small for.
        """
        from sprue.atlasing import check_size  # few programs need that package

        self.context.outfits.pack_textures(None if size is None else check_size(size, "size"))

    def texture(self, key: str) -> Pixels:
        """Return the read-only (height, width, 4) RGBA pixels of a `key` from a batch's `textures`."""
        if not isinstance(key, str):
            raise wrong(key, "key", "the key of a texture", "a batch has None in a slot that is empty")
        if "context" in vars(self) and key in self.context.outfits.pages:
            return self._page(key, self.context.outfits.pages[key])
        return self.resources.texture(key)


def _decoded(key: str, data: bytes) -> Pixels:
    return frozen(decode_image(data, key), np.uint8)
