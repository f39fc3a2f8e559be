"""Check, bake, compose, animate, render and export modular game models."""

from typing import TYPE_CHECKING

from sprue.core.errors import SprueError
from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.assets import Asset
    from sprue.entities import Entity
    from sprue.formats import read_asset
    from sprue.library import Library, open
    from sprue.runtime import Batch, Crowd, Instance

__version__ = "1.0.0"
__all__ = ["Asset", "Batch", "Crowd", "Entity", "Instance", "Library", "SprueError", "open", "read_asset"]

# Imported on first use, so that `sprue --help` and `sprue.nnl` do not wait for Numba.
__getattr__ = lazy_names(
    __name__,
    {"Asset": "assets", "Entity": "entities", "read_asset": "formats"}
    | dict.fromkeys(["Library", "open"], "library")
    | dict.fromkeys(["Batch", "Crowd", "Instance"], "runtime"),
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
