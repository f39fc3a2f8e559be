"""Opens a tree, and creates instances, crowds and entities that share what has been loaded from it."""

from sprue.library.library import Library
from sprue.library.opening import open

__all__ = ["Library", "open"]
