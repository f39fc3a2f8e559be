"""Check, bake, compose, animate, render and export modular game models."""

from typing import TYPE_CHECKING

from sprue.core.errors import SprueError
from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.api.bake import bake
    from sprue.api.check import check
    from sprue.api.export import ExportReport, export
    from sprue.api.render import render
    from sprue.api.sprites import SpriteReport, sprites
    from sprue.assets import Asset
    from sprue.baking.incremental import BakeReport
    from sprue.baking.tree_check import CheckReport
    from sprue.entities import Entity
    from sprue.formats import read_asset
    from sprue.library import Library, open
    from sprue.rendering.picture import Picture
    from sprue.runtime import Batch, Crowd, Instance

__version__ = "1.0.0"
__all__ = [
    "Asset",
    "BakeReport",
    "Batch",
    "CheckReport",
    "Crowd",
    "Entity",
    "ExportReport",
    "Instance",
    "Library",
    "Picture",
    "SpriteReport",
    "SprueError",
    "bake",
    "check",
    "export",
    "open",
    "read_asset",
    "render",
    "sprites",
]

# Imported on first use, so that `sprue --help` and `sprue.nnl` do not wait for Numba.
# No module of this package may have one of these names, since importing it would replace the name.
_HOMES = {
    "api.bake": ["bake"],
    "api.check": ["check"],
    "api.export": ["export", "ExportReport"],
    "api.render": ["render"],
    "api.sprites": ["sprites", "SpriteReport"],
    "assets": ["Asset"],
    "baking.incremental": ["BakeReport"],
    "baking.tree_check": ["CheckReport"],
    "entities": ["Entity"],
    "formats": ["read_asset"],
    "library": ["open", "Library"],
    "rendering.picture": ["Picture"],
    "runtime": ["Batch", "Crowd", "Instance"],
}
__getattr__ = lazy_names(__name__, {name: home for home, names in _HOMES.items() for name in names})


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
