"""Stores the results of slow work, such as retargeted clips, under the keys of their recipes."""

from collections.abc import Callable, Mapping
from typing import cast

from sprue.assets import Asset
from sprue.core.damage import damage_in
from sprue.core.digests import digest
from sprue.model.recipes import Derived, Recipe, Result
from sprue.pack import assets
from sprue.pack.container import Buffer, Reader, Writer, to_json

KIND = "arrays"


def recipe_key(recipe: Recipe) -> str:
    """Return the name under which a tree keeps the result of a recipe."""
    return digest(type(recipe).__name__, to_json(recipe))


def pack_derived(result: Derived, dialect: str = "") -> bytes:
    """Return the pack of an asset, or of some named arrays."""
    if isinstance(result, Asset):
        return assets.pack_asset(result, dialect)
    writer = Writer()
    return writer.finish(KIND, dialect, {name: writer.add(array) for name, array in result.items()})


def unpack_derived(data: Buffer, name: str) -> Derived:
    """Return what `pack_derived` stored. Whoever uses arrays must check their types and shapes."""
    reader = Reader(data, name)
    if reader.kind == assets.KIND:
        return assets.unpack_asset(data, name)
    with damage_in(name):
        return {
            key: reader.take(number, None) for key, number in reader.content(KIND, dict[str, int]).items()
        }


class DerivedResults:
    """Keeps each result in memory once it has been loaded or made."""

    def __init__(self, load: Callable[[Recipe, Callable[[], Derived]], Derived]) -> None:
        """`load` returns a stored result, or else calls the function that it is given to make one."""
        self._load = load
        self.known: dict[Recipe, Derived] = {}

    def __call__(self, recipe: Recipe, make: Callable[[], Result]) -> Result:
        if recipe not in self.known:
            self.known[recipe] = self._load(recipe, make)
        return cast(Result, self.known[recipe])


def packs_of(results: Mapping[Recipe, Derived], dialect: str) -> dict[str, bytes]:
    """Return the pack of each result, by the key of its recipe."""
    return {recipe_key(recipe): pack_derived(result, dialect) for recipe, result in results.items()}
