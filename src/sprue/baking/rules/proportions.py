"""Rules about attachments and clips that come out too large or too small, and why they do."""

import math
from collections.abc import Iterator

import numpy as np

from sprue.assets import ChannelPath, Skeleton
from sprue.assets.transforms import compose, uniform_scale
from sprue.baking.matching import Match
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.registry import rule
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding, Source

_LARGEST, _USUAL, _SMALLEST = 6, 1 / 5, 1 / 150
"""The sizes of an attachment, as multiples of its parent's. Past the ends it looks like a mistake."""
_UNIT_STEP = 2.4
"""The least factor that is put down to units. An inch has 2.54 centimetres."""
_VISIBLE_STEP = 1.02
"""The least factor by which two files of one skeleton can be seen not to fit."""


@rule("attachment-units")
def linked_parts_are_in_proportion(model: ResolvedDescription) -> Iterator[Finding]:
    """An attachment with a `Link` must not be blown up or shrunk by units, or by a scale in the rig."""
    for link, child in model.children:
        body, part = model.mesh, child.mesh
        if not (link.bone and body and body.size and part and part.size):
            continue
        joint = body.asset.skeleton.index.get(body.nodes.get(link.bone, ""), 0)
        inherited = body.rigging.scales[joint]
        written = link.largest_scale * child.description.default.largest_scale
        if not (ratio := part.size * written * inherited / body.size):
            continue
        excess = inherited * body.asset.unit_metres / part.asset.unit_metres  # over its size as modelled
        explained = _is_off(excess) and _oddness(ratio / excess) < _oddness(ratio)
        if _SMALLEST <= ratio <= _LARGEST and not (explained and written == 1 and _is_off(excess, 10)):
            continue
        message = f"{child.path} is {_times(ratio)} the size of {body.path}"
        hint = f"if one is in centimetres and the other in metres, add Scale* {0.01 if ratio > 1 else 100}"
        if explained:
            scaled = f"it inherits a scale of {inherited:.4g} from {body.rigging.scaled_node(joint)!r}"
            causes = filter(None, (scaled * _is_off(inherited), _declared_units(body, part)))
            message += f": {', and '.join(causes)}"
            hint = _with_convert(body, f"add Scale* {1 / excess:.4g}")
        yield Finding(child_source(link), message, hint)


@rule("attachment-units")
def garments_are_in_proportion(model: ResolvedDescription) -> Iterator[Finding]:
    """A garment must be in proportion as its parent's joints place it, whatever its size in its own file."""
    for link, child in model.garments:
        body, part = model.mesh, child.mesh
        if not (body and body.size and part and part.size):
            continue
        ours, theirs = part.asset.skeleton, body.asset.skeleton
        main = ours.paths[next(iter(part.rigging.shares))]
        shared = [(ours.index[name], theirs.index[name]) for name in reversed(main) if name in theirs.index]
        if not shared or not (own_scale := part.rigging.scales[shared[0][0]]):
            continue
        ratio = part.size * body.rigging.scales[shared[0][1]] / own_scale / body.size
        stretches = (
            math.hypot(*ours.trs[own, :3]) / math.hypot(*theirs.trs[other, :3])
            for own, other in shared
            if ours.has_length[own] and theirs.has_length[other]
        )
        if ratio and (not _SMALLEST <= ratio <= _LARGEST or _is_off(next(stretches, 1), 10)):
            message = f"{child.path} is worn at {_times(ratio)} the size of {body.path}"
            yield _with_cause(child_source(link), message, body, part)
        else:
            yield from _parted_by_convert(child_source(link), body, part)


