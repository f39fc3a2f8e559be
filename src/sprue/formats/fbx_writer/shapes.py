"""Writes morph targets as FBX blend shapes."""

import numpy as np

from sprue.assets import Drawable, MorphTarget
from sprue.formats.fbx_writer.builder import FbxBuilder, prop, properties
from sprue.formats.fbx_writer.records import Long, fields

WEIGHT = "DeformPercent"
"""The property of a blend shape's channel that holds its weight."""
FULL_WEIGHT = 100.0


def add_shapes(fbx: FbxBuilder, drawable: Drawable, geometry: Long) -> dict[tuple[int, str], Long]:
    """Add a drawable's morph targets. Return the id of each one's channel, by its node and its name."""
    if not drawable.morphs:
        return {}
    deformer = fbx.add("Deformer", drawable.name, "BlendShape", *fields(Version=100))
    fbx.connect(deformer, geometry)
    channels = {}
    for target in drawable.morphs:
        weight = float(target.weight) * FULL_WEIGHT
        channels[drawable.joint, target.name] = channel = fbx.add(
            "Deformer",
            target.name,
            "BlendShapeChannel",
            *fields(Version=100),
            properties(prop(WEIGHT, "Number", weight)),  # ufbx reads the property, and Blender the field
            *fields(DeformPercent=weight, FullWeights=np.array([FULL_WEIGHT])),
        )
        fbx.connect(channel, deformer)
        fbx.connect(_add_shape(fbx, target), channel)
    return channels


def _add_shape(fbx: FbxBuilder, target: MorphTarget) -> Long:
    if not len(target.rows):  # Blender fails on a shape with no vertices
        target = MorphTarget(target.name, np.zeros(1, np.int32), {"positions": np.zeros((1, 3), np.float32)})
    moves, turns = (target.changes(name).astype(float) for name in ("positions", "normals"))
    arrays = fields(Version=100, Indexes=target.rows, Vertices=moves, Normals=turns)
    return fbx.add("Geometry", target.name, "Shape", *arrays)
