"""NNL visibility animations: recognise, read, write, and convert to and from simple tracks."""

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
