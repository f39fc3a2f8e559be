"""Rules about how an attachment suits its parent."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.registry import rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core import limits
from sprue.core.diagnostics import Finding
from sprue.core.dialects import is_template
from sprue.core.settings import Engine
from sprue.fo3d.numbers import saturated
from sprue.model import Link
from sprue.model.bounds import padded

_RESIZE = "export it in metres, or attach a .fo3d that gives it a Scale"


@rule("attachment-cycle")
def attachments_end(model: ResolvedDescription) -> Iterator[Finding]:
    """A model must not be attached to itself, which makes the engine run out of memory."""
    reported = set()
    for first, chain in _chains(model):
        if chain[-1] == model.path and first.source not in reported:
            reported.add(first.source)
            message = f"{model.path} is attached to itself: {' → '.join(chain)}"
            yield Finding(child_source(first), message, "remove one Attach")


@rule("attachment-depth")
def attachments_are_shallow(model: ResolvedDescription) -> Iterator[Finding]:
    """Attachments must not nest deeper than the runtime and the search for cycles go."""
    most = limits.ATTACHMENT_DEPTH.most
    for first, chain in _chains(model):
        if len(chain) - 1 > most:
            message = f"{chain[-1]} is attached more than {most} levels below {model.path}"
            yield Finding(child_source(first), message, "attach it to a model nearer the top")
            return


@rule("attachment-is-template")
def attachments_are_models(model: ResolvedDescription) -> Iterator[Finding]:
    """`Attach` must not name a template, which is never baked and so cannot be loaded."""
    for link, child in _descriptions(model):
        if is_template(child.path):
            hint = "attach a description that includes it"
            yield Finding(child_source(link), f"{child.path} is a template, so it never appears", hint)


@rule("attachment-unmeasurable")
def described_children_have_meshes(model: ResolvedDescription) -> Iterator[Finding]:
    """An attached description must parse and have a mesh, since the engine's bake measures it."""
    for link, child in _descriptions(model):
        severity, word = model.settings.severity, child.description.model
        parses = not any(severity(code) == "error" for code, _ in child.description.faults)
        if not (
            parses and word and word.text == child.mesh_path and child.mesh and child.mesh.read.drawables
        ):
            message = f"{child.path} has no model that can be measured"
            yield Finding(child_source(link), message, "give it a readable Model, and fix its own errors")


@rule("attachment-empty")
def direct_children_have_faces(model: ResolvedDescription) -> Iterator[Finding]:
    """A directly attached mesh must have faces."""
    for link, mesh in _direct(model):
        if not mesh.read.drawables:
            hint = "a file of clips belongs in an Anim" if mesh.read.clips else "export it with its mesh"
            yield Finding(child_source(link), f"{mesh.path} has no faces", hint)


@rule("attachment-has-clips")
def direct_children_are_still(model: ResolvedDescription) -> Iterator[Finding]:
    """A directly attached mesh must have no clips, since only a description can map them."""
    for link, mesh in _direct(model):
        if mesh.read.clips:
            message = f"{mesh.path} has the clip {next(iter(mesh.read.clips))!r}, and is attached directly"
            yield Finding(child_source(link), message, "export it without clips, or attach a .fo3d for it")


@rule("attachment-extent")
def direct_children_fit_limits(model: ResolvedDescription) -> Iterator[Finding]:
    """A directly attached mesh must lie within the engine's limits on size, before the link's `Scale`."""
    for link, mesh in _direct(model):
        if fault := extent_fault(
            mesh, model.settings.engine, margin=model.settings.flags.padded_least_extent
        ):
            yield Finding(child_source(link), fault, _RESIZE)


@rule("attachment-tiny")
def direct_children_are_not_tiny(model: ResolvedDescription) -> Iterator[Finding]:
    """A directly attached mesh should reach the least extent without the margin that the engine adds."""
    engine = model.settings.engine
    for link, mesh in _direct(model):
        if (fault := extent_fault(mesh, engine)) and not extent_fault(mesh, engine, margin=True):
            yield Finding(child_source(link), fault, _RESIZE)


