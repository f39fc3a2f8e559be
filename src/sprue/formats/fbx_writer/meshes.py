"""Writes drawables as FBX geometry, with their skins."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Asset, Drawable, Placement, Skeleton
from sprue.assets.material import UV_SETS
from sprue.core.arrays import Array, Doubles
from sprue.formats.fbx_writer.builder import FbxBuilder
from sprue.formats.fbx_writer.records import Long, Record, fields
from sprue.formats.fbx_writer.uv_sets import set_name

WRITTEN_ATTRIBUTES = {"positions", "normals", "colors", "tangents", *UV_SETS}


def add_geometry(
    fbx: FbxBuilder,
    drawable: Drawable,
    uvs: Sequence[Sequence[Placement]],
    skeleton: Skeleton,
    models: Sequence[Long],
) -> Long:
    """Add a drawable and its skin, and return its id.

    `uvs` has the `UvLayout.sets` of each of its materials, and `models` the id of each joint's node.
    """
    corners = drawable.triangles.copy()
    corners[:, 2] = ~corners[:, 2]  # which marks the end of a face
    first, *further = (_uv_element(drawable, uvs, number) for number in range(max(map(len, uvs))))
    normals, *others = _first_elements(drawable)
    layers = [[normals, first, *others], *([element] for element in further)]
    geometry = fbx.add(
        "Geometry",
        drawable.name,
        "Mesh",
        *fields(GeometryVersion=124, Vertices=drawable.positions.astype(float), PolygonVertexIndex=corners),
        *(element for elements in layers for element in elements),
        *(_layer(number, elements) for number, elements in enumerate(layers)),
    )
    fbx.connect(geometry, models[drawable.joint])
    if not drawable.is_rigid:
        fbx.connect(_add_skin(fbx, drawable, skeleton, models), geometry)
    return geometry


def add_bind_pose(fbx: FbxBuilder, asset: Asset, models: Sequence[Long]) -> None:
    """Add a bind pose that repeats the clusters' matrices, for importers that look for them there."""
    matrices: dict[int, Doubles] = {}
    for drawable in asset.drawables:
        if not drawable.is_rigid:
            matrices[drawable.joint] = asset.skeleton.rest_world[drawable.joint]
            matrices = (
                dict(zip(drawable.joints.tolist(), _bound_at(drawable, asset.skeleton), strict=True))
                | matrices
            )
    nodes = [Record("PoseNode", (), fields(Node=models[j], Matrix=matrices[j].T)) for j in sorted(matrices)]
    if nodes:
        fbx.add("Pose", "", "BindPose", *fields(Type="BindPose", Version=100, NbPoseNodes=len(nodes)), *nodes)


def _layer(number: int, elements: Sequence[Record]) -> Record:
    listed = [Record("LayerElement", (), fields(Type=each.name, TypedIndex=number)) for each in elements]
    return Record("Layer", (number,), [*fields(Version=100), *listed])


def _element(
    kind: str, mapping: str, reference: str, layer: int = 0, name: str = "", /, **arrays: Array
) -> Record:
    header = fields(
        Version=101, Name=name, MappingInformationType=mapping, ReferenceInformationType=reference
    )
    return Record(f"LayerElement{kind}", (layer,), [*header, *fields(**arrays)])


def _uv_element(drawable: Drawable, uvs: Sequence[Sequence[Placement]], number: int) -> Record:
    """Return one set of UVs. The faces of a material that has fewer sets repeat their first."""
    placements = [sets[number if number < len(sets) else 0] for sets in uvs]
    distinct = list(dict.fromkeys(placements))
    table = np.concatenate([drawable.vertices.placed(placement) for placement in distinct], dtype=float)
    starts = np.array([*map(distinct.index, placements)], np.int32) * len(drawable.vertices)
    corners = (drawable.triangles + starts[drawable.triangle_materials, None]).ravel()
    if len(distinct) > 1:
        used, corners = np.unique(corners, return_inverse=True)
        table = table[used]
    table = table * (1, -1) + (0, 1)  # FBX has the origin at the bottom left
    header = "UV", "ByPolygonVertex", "IndexToDirect", number, set_name(number)
    return _element(*header, UV=table, UVIndex=corners.astype(np.int32))


def _first_elements(drawable: Drawable) -> list[Record]:
    """Return the normals, and what else the first layer has besides UVs."""
    corners = drawable.triangles.ravel()
    elements = [
        _element("Normal", "ByPolygonVertex", "Direct", Normals=drawable.normals[corners].astype(float)),
        _element("Material", "ByPolygon", "IndexToDirect", Materials=drawable.triangle_materials),
    ]
    if "colors" in drawable.vertices.attributes:
        colors = drawable.vertices.attributes["colors"].astype(float)
        elements.append(
            _element("Color", "ByPolygonVertex", "IndexToDirect", Colors=colors, ColorIndex=corners)
        )
    if "tangents" in drawable.vertices.attributes:
        tangents = drawable.vertices.attributes["tangents"][corners].astype(float)
        binormals = np.cross(drawable.normals[corners], tangents[:, :3]) * tangents[:, 3:]
        elements.append(_element("Tangent", "ByPolygonVertex", "Direct", Tangents=tangents[:, :3]))
        elements.append(_element("Binormal", "ByPolygonVertex", "Direct", Binormals=binormals))
    return elements


def _add_skin(fbx: FbxBuilder, drawable: Drawable, skeleton: Skeleton, models: Sequence[Long]) -> Long:
    skin = fbx.add("Deformer", drawable.name, "Skin", *fields(Version=101, Link_DeformAcuracy=50.0))
    bound_at = _bound_at(drawable, skeleton)
    for binding, joint in enumerate(drawable.joints.tolist()):
        weights = (drawable.weights * (drawable.influences == binding)).sum(1, dtype=float)
        vertices = np.flatnonzero(weights).astype(np.int32)
        cluster = fbx.add(
            "Deformer",
            skeleton.names[joint],
            "Cluster",
            *fields(Version=100),
            Record("UserData", ("", "")),
            *(fields(Indexes=vertices, Weights=weights[vertices]) if len(vertices) else ()),
            *fields(Transform=drawable.offsets[binding].T, TransformLink=bound_at[binding].T),
        )
        fbx.connect(cluster, skin)
        fbx.connect(models[joint], cluster)
    return skin


def _bound_at(drawable: Drawable, skeleton: Skeleton) -> Doubles:
    """Return (B, 4, 4): each joint's world matrix when it was bound, taking the mesh to be at rest."""
    return np.asarray(skeleton.rest_world[drawable.joint] @ np.linalg.pinv(drawable.offsets))
