"""Rules about things that do not move as they were made to. They judge by the joints that have weights."""

import math
from collections.abc import Iterable, Iterator

from sprue.baking.drawables import lost_weights
from sprue.baking.matching import Match
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rigging import Rigging
from sprue.baking.rules.registry import mesh_rule, rule
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.linearize import moves
from sprue.core.diagnostics import Finding
from sprue.core.wording import counted
from sprue.meshops.scale_helpers import HELPER_SUFFIX

_NOTICEABLE = 0.02
"""The least part of a garment's weight that is worth a warning."""
_LATE_SECONDS = 0.1
"""How long a clip that does not loop may hold its first pose. Blender's frame 1 is at 1/24 s."""


@rule("clip-moves-nothing")
def clips_move_the_model(model: ResolvedDescription) -> Iterator[Finding]:
    """A mapped clip must key joints that move the model's faces, or those of something that it can wear."""
    if not (model.matches and (body := model.mesh) and body.read.drawables):
        return
    # Attachments are opened only for a clip that the body alone has little use for.
    movers = body.rigging.movers
    suspects = [m for m in model.matches if not m.conflicts and _stillness(model, body, m, movers)]
    if suspects:
        movers |= _attachment_movers(model)
        yield from filter(None, (_stillness(model, body, match, movers) for match in suspects))


@rule("skeleton-not-shared")
def garments_follow_the_body(model: ResolvedDescription) -> Iterator[Finding]:
    """An attachment without `Link` must be weighted to joints that its parent has, or that hang on those."""
    if not (model.garments and (body := model.mesh)):
        return
    # A clip of another rig adds its joints to the model's, but they lie in a heap in every other clip.
    files = {match.mapped.mesh for match in model.matches}
    known = set(body.nodes).union(*(model.joints & {*f.nodes} for f in files if _has_most_joints(f, body)))
    if not model.settings.flags.exact_hierarchy:  # a garment's helper then follows its joint
        known |= {name + HELPER_SUFFIX for name in known}
    for link, child in model.garments:
        if child.mesh is None:
            continue
        garment = child.mesh.rigging
        left = left_behind(garment, body.rigging, known)
        share = sum(garment.shares[joint] for joint in left)
        if model.joints.isdisjoint(child.joints):
            message = f"{child.path} has no joint in common with {body.path}, so it never appears"
        elif math.isclose(share, 1):
            message = f"{child.path} has no weighted joint in common with {body.path}, so it is left behind"
        elif share >= _NOTICEABLE:
            lacking = f"is on joints that {body.path} lacks, such as {garment.skeleton.names[left[0]]!r}"
            message = f"{share:.0%} of the weight of {child.path} {lacking}, so that part is left behind"
        else:
            continue
        names = (garment.skeleton.names[joint] for joint in left)
        hint = _renaming(names, body.rigging) or "add Link <node>, or skin it to the same skeleton"
        yield Finding(child_source(link), message, hint)


@rule("skeleton-axes-differ")
def garments_have_the_bodys_axes(model: ResolvedDescription) -> Iterator[Finding]:
    """The bones that a garment shares by name must lie along the same axes of their joints as the body's."""
    for link, child in model.garments:
        if model.mesh and child.mesh:
            ours, theirs = child.mesh.rigging.bones, model.mesh.rigging.bones
            shared = [bone for bone in ours if bone in theirs]
            turned = [bone for bone in shared if math.dist(ours[bone], theirs[bone]) > 1]  # over 60°
            if 2 * len(turned) > len(shared):
                message = (
                    f"the joints of {child.path} have other axes than those of {model.mesh.path}, "
                    f"so it is worn turned: {turned[0][0]!r} is one"
                )
                hint = "export both from the same rig, with the same bone axes"
                yield Finding(child_source(link), message, hint)


