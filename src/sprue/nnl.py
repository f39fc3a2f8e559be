"""NNL visibility animations: their bytes, alone or in an asset container, and their tracks."""

from sprue.formats.nnl import (
    Animation,
    AnimationContainer,
    KeyFrame,
    decode,
    encode,
    encode_into,
    from_tracks,
    is_asset,
    is_of_type,
    to_tracks,
)

__all__ = [
    "Animation",
    "AnimationContainer",
    "KeyFrame",
    "decode",
    "encode",
    "encode_into",
    "from_tracks",
    "is_asset",
    "is_of_type",
    "to_tracks",
]
