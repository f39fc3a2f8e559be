"""Plays a `Mix` on an instance, with a clock that covers its second track too."""

import math
from collections.abc import Callable
from functools import partial

from sprue.runtime import Instance
from sprue.workbench.calls import Call
from sprue.workbench.mix import BLEND, TRACK, Key, Mix

_SLACK = 1e-6


class MixPlayer:
    """Makes a mix's calls. Its times are seconds of the clip on track 0, since both tracks began."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self.calls: dict[Key, Call] = {}
        """The calls that are in force."""

    @property
    def has_track(self) -> bool:
        """Whether a clip plays on track 1."""
        return TRACK in self.calls

    @property
    def time(self) -> float:
        """How long track 0 has played. It does not wrap around."""
        tracks = self._instance.snapshot().tracks
        if not tracks.get(0):
            return 0.0
        return max(tracks[0][0].position, 0.0) * (self._instance.duration if tracks[0][0].space else 1)

    @property
    def duration(self) -> float:
        """As many whole cycles of track 0 as the clip on track 1 needs."""
        instance = self._instance
        longest = instance.rate * max((each.cycle for each in instance.playing() if each.leads), default=0)
        cycle = instance.duration
        return cycle * max(math.ceil(longest / cycle - _SLACK), 1) if cycle else longest

    def steps(self, mix: Mix) -> list[Callable[[], None]]:
        """List the steps that give a new instance a mix. Each may fail by itself."""
        return [partial(self._make, key, call) for key, call in mix.calls(self._instance.model).items()]

    def change(self, before: Mix, after: Mix) -> None:
        """Make the calls in which one mix differs from another."""
        old, new = (mix.calls(self._instance.model) for mix in (before, after))
        for key in (key for key in new if new[key] != old.get(key)):
            self._make(key, new[key])
        for key in self.calls.keys() - new.keys():
            _letting_go(key).make(self._instance)
            del self.calls[key]
        if old.get(TRACK) != new.get(TRACK) or before.blend != after.blend:
            self.replay()

    def replay(self, seconds: float | None = None) -> None:
        """If there is a second track, start both together and run them to a time, by default the present."""
        if self.has_track:
            instance, seconds = self._instance, self.time if seconds is None else seconds
            _letting_go(TRACK).make(instance)
            instance.seek(0)
            self.calls[TRACK].make(instance)
            instance.update(seconds / (instance.rate or 1))

    def repeat(self) -> None:
        """Start again after the end, if the second track has played its clip once."""
        if self.has_track and self.calls[TRACK].options.get("once"):
            time, duration = self.time, self.duration
            if 0 < duration < time:
                self.replay(time % duration)

    def _make(self, key: Key, call: Call) -> None:
        call.make(self._instance)
        self.calls[key] = call


def _letting_go(key: Key) -> Call:
    """Return the call that ends one of a mix's."""
    if key in (BLEND, TRACK):
        return Call("stop", (int(key == TRACK),), {"fade": 0})
    kind, joint = key
    return Call(kind, (joint, None))
