"""The child process's description of a file. Bytes are arrays: uint32 for indices, float64 for the rest."""

import re
from enum import IntEnum

import msgspec

TRANSFORM_PROPERTIES = re.compile(r"Lcl |(Pre|Post)Rotation|(Rotation|Scaling)(Offset|Pivot|Order)")
"""Matches the names of the properties that place a node."""


class InheritMode(IntEnum):
    """How a node takes its parent's scale. These are ufbx's names and numbers for FBX's types 1, 2 and 0."""

    NORMAL = 0
    IGNORE_PARENT_SCALE = 1
    COMPONENTWISE_SCALE = 2


class Node(msgspec.Struct):
    name: str
    parent: int | None
    trs: bytes
    geometry_to_node: bytes
    """A matrix, as four columns of three."""
    mesh: int | None
    materials: list[int]
    visible: bool
    is_bone: bool
    is_helper: bool
    """Whether ufbx added it, to hold the scale that some of its parent's children do not inherit."""
    inherit_mode: InheritMode
    """It is `NORMAL` wherever helpers stand for the file's modes."""
    geometry_to_world: bytes
    """A matrix that heeds the file's inherit modes."""


class Attribute(msgspec.Struct):
    values: bytes
    indices: bytes
    """An index into `values` for each corner."""


class UvSet(msgspec.Struct):
    name: str
    uv: Attribute | None
    tangent: Attribute | None
    bitangent: Attribute | None


class Cluster(msgspec.Struct):
    name: str
    bone: int | None
    node_to_bone: bytes
    """The matrix from the mesh's node to the bone, when they were bound."""
    bone_to_world: bytes
    """The bone's matrix at that time."""
    vertices: bytes
    weights: bytes


class Shape(msgspec.Struct):
    name: str
    full_weight: float
    """The weight of its channel at which it is reached. 1 stands for 100%."""
    vertices: bytes
    positions: bytes
    """The offset of each of `vertices`."""
    normals: bytes
    """The change of each one's normal. It may be empty."""
    masks: bytes
    """A factor for each one, from the vertex group of Blender's shape key. It may be empty."""


class BlendChannel(msgspec.Struct):
    number: int
    """Its index among all the channels of the file."""
    name: str
    deformer: str
    weight: float
    shapes: list[Shape]
    """Its full shape and any in-between ones, by rising weight."""


class Mesh(msgspec.Struct):
    faces: bytes
    """The first corner and the size of each face, as float64."""
    face_materials: bytes
    position: Attribute | None
    normal: Attribute | None
    color: Attribute | None
    color_sets: int
    uv_sets: list[UvSet]
    skins: int
    clusters: list[Cluster]
    """The clusters of the first skin."""
    dual_quaternion: bool
    vertex_count: int
    channels: list[BlendChannel]
    """The channels of its blend shapes. There are none if it is read as the engine reads it."""
    dropped_deformers: int
    """How many vertex caches it has, and for the engine blend shapes too."""


class Material(msgspec.Struct):
    name: str
    values: dict[str, tuple[float, float, float]]
    """What it states, by ufbx's names for the inputs of a physical material and FBX's for Phong's."""
    texture: int | None
    """The texture of its colour."""
    engine_texture: str
    """The path of the last plain file texture on its `DiffuseColor`, going by `RelativeFilename`, or ""."""
    textures: list[tuple[str, int]]
    """Every texture that it has, after the name of its property."""
    pbr_textures: dict[str, tuple[int, bool]]
    """The texture of each input of a physical material, and whether that is switched on."""
    is_pbr: bool
    """Whether it is a physical material that ufbx knows, and not Lambert's or Phong's."""
    double_sided: bool
    unlit: bool

    def number(self, name: str, default: float) -> float:
        """Return the first number of one of its `values`, or `default` if it does not state that."""
        return self.values[name][0] if name in self.values else default


class Texture(msgspec.Struct):
    """A texture, with the settings of the first image file in it."""

    file: str
    """The path of that image, or "" for a procedural texture."""
    files: int
    """How many image files it is made of."""
    uv_set: str
    offset: tuple[float, float]
    """The offset of the UVs, including what the pivots add."""
    rotation: tuple[float, float, float]
    scale: tuple[float, float]
    clamps: tuple[bool, bool]
    swaps_uv: bool


class Channel(msgspec.Struct):
    node: int
    path: int
    keys: bytes
    """For each key, its time and then its value. The engine's times count from the start of the clip."""
    extrapolated: bool
    """Whether one of the curves that move it goes on past its own keys."""


class Stack(msgspec.Struct):
    name: str
    start: float
    end: float
    channels: list[Channel]
    weights: dict[int, bytes]
    """The time and the weight of each key, by the `number` of each blend shape's channel that it animates."""
    properties: list[str]
    """The names of all the other properties that it animates."""
    reduced_rate: float | None
    """The samples a second, if the file's takes are too long to be sampled at every frame."""


class Scene(msgspec.Struct):
    nodes: list[Node]
    """The root, then the others by depth."""
    meshes: list[Mesh]
    materials: list[Material]
    textures: dict[int, Texture]
    images: dict[str, bytes]
    """The embedded image files, by `Texture.file`."""
    stacks: list[Stack]
    lod_groups: dict[int, list[int]]
    """For each group's node, the top node of each level of detail, finest first."""
    bind_poses: dict[int, bytes]
    """The node-to-world matrix of each node that is in a bind pose."""
    creator: str
    """The library that wrote the file. It may be empty."""
    application: str
    """The program that used the library. It may be empty."""
    unit_metres: float
    axes: tuple[int, int, int]
    warnings: list[str]
    custom_properties: list[str]
    others: dict[str, int]
    """How many there are of each kind of thing that is not read."""
