"""An open tree."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sprue.core.arrays import Pixels
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice
from sprue.core.tree import join
from sprue.model import Model, Resources

if TYPE_CHECKING:
    from sprue.entities import Catalog, Entity
    from sprue.runtime import Context, Crowd, Instance


class Library:
    """Hands out live things, which share whatever it has loaded. `sprue.open` makes one."""

    def __init__(self, root: Path, resources: Resources) -> None:
        self.root = root
        self.resources = resources
        self.settings = resources.settings

    def __repr__(self) -> str:
        return f"<Library {self.root}>"

    @cached_property
    def context(self) -> "Context":
        """What its instances and crowds share. Checking a tree needs none, nor Numba."""
        from sprue.runtime import Context

        return Context(self.resources)

    @cached_property
    def catalog(self) -> "Catalog":
        """Its Lua files, which are all run on first use, in one Lua state."""
        from sprue.entities import Catalog

        return Catalog(self.context)

    def model(self, path: str | os.PathLike[str]) -> Model:
        """The baked form of a description or a mesh file, by its path within the root."""
        if not isinstance(path, str | os.PathLike):
            raise SprueError(f"{path!r} is not the path of a model")
        return self.resources.model(join("", os.fspath(path)))

    def instance(self, path: str | os.PathLike[str], layers: LayerChoice | None = None) -> "Instance":
        """A live model, frozen at the start of its first `Anim`."""
        from sprue.runtime import Instance

        return Instance(self.context, self.model(path), layers)

    def crowd(self, path: str | os.PathLike[str], count: int, layers: LayerChoice | None = None) -> "Crowd":
        """Many instances of one model, driven as arrays."""
        from sprue.runtime import Crowd

        return Crowd(self.context, self.model(path), count, layers)

    def spawn(self, name: str, seed: int = 0) -> "Entity":
        """An Entity of a Lua Object. One seed always gives the same variants and random values."""
        return self.catalog.spawn(name, seed)

    def restore(self, save: str | bytes) -> "Entity":
        """The Entity that `Entity.save` wrote."""
        return self.catalog.restore(save)

    @property
    def speed(self) -> float:
        """Multiplies the clock of everything that it has handed out."""
        return self.context.speed

    @speed.setter
    def speed(self, value: float) -> None:
        self.context.speed = value

    def set_atlas(self, places: Mapping[str, tuple[str, Sequence[float]]]) -> None:
        """Say where textures lie: for each key, its page and its (left, top, width, height) from 0 to 1.

        Batches then merge by page, and their UVs point into it. An empty mapping undoes that.
        """
        self.context.outfits.set_atlas(places)

    def texture(self, key: str) -> Pixels:
        """(height, width, 4) RGBA pixels of one of a batch's `textures`."""
        if not isinstance(key, str):
            raise SprueError(
                f"{key!r} is not the key of a texture", "a batch has None in a slot that is empty"
            )
        return self.resources.texture(key)
