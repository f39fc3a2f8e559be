"""NNL visibility animations: recognise, read and write their files, and convert them to and from tracks."""

from sprue.formats.nnl import (
    Animation,
    AnimationContainer,
    KeyFrame,
    decode,
    encode,
    from_tracks,
    is_of_type,
    to_tracks,
)

__all__ = [
    "Animation",
    "AnimationContainer",
    "KeyFrame",
    "decode",
    "encode",
    "from_tracks",
    "is_of_type",
    "to_tracks",
]
