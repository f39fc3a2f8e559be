"""Check, bake, compose, animate, render and export modular game models."""

from typing import TYPE_CHECKING

from sprue.core.errors import SprueError
from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.api.sprites import SpriteReport, sprites
    from sprue.assets import Asset
    from sprue.entities import Entity
    from sprue.formats import read_asset
    from sprue.library import Library, open
    from sprue.runtime import Batch, Crowd, Instance

__version__ = "1.0.0"
__all__ = [
    "Asset",
    "Batch",
    "Crowd",
    "Entity",
    "Instance",
    "Library",
    "SpriteReport",
    "SprueError",
    "open",
    "read_asset",
    "sprites",
]

# Imported on first use, so that `sprue --help` and `sprue.nnl` do not wait for Numba.
# No module of this package may have one of these names, since importing it would replace the name.
_HOMES = {
    "api.sprites": ["sprites", "SpriteReport"],
    "assets": ["Asset"],
    "entities": ["Entity"],
    "formats": ["read_asset"],
    "library": ["open", "Library"],
    "runtime": ["Batch", "Crowd", "Instance"],
}
__getattr__ = lazy_names(__name__, {name: home for home, names in _HOMES.items() for name in names})


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
