"""Rules about clips and rigs that can be read, but that could not then be played or exported."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sprue.assets import Clip
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.files import unreadable
from sprue.baking.rules.registry import mesh_rule, rule
from sprue.baking.sidecars import declared_sidecar
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.peaks import inherited_scales, joint_peaks
from sprue.clipops.retime import Timing, added_keys
from sprue.core import limits
from sprue.core.diagnostics import Finding, Source
from sprue.core.enums import pair_name
from sprue.core.errors import LimitError
from sprue.model import AnimationKey, Link, visibility
from sprue.model.links import LARGEST

_FARTHEST = 1e30
"""The move or scale of a joint, with its ancestors' scales, from which float32 poses may overflow."""


class _Played(NamedTuple):
    """A clip of a mesh file, with its timing before any link's `Speed`."""

    mesh: SourceMesh
    clip: Clip
    speed: float
    source: Source

    def timing(self, link_speed: float) -> Timing:
        return Timing(self.clip.duration, self.speed * link_speed, reversed=False)


@mesh_rule("transform-extreme", "skeleton")
def poses_fit_float32(mesh: SourceMesh) -> Iterator[Finding]:
    """No joint may move so far or grow so large, at rest or in a clip, that its matrix overflows."""
    skeleton = mesh.read.skeleton
    moves, scales = joint_peaks(skeleton, mesh.read.clips.values()).T.tolist()
    for joint, above in enumerate(inherited_scales(skeleton, scales)):
        if (reach := max(above, 1) * max(moves[joint], scales[joint])) >= _FARTHEST:
            message = f"the node {skeleton.names[joint]!r} of {mesh.path} moves or grows by {reach:.3g}"
            hint = "look for a stray exponent in its transform, its keys or its parents' scales"
            yield Finding(mesh.source, f"{message}, which is too extreme to pose", hint)
            return


@rule("number-extreme")
def links_multiply_within_range(model: ResolvedDescription) -> Iterator[Finding]:
    """A link's scale and speed must stay in range when multiplied by those of the model that it changes."""
    for link in model.description.links:
        if (link.speed or any(link.scale)) and (owner := model.owner(link)):
            both = owner.description.default, link
            sizes = [each.largest_scale for each in both]
            speeds = [max(_speed(each), 1 / _speed(each)) for each in both]
            speed = math.prod(map(_speed, both))
            if max(*sizes, *speeds) <= LARGEST < max(math.prod(sizes), speed, 1 / speed):
                message = f"this link's Scale or Speed, times that of {owner.path}, is too extreme to use"
                yield Finding(link.source, message, "look for a stray exponent")


@rule("file-unreadable")
def other_files_clips_fit_masks(model: ResolvedDescription) -> Iterator[Finding]:
    """The nodes that the clips of all files show and hide must together fit the bits of a visibility mask."""
    others = [each for each in model.matches if each.clip.visibility and each.mapped.mesh is not model.mesh]
    if others and model.mesh and not declared_sidecar(model):
        asset, clips = model.mesh.read, [each.clip.remapped(each.joints) for each in others]
        try:
            visibility.from_nodes(asset, [*asset.clips.values(), *clips], model.path)
        except LimitError as error:
            yield unreadable(model.path, error)


@mesh_rule("clip-not-exportable", "clips")
def clips_end_in_time(mesh: SourceMesh) -> Iterator[Finding]:
    """A clip must be short enough to export."""
    for clip in mesh.read.clips.values():
        if clip.duration > limits.EXPORTED_SECONDS.most:
            message = _too_long(f"clip {clip.name!r} of {mesh.path}", clip.duration)
            yield Finding(mesh.source, message, "look for a stray key, or for times that are not in seconds")


