"""Rules about `Cover`, and about garments that need it."""

from collections import defaultdict
from collections.abc import Iterator

from sprue.assets import Drawable
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.motion import left_behind
from sprue.baking.rules.registry import rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding
from sprue.core.extras import EMBREE
from sprue.covering import Skin
from sprue.covering.surface import Surface
from sprue.fo3d.arguments import ALL
from sprue.model import Link
from sprue.model.links import hiding_item
from sprue.model.rig import shared_pose

_NOTICEABLE = 5e-4
"""The least area of skin that is worth a warning, in squares of the body's height: 4 cm by 4 on a person."""


@rule("cover-ignored")
def covered_layers_have_parts(model: ResolvedDescription) -> Iterator[Finding]:
    """`Cover` should name the body, or a layer on which something is attached."""
    covers = [cover for link in model.links for cover in link.covers if cover.layer]
    own = {link.layer for link in model.links if link.kind == "attach"}
    for layer, source in ((cover.layer, cover.source) for cover in covers if cover.layer not in own):
        is_named = not model.rest_of_line(source).lower().startswith(ALL.lower())
        if is_named and all(link.layer != layer for each in model.with_attachments() for link in each.links):
            yield Finding(source, f"nothing is worn on layer {layer} of {model.path}", "the body is 0")


@rule("cover-ignored")
def covers_can_be_found(model: ResolvedDescription) -> Iterator[Finding]:
    """`Cover` needs a library that some systems lack. A bake then stores nothing for it."""
    cover = next((cover for link in model.links for cover in link.covers), None)
    if cover and not EMBREE.origin():
        message = f"Cover needs {EMBREE.module}, which is not installed, so this cannot be worn or baked here"
        yield Finding(cover.source, message, f'run pip install "sprue[{EMBREE.name}]"')


@rule("skin-shows-through")
def skin_stays_under_garments(model: ResolvedDescription) -> Iterator[Finding]:
    """The body should not stick out of a garment, unless the garment's value covers, cuts or hides it."""
    body, skins = model.mesh, dict[tuple[str, ...], Skin]()
    if not (body and model.garments and EMBREE.origin()):
        return
    links: dict[tuple[int, int], list[Link]] = defaultdict(list)
    for link in model.links:
        links[link.layer, link.value].append(link)
    for link, child in model.garments:
        own = links[link.layer, link.value]
        if not child.mesh or any(each.layer == 0 for each in link.covers) or any(each.cuts for each in own):
            continue
        roots = [model.description.default, *(each for each in own if each.kind == "root")]
        shown = _shown(body, roots)
        if not shown or not (worn := _shown(child.mesh, [child.description.default, link])):
            continue
        bare, areas = tuple(mesh.name for mesh in shown), body.skin_showing.setdefault(child.mesh, {})
        if (key := (bare, *(mesh.name for mesh in worn))) not in areas:
            rig = body.asset.skeleton
            if bare not in skins:
                skins[bare] = Skin(shown, rig.rest_world, body.size)
            world = shared_pose(child.mesh.asset.skeleton, rig, rig.rest_world[None], exact=False)[0]
            areas[key] = skins[bare].showing_through(Surface.of(worn, world))
        if areas[key] > _NOTICEABLE and _follows(child.mesh, body):
            hint = "add Cover 0 after the Attach, which hides the faces under the garment"
            yield Finding(child_source(link), f"the skin of {body.path} shows through {child.path}", hint)


def _follows(garment: SourceMesh, body: SourceMesh) -> bool:
    """Whether most of a garment moves with a body. `Cover` is no cure for one that does not."""
    left = left_behind(garment.rigging, body.rigging, set(body.nodes))
    return sum(garment.rigging.shares[joint] for joint in left) < 0.5


def _shown(mesh: SourceMesh, links: list[Link]) -> list[Drawable]:
    return [drawable for drawable in mesh.asset.drawables if not hiding_item(drawable.name, links, links)]
