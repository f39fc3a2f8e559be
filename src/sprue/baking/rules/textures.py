"""Rules about the images that meshes and descriptions show."""

from collections.abc import Iterable, Iterator

from sprue.baking.lookup import ImageFault
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.files import materials_of, unreadable
from sprue.baking.rules.registry import link_rule, mesh_rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding, Source
from sprue.core.tree import suffix
from sprue.model import Link


@link_rule("texture-unreadable")
def textures_are_images(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` should name an image, and not a placeholder such as a Git LFS pointer."""
    return _findings(_link_faults(model, link), "texture-unreadable")


@link_rule("texture-undrawable")
def textures_can_be_drawn(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name a whole image, of a kind that is read and within the limits."""
    return _findings(_link_faults(model, link), "texture-undrawable")


@link_rule("texture-refused")
def textures_pass_image_baker(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name an image that the engine's own baker of images takes."""
    return _findings(_link_faults(model, link), "texture-refused")


@link_rule("texture-not-baked")
def textures_are_baked(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` should not name a DDS file, nor a placeholder that the engine would refuse."""
    yield from _findings(_link_faults(model, link), "texture-not-baked")
    yield from _dds_files(model.find(path) for path, _ in materials_of(model, link, effects=False))


@mesh_rule("texture-unreadable")
def mesh_textures_are_images(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures should not be placeholders, and its secondary maps should be readable."""
    return _findings(mesh.image_faults, "texture-unreadable")


@mesh_rule("texture-undrawable")
def mesh_textures_can_be_drawn(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's colour maps, embedded or not, must be whole, of a kind that is read and within limits."""
    return _findings(mesh.image_faults, "texture-undrawable")


@mesh_rule("texture-refused")
def mesh_textures_pass_image_baker(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures must be images that the engine's own baker of images takes."""
    return _findings(mesh.image_faults, "texture-refused")


@mesh_rule("texture-not-baked")
def mesh_textures_are_baked(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures should not be DDS files, nor placeholders that the engine would refuse."""
    yield from _findings(mesh.image_faults, "texture-not-baked")
    yield from _dds_files(texture.key for texture in mesh.color_maps.values())


@mesh_rule("texture-guessed")
def mesh_textures_are_as_named(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh should name its textures' own files, since one of a like name may be another picture."""
    for message in mesh.guesses:
        yield Finding(mesh.source, message, "if that is the right image, name it in the mesh file")


def _link_faults(model: ResolvedDescription, link: Link) -> list[tuple[str, ImageFault]]:
    found = filter(None, (model.find(path) for path, _ in materials_of(model, link, effects=False)))
    return [(path, fault) for path in found if (fault := model.context.lookup.image_fault(path))]


def _findings(faults: list[tuple[str, ImageFault]], code: str) -> Iterator[Finding]:
    return (unreadable(path, fault.error) for path, fault in faults if fault.code == code)


def _dds_files(paths: Iterable[str | None]) -> Iterator[Finding]:
    """Yield a finding for each DDS file. The engine's contract lists the format, but no baker reads it."""
    for path in filter(None, paths):
        if suffix(path) == ".dds":
            message = f"the engine does not bake {path} unless the game adds a loader for DDS"
            yield Finding(Source(path), message, "save it as PNG, or the engine will report it as missing")