@rule("clip-not-exportable")
def slowed_clips_end_in_time(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip must be short enough to export at its `AnimSpeed` and the `Speed` of each link."""
    default = model.description.default
    for link in (default, *(link for link in model.description.links if 0 < link.speed < 1)):
        if owner := model.owner(link):
            speed = _speed(owner.description.default) * (1 if link is default else link.speed)
            for key, played in _animations(owner).items():
                if played.clip.duration <= limits.EXPORTED_SECONDS.most < played.timing(speed).cycle:
                    message = _too_long(f"{_name(model, key)} of {owner.path}", played.timing(speed).cycle)
                    place = link.set_by["Speed"][-1] if link.speed else played.source
                    yield Finding(place, message, "raise its Speed or AnimSpeed")
                    break


@rule("clip-not-exportable")
def loops_fit_export(model: ResolvedDescription) -> Iterator[Finding]:
    """An attachment's clip must not loop so often during the model's that the export has too many keys."""
    roots = [_speed(link) for link in model.description.links if link.kind == "root"]
    slowest = _speed(model.description.default) * min([1.0, *roots])
    cycles = {key: played.timing(slowest).cycle for key, played in _animations(model).items()}
    for first, wearer, link, child in _worn_with_clips(model) if cycles else ():
        speed = _speed(child.description.default) * _speed(link)
        for key, seconds in cycles.items():
            if (played := _animation(child, key)) and seconds <= limits.EXPORTED_SECONDS.most:
                shared = frozenset[str]() if link.bone else wearer.joints
                if (keys := _looped_keys(played, speed, seconds, shared)) > limits.LOOPED_KEYS.most:
                    message = (
                        f"{child.path} loops to {keys:,} keys during {_name(model, key)}, "
                        f"more than the {limits.LOOPED_KEYS.most:,} that can be exported"
                    )
                    yield Finding(child_source(first), message, "slow its clip down, or give it fewer keys")
                    break


def _speed(link: Link) -> float:
    """Return a link's factor on the clock. Other rules report one that is negative."""
    return link.speed if 0 < link.speed < math.inf else 1.0


def _animations(model: ResolvedDescription) -> dict[AnimationKey, _Played]:
    """Return what an export has: the mapped pairs, or the clips by name if there are none."""
    keys: list[AnimationKey] = [*model.mapped] or [*(model.mesh.read.clips if model.mesh else ())]
    return {key: played for key in keys if (played := _animation(model, key))}


def _animation(model: ResolvedDescription, key: AnimationKey) -> _Played | None:
    """Return what a model plays for the name of a clip, or for a pair through its aliases."""
    if isinstance(key, str):
        clip = model.mesh.clip(key) if model.mesh else None
        return _Played(model.mesh, clip, 1.0, model.mesh.source) if model.mesh and clip else None
    pair = model.description.aliased(key)
    if (mapped := model.mapped.get(pair)) is None:
        return None
    speed = model.description.speeds.get(pair)
    source = speed.source if speed else mapped.line.clip.source
    return _Played(mapped.mesh, mapped.clip, speed.value if speed else 1.0, source)


def _worn_with_clips(
    top: ResolvedDescription,
) -> Iterator[tuple[Link, ResolvedDescription, Link, ResolvedDescription]]:
    """Yield (first link, wearer, link, attachment) for each attachment with clips, at any depth."""
    seen = {top.path}
    queue: list[tuple[Link | None, ResolvedDescription]] = [(None, top)]
    for first, wearer in queue:
        for link, child in wearer.children:
            if child.description.anims or (not top.mapped and child.mesh and child.mesh.read.clips):
                yield first or link, wearer, link, child
            if child.description.links and child.path not in seen:
                seen.add(child.path)
                queue.append((first or link, child))


def _looped_keys(played: _Played, speed: float, seconds: float, shared: frozenset[str]) -> int:
    """Return the keys that looping adds within some seconds, or a larger number that is within the limit."""
    clip, timing, names = played.clip, played.timing(speed), played.mesh.read.skeleton.names
    switches = sum(len(track) for track in clip.visibility.values() if len(track) > 1)
    loops = timing.cycles(seconds) - 1
    if (most := loops * (len(clip.times) + switches)) <= limits.LOOPED_KEYS.most:
        return most
    own = (channel for channel in clip.channels() if names[channel.joint] not in shared)
    return max(added_keys(own, timing, seconds), loops * switches)


def _name(model: ResolvedDescription, key: AnimationKey) -> str:
    return f"clip {key!r}" if isinstance(key, str) else pair_name(model.settings.enums, key)


def _too_long(what: str, seconds: float) -> str:
    return f"{what} lasts {seconds:.3g} seconds; {limits.EXPORTED_SECONDS.most:,} can be exported"
