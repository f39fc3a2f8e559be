"""Plays one animation on a copy of the subject, frame by frame, and tells its events and its travel."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import astuple

from sprue.animation import exact
from sprue.api.sprites.request import Animation
from sprue.assets.transforms import uniform_scale
from sprue.core.layers import Layers
from sprue.model.model import Animation as Played
from sprue.rendering.sheets.style import Style
from sprue.rendering.sheets.turntable import timing
from sprue.runtime import Instance


class Playback:
    """A dressed copy at the start of an animation.

    Every joined instance that has the animation plays it, and the longest sets the length.
    """

    def __init__(self, top: Instance, layers: Layers, animation: Animation, style: Style) -> None:
        self.top, self._animation = top, animation
        top.set_layers(dict(layers))
        self._lengths: dict[Instance, float] = {}
        """The seconds that each instance takes, if it has the animation and plays it on."""
        for part in top.walk():
            if part.request:  # a request that repeats the running loop would not restart it
                self._play(part, freeze=True, phase=0.5)
            if self._play(part) and (rate := part.rate) > 0:
                self._lengths[part] = part.duration / rate
        length = max(self._lengths.values(), default=0.0)
        self.count, self.seconds = timing(length, style.fps, once=animation.once)
        """How many frames it takes, and the seconds of each."""
        self.place = np.zeros(4)
        """The position and the facing that the model would have by now, had it not been held in place."""
        if style.in_place:
            top.root_motion = True

    def frames(self) -> Iterator[int]:
        """Pose the copy for each frame in turn, and yield its number."""
        for step in range(self.count):
            self.advance(self.seconds if step else 0.0)
            yield step

    def advance(self, seconds: float) -> None:
        """Let time pass. In place, a loop neither moves nor turns, while a one-shot keeps its turn."""
        top = self.top
        if self.place.any():
            top.position, top.facing = self.place[:3], self.place[3]
        top.update(seconds)
        if top.root_motion:
            self.place = np.append(top.position, top.facing)
            top.position, top.facing = (0, 0, 0), top.facing * self._animation.once

    def events(self) -> list[list[str]] | None:
        """Return the names of the events that lie nearest to each frame, or `None` if there are none."""
        steps, found = self.count - self._animation.once, list[tuple[float, str]]()
        for part, length in self._lengths.items():
            played = self._played(part)
            cycles = (
                1 if self._animation.once or not length else math.ceil(steps * self.seconds / length - 1e-6)
            )
            for phase, name in part.model.events_in(played.clip, reverse=played.reversed):
                found += [((n + phase) * length / self.seconds, name) for n in range(cycles)]
        names: list[dict[str, None]] = [{} for _ in range(self.count)]
        for frames, name in sorted(found):
            if frames <= steps + 1e-6:
                names[math.floor(frames + 0.5 + 1e-6) % self.count][name] = None
        return [list(own) for own in names] if found else None

    def distance(self, least: float = 0.0) -> float | None:
        """Return the units that the clip travels, or `None` if root motion would leave it as it is.

        It is also `None` if the body ends less than `least` from its start, which is quicker to tell.
        """
        if self.top not in self._lengths:
            return None
        model, scale = self.top.model, float(uniform_scale(self.top.matrices[0]))
        clip, clips = model.clips[self._played(self.top).clip], self.top.context.packed_rig(model).clips
        start, end = exact.pose(clip, model.rig, [0, clip.duration])[..., :3, 3][:, clips.trunk.joints]
        if np.linalg.norm(end - start, axis=1).max(initial=0) * scale < least:
            return None
        travel = clips.travel(clip)
        return float(np.linalg.norm(travel.path[-1, :3])) * scale if travel else None

    def _played(self, part: Instance) -> Played:
        played = part.model.animation(self._animation.pair or str(self._animation.clip))
        assert played
        return played

    def _play(self, part: Instance, freeze: bool = False, phase: float = 0.0) -> bool:
        _, _, pair, clip, once = astuple(self._animation)
        if pair:
            return part.play(*pair, once=once, fade=0, freeze=freeze, phase=phase)
        if clip is None or part.model.find_clip(clip) is None:
            return False
        return part.play_clip(clip, once=once, fade=0, freeze=freeze, phase=phase)
