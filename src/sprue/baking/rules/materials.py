"""Rules about the drawables that links hide, texture, tint and cut."""

import re
from collections.abc import Iterator

from sprue.baking.parents import plain_reference, selector_of
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.links import no_such_bone
from sprue.baking.rules.registry import link_rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding, Source
from sprue.core.tree import suffix
from sprue.core.wording import counted
from sprue.fo3d import LEGACY_HINT
from sprue.fo3d.quoting import name_hint, speller, spelt_list
from sprue.fo3d.subsets import MESH_NUMBER, Subset
from sprue.fo3d.words import misspelling
from sprue.model import Link, Override, Tint, parent_reference


@link_rule("mesh-selector-unknown")
def selected_mesh_exists(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Mesh` must name a drawable. On an `Attach`, that is one of the child's."""
    selecting: tuple[Override | Tint, ...] = (*link.overrides, *link.tints)
    for name, source in dict.fromkeys((item.mesh, item.mesh_source) for item in selecting):
        if name and source and (target := model.target(link)):
            yield from _selects_nothing(target, name, source)


@link_rule("disabled-mesh-unknown")
def disabled_meshes_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`DisableMesh` must name drawables. On an `Attach`, those are the child's, not the body's."""
    for item in link.disabled_meshes:
        if item.mesh and (target := model.target(link)):
            for finding in _selects_nothing(target, item.mesh, item.source):
                if model.mesh and item.mesh in model.mesh.drawables:
                    hint = "after Attach it applies to the child; to hide the body's, write it after a Root"
                    finding = finding._replace(hint=hint)
                yield finding


@link_rule("enabled-mesh-unknown")
def enabled_meshes_are_hidden(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`EnableMesh` must name drawables that the default link of their model hides."""
    for item in link.enabled_meshes:
        if item.mesh and (owner := model.owner(link)) and owner.mesh:
            yield from _no_such_drawable(owner.mesh, item.mesh, item.source)
            if item.mesh in owner.mesh.drawables and not owner.description.default.hides(item.mesh):
                hint = f"write DisableMesh {spelt_list([item.mesh])} before any Layer"
                yield Finding(item.source, f"{item.mesh!r} shows anyway in {owner.path}", hint)


@link_rule("parent-without-parent")
def parent_is_on_attachment(_: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """`Parent` works only on an `Attach`. Any name that starts with it is a reference, even a file's."""
    for override in link.overrides:
        if override.from_parent and link.kind != "attach":
            hint = "it works only after Attach; a file whose name starts with Parent must be renamed"
            yield Finding(override.source, f"{override.name} has no parent to copy from here", hint)


@link_rule("parent-mesh-unknown")
def parent_mesh_exists(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """The suffix of `Parent_name`, or the numbers of `Parent0-7`, must select a drawable of this model."""
    for override in _inherited(link):
        if model.mesh and not plain_reference(model.mesh, override):
            yield from _selects_nothing(model.mesh, selector_of(model.mesh, override), override.source)


@link_rule("parent-material-absent")
def parent_has_material(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """The parent's drawable needs a texture in that slot, or an effect, of its own or from a root link."""
    drawables = model.mesh.drawables if model.mesh else {}
    for override in _inherited(link):
        reference = model.mesh and plain_reference(model.mesh, override)
        name = parent_reference(reference or override.name) or next(iter(drawables), "")
        if (
            not reference
            or name not in drawables
            or (override.slot == 0 and any(m.texture for m in drawables[name].materials))
        ):
            continue
        if model.overridden.isdisjoint([(override.slot, ""), (override.slot, name)]):
            what = "effect" if override.slot is None else f"texture in slot {override.slot}"
            message = f"{override.name} copies nothing: the parent's {name!r} has no {what}"
            yield Finding(override.source, message, "set it on the parent, or name a file here")


@link_rule("cut-list-empty")
def cut_lists_have_items(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A `Cut` needs layers and shapes. A hyphen alone is an empty list."""
    for cut in link.cuts:
        for index, what, items in ((1, "layers", cut.layers), (2, "shapes", cut.shapes)):
            if not items:
                yield Finding(
                    model.argument(cut.source, index), f"this Cut has no {what}", "list some, or write All"
                )


@link_rule("cut-file-empty")
def cut_files_have_shapes(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A cut by `All` shapes needs a file that has some, though the engine's bake does not check."""
    for cut in link.cuts:
        if "" in cut.shapes and (mesh := model.open(cut.file)) and not mesh.drawables:
            yield Finding(model.argument(cut.source, 2), f"{mesh.path} has no drawables to cut with")


@link_rule("cut-shape-missing")
def cut_shapes_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """A cut's shapes, and its unskin shape, must be drawables of its file."""
    for cut in link.cuts:
        if mesh := model.open(cut.file):
            for index, name in (*((2, shape) for shape in cut.shapes), (-1, cut.unskin_shape)):
                if name:
                    yield from _no_such_drawable(mesh, name, model.argument(cut.source, index))


@link_rule("cut-unskin-incomplete")
def unskin_has_two_bones(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """Unskin bones must come as a pair, and an unskin shape needs them."""
    for cut in link.cuts:
        if bool(cut.bone1) != bool(cut.bone2):
            message = f"{cut.bone1 or cut.bone2!r} is the only unskin bone"
            yield Finding(
                model.argument(cut.source, 3 if cut.bone1 else 4), message, "give both bones, or - -"
            )
        elif cut.unskin_shape and not cut.bone1:
            message = f"the unskin shape {cut.unskin_shape!r} has no bones"
            yield Finding(model.argument(cut.source, -1), message, "give two bones before it, or write -")


@link_rule("cut-bone-missing")
def cut_bones_exist(model: ResolvedDescription, link: Link) -> Iterator[Finding]:
    """Unskin bones must be nodes of the link's target."""
    for cut in link.cuts:
        for bone, index in {cut.bone2: 4, cut.bone1: 3}.items():
            if bone and (target := model.target(link)):
                yield from no_such_bone(target, bone, model.argument(cut.source, index))


def _inherited(link: Link) -> Iterator[Override]:
    return (override for override in link.overrides if override.from_parent and link.kind == "attach")


def _selects_nothing(mesh: SourceMesh, selector: str, source: Source) -> Iterator[Finding]:
    subset = Subset.parse(selector)
    if subset is None:
        yield from _no_such_drawable(mesh, selector, source)
    elif not mesh.selected(selector):
        yield Finding(source, f"no {subset} in {mesh.path}", _subset_hint(mesh, subset))


def _subset_hint(mesh: SourceMesh, subset: Subset) -> str:
    meshes = mesh.read.drawables
    if not 0 <= subset.mesh < len(meshes):
        return f"it has {counted(len(meshes), 'mesh')}; meshes and subsets count from 0"
    if subset.subset >= (count := len(meshes[subset.mesh].used_materials)):
        return f"that mesh has {counted(count, 'subset')}; they count from 0"
    if suffix(mesh.path) != ".x":
        return "only a .x mesh is split into subsets; give these faces a named node of their own"
    return "faces without a name cannot be selected; give their frame a name"


def _no_such_drawable(mesh: SourceMesh, name: str, source: Source) -> Iterator[Finding]:
    if name not in mesh.drawables:
        yield Finding(
            source, f"no drawable {name!r} in {mesh.path}", misspelling(name) or _drawable_hint(mesh, name)
        )


def _drawable_hint(mesh: SourceMesh, name: str) -> str:
    part = re.fullmatch(r"(.+)_\d+", name)
    if part and part[1] in mesh.drawables and suffix(mesh.path) == ".x":
        if not mesh.settings.flags.material_parts:
            return f"material parts such as {name} are an old convention; {LEGACY_HINT}"
        parts = [other for other in mesh.drawables if re.fullmatch(rf"{re.escape(part[1])}_\d+", other)]
        rest = f"the others run from {parts[0]} to {parts[-1]}" if parts else "there are no others"
        return f"the first material part is {part[1]}, and {rest}"
    if MESH_NUMBER.fullmatch(name) and not mesh.settings.flags.numbered_meshes:
        return f"numbered meshes are an old convention; {LEGACY_HINT}"
    if hyphenated := next((other for other in mesh.drawables if name in other.split("-")), None):
        whole = speller(mesh.settings.flags, in_list=True)(hyphenated)
        return f"a hyphen parts the items of a list; did you mean {whole}?"
    if name in mesh.nodes:
        return "that is a node without faces"
    return name_hint(name, mesh.drawables, mesh.settings.flags, in_list=True)
