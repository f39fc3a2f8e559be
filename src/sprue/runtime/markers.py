"""Callbacks at a time within a clip, such as a footstep or the moment of a hit."""

from collections.abc import Callable, Iterator
from typing import Any

from sprue.animation.mixer import Mixer
from sprue.core import enums
from sprue.core.arguments import number
from sprue.core.arrays import Array
from sprue.core.settings import Settings
from sprue.kernels.clock import NO_CLIP, passing
from sprue.model import Model
from sprue.runtime.events import Listener


class Marker(Listener):
    """A state or action of 0, which is the engine's `None`, matches any, and so does `NO_CLIP`."""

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


def passed(markers: list[Marker], rows: Mixer) -> Iterator[tuple[Marker, Array]]:
    """The markers that the last step passed, each with the rows on which it did."""
    for marker in markers:
        which = passing(
            rows.state, rows.tables.durations, marker.at, marker.state, marker.action, marker.clip
        )
        if len(which):
            yield marker, which
