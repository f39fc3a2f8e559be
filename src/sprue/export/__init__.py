"""Placed instances as one asset, which the glTF and FBX writers can save."""

from sprue.export.scene import Flattened, flatten

__all__ = ["Flattened", "flatten"]
