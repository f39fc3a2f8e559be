"""Callbacks at a time within a clip, such as a footstep or the moment of a hit."""

from collections.abc import Callable, Iterator
from typing import Any

from sprue.animation.mixer import Mixer
from sprue.core import enums
from sprue.core.arguments import number
from sprue.core.arrays import Array
from sprue.core.settings import Settings
from sprue.kernels.clock import NO_CLIP
from sprue.model import Model
from sprue.runtime.events import Listener


class Marker(Listener):
    """A callback at a phase of matching requests. A state or action of 0, or no clip, matches any."""

    def __init__(
        self,
        settings: Settings,
        model: Model,
        callback: Callable[..., Any],
        at: float,
        pair: tuple[str | int | None, str | int | None],
        clip: str | None,
    ) -> None:
        super().__init__(callback)
        self.at = number(at, "at", 0, 1)
        self.state = enums.value_of(settings.enums, enums.STATE, 0 if pair[0] is None else pair[0])
        self.action = enums.value_of(settings.enums, enums.ACTION, 0 if pair[1] is None else pair[1])
        self.clip = NO_CLIP if clip is None else model.clip_named(clip)


def passed(markers: list[Marker], mixer: Mixer) -> Iterator[tuple[Marker, Array]]:
    """Yield the markers that the last step passed, each with the rows on which it did."""
    for marker in markers:
        if len(rows := mixer.passing(marker.at, marker.state, marker.action, marker.clip)):
            yield marker, rows
