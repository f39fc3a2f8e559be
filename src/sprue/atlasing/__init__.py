"""Pure functions that pack the maps of many materials into the pages of one, and that shrink textures.

The faces of each material fall into *islands* of UVs. Islands that lie close together form a *chart*: a
rectangle of texels, which is copied to the same place in the *page* of each map. An island of one colour
needs only a *cell*. Charts are moved and scaled but never turned, so tangents stay as they are.
"""

from sprue.atlasing.asset import atlas_asset
from sprue.atlasing.layout import check_size
from sprue.atlasing.limit import limit_textures, texture_bytes

__all__ = ["atlas_asset", "check_size", "limit_textures", "texture_bytes"]
