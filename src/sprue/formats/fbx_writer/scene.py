"""The nodes and settings of an FBX file. Joint 0 of the asset is the file's own root."""

from collections.abc import Iterator, Sequence

import numpy as np

from sprue.assets import Asset, Drawable
from sprue.assets.material import BASE_COLOR
from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION
from sprue.core.arrays import Array
from sprue.formats.fbx_writer.animations import add_stack
from sprue.formats.fbx_writer.document import ROOT, Document, prop, properties
from sprue.formats.fbx_writer.euler import euler_angles
from sprue.formats.fbx_writer.materials import Materials
from sprue.formats.fbx_writer.meshes import WRITTEN_ATTRIBUTES, add_bind_pose, add_geometry
from sprue.formats.fbx_writer.records import Long, Record, fields
from sprue.meshops.hierarchy import top_nodes
from sprue.meshops.writable import for_writing

_INHERIT_WHOLE_MATRIX = 1
_THIRTY_FRAMES_A_SECOND = 6


def write_fbx(asset: Asset, *, interpolated: bool = True) -> bytes:
    """The same bytes for the same asset, in its own units and axes, which the file declares.

    A texture that is one of `asset.images` is embedded, and any other is a path relative to the file.
    Clips that will not be `interpolated` get no key more or fewer than they have.
    """
    asset = for_writing(asset, bare_bones=True)  # a node is a mesh or a bone, not both
    document = Document()
    models = _add_models(document, asset)
    materials = Materials(document, asset.images)
    for drawable in asset.drawables:
        for material in drawable.materials:
            materials.assign(material, models[drawable.joint])
        add_geometry(document, drawable, asset.skeleton, models)
    add_bind_pose(document, asset, models)
    takes = [add_stack(document, clip, asset.skeleton, models, interpolated) for clip in asset.clips.values()]
    return document.encode(_settings(asset), takes)


def unheld(drawables: Sequence[Drawable]) -> Iterator[str]:
    """Yield a sentence for each thing in the drawables' materials and vertices that is not written to FBX."""
    materials = [material for drawable in drawables for material in drawable.materials]
    if any(m.double_sided or m.alpha == "mask" for m in materials):
        yield "FBX cannot mark a material as double-sided or cut out by alpha"
    if any(m.metallic or m.roughness != 1 or any(m.emissive) for m in materials):
        yield "metallic, roughness and emissive factors are not written to FBX"
    if maps := {name for material in materials for name, _ in material.maps} - {BASE_COLOR}:
        yield f"these maps are not written to FBX: {', '.join(sorted(maps))}"
    if attributes := {name for d in drawables for name in d.vertices.attributes} - WRITTEN_ATTRIBUTES:
        yield f"these vertex attributes are not written to FBX: {', '.join(sorted(attributes))}"


def _add_models(document: Document, asset: Asset) -> list[Long]:
    """The id of each joint's node."""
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
        model = document.add(
            "Model", name, kind, *fields(Version=232), placement, *fields(Shading=True, Culling="CullingOff")
        )
        document.connect(model, models[skeleton.parents[joint]])
        if kind != "Mesh":
            flags = fields(TypeFlags="Skeleton" if kind == "LimbNode" else "Null")
            document.connect(document.add("NodeAttribute", name, kind, *flags), model)
        models.append(model)
    return models


def _bones(asset: Asset) -> Array:
    """(J,) bool: each top node that holds a skin's joint, with all below it. Importers make it an armature.

    A lone top node is the armature itself rather than a bone, unless a skin binds it. It has to be a top
    node, since Blender misplaces the meshes of an armature whose parent is turned.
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
    for role, (sign, letter) in zip(("Coord", "Up", "Front"), map(tuple, asset.axes), strict=True):
        axes += [
            prop(f"{role}Axis", "int", "XYZ".index(letter)),
            prop(f"{role}AxisSign", "int", int(f"{sign}1")),
        ]
    centimetres = float(asset.unit_metres * 100)
    return [
        *axes,
        prop("UnitScaleFactor", "double", centimetres),
        prop("OriginalUnitScaleFactor", "double", centimetres),
        prop("TimeMode", "enum", _THIRTY_FRAMES_A_SECOND),
    ]
