"""The child process's description of a file. Bytes are arrays: uint32 for indices, float64 for the rest."""

import msgspec


class Node(msgspec.Struct):
    name: str
    parent: int | None
    trs: bytes
    geometry_to_node: bytes
    """A matrix, as four columns of three."""
    mesh: int | None
    materials: list[int]
    visible: bool
    is_helper: bool
    """Whether ufbx added it, to hold the scale that some of its parent's children do not inherit."""


class Attribute(msgspec.Struct):
    values: bytes
    indices: bytes
    """An index into `values` for each corner."""


class Cluster(msgspec.Struct):
    name: str
    bone: int | None
    geometry_to_bone: bytes
    vertices: bytes
    weights: bytes


class Mesh(msgspec.Struct):
    faces: bytes
    """The first corner and the size of each face, as float64."""
    face_materials: bytes
    position: Attribute | None
    normal: Attribute | None
    uv: Attribute | None
    color: Attribute | None
    tangent: Attribute | None
    bitangent: Attribute | None
    skins: int
    clusters: list[Cluster]
    """The clusters of the first skin."""
    dual_quaternion: bool
    morphs: int


class Material(msgspec.Struct):
    name: str
    color: list[float]
    texture: int | None
    maps: int
    """How many textures it has, the diffuse one included."""


class Texture(msgspec.Struct):
    file: str
    content: bytes
    """The image file itself, if it is embedded."""
    transformed: bool


class Channel(msgspec.Struct):
    node: int
    path: int
    keys: bytes
    """For each key, its time and then its value."""


class Stack(msgspec.Struct):
    name: str
    start: float
    end: float
    channels: list[Channel]
    properties: list[str]
    """The names of all the properties that it animates."""


class Scene(msgspec.Struct):
    nodes: list[Node]
    """The root, then the others by depth."""
    meshes: list[Mesh]
    materials: list[Material]
    textures: dict[int, Texture]
    stacks: list[Stack]
    unit_metres: float
    axes: tuple[int, int, int]
    warnings: list[str]
    others: dict[str, int]
    """How many there are of each kind of thing that is not read."""
