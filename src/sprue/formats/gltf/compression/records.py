"""The parts of glTF's JSON that only compression needs. The lists run parallel to those of `schema.Root`."""

from typing import Any, Literal, NamedTuple

from msgspec import field

from sprue.formats.gltf.schema import Index, Property

DRACO = "KHR_draco_mesh_compression"
EXT_MESHOPT, KHR_MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"


class DracoMesh(Property, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]
    """The unique id that each attribute has in the compressed data."""


class MeshoptView(Property, frozen=True):
    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class PrimitiveExtensions(Property, frozen=True):
    draco: DracoMesh | None = field(default=None, name=DRACO)


class ViewExtensions(Property, frozen=True):
    ext: MeshoptView | None = field(default=None, name=EXT_MESHOPT)
    khr: MeshoptView | None = field(default=None, name=KHR_MESHOPT)


class Primitive(Property, frozen=True):
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Property, frozen=True):
    primitives: tuple[Primitive, ...] = ()


class BufferView(Property, frozen=True):
    extensions: ViewExtensions = ViewExtensions()


class Accessor(Property, frozen=True):
    min: Any = None
    max: Any = None


class Root(Property, frozen=True):
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    extensions_required: tuple[str, ...] = ()


class DecodedPositions(NamedTuple):
    """The positions of a primitive that was compressed."""

    what: str
    """Names the compressed data, for messages."""
    accessor: int
    """The accessor that holds the positions now."""
    stated: int
    """The accessor that states their box in the file."""
