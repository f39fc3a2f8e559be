"""The baked form of a description: its links, rig, clips and animation table."""

from sprue.model.definition import (
    Anim,
    ClipEvent,
    ClipRef,
    Definition,
    LayerOverride,
    Mount,
    Pair,
    VisibilitySidecar,
)
from sprue.model.links import (
    Cover,
    Cut,
    DisabledLayer,
    DisabledMesh,
    Link,
    Morph,
    Override,
    Tint,
    parent_reference,
)
from sprue.model.model import Animation, AnimationKey, Model, MorphSlot
from sprue.model.resources import Bounds, Resources

__all__ = [
    "Anim",
    "Animation",
    "AnimationKey",
    "Bounds",
    "ClipEvent",
    "ClipRef",
    "Cover",
    "Cut",
    "Definition",
    "DisabledLayer",
    "DisabledMesh",
    "LayerOverride",
    "Link",
    "Model",
    "Morph",
    "MorphSlot",
    "Mount",
    "Override",
    "Pair",
    "Resources",
    "Tint",
    "VisibilitySidecar",
    "parent_reference",
]
