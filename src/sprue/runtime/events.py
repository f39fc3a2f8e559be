"""Callbacks, such as a marker at a footstep. They are made when all else is done, and may do anything."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core.arguments import number
from sprue.core.arrays import Array
from sprue.core.enums import pair_of
from sprue.core.errors import SprueError
from sprue.kernels.clock import NO_CLIP, track_code
from sprue.kernels.markers import ANY_TRACK, Moment
from sprue.model import Model
from sprue.runtime.context import Context
from sprue.runtime.track_options import track_number

Cancel = Callable[[], None]
Event = tuple[Any, ...]
"""The arguments of a callback."""


class Listener:
    """A host's function, for as long as it is subscribed."""

    def __init__(self, callback: Callable[..., Any]) -> None:
        if not callable(callback):
            raise SprueError(f"a callback must be a function, not {callback!r}")
        self.callback = callback
        self.cancelled = False

    def __call__(self, *event: Any) -> None:
        if not self.cancelled:
            self.callback(*event)


class Marker(Listener):
    """A callback at a phase of matching requests, or at the moments of a named event."""

    def __init__(
        self,
        context: Context,
        model: Model,
        callback: Callable[..., Any],
        at: float | None,
        event: str | None,
        pair: tuple[str | int | None, str | int | None],
        clip: str | None,
        track: int | None,
    ) -> None:
        """Check the arguments of `Instance.on`."""
        super().__init__(callback)
        if (at is None) == (event is None):
            raise SprueError(
                "`on` needs either a phase or an event", 'give at=0.4 or event="hit", but not both'
            )
        state, action = pair_of(context.settings.enums, [0 if item is None else item for item in pair])
        chosen = NO_CLIP if clip is None else model.clip_named(clip)
        is_named = state or action or clip is not None or event is not None
        tracks = (ANY_TRACK if is_named else 0) if track is None else track_code(track_number(track))
        phases = [(chosen, number(at, "at", 0, 1))] if event is None else model.event_named(event)
        self.moments = [
            Moment(phase, state, action, own, tracks, event is not None)
            for own, phase in phases
            if chosen in (NO_CLIP, own)
        ]
        if not self.moments:
            raise SprueError(f"the clip {clip!r} of {model.path} has no event {event!r}")


def passed(markers: list[Marker], mixer: Mixer) -> Iterator[tuple[Marker, Array]]:
    """Yield the markers that the last step passed, each with the rows on which it did."""
    for marker in markers:
        if found := [rows for moment in marker.moments if len(rows := mixer.tracks.passing(moment))]:
            yield marker, reduce(np.union1d, found)


AnyListener = TypeVar("AnyListener", bound=Listener)


def subscribe(listeners: list[AnyListener], listener: AnyListener) -> Cancel:
    """Add a listener to a list, and return a function that takes it out again."""

    def cancel() -> None:
        if not listener.cancelled:
            listener.cancelled = True
            listeners.remove(listener)

    listeners.append(listener)
    return cancel


class Outbox:
    """The callbacks that are due. They keep their order. If one raises, the rest wait for `deliver`."""

    __slots__ = ("due", "listeners")

    def __init__(self) -> None:
        self.due: list[tuple[Callable[..., None], Event]] = []
        self.listeners: list[Listener] = []

    def listen(self, listener: Listener, so_far: Iterable[Event]) -> Cancel:
        """Subscribe to `announce`, after catching up. If that raises, nothing stays subscribed."""
        cancel = subscribe(self.listeners, listener)
        self.due += [(listener, event) for event in so_far]
        try:
            self.deliver()
        except BaseException:
            cancel()
            raise
        return cancel

    def announce(self, events: Iterable[Event]) -> None:
        """Tell every listener of some events."""
        if self.listeners and (events := list(events)):
            self.due += [(listener, event) for listener in self.listeners for event in events]
            self.deliver()

    def deliver(self) -> None:
        """Make the calls that are due."""
        while self.due:
            call, event = self.due.pop(0)
            call(*event)
