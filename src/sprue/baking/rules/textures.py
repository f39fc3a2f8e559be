"""Rules about the images that meshes and descriptions show."""

from collections.abc import Iterator

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.files import materials_of, unreadable
from sprue.baking.rules.registry import link_rule, mesh_rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding
from sprue.core.errors import LimitError, SprueError
from sprue.model import Link


@link_rule("texture-unreadable")
def textures_are_images(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name a whole image of a kind that is read, and not a stand-in such as an LFS pointer."""
    return _findings(_link_faults(model, link), too_large=False)


@link_rule("texture-too-large")
def textures_are_within_limits(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Texture` must name an image within the limits on its sides and on its file."""
    return _findings(_link_faults(model, link), too_large=True)


@mesh_rule("texture-unreadable")
def mesh_textures_are_images(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures, embedded ones too, must be whole images of a kind that is read."""
    return _findings(mesh.image_faults, too_large=False)


@mesh_rule("texture-too-large")
def mesh_textures_are_within_limits(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh's textures, embedded ones too, must be within the limits on their sides and on their files."""
    return _findings(mesh.image_faults, too_large=True)


@mesh_rule("texture-guessed")
def mesh_textures_are_as_named(mesh: SourceMesh) -> Iterator[Finding]:
    """A mesh should name its textures' own files, since one of a like name may be another picture."""
    for message in mesh.guesses:
        yield Finding(mesh.source, message, "if that is the right image, name it in the mesh file")


def _link_faults(model: ResolvedDescription, link: Link) -> list[tuple[str, SprueError]]:
    found = filter(None, (model.find(path) for path, _ in materials_of(model, link, effects=False)))
    return [(path, error) for path in found if (error := model.context.lookup.image_fault(path))]


def _findings(faults: list[tuple[str, SprueError]], *, too_large: bool) -> Iterator[Finding]:
    return (unreadable(path, error) for path, error in faults if isinstance(error, LimitError) == too_large)
