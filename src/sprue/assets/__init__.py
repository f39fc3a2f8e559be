"""What a mesh file holds, as plain immutable data, with exact NumPy sampling."""

from sprue.assets.asset import Asset, Note
from sprue.assets.clip import Channel, ChannelPath, Clip, Curve, Interpolation, VisibilityTrack
from sprue.assets.drawable import Drawable
from sprue.assets.material import MAPS, Material, Placement, Sampler, TextureRef
from sprue.assets.morph import MorphTarget
from sprue.assets.skeleton import Skeleton
from sprue.assets.vertices import ATTRIBUTES, Attribute, Vertices

__all__ = [
    "ATTRIBUTES",
    "MAPS",
    "Asset",
    "Attribute",
    "Channel",
    "ChannelPath",
    "Clip",
    "Curve",
    "Drawable",
    "Interpolation",
    "Material",
    "MorphTarget",
    "Note",
    "Placement",
    "Sampler",
    "Skeleton",
    "TextureRef",
    "Vertices",
    "VisibilityTrack",
]