@mesh_rule("clip-starts-late", "clips")
def clips_start_at_once(mesh: SourceMesh) -> Iterator[Finding]:
    """A clip's keys should start at 0, or its first pose is held: a pause, or a hitch in every loop."""
    clips = mesh.asset.clips.values() if mesh.read.clips else ()
    late = [clip for clip in clips if clip.delay > _LATE_SECONDS or (clip.delay > 1e-3 and clip.loops)]
    if late:
        clip = max(late, key=lambda clip: clip.delay)
        message = f"clip {clip.name!r} of {mesh.path} holds its first pose for {clip.delay:.3g} s"
        message += f" of its {clip.duration:.3g} s, since its keys start late"
        more = f"; so {'does' if len(late) == 2 else 'do'} {counted(len(late) - 1, 'other clip')}"
        hint = "export it from frame 0, or set trim_clips = true under [convert] in sprue.toml"
        yield Finding(mesh.source, message + more * (len(late) > 1), hint)


@mesh_rule("weights-dropped")
def weights_fit_the_limit(mesh: SourceMesh) -> Iterator[Finding]:
    """A vertex should have little weight on joints beyond those that are kept."""
    for note in lost_weights(mesh.read.drawables, mesh.settings.limits.bones_per_vertex):
        yield Finding(mesh.source, f"in {mesh.path}, {note.message}", note.hint)


def _stillness(
    model: ResolvedDescription, body: SourceMesh, match: Match, movers: frozenset[str]
) -> Finding | None:
    """Return the finding for a clip that keys none of the `movers`, or hardly any."""
    (line, file, _), clip, names = match.mapped, match.clip, model.rig.names
    keyed = {match.joints[joint]: joint for joint in clip.joints.tolist()}
    if not (idle := [names[joint] for joint in keyed if names[joint] not in movers]):
        return None
    wrapping = {keyed[joint] for joint in keyed.keys() & body.rigging.wrappers if names[joint] in movers}
    working = len(keyed) - len(idle) + len(clip.visibility) + len(clip.curves)
    if working - len(wrapping) >= len(idle):  # so the keys of the wrappers need not be read
        return None
    working -= len(
        wrapping - {keys.joint for keys in clip.channels() if keys.joint in wrapping and moves(keys)}
    )
    if working >= len(idle) or (working and _has_most_joints(file, body)):
        return None
    which = "hardly any" if working else "none"
    message = f"clip {clip.name!r} of {file.path} moves {which} of the weighted joints of {body.path}"
    hint = _renaming(idle, body.rigging) or "take it from a file with the model's skeleton"
    return Finding(line.clip.source, f"{message}: it keys others, such as {idle[0]!r}", hint)


def _attachment_movers(model: ResolvedDescription) -> set[str]:
    """Return the joints that move some attachment: those linked to or weighted, and their ancestors."""
    movers: set[str] = set()
    for link in model.links:
        if link.bone:
            movers.update(model.rig.paths[model.rig.index.get(link.bone, 0)])
        elif (child := model.child(link)) and child.mesh:
            movers |= child.mesh.rigging.movers
    return movers


def _has_most_joints(file: SourceMesh, body: SourceMesh) -> bool:
    """Whether a file has at least half of a body's weighted joints, and so is of the same rig."""
    weighted, names = body.rigging.shares, body.asset.skeleton.names
    return 2 * sum(names[joint] in file.read.skeleton.index for joint in weighted) >= len(weighted)


def left_behind(garment: Rigging, body: Rigging, known: set[str]) -> list[int]:
    """List a garment's weighted joints that follow no bone of the body, or not the one they are meant to."""
    left = []
    is_figure = body.is_skinned or (garment.is_skinned and body.bones)  # a prop may have loose parts
    for joint in garment.shares if is_figure else ():
        path = garment.skeleton.paths[joint]
        if path and path[-1] not in known:
            carrier = next((name for name in reversed(path) if name in known), None)
            is_unheld = carrier is None or body.skeleton.index.get(carrier) in body.wrappers
            if is_unheld or (garment.is_skinned and body.lookalike(path[-1])):
                left.append(joint)
    return left


def _renaming(names: Iterable[str], body: Rigging) -> str:
    """Return the hint to rename joints if one has a name much like the model's, or else ""."""
    for name in names:
        if like := body.lookalike(name):
            return f"{name!r} is {like!r} in the model; give the joints the same names in both files"
    return ""
