"""Rules about what a mesh file holds. What its reader had to repair is in the asset's notes."""

import posixpath
from collections.abc import Iterable, Iterator

import numpy as np

from sprue.assets import Drawable
from sprue.assets.material import UV_SETS
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.files import ENGINE_TEXTURES, foreign_texture, unreadable
from sprue.baking.rules.registry import mesh_rule, rule
from sprue.baking.source_mesh import SourceMesh, Texture
from sprue.core.diagnostics import Finding
from sprue.core.errors import LimitError
from sprue.core.tree import suffix
from sprue.fo3d import LEGACY_HINT
from sprue.fo3d.parser import wrong_case
from sprue.meshops.merge import weld
from sprue.model import visibility

ENGINE_MESHES = (".fbx", ".obj")
MOST_VERTICES = 65_536

_PARENT = "Parent"


@mesh_rule("mesh-format")
def format_suits_engine(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh must be FBX or OBJ, which are all that the engine imports."""
    if suffix(mesh.path) not in ENGINE_MESHES:
        convert = "convert it with `sprue export FILE --dialect standard -o NAME.fbx`"
        hint = LEGACY_HINT if suffix(mesh.path) == ".x" else convert
        yield Finding(mesh.source, f"{mesh.path} is not FBX or OBJ", hint)


@mesh_rule("node-mirrored")
def drawables_are_not_mirrored(mesh: SourceMesh) -> Iterator[Finding]:
    """A drawable must not be mirrored at rest, which would invert its winding and normals."""
    if mesh.settings.flags.engine_import and suffix(mesh.path) == ".fbx":
        return  # its reader notes that, since the engine heeds InheritType in this one test
    world = mesh.read.skeleton.rest_world
    for drawable in mesh.read.drawables:
        matrix = world[drawable.joint] @ drawable.offsets[0] if drawable.is_rigid else world[drawable.joint]
        if np.linalg.det(matrix) < 0:
            hint = "apply its transform before export, so that its scale is positive"
            yield Finding(mesh.source, f"the node {drawable.name!r} of {mesh.path} is mirrored", hint)


@mesh_rule("vertices-too-many")
def vertices_fit_indices(mesh: SourceMesh) -> Iterator[Finding]:
    """A drawable's distinct vertices must fit the engine's 16-bit indices."""
    for drawable in mesh.read.drawables:
        if len(drawable.positions) > MOST_VERTICES and (count := _distinct(drawable)) > MOST_VERTICES:
            message = f"{drawable.name!r} in {mesh.path} has {count:,} vertices, more than {MOST_VERTICES:,}"
            yield Finding(mesh.source, message, "split it into several nodes")


@mesh_rule("bones-too-many")
def skins_fit_batch(mesh: SourceMesh) -> Iterator[Finding]:
    """A drawable's bones must fit one batch, since the engine never splits it."""
    most = mesh.settings.limits.bones
    for drawable in mesh.read.drawables:
        if len(drawable.joints) > most:
            message = (
                f"{drawable.name!r} in {mesh.path} is skinned to {len(drawable.joints)} bones, over {most}"
            )
            yield Finding(mesh.source, message, "split the mesh, or raise limits.bones to the engine's own")


@mesh_rule("materials-merged")
def drawables_have_one_material(mesh: SourceMesh) -> Iterator[Finding]:
    """A node should have one material, since the engine draws all its faces with the first."""
    for drawable in mesh.read.drawables if suffix(mesh.path) != ".obj" else ():
        if drawable.triangle_materials.any():
            message = f"{drawable.name!r} in {mesh.path} has {len(drawable.materials)} materials"
            yield Finding(mesh.source, message, "the engine uses the first for all faces; split the node")


@mesh_rule("mesh-lost-in-fbx")
def meshes_fit_fbx(mesh: SourceMesh) -> Iterator[Finding]:
    """In a project that exports FBX, a mesh should have only what that format can hold."""
    from sprue.formats.fbx_writer import fbx_losses  # few projects turn this on, so the writer is not loaded

    for message in fbx_losses(mesh.read.drawables, mesh.read.copyright):
        yield Finding(mesh.source, message, "set that in the engine, or export a GLB")


@mesh_rule("file-unreadable", "skeleton")
def visibility_fits_masks(mesh: SourceMesh) -> Iterator[Finding]:
    """The nodes that are shown and hidden must fit the bits of a visibility mask."""
    try:
        visibility.from_nodes(mesh.read, list(mesh.read.clips.values()), mesh.path)
    except LimitError as error:
        yield unreadable(mesh.path, error)


@mesh_rule("clip-name-ambiguous", "clips")
def clips_differ_beyond_case(mesh: SourceMesh) -> Iterator[Finding]:
    """Clip names must differ in more than letter case, which the engine ignores."""
    firsts: dict[str, str] = {}
    for name in mesh.read.clips:
        if (first := firsts.setdefault(mesh.folded(name), name)) != name:
            yield Finding(mesh.source, f"{mesh.path} has both the clips {first!r} and {name!r}", "rename one")


@mesh_rule("mesh-texture-missing", "surface")
def mesh_textures_exist(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures must exist. The engine's bake does not seek a direct child's, but its client does."""
    for wanted, key in mesh.textures.values():
        if key is None:
            yield missing_texture(mesh, wanted)
        elif mesh.settings.flags.exact_texture_case and key != wanted:
            yield wrong_case(mesh.source, wanted, key)


@mesh_rule("path-case", "surface")
def mesh_textures_match_case(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh should spell its textures in their files' case. Where it must, others count as missing."""
    return iter(()) if mesh.settings.flags.exact_texture_case else _miscased(mesh, mesh.textures.values())


@rule("model-empty")
def model_has_faces(model: ResolvedDescription) -> Iterator[Finding]:
    """A description needs a drawable. A bare file without any can be worn, and shows nothing."""
    if model.description.model and (mesh := described_mesh(model)) and not mesh.read.drawables:
        hint = "a file of clips belongs in an Anim" if mesh.read.clips else ""
        yield Finding(model.description.model.source, f"{mesh.path} has no faces", hint)


@rule("model-texture-missing")
def model_textures_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """The colour maps of a description's mesh must exist, even if a `Texture` always replaces them."""
    if mesh := described_mesh(model):
        yield from (missing_texture(mesh, wanted) for wanted, key in _sought(mesh) if key is None)


@rule("mesh-texture-missing")
def secondary_maps_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """The other maps of a description's mesh should exist, though it can be drawn without them."""
    if mesh := described_mesh(model):
        for name, (wanted, key) in mesh.textures.items():
            if key is None and name not in mesh.color_maps:
                yield missing_texture(mesh, wanted)


@rule("texture-unchecked")
def parent_textures_load(model: ResolvedDescription) -> Iterator[Finding]:
    """A mesh's texture whose name starts with `Parent` should load. Only the engine's client seeks it."""
    if mesh := described_mesh(model):
        for wanted, key in mesh.color_maps.values():
            if _is_unchecked(mesh, wanted) and (key != wanted or suffix(wanted) not in ENGINE_TEXTURES):
                message = (
                    f"the engine bakes {mesh.path} without looking for {wanted}, whose name starts with "
                    f"{_PARENT!r}; its client then fails to load that texture, and so the model"
                )
                yield Finding(mesh.source, message, "put a PNG or TGA of that exact name beside the mesh")


@rule("path-case")
def model_textures_match_case(model: ResolvedDescription) -> Iterator[Finding]:
    """The mesh of a description should spell its textures in their files' letter case."""
    if mesh := described_mesh(model):
        exact = mesh.settings.flags.exact_texture_case
        yield from _miscased(mesh, _sought(mesh) if exact else mesh.textures.values())


@rule("texture-format")
def model_textures_suit_engine(model: ResolvedDescription) -> Iterator[Finding]:
    """The textures of a description's mesh must be in a format that the engine bakes."""
    if mesh := described_mesh(model):
        for _, key in _sought(mesh):
            if key and suffix(key) not in ENGINE_TEXTURES:
                yield foreign_texture(mesh.source, key)


def missing_texture(mesh: SourceMesh, wanted: str) -> Finding:
    """Return the finding for a missing texture that a mesh names."""
    hint = mesh.lookup.hint(wanted) or "put it beside the mesh"
    if any(texture.wanted == wanted for name, texture in mesh.textures.items() if name in mesh.read.images):
        hint = "the engine does not read an embedded image; save it beside the mesh"
    message = f"the texture {wanted}, which {mesh.path} names, {mesh.lookup.tree.absence(wanted)}"
    return Finding(mesh.source, message, hint)


def described_mesh(model: ResolvedDescription) -> SourceMesh | None:
    """Return the mesh that a description's `Model` names. A bare mesh file has none."""
    return None if model.is_bare else model.mesh


def _sought(mesh: SourceMesh) -> list[Texture]:
    """Return the colour maps that the engine's bake looks for when a description has this mesh."""
    return [texture for texture in mesh.color_maps.values() if not _is_unchecked(mesh, texture.wanted)]


def _is_unchecked(mesh: SourceMesh, path: str) -> bool:
    return mesh.settings.flags.parent_textures_unchecked and posixpath.basename(path).startswith(_PARENT)


def _miscased(mesh: SourceMesh, textures: Iterable[Texture]) -> Iterator[Finding]:
    return (wrong_case(mesh.source, wanted, key) for wanted, key in textures if key and key != wanted)


def _distinct(drawable: Drawable) -> int:
    """Count the vertices that the engine tells apart. It reads only one set of texture coordinates."""
    columns = drawable.vertices.take(np.unique(drawable.triangles)).columns
    return len(weld(*(column for name, column in columns.items() if name not in UV_SETS[1:]))[0])
