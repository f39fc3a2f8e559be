"""Callbacks at a time within a clip, such as a footstep or the moment of a hit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sprue.core import enums
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.kernels.clock import NO_CLIP, passing
from sprue.model import Model
from sprue.runtime.arguments import number
from sprue.runtime.rows import Rows

Cancel = Callable[[], None]


@dataclass(frozen=True, eq=False)
class Marker:
    """A state or action of 0, which is the engine's `None`, matches any, and so does `NO_CLIP`."""

    callback: Callable[..., Any]
    at: float
    state: int
    action: int
    clip: int

    @classmethod
    def of(
        cls,
        settings: Settings,
        model: Model,
        callback: Callable[..., Any],
        at: float,
        pair: tuple[str | int | None, str | int | None],
        clip: str | None,
    ) -> "Marker":
        """From a caller's arguments."""
        state = enums.value_of(settings.enums, enums.STATE, pair[0] or 0)
        action = enums.value_of(settings.enums, enums.ACTION, pair[1] or 0)
        index = NO_CLIP if clip is None else model.clip_named(clip)
        return cls(callable_only(callback), number(at, "at", 0, 1), state, action, index)


def passed(markers: list[Marker], rows: Rows) -> Iterator[tuple[Marker, Array]]:
    """The markers that the last step passed, each with the rows on which it did."""
    for marker in markers:
        which = passing(
            rows.state, rows.tables.durations, marker.at, marker.state, marker.action, marker.clip
        )
        if len(which):
            yield marker, which


def subscribe(listeners: list[Any], listener: Any) -> Cancel:
    """Add to a list, and return what takes it out again."""
    listeners.append(listener)
    return lambda: listeners.remove(listener) if listener in listeners else None


def callable_only(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse now what would otherwise fail in the middle of an update."""
    if not callable(callback):
        raise SprueError(f"a callback must be a function, not {callback!r}")
    return callback
