"""The front door: opens a tree, caches, and hands out instances, crowds and entities."""

from sprue.library.library import Library
from sprue.library.opening import open

__all__ = ["Library", "open"]
