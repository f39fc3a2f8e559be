"""Recipes for slow work. A tree does each once, caches the result by content, and stores it in a bake."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

import msgspec

from sprue.assets import Asset
from sprue.core.arrays import Array
from sprue.core.settings import Settings
from sprue.core.wildcards import matching
from sprue.retargeting import BoneMap, retargeted

Derived = Asset | Mapping[str, Array]
"""The result of a recipe."""
Result = TypeVar("Result", bound=Derived)


class Recipe(Protocol):
    """A frozen struct that holds everything on which a result depends, but for the contents of its files."""

    @property
    def files(self) -> tuple[str, ...]:
        """The mesh files and the textures that the result is made from."""


class Derive(Protocol):
    """Returns the result of a recipe, and calls `make` only if it is not at hand."""

    def __call__(self, recipe: Recipe, make: Callable[[], Result]) -> Result: ...


class Retarget(msgspec.Struct, frozen=True, omit_defaults=True):
    """The recipe for the clips of one file on the skeleton of another."""

    file: str
    mesh: str
    file_bones: tuple[tuple[str, str], ...] = ()
    """What `[retarget]` says about the file."""
    mesh_bones: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, settings: Settings, file: str, mesh: str) -> "Retarget":
        """Return the recipe with the tables of `[retarget]` that match its files. Later tables win."""

        def bones(path: str) -> tuple[tuple[str, str], ...]:
            tables = (table for pattern, table in settings.retarget.items() if matching(pattern, [path]))
            return tuple({key: name for table in tables for key, name in table.items()}.items())

        return cls(file, mesh, bones(file), bones(mesh))

    @property
    def files(self) -> tuple[str, ...]:
        """The file of clips, and the mesh."""
        return self.file, self.mesh

    def bone_map(self, asset: Callable[[str], Asset]) -> BoneMap:
        """Pair the joints of the two files. `asset` returns the baked form of each."""
        return BoneMap(asset(self.file), asset(self.mesh), dict(self.file_bones), dict(self.mesh_bones))

    def make(self, asset: Callable[[str], Asset]) -> Asset:
        """Return the retargeted clips, by their names in the file."""
        return retargeted(self.bone_map(asset), self.file)
