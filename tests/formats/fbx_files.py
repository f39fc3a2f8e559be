"""Builds small FBX files the way modelling tools lay them out, as text or as binary."""

import numpy as np
import pytest

from sprue.formats.fbx_writer.builder import ROOT, prop, properties
from sprue.formats.fbx_writer.records import Long, Record, encode, fields

TICKS = 46_186_158_000
STEPPED, LINEAR, EASED = 0x2, 0x4, 0x408
"""Flags of keys. Eased keys are cubic with flat tangents, so they follow 3t² − 2t³."""
CORNERS = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, 3]])
in_both_encodings = pytest.mark.parametrize("encoding", ["text", "binary"])


def props(values):
    """A block of properties. `Lcl_Rotation` stands for `Lcl Rotation`."""
    return properties(
        *(
            prop(name.replace("Lcl_", "Lcl "), "Vector3D", *map(float, value))
            if isinstance(value, tuple)
            else prop(name, {Long: "KTime", str: "KString"}.get(type(value), "double"), value)
            for name, value in values.items()
        )
    )


def ticks(seconds):
    return Long(round(seconds * TICKS))


class Fbx:
    def __init__(self, template=None, creator="", application="", **settings):
        self.objects, self.connections = [], []
        named = properties(prop("LastSaved|ApplicationName", "KString", application))
        info = Record("SceneInfo", ("SceneInfo::GlobalInfo", "UserData"), [named])
        defaults = Record("PropertyTemplate", ("FbxNode",), [props(template or {})])
        self.head = [
            Record("FBXHeaderExtension", (), [*fields(FBXVersion=7400, Creator=creator), info]),
            Record("GlobalSettings", (), [props(settings)]),
            Record("Definitions", (), [Record("ObjectType", ("Model",), [defaults])]),
        ]

    def add(self, kind, name, subtype, *children, parent=None, target=""):
        identity = Long(len(self.objects) + 1)
        self.objects.append(Record(kind, (identity, f"{name}\0\1{kind}", subtype), children))
        if parent is not None:
            self.connect(identity, parent, target)
        return identity

    def connect(self, child, parent, target=""):
        self.connections.append(
            Record("C", ("OP", child, parent, target) if target else ("OO", child, parent))
        )

    def node(self, name, parent=ROOT, kind="Null", **values):
        return self.add("Model", name, kind, props({"InheritType": 1} | values), parent=parent)

    def triangle(self, node, *layers):
        """Give a node a mesh with the `CORNERS`."""
        shape = fields(Vertices=CORNERS.ravel(), PolygonVertexIndex=np.array([0, 1, -3], np.int32))
        return self.add("Geometry", "", "Mesh", *shape, *layers, parent=node)

    def mesh(self, name, parent=ROOT, **values):
        node = self.node(name, parent, "Mesh", **values)
        self.triangle(node)
        return node

    def material(self, node, name="Paint", model="phong", **values):
        return self.add("Material", name, "", *fields(ShadingModel=model), props(values), parent=node)

    def texture(self, parent, target, file, content=b"", **values):
        """Connect an image to a property of a material. With `content`, the image is embedded."""
        paths = fields(FileName=file, RelativeFilename=file)
        texture = self.add("Texture", "", "", *paths, props(values), parent=parent, target=target)
        if content:
            self.add("Video", "", "Clip", *paths, *fields(Content=content), parent=texture)
        return texture

    def blend_channel(self, geometry, name, shapes, percent=0.0, deformer="Shapes"):
        """Add a channel to a mesh. `shapes` has a `shape` for each percentage that reaches one."""
        parent = self.add("Deformer", deformer, "BlendShape", parent=geometry)
        weights = props({"DeformPercent": percent}), *fields(FullWeights=np.array([*shapes], float))
        channel = self.add("Deformer", name, "BlendShapeChannel", *weights, parent=parent)
        for records in shapes.values():
            self.add("Geometry", name.rpartition(".")[2], "Shape", *records, parent=channel)
        return channel

    def skin(self, geometry, mesh_bound, bones):
        """Bind corner n wholly to the nth of `bones`, which maps each to its matrix at the time."""
        skin = self.add("Deformer", "", "Skin", parent=geometry)
        for place, (bone, bound) in enumerate(bones.items()):
            corners = np.arange(place, 3, len(bones), np.int32)
            data = fields(
                Indexes=corners,
                Weights=np.ones(len(corners)),
                Transform=(np.linalg.inv(bound) @ mesh_bound).T.ravel(),
                TransformLink=bound.T.ravel(),
            )
            self.connect(bone, self.add("Deformer", "", "Cluster", *data, parent=skin))

    def bind_pose(self, matrices):
        nodes = [
            Record("PoseNode", (), fields(Node=node, Matrix=m.T.ravel())) for node, m in matrices.items()
        ]
        self.add("Pose", "", "BindPose", *nodes)

    def take(self, start, end, name="Move"):
        span = props({"LocalStart": ticks(start), "LocalStop": ticks(end)})
        self.stack = self.add("AnimationStack", name, "", span)
        self.add_layer()

    def add_layer(self, **values):
        self.layer = self.add("AnimationLayer", "", "", props(values), parent=self.stack)

    def animate(self, node, target, others=0.0, **curves):
        """Animate some axes of a property, on the newest layer. The rest have the value `others`."""
        defaults = props({f"d|{axis}": others for axis in ("XYZ" if set(curves) <= set("XYZ") else curves)})
        holder = self.add("AnimationCurveNode", "", "", defaults, parent=self.layer)
        self.connect(holder, node, target)
        for axis, records in curves.items():
            self.add("AnimationCurve", "", "", *records, parent=holder, target=f"d|{axis}")

    @property
    def records(self):
        return [*self.head, Record("Objects", (), self.objects), Record("Connections", (), self.connections)]

    def binary(self):
        data = encode(self.records)
        for mode in b"RAMKC":  # the writer has no value of one letter
            data = data.replace(b"Typ%cC\1" % mode, b"TypeC%c" % mode)
        return data

    def text(self):
        return ("; FBX 7.4.0 project file\n" + "".join(map(_text, self.records))).encode()


