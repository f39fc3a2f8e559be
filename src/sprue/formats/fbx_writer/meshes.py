"""Writes drawables as FBX geometry, with their skins."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Asset, Drawable, Skeleton
from sprue.core.arrays import Array, Doubles
from sprue.formats.fbx_writer.builder import FbxBuilder
from sprue.formats.fbx_writer.records import Long, Record, fields

WRITTEN_ATTRIBUTES = {"positions", "normals", "uvs", "colors", "tangents"}


def add_geometry(fbx: FbxBuilder, drawable: Drawable, skeleton: Skeleton, models: Sequence[Long]) -> None:
    """Add a drawable and its skin. `models` has the id of each joint's node."""
    corners = drawable.triangles.copy()
    corners[:, 2] = ~corners[:, 2]  # which marks the end of a face
    elements = _layer_elements(drawable)
    listed = [Record("LayerElement", (), fields(Type=element.name, TypedIndex=0)) for element in elements]
    geometry = fbx.add(
        "Geometry",
        drawable.name,
        "Mesh",
        *fields(GeometryVersion=124, Vertices=drawable.positions.astype(float), PolygonVertexIndex=corners),
        *elements,
        Record("Layer", (0,), [*fields(Version=100), *listed]),
    )
    fbx.connect(geometry, models[drawable.joint])
    if not drawable.is_rigid:
        fbx.connect(_add_skin(fbx, drawable, skeleton, models), geometry)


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


def _layer_elements(drawable: Drawable) -> list[Record]:
    def element(kind: str, mapping: str, reference: str, **arrays: Array) -> Record:
        header = fields(
            Version=101, Name="", MappingInformationType=mapping, ReferenceInformationType=reference
        )
        return Record(f"LayerElement{kind}", (0,), [*header, *fields(**arrays)])

    corners = drawable.triangles.ravel()
    uvs = drawable.uvs.astype(float) * (1, -1) + (0, 1)  # FBX has the origin at the bottom left
    elements = [
        element("Normal", "ByPolygonVertex", "Direct", Normals=drawable.normals[corners].astype(float)),
        element("UV", "ByPolygonVertex", "IndexToDirect", UV=uvs, UVIndex=corners),
        element("Material", "ByPolygon", "IndexToDirect", Materials=drawable.triangle_materials),
    ]
    if "colors" in drawable.vertices.attributes:
        colors = drawable.vertices.attributes["colors"].astype(float)
        elements.append(
            element("Color", "ByPolygonVertex", "IndexToDirect", Colors=colors, ColorIndex=corners)
        )
    if "tangents" in drawable.vertices.attributes:
        tangents = drawable.vertices.attributes["tangents"][corners].astype(float)
        binormals = np.cross(drawable.normals[corners], tangents[:, :3]) * tangents[:, 3:]
        elements.append(element("Tangent", "ByPolygonVertex", "Direct", Tangents=tangents[:, :3]))
        elements.append(element("Binormal", "ByPolygonVertex", "Direct", Binormals=binormals))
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