@rule("attachment-hidden")
def children_show_something(model: ResolvedDescription) -> Iterator[Finding]:
    """An attachment should show a drawable, since later engines measure what shows of it.

    They measure the whole mesh instead for a description that hangs on a bone.
    """
    for link, child in model.children:
        hiding = [each for each in (link, child.description.default) if each.disabled_meshes]
        if hiding and (child.is_bare or not link.bone) and child.mesh and child.mesh.drawables:
            shown = (name for name in child.mesh.drawables if not any(each.hides(name) for each in hiding))
            if next(shown, None) is None:
                hint = "later engines refuse this; to hide the body, write DisableMesh after a Root"
                yield Finding(child_source(link), f"every drawable of {child.path} is hidden", hint)


@rule("model-extent")
def model_fits_limits(model: ResolvedDescription) -> Iterator[Finding]:
    """A model's mesh must lie within the same limits on size, which later engines apply to it."""
    word = model.description.model
    if (
        word
        and model.mesh
        and not model.is_bare
        and (fault := extent_fault(model.mesh, model.settings.engine))
    ):
        yield Finding(word.source, fault, "later engines refuse this whatever its Scale; export it in metres")


@rule("joints-left-behind")
def garment_joints_are_shared(model: ResolvedDescription) -> Iterator[Finding]:
    """A garment's bound joints must all be in its parent, since the engine moves no others."""
    for link, child in model.garments:
        if child.mesh is None:
            continue
        paths = child.mesh.read.skeleton.paths
        bound = {paths[joint] for drawable in child.mesh.read.drawables for joint in drawable.joints.tolist()}
        own = sorted(
            p[-1] for p in bound if p and p[-1] not in model.joints and not model.joints.isdisjoint(p)
        )
        if own:
            message = (
                f"the joint {own[0]!r} of {child.path} follows its parent in Sprue, but not in the engine"
            )
            yield Finding(
                child_source(link), message, "add the joint to the body, or attach the part with Link"
            )


def _descriptions(model: ResolvedDescription) -> Iterator[tuple[Link, ResolvedDescription]]:
    return ((link, child) for link, child in model.children if not child.is_bare)


def _direct(model: ResolvedDescription) -> Iterator[tuple[Link, SourceMesh]]:
    return ((link, child.mesh) for link, child in model.children if child.is_bare and child.mesh)


def _chains(top: ResolvedDescription) -> Iterator[tuple[Link, tuple[str, ...]]]:
    """Yield a shortest chain of attachments to each description below a model, with its first link.

    The model itself is the end of one for every link that leads back to it.
    """
    seen = {top.path}
    queue: list[tuple[Link | None, tuple[str, ...], ResolvedDescription]] = [(None, (top.path,), top)]
    for first, chain, parent in queue:
        for link, child in _descriptions(parent):
            top.files |= {link.child, child.path}
            if child.path not in seen or child.path == top.path:
                yield first or link, (*chain, child.path)
            if child.path not in seen and len(chain) <= limits.ATTACHMENT_DEPTH.most:
                queue.append((first or link, (*chain, child.path), child))
            seen.add(child.path)


def extent_fault(mesh: SourceMesh, engine: Engine, *, margin: bool = False) -> str:
    """Return how a mesh breaks the engine's limits on size, or "".

    The margin of its box always counts towards the greatest extent, and with `margin` towards the least.
    """
    reach = float(np.abs(mesh.box).max())
    broken = mesh.read.drawables and _broken_limit(reach, engine, margin)
    return f"{mesh.path} reaches {reach:g} units, {broken}" if broken else ""


@lru_cache(maxsize=4096)
def _broken_limit(reach: float, engine: Engine, margin: bool) -> str:
    """Return which limit a reach breaks, or "". They are compared as float32."""
    with_margin = saturated(padded(np.full((2, 3), reach)).max())
    if with_margin > saturated(engine.attachment_max_extent):
        only_so = " once the margin of its box is added" * (reach <= engine.attachment_max_extent)
        return f"past the limit of {engine.attachment_max_extent:g}{only_so}"
    if (with_margin if margin else saturated(reach)) < saturated(engine.attachment_min_extent):
        return f"short of the least, {engine.attachment_min_extent:g}"
    return ""
