"""The parts of glTF's JSON that are read, as types that msgspec validates, and the format's constants."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, field

from sprue.assets.material import Alpha, MagFilter, MinFilter, Wrap

Index = Annotated[int, Meta(ge=0, lt=2**40)]
Finite = Annotated[float, Meta(ge=-1e15, le=1e15)]
Vector2 = tuple[Finite, Finite]
Color = tuple[Finite, Finite, Finite, Finite]
Vector3 = tuple[float, float, float]
Vector4 = tuple[float, float, float, float]
Weights = tuple[float | None, ...]
"""Of morph targets. JavaScript writes `null` for a NaN."""
ComponentType = Literal[5120, 5121, 5122, 5123, 5125, 5126]

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TYPE_OF_WIDTH = {width: name for name, width in WIDTHS.items()}
INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")
"""Indexed by `Interpolation`."""
ALPHA_MODES: dict[str, Alpha] = {
    "OPAQUE": "opaque",
    "MASK": "mask",
    "BLEND": "blend",
}
WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
MAG_FILTERS: dict[int, MagFilter] = {9728: "nearest", 9729: "linear"}
FILTERS: dict[int, MinFilter] = {
    **MAG_FILTERS,
    9984: "nearest_mipmap_nearest",
    9985: "linear_mipmap_nearest",
    9986: "nearest_mipmap_linear",
    9987: "linear_mipmap_linear",
}


class Property(Struct, frozen=True, kw_only=True, rename="camel"):
    """The base of every JSON object of the format."""


class ImageSource(Property, frozen=True):
    source: Index | None = None


class TextureTransform(Property, frozen=True):
    offset: Vector2 = (0.0, 0.0)
    rotation: Finite = 0.0
    scale: Vector2 = (1.0, 1.0)
    tex_coord: Index | None = None


class SpecularGlossiness(Property, frozen=True):
    diffuse_factor: Color = (1.0, 1.0, 1.0, 1.0)


class EmissiveStrength(Property, frozen=True):
    emissive_strength: Finite = 1.0


class NodeVisibility(Property, frozen=True):
    visible: bool = True


class Pointer(Property, frozen=True):
    pointer: str


class Extensions(Property, frozen=True):
    """The `extensions` of any object, which has only those that apply to its kind."""

    webp: ImageSource | None = field(default=None, name="EXT_texture_webp")
    avif: ImageSource | None = field(default=None, name="EXT_texture_avif")
    basisu: ImageSource | None = field(default=None, name="KHR_texture_basisu")
    dds: ImageSource | None = field(default=None, name="MSFT_texture_dds")
    transform: TextureTransform | None = field(default=None, name="KHR_texture_transform")
    specular_glossiness: SpecularGlossiness | None = field(
        default=None, name="KHR_materials_pbrSpecularGlossiness"
    )
    emissive_strength: EmissiveStrength = field(
        default=EmissiveStrength(), name="KHR_materials_emissive_strength"
    )
    visibility: NodeVisibility | None = field(default=None, name="KHR_node_visibility")
    pointer: Pointer | None = field(default=None, name="KHR_animation_pointer")


class Buffer(Property, frozen=True):
    byte_length: Index
    uri: str | None = None


class BufferView(Property, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0


class SparsePart(Property, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: Literal[5121, 5123, 5125] = 5125


class Sparse(Property, frozen=True):
    count: Index
    indices: SparsePart
    values: SparsePart


class Accessor(Property, frozen=True):
    component_type: ComponentType
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None
    name: Any = None


class Image(Property, frozen=True):
    name: str = ""
    uri: str | None = None
    buffer_view: Index | None = None


class Texture(Property, frozen=True):
    source: Index | None = None
    sampler: Index | None = None
    extensions: Extensions = Extensions()


class TextureSampler(Property, frozen=True):
    wrap_s: int = 10497
    wrap_t: int = 10497
    mag_filter: int | None = None
    min_filter: int | None = None


class TextureUse(Property, frozen=True):
    index: Index
    tex_coord: Index = 0
    extensions: Extensions = Extensions()


class MetallicRoughness(Property, frozen=True):
    base_color_factor: Color = (1.0, 1.0, 1.0, 1.0)
    metallic_factor: Finite | None = None
    roughness_factor: Finite = 1.0


class MapFactors(Property, frozen=True):
    scale: Finite = 1.0
    strength: Finite = 1.0


class Material(Property, frozen=True):
    """A material without its maps, which are found by the paths in `MAPS`."""

    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: MapFactors | None = None
    occlusion_texture: MapFactors | None = None
    emissive_factor: tuple[Finite, Finite, Finite] = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Finite = 0.5
    double_sided: bool = False
    extensions: Extensions = Extensions()


class Primitive(Property, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extras: Any = None


class Mesh(Property, frozen=True):
    name: str | None = None
    primitives: tuple[Primitive, ...] = ()
    weights: Weights | None = None
    extras: Any = None


class Skin(Property, frozen=True):
    joints: tuple[Index, ...]
    inverse_bind_matrices: Index | None = None


class Node(Property, frozen=True):
    name: str = ""
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vector3 = (0.0, 0.0, 0.0)
    rotation: Vector4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vector3 = (1.0, 1.0, 1.0)
    weights: Weights | None = None
    extensions: Extensions = Extensions()
    extras: Any = None


class Scene(Property, frozen=True):
    nodes: tuple[Index, ...] = ()
    extras: Any = None


class Target(Property, frozen=True):
    path: str
    node: Index | None = None
    extensions: Extensions = Extensions()


class Channel(Property, frozen=True):
    sampler: Index
    target: Target


class Sampler(Property, frozen=True):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Property, frozen=True):
    name: str = ""
    channels: tuple[Channel, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    extras: Any = None


class About(Property, frozen=True):
    version: str | float
    copyright: Any = None
    extras: Any = None


class Preamble(Property, frozen=True):
    """The version and the extensions, which are checked before the rest of the file is read."""

    asset: About
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Root(Property, frozen=True):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    extensions: dict[str, Raw] = {}
    images: tuple[Image, ...] = ()
    materials: tuple[dict[str, Any], ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[TextureSampler, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()


def value_at(json: Any, *keys: str) -> Any:
    """Return the value under a path of keys in untyped JSON, or `None` if the JSON has another shape."""
    for key in keys:
        json = json.get(key) if isinstance(json, dict) else None
    return json
