"""Assets and models to and from bytes, and the baked tree that holds them."""

from sprue.pack.assets import pack_asset, unpack_asset
from sprue.pack.models import pack_model, unpack_model

__all__ = ["pack_asset", "pack_model", "unpack_asset", "unpack_model"]