@rule("clip-units")
def clips_keep_the_size(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip of another file must not blow the model up or shrink it. Each file is reported once."""
    for match in {match.mapped.mesh: match for match in reversed(model.matches)}.values():
        (line, file, clip), body = match.mapped, model.mesh
        if not (body and body.size) or file is body:
            continue
        if _is_off(factor := _growth(model, body, match)):
            message = f"clip {clip.name!r} of {file.path} makes {body.path} {_times(factor)} its size"
            yield _with_cause(line.clip.source, message, body, file)
        else:
            yield from _parted_by_convert(line.clip.source, body, file)


def _parted_by_convert(source: Source, body: SourceMesh, other: SourceMesh) -> Iterator[Finding]:
    """Yield a finding if the bones of two files came to differ in length as `[convert]` applied scales."""
    if not body.settings.convert.metres:
        return
    ours, theirs = other.read.skeleton, body.read.skeleton
    names = [n for _, n in body.rigging.bones if all(s.has_length[s.index.get(n, 0)] for s in (ours, theirs))]
    if not names:
        return
    before, after = _stretch(names, ours, theirs), _stretch(names, other.asset.skeleton, body.asset.skeleton)
    if abs(math.log(after)) - abs(math.log(before)) > math.log(_VISIBLE_STEP):
        message = (
            f"the bones of {other.path} are {after:.0%} as long as those of {body.path}, "
            "since the two skeletons are scaled differently and [convert] applies the scale"
        )
        hint = "export both at the same scale, and size the model with Scale in its description"
        yield Finding(source, message, hint)


def _stretch(names: list[str], ours: Skeleton, theirs: Skeleton) -> float:
    """Return the median ratio of how far some joints rest from their parents in two skeletons."""
    own, other = (np.linalg.norm(s.trs[[s.index[n] for n in names], :3], axis=1) for s in (ours, theirs))
    return float(np.median(own / other))


def _growth(model: ResolvedDescription, body: SourceMesh, match: Match) -> float:
    """Return the factor by which a clip scales the model or stretches its bones, if alike at both ends."""
    clip, rig, weighted = match.clip, model.rig, [*body.rigging.shares]
    joints, paths, _, counts = clip.headers.T
    on_rig = np.array([match.joints[joint] for joint in joints.tolist()], int)
    trs = np.tile(rig.trs, (3, 1, 1))  # at rest, at the first keys and at the last
    trs[1:, on_rig] = match.skeleton.trs[joints]
    ends = np.cumsum(counts) - np.stack([counts, np.ones_like(counts)])
    for path in (ChannelPath.TRANSLATION, ChannelPath.SCALE):
        trs[1:, on_rig[paths == path], path.columns] = clip.values[ends[:, paths == path], :3]
    poses = rig.world(compose(trs))
    origins = poses[..., :3, 3]
    bones = np.flatnonzero(rig.has_length & rig.has_length[rig.parents] & rig.with_ancestors(weighted))
    lengths = np.linalg.norm(origins[:, bones] - origins[:, rig.parents[bones]], axis=2).sum(1)
    for rest, first, last in (np.median(uniform_scale(poses[:, weighted]), axis=1), lengths):
        if rest and math.isclose(first, last, rel_tol=0.3) and _is_off(first / rest):
            return float(first / rest)
    return 1.0


def _with_cause(source: Source, message: str, body: SourceMesh, other: SourceMesh) -> Finding:
    """Return the finding for two files of one skeleton that differ in size, with the reason that they do."""
    scaled = (
        f"{mesh.rigging.scaled_node(joint)!r} has a scale of {scale:.4g} in {mesh.path}"
        for mesh in (body, other)
        for joint, scale in enumerate(mesh.rigging.scales)
        if _is_off(scale)
    )
    hint = "export both with the same settings"
    if cause := _declared_units(body, other) or next(scaled, ""):
        return Finding(source, f"{message}: {cause}", _with_convert(body, hint))
    return Finding(source, f"{message}: the two seem to be in different units, which neither declares", hint)


def _declared_units(body: SourceMesh, other: SourceMesh) -> str:
    """Say that two files declare different units, or return "" if they do not."""
    ours, theirs = body.asset.unit_metres, other.asset.unit_metres
    differ = _is_off(ours / theirs)
    return f"a unit is {ours:g} m in {body.path}, and {theirs:g} m in {other.path}" if differ else ""


def _with_convert(body: SourceMesh, hint: str) -> str:
    """Advise `[convert]` before a hint, unless it is set, or the content is for an engine that ignores it."""
    is_useless = body.settings.convert.metres or body.settings.flags.units_are_hexes
    return hint if is_useless else f"set metres = true under [convert] in sprue.toml, or {hint}"


def _is_off(factor: float, step: float = _UNIT_STEP) -> bool:
    return bool(factor > step or 0 < factor < 1 / step)


def _oddness(ratio: float) -> float:
    return abs(math.log(ratio / _USUAL))


def _times(factor: float) -> str:
    if factor < 0.5:
        return f"1/{1 / factor:,.0f} of"
    return f"{factor:,.0f} times" if factor > 10 else f"{factor:.2g} times"
