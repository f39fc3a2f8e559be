"""Writes the nodes and settings of an FBX file. Joint 0 of the asset is the file's own root."""

from typing import NamedTuple

import numpy as np

from sprue.assets import Asset
from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION
from sprue.core.arrays import Array
from sprue.formats.fbx_writer.animations import add_stack, lines_of
from sprue.formats.fbx_writer.builder import ROOT, FbxBuilder, prop, properties
from sprue.formats.fbx_writer.euler import euler_angles
from sprue.formats.fbx_writer.materials import Materials
from sprue.formats.fbx_writer.meshes import add_bind_pose, add_geometry
from sprue.formats.fbx_writer.records import Long, Record, fields
from sprue.formats.fbx_writer.shapes import add_shapes
from sprue.meshops.hierarchy import top_nodes
from sprue.meshops.rest_limits import within_rest_limits
from sprue.meshops.writable import for_writing

_INHERIT_WHOLE_MATRIX = 1
_THIRTY_FRAMES_A_SECOND = 6


class FbxFile(NamedTuple):
    """An asset as FBX."""

    data: bytes
    crowded: list[str]
    """The names of the clips that may have more key times than FOnline's engine takes."""


def write_fbx(asset: Asset, *, interpolated: bool = True, for_engine: bool = False) -> bytes:
    """Return an asset as an FBX file, always with the same bytes. The file declares the units and axes.

    A texture that is one of `asset.images` is embedded, and any other is a path relative to the file.
    A material with such a path must be one that `MapBaker` has baked, or its factors may be lost.
    If the clips will not be `interpolated` when they play, no key is added or removed. A file `for_engine`
    leaves out the keys that only other programs need, from a clip that would have too many times with them.
    """
    return fbx_file(asset, interpolated=interpolated, for_engine=for_engine).data


def fbx_file(asset: Asset, *, interpolated: bool = True, for_engine: bool = False) -> FbxFile:
    """Return the bytes that `write_fbx` gives for an asset, and the clips that are too long in them."""
    asset = for_writing(asset, bare_bones=True)  # a node is a mesh or a bone, not both
    asset = within_rest_limits(asset)
    fbx = FbxBuilder()
    models = _add_models(fbx, asset)
    materials = Materials(fbx, asset.images)
    shapes: dict[tuple[int, str], Long] = {}
    for drawable in asset.drawables:
        uvs = [materials.assign(each, drawable, models[drawable.joint]).sets for each in drawable.materials]
        shapes |= add_shapes(fbx, drawable, add_geometry(fbx, drawable, uvs, asset.skeleton, models))
    add_bind_pose(fbx, asset, models)
    takes, crowded = [], []
    for clip in asset.clips.values():
        keys = lines_of(clip, asset.skeleton, interpolated, for_engine)
        takes.append(add_stack(fbx, clip, keys, models, shapes, interpolated))
        if keys.crowded:
            crowded.append(clip.name)
    return FbxFile(fbx.encode(_settings(asset), takes), crowded)


def _add_models(fbx: FbxBuilder, asset: Asset) -> list[Long]:
    """Add a node for each joint, and return their ids."""
    skeleton, models = asset.skeleton, [ROOT]
    kinds = np.where(_bones(asset), "LimbNode", "Null").tolist()
    for drawable in asset.drawables:
        kinds[drawable.joint] = "Mesh"
    angles = np.degrees(euler_angles(skeleton.trs[:, ROTATION]))
    for joint in range(1, len(skeleton)):
        name, kind, trs = skeleton.names[joint], kinds[joint], skeleton.trs[joint]
        placement = properties(
            prop("InheritType", "enum", _INHERIT_WHOLE_MATRIX),
            prop("DefaultAttributeIndex", "int", 0),
            prop("Lcl Translation", "Lcl Translation", *trs[TRANSLATION].tolist()),
            prop("Lcl Rotation", "Lcl Rotation", *angles[joint].tolist()),
            prop("Lcl Scaling", "Lcl Scaling", *trs[SCALE].tolist()),
            prop("Visibility", "Visibility", float(asset.visible.get(joint, True))),
        )
        model = fbx.add(
            "Model", name, kind, *fields(Version=232), placement, *fields(Shading=True, Culling="CullingOff")
        )
        fbx.connect(model, models[skeleton.parents[joint]])
        if kind != "Mesh":
            flags = fields(TypeFlags="Skeleton" if kind == "LimbNode" else "Null")
            fbx.connect(fbx.add("NodeAttribute", name, kind, *flags), model)
        models.append(model)
    return models


def _bones(asset: Asset) -> Array:
    """Return (J,) bool: the joints to write as bones, which importers make an armature of.

    They are each top node that holds a skin's joint, with all below it. It has to be a top node, since
    Blender misplaces the meshes of an armature whose parent is turned. A lone top node is the armature
    itself rather than a bone, unless a skin binds it.
    """
    skeleton = asset.skeleton
    bound = np.zeros(len(skeleton), bool)
    for drawable in asset.drawables:
        bound[drawable.joints] |= not drawable.is_rigid
    tops = top_nodes(skeleton)
    holding = np.unique(tops[bound])
    bones = np.isin(tops, holding)
    if len(holding) == 1:
        bones[holding] = bound[holding]
    return bones


def _settings(asset: Asset) -> list[Record]:
    axes = []
    for direction, (sign, letter) in zip(("Coord", "Up", "Front"), map(tuple, asset.axes), strict=True):
        axes += [
            prop(f"{direction}Axis", "int", "XYZ".index(letter)),
            prop(f"{direction}AxisSign", "int", int(f"{sign}1")),
        ]
    centimetres = float(asset.unit_metres * 100)
    return [
        *axes,
        prop("UnitScaleFactor", "double", centimetres),
        prop("OriginalUnitScaleFactor", "double", centimetres),
        prop("TimeMode", "enum", _THIRTY_FRAMES_A_SECOND),
    ]
