"""Joins the rigs of a scene into one asset, which the glTF and FBX writers can save."""

from sprue.exporting.flatten import Flattened, flatten

__all__ = ["Flattened", "flatten"]
