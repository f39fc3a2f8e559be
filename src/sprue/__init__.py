"""Check, bake, compose, animate, render and export modular game models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sprue.core.errors import SprueError

if TYPE_CHECKING:
    from sprue.formats import read_asset
    from sprue.library import Library, open

__version__ = "1.0.0"
__all__ = ["Library", "SprueError", "open", "read_asset"]

# Imported on first use, so that `sprue --help` and `sprue.nnl` do not wait for Numba.
_HOMES = {"Library": "sprue.library", "open": "sprue.library", "read_asset": "sprue.formats"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sprue' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
