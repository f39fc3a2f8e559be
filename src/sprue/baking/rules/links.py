"""Rules about bones, morph targets, numbers and particles on links."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.registry import link_rule, rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding, Source
from sprue.fo3d.directives import AXES
from sprue.fo3d.quoting import name_hint, spelt_list
from sprue.fo3d.words import misspelling
from sprue.model import Link
from sprue.model.links import LARGEST

_PARTICLE_DIRECTIVES = ("AttachParticles", "Link", "Move", "RotY")


@rule("link-bone-missing")
def link_bone_exists(model: ResolvedDescription) -> Iterator[Finding]:
    """`Link` must name a node of the model's mesh."""
    for link in model.links:
        if link.bone and model.mesh:
            yield from no_such_bone(model.mesh, link.bone, link.set_by["Link"][-1])


@rule("bone-missing")
def marked_bones_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """The last `RotationBone` and every `FastTransitionBone` must name a node of the model's mesh."""
    for word in (model.description.rotation_bone, *model.description.fast_transition_bones):
        if word and model.mesh:
            yield from no_such_bone(model.mesh, word.text, word.source)


@rule("morph-unknown")
def morph_targets_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """`Morph` must name a morph target of the model, or of anything that the model can attach."""
    for link in model.links if model.mesh else ():
        for morph in link.morphs:
            owner = model.owner(link)
            if owner and owner.mesh and all(morph.name not in morph_names(each) for each in (owner, model)):
                names, flags = morph_names(model), model.settings.flags
                hint = misspelling(morph.name) or name_hint(morph.name, names, flags)
                message = f"no morph target {morph.name!r} in {model.mesh_path} or in what it attaches"
                yield Finding(morph.source, message, hint)


@rule("disabled-layer-ignored")
def disabled_layers_reach_links(model: ResolvedDescription) -> Iterator[Finding]:
    """`DisableLayer` must not follow the `Attach` of a mesh file: it goes to the child, which has none."""
    for link, child in model.children:
        if link.disabled_layers and child.is_bare:
            message = f"this DisableLayer applies to {child.path}, which has no layers"
            hint = "to switch off a layer of the body, write it after a Root"
            yield Finding(link.disabled_layers[0].source, message, hint)


@rule("disabled-layer-still-hides")
def disabled_layers_hide_nothing(model: ResolvedDescription) -> Iterator[Finding]:
    """A layer that is switched off should hide no mesh: its garments go, but its `DisableMesh` stays."""
    own = [link for link in model.links if link.kind in ("default", "root")]
    if not (model.mesh and any(link.disabled_layers for link in own)):
        return
    hidden = _hidden_drawables(model, model.mesh, own)
    dressed = hidden.keys() & {(link.layer, link.value) for link in model.links if link.kind == "attach"}
    for link in own:
        anyway = hidden[link.layer, link.value] | hidden[own[0].layer, own[0].value]
        for item in link.disabled_layers:
            values = sorted(value for layer, value in dressed if layer == item.layer != link.layer)
            holes = ((value, name) for value in values for name in sorted(hidden[item.layer, value] - anyway))
            for value, name in islice(holes, 1):
                message = f"this takes off value {value} of layer {item.layer}, which still hides {name!r}"
                hint = "set that layer to 0 in the game, or if the hole is meant, "
                hint += f"add DisableMesh {spelt_list([name])}"
                yield Finding(item.source, message, hint)


@link_rule("speed-negative")
def speed_is_not_negative(_: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A link's final `Speed` must not be negative."""
    if link.speed < 0:
        hint = "to play backwards, write ~ before the clip of an Anim"
        yield Finding(link.set_by["Speed"][-1], f"Speed ends at {link.speed:g}, below zero", hint)


@link_rule("number-extreme")
def numbers_can_be_used(_: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A link's moves, scales and speed must lie within the range that the runtime can pose."""
    fields = [f"{stem}{axis}" for stem in ("Move", "Scale") for axis in AXES]
    for field, value in zip([*fields, "Speed"], [*link.move, *link.scale, link.speed], strict=True):
        if abs(value) > LARGEST or (field == "Speed" and 0 < value < 1 / LARGEST):
            message = f"{field} ends at {value:g}, which is too extreme to use"
            yield Finding(link.set_by[field][-1], message, "look for a stray exponent")
            return


@link_rule("scale-negative")
def scale_does_not_mirror(_: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A link's scale must not mirror the part, as one or three negative axes do."""
    negative = [(f"Scale{axis}", value) for axis, value in zip(AXES, link.scale, strict=True) if value < 0]
    if len(negative) % 2:
        field, value = negative[0]
        message = f"{field} {value:g} turns the part inside out in the engine"
        yield Finding(link.set_by[field][-1], message, "export a mirrored copy of the mesh")


@rule("particles-without-bone")
def particles_have_bone(model: ResolvedDescription) -> Iterator[Finding]:
    """`AttachParticles` needs a `Link`, without which the engine's client cannot place it."""
    for link in model.links:
        if link.kind == "particles" and not link.bone:
            yield Finding(link.source, f"{link.child} has no bone, so it never appears", "add Link <node>")


@rule("particles-modifier-ignored")
def particle_modifiers_apply(model: ResolvedDescription) -> Iterator[Finding]:
    """A particle link must have no modifiers other than its bone, its moves and `RotY`."""
    particles = {link.source for link in model.links if link.kind == "particles"}
    for statement in model.description.statements if particles else ():
        name = statement.directive.name
        if statement.link in particles and not name.startswith(_PARTICLE_DIRECTIVES):
            hint = "particles take only Link, MoveX, MoveY, MoveZ and RotY"
            yield Finding(statement.source, f"{name} has no effect on particles", hint)


def no_such_bone(mesh: SourceMesh, bone: str, source: Source) -> Iterator[Finding]:
    """Yield a finding unless the mesh has this node."""
    if bone not in mesh.nodes:
        hint = misspelling(bone) or name_hint(bone, mesh.nodes, mesh.settings.flags)
        yield Finding(source, f"no bone {bone!r} in {mesh.path}", hint)


def morph_names(model: ResolvedDescription) -> Iterator[str]:
    """Yield the morph targets of a model, and then of its attachments, which are opened only if need be."""
    meshes = (each.mesh.read for each in model.with_attachments() if each.mesh)
    return (target.name for mesh in meshes for drawable in mesh.drawables for target in drawable.morphs)


def _hidden_drawables(
    model: ResolvedDescription, mesh: SourceMesh, links: list[Link]
) -> defaultdict[tuple[int, int], set[str]]:
    """Return the drawables of the model's own mesh that these links hide, by layer and value."""
    hidden: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
    for link in links:
        for item in link.disabled_meshes:
            names = model.selected_on(link, item.mesh) if item.mesh else mesh.drawables
            hidden[link.layer, link.value] |= mesh.drawables.keys() & names
    return hidden
