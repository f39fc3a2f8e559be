"""What a game needs to know of a clip beyond its keys: whether it loops, its events, and its travel."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip
from sprue.assets.transforms import rotation
from sprue.core.arrays import Doubles
from sprue.core.errors import UsageError
from sprue.core.suggest import nearest_or_all
from sprue.core.wildcards import matching
from sprue.exporting.animations import SceneAnimation
from sprue.exporting.hierarchy import SceneRig
from sprue.exporting.options import ExportOptions

LOOP_MARK = re.compile(r"[\W_]+(?:loop|cycle)$|(?-i:(?<=[a-z])(?:Loop|Cycle)$)", re.IGNORECASE)
"""The end of a name by which its author says that a clip loops."""
_SEAM_ANGLE, _SEAM_PART = np.radians(2), 0.02
"""How far the last pose of a loop may be from its first: a turn, and a part of any other value."""


class ClipFacts(NamedTuple):
    """The facts about one animation of a scene."""

    loops: bool
    events: list[tuple[float, str]]
    """The seconds from its start and the name of each event, in order."""
    travel: tuple[Doubles, float] | None
    """What `in_place` took out: a (3,) move in the scene, and a turn about the vertical in degrees."""
    layers: list[tuple[int, int]]
    """The values that `AnimLayerValue` gives to layers while it plays, in a file of all layers."""

    def extras(self, frame: Doubles) -> dict[str, Any]:
        """Return the clip's `extras`, given the (4, 4) change from the scene's space to the file's."""
        extras: dict[str, Any] = {"loop": self.loops}
        if self.events:
            extras["events"] = [{"name": name, "time": time} for time, name in self.events]
        if self.travel:
            move, turn = self.travel
            extras |= {"travel": (frame[:3, :3] @ move).round(6).tolist(), "turn": round(turn, 4)}
        return extras | ({"layers": self.layers} if self.layers else {})


def clip_facts(animations: Sequence[SceneAnimation], options: ExportOptions) -> dict[str, ClipFacts]:
    """Return the facts about each animation, by its name."""
    looping, facts = _named_loops(animations, options.loops), {}
    for animation in animations:
        wearers = [rig for rig in animation.playing if rig.part.link is None]
        overrides = wearers[0].model.definition.layer_overrides if options.all_layers else ()
        facts[animation.name] = ClipFacts(
            loops=(
                animation.name in looping
                if options.loops is not None
                else animation.duration > 0 and all(_loops(rig, animation) for rig in wearers)
            ),
            events=sorted({event for rig in wearers for event in _events(rig, animation)}),
            travel=_travel(wearers[0], animation) if options.in_place else None,
            layers=[(each.layer, each.value) for each in overrides if each.pair == animation.key],
        )
    return facts


def check_loops(animations: Sequence[SceneAnimation], patterns: Sequence[str] | None) -> None:
    """Refuse a name or a wildcard that stands for none of the animations."""
    for pattern in patterns or ():
        if not _named_loops(animations, [pattern]):
            hint = nearest_or_all(pattern, (each.name for each in animations))
            raise UsageError(f"`loops`: the file has no animation {pattern!r}", hint)


def _named_loops(animations: Sequence[SceneAnimation], patterns: Sequence[str] | None) -> set[str]:
    names = [each.name for each in animations]
    return {name for pattern in patterns or () for name in matching(pattern, names)}


def _loops(rig: SceneRig, animation: SceneAnimation) -> bool:
    """Go by the names if some in the clip's file are marked as loops, and else by its first and last pose."""
    number, refs = animation.playing[rig].clip, [*rig.model.clip_index]
    if any(LOOP_MARK.search(ref.name) for ref in refs if ref.file == refs[number].file):
        return bool(LOOP_MARK.search(refs[number].name))
    if _closes(rig.model.clips[number]):
        return True
    return (travel := rig.travel(number)) is not None and _closes(travel.in_place)


def _closes(clip: Clip) -> bool:
    """Return whether a clip ends in about the pose that it starts in."""
    for channel in clip.channels():
        first, last = channel.values[0].astype(float), channel.values[-1]
        if channel.path == ChannelPath.ROTATION:
            if abs(first @ last) < np.cos(_SEAM_ANGLE / 2):
                return False
        elif np.abs(first - last).max() > _SEAM_PART * np.abs(channel.values).max():
            return False
    return True


def _events(rig: SceneRig, animation: SceneAnimation) -> Iterator[tuple[float, str]]:
    clip, timing = animation.playing[rig]
    for phase, name in rig.model.events_in(clip, reverse=timing.reversed):
        times = (np.arange(timing.cycles(animation.duration)) + phase) * timing.cycle
        yield from ((round(time, 6), name) for time in times[times <= animation.duration].tolist())


def _travel(rig: SceneRig, animation: SceneAnimation) -> tuple[Doubles, float] | None:
    clip, timing = animation.playing[rig]
    if (travel := rig.travel(clip)) is None:
        return None
    move, turn = travel.path[-1, :3], float(np.degrees(travel.path[-1, 3]))
    if timing.reversed:
        move, turn = rotation(1, -turn)[:3, :3] @ -move, -turn
    return rig.posed.base[:3, :3] @ rig.model.upright.T @ move, turn