def shape(vertices, moves, normals=None):
    """The records of a blend shape that moves some vertices."""
    arrays = {"Vertices": moves} | ({} if normals is None else {"Normals": normals})
    flat = {name: np.array(values, float).ravel() for name, values in arrays.items()}
    return fields(Indexes=np.array(vertices, np.int32), **flat)


def corner_layer(kind, array, values, number=0, name=""):
    """A layer with a value for each corner, such as `corner_layer("UV", "UV", …)`."""
    mapping = fields(Name=name, MappingInformationType="ByPolygonVertex", ReferenceInformationType="Direct")
    return Record(f"LayerElement{kind}", (number,), [*mapping, *fields(**{array: np.ravel(values) * 1.0})])


def curve(keys, flags=LINEAR, before=None, after=None):
    """The records of a curve. `keys` maps seconds to values, and an end is a mode's letter and a count."""
    ends = [
        Record(f"{side}-Extrapolation", (), [Record(f"Typ{end[0]}", (True,)), *fields(Repetition=end[1])])
        for side, end in (("Pre", before), ("Post", after))
        if end
    ]
    return [
        *fields(
            KeyTime=np.array([*map(ticks, keys)], np.int64),
            KeyValueFloat=np.array([*keys.values()], np.float32),
            KeyAttrFlags=np.array([flags], np.int32),
            KeyAttrDataFloat=np.zeros(4, np.float32),
            KeyAttrRefCount=np.array([len(keys)], np.int32),
        ),
        *ends,
    ]


def _text(record):
    if len(record.values) == 1 and record.values[0] is True:
        return f"Type: {record.name[-1]}\n"
    line = f"{record.name}: " + ",".join(map(_value, record.values))
    return line + ("\n" if record.children is None else " {\n" + "".join(map(_text, record.children)) + "}\n")


def _value(value):
    if isinstance(value, np.ndarray):
        return f"*{len(value)} {{\na: {','.join(map(str, value.tolist()))}\n}}"
    return '"{}"'.format("::".join(value.split("\0\1")[::-1])) if isinstance(value, str) else str(value)
