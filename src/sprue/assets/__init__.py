"""What a mesh file holds, as plain immutable data, with exact NumPy sampling."""

from sprue.assets.asset import Asset, Note
from sprue.assets.clip import Channel, ChannelPath, Clip, Interpolation, VisibilityTrack
from sprue.assets.drawable import Drawable, Material
from sprue.assets.skeleton import Skeleton

__all__ = [
    "Asset",
    "Channel",
    "ChannelPath",
    "Clip",
    "Drawable",
    "Interpolation",
    "Material",
    "Note",
    "Skeleton",
    "VisibilityTrack",
]
