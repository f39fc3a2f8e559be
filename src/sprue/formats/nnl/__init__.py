"""NNL's visibility animations, in a file of their own or in an entry of a game's asset container."""

from sprue.formats.nnl.asset import AssetContainer, is_asset, read_container
from sprue.formats.nnl.files import decode, encode_into, is_enclosing
from sprue.formats.nnl.visibility import (
    GROUPS,
    Animation,
    AnimationContainer,
    KeyFrame,
    Track,
    encode,
    from_tracks,
    is_of_type,
    to_tracks,
)

__all__ = [
    "GROUPS",
    "Animation",
    "AnimationContainer",
    "AssetContainer",
    "KeyFrame",
    "Track",
    "decode",
    "encode",
    "encode_into",
    "from_tracks",
    "is_asset",
    "is_enclosing",
    "is_of_type",
    "read_container",
    "to_tracks",
]
